"""Whether the residuals look like noise. Fits that agree may all be wrong together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.phrases import figure, quoted
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.outliers import Screening
from noisescope.engine.regression.diagnostics.tails import log_f_tail
from noisescope.engine.regression.fitting.fit import Fit

_MOST_POINTS = 2000
_FEWEST_SPARE = 6
_SURE, _POSSIBLE = 0.001, 0.01
_FEW_SPARE, _POSSIBLE_AMONG_FEW = 12, 0.1  # There, even a plain bend may not reach the others.
_FAR = 3  # In standard errors.
_WILD = 8  # Times the upper quartile of the neighbours' misses.
WIDEST = "where it is widest"
_ANOTHER, _FIT = "Try another curve.", "the fitted value"


@dataclass(frozen=True)
class Pattern:
    """One that is a `misfit` makes every fit doubtful. One that is not `sure` may be chance.

    `excuse` says where ordinary points would, because of it, be taken for outliers.
    """

    sentence: str
    advice: str
    misfit: bool = False
    sure: bool = True
    excuse: str = "where it fits worst"


def patterns_in(points: Points, screening: Screening) -> list[Pattern]:
    """The gravest first. Outliers are set aside, lest they make a pattern or hide one."""
    rest, fit = screening.rest, screening.welsch
    if rest is None:
        return [Pattern("There are too few points to look for a pattern", "", sure=False)]
    places = np.delete(np.arange(len(points)), screening.outliers)
    if len(places) > _MOST_POINTS:
        places = np.random.default_rng(0).choice(places, _MOST_POINTS, replace=False)
    some = points.take(places)
    gradient, fitted = fit.model.gradient(fit.estimate, some.inputs), fit(some.inputs)
    span = _span(gradient.T)
    residuals = some.y - fitted
    residuals -= span @ (residuals @ span)
    leverage = np.einsum("ij,ij->i", span, span)
    found = [*_neighbours(points, screening)]
    if fit.is_linear:  # Elsewhere it shows as a parameter that is not determined.
        found += _lever(some, leverage, len(gradient))
    if np.abs(residuals).max() > 1e-8 * fit.level:
        even = residuals / np.sqrt(np.maximum(1 - leverage, 1e-6))
        found += _bends(residuals, span, _axes(some, fit if some.also_labels else None))
        # A fit that follows the wide end misses the narrow one, which makes runs of its own.
        found += [*_spread(points, some, even, screening)] or _runs(residuals, some)
        found += _shape(even)
    if rest.freedom < _FEWEST_SPARE:
        found.append(Pattern("So few points could hide a pattern", "", sure=False))
    return sorted(found, key=lambda each: (not each.misfit, not each.sure, each.excuse != WIDEST))


@lru_cache(maxsize=4)
def normal_scores(count: int) -> Floats:
    """Where the ordered values of a normal sample are expected to lie (Blom, 1958)."""
    shares = (np.arange(count) + 0.625) / (count + 0.25)
    return np.array([*map(NormalDist().inv_cdf, shares.tolist())])


def _axes(points: Points, fit: Fit | None) -> dict[str, Floats]:
    own = {quoted(name): x for name, x in {points.x_label: points.x, **points.predictors}.items()}
    return own | {_FIT: fit(points.inputs)} if fit else own


def _span(columns: Floats) -> Floats:
    ways, sizes, _ = np.linalg.svd(columns / (np.linalg.norm(columns, axis=0) + 1e-140), False)
    return np.asarray(ways[:, sizes > 1e-10])


def _ranks(values: Floats) -> Floats:
    """From −1 to 1. Equal values share one."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((2 * counts.cumsum() - counts)[places] / len(values) - 1)


def _evened(values: Floats) -> Floats:
    """From −1 to 1, stretched between quartiles, so that a few far ones cannot decide a test."""
    knots = np.unique(np.quantile(np.unique(values), np.linspace(0, 1, 5)))
    evened = np.interp(values, knots, np.linspace(-1, 1, len(knots)))
    return np.asarray(evened.clip(-1, 1))  # Knots that all but touch give an infinite slope.


def _lever(points: Points, leverage: Floats, parameters: int) -> Iterator[Pattern]:
    if leverage.max() > 0.95 and len(points) >= 4 * parameters:
        place = int(leverage.argmax())
        is_a_row = points.rows is not None and points.rows[place]
        which = points.name_of(place).lower() if is_a_row else f"at x = {figure(points.x[place])}"
        yield Pattern(
            f"The fit rests on one point, {which}",
            "No other point can check it, so every loss follows it.",
            misfit=True,
        )


def _neighbours(points: Points, screening: Screening) -> Iterator[Pattern]:
    """Three or more outliers on one side, with no ordinary point among them."""
    outliers = points.take(screening.outliers)
    above = outliers.y > screening.welsch(outliers.inputs)
    for x in (outliers.x[above], outliers.x[~above]):
        if len(x) < 3 or points.also_labels:
            continue
        if np.count_nonzero((x.min() <= points.x) & (points.x <= x.max())) == len(x):
            yield Pattern(
                f"{len(x):,} outliers lie side by side",
                "The curve, and not they, may be what is wrong.",
            )
            return


