"""The sentence above the plot, and its caution: what the outliers have done to the fits."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, figure, listed
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.patterns import WIDEST
from noisescope.engine.regression.diagnostics.uncertainty import NO_SHAPE, uncertainty_of
from noisescope.engine.regression.fitting.fit import Fit, fit_losses
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES

_SAME, _NEAR = 0.25, 0.5  # Gaps between curves, in Welsch's σ.
_MOST_PLACES = 1000  # At which curves are compared.
_ENDS = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Finding:
    headline: str
    caution: str = ""


@lru_cache(maxsize=1)  # A worker may find it ahead of the view.
def find(outcome: Outcome) -> Finding:
    points, count = outcome.scene.used, len(outcome.outliers)
    if not outcome.shown:
        return Finding("Every curve is hidden", "Switch a loss on, under the plot.")
    if outcome.screening.rest is None:
        return Finding(
            "Too few points to tell outliers from noise",
            f"With {counted(len(points), 'point')} for "
            f"{counted(len(outcome.welsch.estimate), 'parameter')}, the size of the noise is a "
            "guess.",
        )
    pattern = next(iter(outcome.patterns), None)
    if pattern and (
        (pattern.misfit and not _dwarf_the_misfit(outcome)) or pattern.excuse == WIDEST
    ):
        doubt = f"The {counted(count, 'outlier')} may only be {pattern.excuse}." if count else ""
        return Finding(pattern.sentence, f"{pattern.advice} {doubt}".strip())
    if not outcome.welsch.is_linear:
        known = outcome.uncertainty(outcome.welsch if count else outcome.fits.by_loss["squared"])
        if not all(each.is_determined for each in known.parameters):
            advice = "Measure over more of the curve, or choose a simpler one."
            if known.doubt == NO_SHAPE:
                advice = "These points do not determine its parameters."
            if known.doubt != outcome.uncertainty(outcome.focus).doubt:
                advice = f"That is under the {known.fit.loss.label} loss. {advice}"
            if count:
                advice += f" {counted(count, 'point is an outlier', 'points are outliers')}."
            return Finding(known.doubt.rstrip("."), advice)
    caution = f"{pattern.sentence}. {pattern.advice}".strip() if pattern else ""
    if not count:
        usual = next(iter(outcome.fits.notes), "Many outliers together can pass for noise.")
        return Finding(f"No point is a clear outlier{_agreement(outcome)}", caution or usual)
    try:
        found = _effect(outcome, _without_outliers(outcome))
    except InputError:
        headline = f"The Welsch fit leaves out {counted(count, 'outlier')}"
        return Finding(headline, "The other points alone do not determine the curve.")
    if outcome.fits.notes:
        return replace(found, caution=outcome.fits.notes[0])
    return replace(found, caution=caution) if pattern and pattern.sure else found


def _dwarf_the_misfit(outcome: Outcome) -> bool:
    """Whether there are outliers so far off, amid other points, that no other curve would help."""
    points, rest = outcome.scene.used, outcome.screening.rest
    if rest is None or not len(outliers := points.take(outcome.screening.outliers)):
        return False
    sizes = np.abs(outliers.y - outcome.screening.welsch(outliers.inputs))
    are_amid = points.x.min() < outliers.x.min() and outliers.x.max() < points.x.max()
    return bool(np.median(sizes) > 10 * rest.noise and (are_amid or len(outliers) == 1))


def _agreement(outcome: Outcome) -> str:
    """Two fits differ where each lies outside the other's band, and by more than a trifle."""
    points, trifle = outcome.scene.used, _SAME * outcome.screening.welsch.unit
    x = points.inputs[..., :: len(points) // _MOST_PLACES + 1]
    bands = [(fit(x), outcome.uncertainty(fit).margin(x)) for fit in outcome.shown]
    widest, agree = 0.0, len(bands) > 1 and not outcome.patterns
    for (one, margin), (other, its_margin) in combinations(bands, 2):
        gaps = np.abs(one - other)
        widest = gaps[gaps > np.fmax(np.fmax(margin, its_margin), trifle)].max(initial=widest)
        agree &= bool((gaps <= np.fmax((margin + its_margin) / 2, trifle)).all())
    if widest:
        return f", yet the fits differ by up to {figure(widest, 2)}"
    return ", and the fits agree" if agree else ""


def _without_outliers(outcome: Outcome) -> Fit:
    """The squared fit that leaving them out would give."""
    settings = replace(outcome.scene.settings, losses=("squared",))
    if settings.is_polynomial and not settings.ridge:
        return outcome.screening.clean
    rest = outcome.scene.used.without(outcome.screening.outliers)
    return fit_losses(rest.x, rest.y, settings, also=rest.predictors).by_loss["squared"]


def _effect(outcome: Outcome, clean: Fit) -> Finding:
    points, outliers = outcome.scene.used, outcome.screening.outliers
    sigma, stride = outcome.screening.welsch.unit, len(points) // _MOST_PLACES + 1
    x = np.delete(points.inputs[..., ::stride], outliers[outliers % stride == 0] // stride, -1)
    course = clean(x)
    staying = [
        fit.loss.label
        for fit in outcome.shown
        if fit.loss.key != "squared" and np.abs(fit(x) - course).max(initial=0) < _NEAR * sigma
    ]
    caution = "A far point need not be a mistake."
    if staying:
        verb = "stays" if len(staying) == 1 else "stay"
        others = len(points) - len(outliers)
        caution = f"{listed(staying)} {verb} with the other {others:,}. {caution}"
    pull = _pull(outcome, clean, x, "s" if len(outliers) == 1 else "")
    return Finding(f"{counted(len(outliers), 'outlier')} {pull}", caution)


def _pull(outcome: Outcome, clean: Fit, x: Floats, s: str) -> str:
    """`x` is where the other points are, and `s` ends the verb."""
    settings, points = outcome.scene.settings, outcome.scene.used
    squared, sigma = outcome.fits.by_loss["squared"], outcome.screening.welsch.unit
    degree = settings.degree if settings.is_polynomial and not points.also_labels else None
    if degree is not None:
        across = _ENDS if degree < 2 else np.linspace(-1, 1, 200)
        x = squared.basis.centre + squared.basis.half_width * across
    before, after = clean(x), squared(x)
    shift = after - before
    most = float(np.abs(shift).max(initial=0))
    if most < _SAME * sigma / 2:
        return f"barely move{s} the squared fit"
    rounding = 1e-4 * sigma
    if degree == 0:
        return f"pull{s} the mean {_change(before[0], after[0], rounding)}"
    if degree == 1 and abs(shift[1] - shift[0]) > most / 2:
        rises = np.array([before[1] - before[0], after[1] - after[0], rounding])
        slopes = rises / (2 * squared.basis.half_width)
        unit = " a day" if points.x_is_date else ""
        return f"pull{s} the squared fit's slope {_change(*slopes)}{unit}"
    if settings.curve in CURVES and not points.x_is_date:
        place = squared.model.names.index(name := CURVES[settings.curve].telling)
        old = uncertainty_of(clean).parameters[place]
        new = outcome.uncertainty(squared).parameters[place]
        if new.is_determined and abs(new.value - old.value) > (old.high - old.low) / 4:
            return f"pull{s} the squared fit's {name} {_change(old.value, new.value, 0)}"
    way = " up" if shift.min() > 0 else " down" if shift.max() < 0 else ""
    return f"move{s} the squared fit{way} by as much as {figure(most, 2)}"


def _change(before: float, after: float, rounding: float) -> str:
    """With digits enough to differ. Anything smaller than `rounding` is 0."""
    before, after = (each if abs(each) > rounding else 0.0 for each in (before, after))
    digits = next((n for n in range(2, 15) if figure(before, n) != figure(after, n)), 15)
    way = "up" if after > before else "down"
    return f"from {figure(before, digits)} {way} to {figure(after, digits)}"
