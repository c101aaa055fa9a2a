"""Lessons to play with, on fixed points. Their texts are in resources/lessons/demonstrations."""

from functools import cache

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Mark, Series, floats, rounded_up
from noisescope.engine.demonstration import Board, Demonstration, Dial, Handle, Values
from noisescope.engine.document import Field, Listing
from noisescope.engine.lesson import DEMONSTRATIONS, Lesson, read_lessons
from noisescope.engine.phrases import listed, percent, signed
from noisescope.engine.regression.fitting.fit import Fit, Settings, fit_losses
from noisescope.engine.regression.fitting.losses import DEFAULT_LOSSES, LOSSES, Loss

SIGMA = 1.5
X = np.linspace(0.5, 9.5, 13)
Y = 2 + 0.7 * X + np.random.default_rng(2).normal(0, 0.45, len(X))
STRAY = 10  # This point is moved away from the line.
ENDS = floats(1, 9)  # Where a line of one's own is held.
_ACROSS, _UP = Axis("x", (0, 10)), Axis("y", (-1, 12))
_FOUR = [LOSSES[key] for key in DEFAULT_LOSSES]


def with_stray(y: float = 0.5) -> Floats:
    return np.where(np.arange(len(X)) == STRAY, y, Y)


@cache
def _best() -> dict[str, Fit]:
    return dict(fit_losses(X, with_stray(), Settings(sigma=SIGMA)).by_loss)


def _mean_loss_and_slope(loss: Loss, line: Floats) -> tuple[float, float]:
    """f and g′(1), where g(t) is f for t times the line."""
    residuals, scale = with_stray() - line, SIGMA if loss.tuning else 1.0
    pulls = loss.weight(residuals / scale) * residuals
    return float(scale**2 * loss.rho(residuals / scale).mean()), float(-2 * (pulls * line).mean())


def _own_line(values: Values) -> Board:
    heights = floats(values["left"], values["right"])
    through = np.polynomial.Polynomial.fit(ENDS, heights, 1)
    rows, suited = [], []
    for loss in _FOUR:
        own, slope = _mean_loss_and_slope(loss, through(X))
        least = _mean_loss_and_slope(loss, _best()[loss.key](X))[0]
        rows.append([loss.label, f"{own:.2f}", f"{least:.2f}", signed(slope)])
        if own < 1.002 * least:
            suited.append(loss.label)
    edges = floats(0, 10)
    series = (
        Series("", X, with_stray(), "stems", "neutral", base=through(X)),
        Series("", edges, through(edges), "solid", "accent"),
        Series("", X, with_stray(), "dots", "ink"),
        Series("", ENDS, heights, "targets", "accent", size=18),
    )
    titles = "Your line", "Best line", "g′(1)"
    table = Listing([Field("Loss", 1), *(Field(each, 1, numeric=True) for each in titles)], rows)
    headline = (
        f"Your line is the best for: {listed(suited)}." if suited else "Every loss can do better."
    )
    return Board(headline, (Chart("", _ACROSS, _UP, series), table))


def _weights(values: Values) -> Board:
    loss, y = _FOUR[int(values["loss"])], with_stray(values["y"])
    fit = fit_losses(X, y, Settings(sigma=SIGMA, losses=(loss.key,))).by_loss[loss.key]
    weights = np.minimum(loss.weight((y - fit(X)) / (SIGMA if loss.tuning else 1)), 1)
    edges, stray = floats(0, 10), slice(STRAY, STRAY + 1)
    points = (
        Series("", edges, fit(edges), "solid", loss.tone),
        Series("", X, y, "dots", "ink"),
        Series("", X[stray], y[stray], "targets", "accent", size=18),
    )
    bars = (
        Series("", X, weights, "sticks", "neutral", size=14),
        Series("", X[stray], weights[stray], "sticks", "accent", size=14),
    )
    return Board(
        f"{loss.label} gives the ringed point {percent(weights[STRAY])} of full weight.",
        (Chart("", _ACROSS, _UP, points), Chart("", _ACROSS, Axis("Weight", (0, 1.05)), bars)),
    )


def sample(size: int) -> tuple[Floats, Floats]:
    """Of y = 1.5x with noise of variance 1. A larger one begins with the smaller."""
    x, noise = (
        np.random.default_rng(4).uniform(-1, 1, 200),
        np.random.default_rng(6).normal(size=200),
    )
    return x[:size], (1.5 * x + noise)[:size]


def _bayes(values: Values) -> Board:
    (x, y), beta, tau = sample(int(values["n"])), values["beta"], values["tau"]
    likeliest, precision = float(x @ y / (x @ x)), float(beta * (x @ x))
    beliefs = {
        "Prior": (0.0, tau, "neutral"),
        "Likelihood": (likeliest, precision, "problem"),
        "Posterior": (likeliest * precision / (precision + tau), precision + tau, "accent"),
    }
    slopes, edges = np.linspace(-2, 4, 600), floats(-1.1, 1.1)
    lines, curves = [], []
    for name, (mean, sharpness, tone) in beliefs.items():
        density = np.sqrt(sharpness / (2 * np.pi)) * np.exp(-sharpness * (slopes - mean) ** 2 / 2)
        mark: Mark = "solid" if name == "Posterior" else "dashes"
        curves.append(Series(name, slopes, density, mark, tone))
        lines.append(Series("", edges, mean * edges, mark, tone))
    tallest = rounded_up(1.05 * max(each.y.max() for each in curves))
    data = (*lines, Series("", x, y, "dots", "ink"))
    return Board(
        f"The likelihood peaks at w = {likeliest:.2f}, and the posterior at "
        f"{beliefs['Posterior'][0]:.2f}.",
        (
            Chart("The line y = wx at each peak", Axis("x", (-1.1, 1.1)), Axis("y", (-4, 4)), data),
            Chart("", Axis("The slope w", (-2, 4)), Axis("Density", (0, tallest)), tuple(curves)),
        ),
    )


@cache
def demonstrations() -> dict[str, Lesson[Demonstration]]:
    handles = Handle(ENDS[0], "left"), Handle(ENDS[1], "right")
    line = Demonstration(_own_line, {"left": 6, "right": 4}, handles=handles)

    def best_for(key: str) -> Demonstration:
        left, right = _best()[key](ENDS).tolist()
        return line.at(left=left, right=right)

    level = float(with_stray().mean())
    weights = Demonstration(_weights, {"y": 3, "loss": 0}, handles=(Handle(X[STRAY], "y"),))
    dials = (
        Dial("beta", "Noise precision β", (0.1, 0.2, 0.5, 1, 2, 5, 10)),
        Dial("tau", "Prior precision τ", (0.01, 0.1, 0.3, 1, 2, 5, 10, 30)),
        Dial("n", "Points", (3, 6, 12, 25, 50, 100, 200)),
    )
    bayes = Demonstration(_bayes, {"beta": 1, "tau": 2, "n": 6}, dials)
    return read_lessons(
        f"{DEMONSTRATIONS}outliers.toml",
        {
            "bayes": {"few": bayes, "flat": bayes.at(tau=0.01), "many": bayes.at(n=100)},
            "own-line": {
                "anywhere": line,
                "squared": best_for("squared"),
                "welsch": best_for("welsch"),
                "level": line.at(left=level, right=level),
            },
            "weights": {loss.key: weights.at(loss=place) for place, loss in enumerate(_FOUR)},
        },
    )
