"""The built-in curves. Each is amplitude × shape(t, θ) + baseline, with x mapped to [−1, 1]."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_LOG_OF_ZERO = -1e9  # Far enough for every shape to have reached its limit.


@dataclass(frozen=True)
class Span:
    """t = (u − centre)/half_width, where u is x or its logarithm. `origin` is 0 if that is near."""

    centre: float
    half_width: float
    origin: float

    def unmapped(self, t: float) -> float:
        return self.centre + self.half_width * t


@dataclass(frozen=True)
class Curve:
    """`report` takes the span, amplitude, baseline and θ, and gives the values of `names`.

    `baseline` says whether it usually has one, and is None where it must. `telling` is the
    parameter that best tells two fits apart.
    """

    label: str
    equation: str
    names: tuple[str, ...]
    telling: str
    shape: Callable[..., Floats]
    guesses: Callable[[Floats, Floats], Floats]
    report: Callable[..., tuple[float, ...]]
    of_logarithm: bool = False
    logarithmic: tuple[str, ...] = ()
    baseline: bool | None = False
    log_axis: bool = False  # It is best seen against the logarithm of x.


def _grid(*axes: Floats) -> Floats:
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))


def _rates(t: Floats, y: Floats) -> Floats:
    sizes = np.geomspace(0.05, 40, 14)
    return _grid(np.append(-sizes, sizes))


def _places(t: Floats, count: int) -> Floats:
    """Spread as the points are, since one far x must not thin the guesses among the others."""
    return np.asarray(t[np.linspace(0, len(t) - 1, count).astype(int)].clip(-1.2, 1))


def _steps(t: Floats, y: Floats) -> Floats:
    return _grid(np.append(_places(t, 9), (-1.4, 1.4)), np.array([1.5, 4, 12]))


def _peaks(t: Floats, y: Floats) -> Floats:
    """Broad ones anywhere, and narrow ones where the points stand out."""
    level = np.median([y[:-2], y[1:-1], y[2:]], axis=0) if len(y) > 2 else y[:1]
    extremes = t[[level.argmax() + 1, level.argmin() + 1, y.argmax(), y.argmin()]]
    broad = _grid(_places(t, 9), np.log([0.12, 0.3, 0.9]))
    return np.concatenate([broad, _grid(extremes, np.log([0.01, 0.03, 0.08, 0.25]))])


def _exponential(span: Span, a: float, _: float, k: float) -> tuple[float, ...]:
    return a * np.exp(k * (span.origin - span.centre) / span.half_width), k / span.half_width


def _logistic(span: Span, t: Floats, m: Floats, k: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(k * (m - t))))


def _dose_response(span: Span, a: float, base: float, m: float, k: float) -> tuple[float, ...]:
    """The bottom is always the lower, so a falling curve has a negative Hill slope."""
    bottom, top = sorted((base, base + a))
    return bottom, top, span.unmapped(m), np.sign(a) * k / span.half_width


CURVES = {
    "exponential": Curve(
        "Exponential",
        "a·exp(rate·{x})",
        ("a", "rate"),
        "rate",
        lambda span, t, k: np.exp(k * t),
        _rates,
        _exponential,
        baseline=True,
    ),
    "power": Curve(
        "Power",
        "a·x^exponent",
        ("a", "exponent"),
        "exponent",
        lambda span, t, k: np.exp(k * t),
        _rates,
        _exponential,
        of_logarithm=True,
    ),
    "saturation": Curve(
        "Saturation",
        "top·x/(half + x)",
        ("top", "half"),
        "half",
        lambda span, t, m: 1 / (1 + np.exp(span.half_width * (m - t))),
        lambda t, y: _grid(np.append(_places(t, 9), (-2.5, -1.5, 1.5, 2.5))),
        lambda span, a, _, m: (a, span.unmapped(m)),
        of_logarithm=True,
        logarithmic=("half",),
    ),
    "dose-response": Curve(
        "Dose–response",
        "bottom + (top − bottom)/(1 + (ec50/x)^hill)",
        ("bottom", "top", "ec50", "hill"),
        "ec50",
        _logistic,
        _steps,
        _dose_response,
        of_logarithm=True,
        logarithmic=("ec50",),
        baseline=None,
        log_axis=True,
    ),
    "log-dose-response": Curve(
        "Dose–response, x in logs",
        "bottom + (top − bottom)/(1 + 10^(hill·(log_ec50 − x)))",
        ("bottom", "top", "log_ec50", "hill"),
        "log_ec50",
        _logistic,
        _steps,
        lambda span, a, base, m, k: _dose_response(span, a, base, m, k / np.log(10)),
        baseline=None,
    ),
    "peak": Curve(
        "Peak",
        "height·exp(−(x − centre)²/(2·width²))",
        ("height", "centre", "width"),
        "centre",
        lambda span, t, m, w: np.exp(np.maximum(-0.5 * np.square((t - m) * np.exp(-w)), -300)),
        _peaks,
        lambda span, a, _, m, w: (a, span.unmapped(m), w + np.log(span.half_width)),
        logarithmic=("width",),
    ),
}


class BuiltIn(Separable):
    breadth = 4

    def __init__(self, curve: Curve, baseline: bool | None, x: Floats) -> None:
        """For sorted x. Without a word on the baseline, the curve has it if it usually does."""
        if curve.of_logarithm and x[0] < 0:
            raise InputError(
                f"This curve takes the logarithm of x, which cannot be {figure(x[0])}. Leave such "
                "rows out or, if x is the logarithm of a dose, choose the curve for that."
            )
        low, high = np.log(x[x > 0][[0, -1]]) if curve.of_logarithm else x[[0, -1]]
        is_far = not curve.of_logarithm and min(abs(low), abs(high)) > 3 * (high - low)
        span = Span(low / 2 + high / 2, high / 2 - low / 2 or 1.0, low if is_far else 0.0)
        added = has_baseline(curve, baseline) and curve.baseline is not None
        self.curve, self._span, self._shape = curve, span, partial(curve.shape, span)
        self.linear = 1 + has_baseline(curve, baseline)
        self.names = names_of(curve, baseline)
        self.logarithmic = frozenset(curve.logarithmic)
        shifted = f"(x {'−' if low > 0 else '+'} {abs(low):.12g})" if is_far else "x"
        self.equation = curve.equation.format(x=shifted) + (" + baseline" if added else "")

    def mapped(self, x: Floats) -> Floats:
        if self.curve.of_logarithm:
            with np.errstate(divide="ignore", invalid="ignore"):
                x = np.maximum(np.log(x), _LOG_OF_ZERO)
        return (x - self._span.centre) / self._span.half_width

    def terms(self, theta: Floats, t: Floats) -> Floats:
        terms = np.zeros((len(theta), self.linear + 1, len(t)))
        terms[:, 0], terms[:, 1:-1] = self._shape(t, *theta.T[..., None]), 1
        return terms

    def guesses(self, t: Floats, y: Floats) -> Floats:
        return self.curve.guesses(t, y)

    def sizes(self, theta: Floats) -> Floats:
        return np.maximum(np.abs(theta), 1)

    @np.errstate(all="ignore")
    def parameters(self, estimate: Floats) -> Floats:
        amplitude, baseline, *_ = *estimate[: self.linear], 0.0
        own = self.curve.report(self._span, amplitude, baseline, *estimate[self.linear :])
        return np.array([*own, baseline][: len(self.names)])


def has_baseline(curve: Curve, wanted: bool | None) -> bool:
    return curve.baseline is None or (curve.baseline if wanted is None else wanted)


def names_of(curve: Curve, baseline: bool | None) -> tuple[str, ...]:
    is_added = curve.baseline is not None and has_baseline(curve, baseline)
    return (*curve.names, "baseline") if is_added else curve.names