def _bends(residuals: Floats, span: Floats, axes: dict[str, Floats]) -> Iterator[Pattern]:
    """An F test of up to three more terms."""
    spare, tests = len(residuals) - span.shape[1], []
    if spare > _FEW_SPARE:  # A wrong curve hides wild points, which in turn would hide its bend.
        reach = float(np.quantile(np.abs(residuals), 0.8))
        residuals = residuals.clip(-reach, reach)
        residuals -= span @ (residuals @ span)
    for name, values in axes.items():
        terms = np.polynomial.legendre.legvander(_evened(values), min(span.shape[1] + 2, 14))
        basis = span
        for term in terms.T:
            own = term - basis @ (term @ basis)
            added = basis.shape[1] - span.shape[1]
            if added < min(3, spare // 2) and own @ own > 1e-3 * (term @ term):
                basis = np.column_stack([basis, own / np.linalg.norm(own)])
        if added := basis.shape[1] - span.shape[1]:
            whole, explained = residuals @ residuals, np.square(residuals @ basis).sum()
            if explained > 0.03 * whole:  # Among very many points, less is sure but is no matter.
                tests.append((log_f_tail(whole - explained, explained, spare - added, added), name))
    if tests:
        chance, name = min(tests)
        where = f" along {name}" if len(axes) > 1 else ""
        if math.exp(chance) * len(axes) < _SURE:
            yield Pattern(f"The points bend away from this curve{where}", _ANOTHER, misfit=True)
        elif math.exp(chance) * len(axes) < (
            _POSSIBLE if spare > _FEW_SPARE else _POSSIBLE_AMONG_FEW
        ):
            yield Pattern(f"The points may bend away from this curve{where}", "", sure=False)


def _runs(residuals: Floats, points: Points) -> Iterator[Pattern]:
    """Wald and Wolfowitz's test. Replicates count once, as they have no order."""
    above = np.bincount(np.unique(points.x, return_inverse=True)[1], residuals) > 0
    count, runs = len(above), 1 + np.count_nonzero(np.diff(above))
    expected = 1 + 2 * above.sum() * (~above).sum() / count
    deviation = math.sqrt(max((expected - 1) * (expected - 2), 0) / max(count - 1, 1))
    if runs + 0.5 < min(expected - _FAR * deviation, 0.85 * expected):
        yield Pattern(
            "The points lie above and below this curve in long runs",
            "Try another curve. If neighbours share their noise, the intervals are too narrow.",
            misfit=True,
        )


def _spread(
    points: Points, rest: Points, residuals: Floats, screening: Screening
) -> Iterator[Pattern]:
    """Spearman's correlation of the residuals' sizes.

    Outliers on both sides of the curve may be its wide end, and then they count too.
    """
    fit, outliers = screening.welsch, points.take(screening.outliers)
    every = points.take(np.arange(0, len(points), len(points) // _MOST_POINTS + 1))
    if len(outliers) > 2 and 0.2 <= np.mean(outliers.y > fit(outliers.inputs)) <= 0.8:
        rest, residuals = every, every.y - fit(every.inputs)
    for name, values in _axes(rest, fit).items():
        ours, theirs = _ranks(np.abs(residuals)), _ranks(values)
        correlation = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-100)
        if abs(correlation) > max(_FAR / math.sqrt(len(rest) - 1), 0.15):
            yield Pattern(
                f"The scatter {'grows' if correlation > 0 else 'shrinks'} as {name} rises",
                "The intervals assume that it does not.",
                excuse=WIDEST if _are_ordinary(outliers, every, fit, name) else "",
            )
            return


def _are_ordinary(outliers: Points, points: Points, fit: Fit, axis: str) -> bool:
    """Whether there are outliers, and each is within the scatter of the points nearest to it."""
    (places, misses), (values, sizes) = (
        (_axes(each, fit)[axis], np.abs(each.y - fit(each.inputs))) for each in (outliers, points)
    )
    worst = np.argsort(-misses)[:100]
    nearest = np.abs(values - places[worst, None]).argsort(axis=1)[:, : max(7, len(values) // 10)]
    scatter = np.quantile(sizes[nearest], 0.75, axis=1)
    return bool(len(worst) and (misses[worst] < _WILD * scatter).all())


def _shape(residuals: Floats) -> Iterator[Pattern]:
    """Shapiro and Francia's test of the Q–Q plot's straightness, in Royston's (1993) form."""
    if (count := len(residuals)) < 10 or not np.ptp(residuals):
        return
    crookedness = 1 - np.corrcoef(np.sort(residuals), normal_scores(count))[0, 1] ** 2
    u, v = math.log(count), math.log(math.log(count))
    usual, deviation = -1.2725 + 1.0521 * (v - u), 1.0308 - 0.26758 * (v + 2 / u)
    if crookedness > max(math.exp(usual + _FAR * deviation), 0.015):
        yield Pattern(
            "The scatter is not that of normal noise",
            "With long tails or a skew, ordinary points can be named as outliers.",
        )
