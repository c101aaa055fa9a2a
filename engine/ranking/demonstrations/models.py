"""What each model says, with no chance in it."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from noisescope.engine.chart import Axis, Chart, Series, floats
from noisescope.engine.demonstration import Board, Demonstration, Dial, Values
from noisescope.engine.document import Field, Listing, Row
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.phrases import figure, percent, signed
from noisescope.engine.ranking.data.contests import Contests
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.models.point_estimate.fit import fit_model
from noisescope.engine.ranking.models.settings import Settings

_FRUITS = "Apple", "Banana", "Cherry"
_GAPS = np.linspace(-6, 6, 241)
_GAP, _CHANCE = Axis("Gap between the two items", (-6, 6)), Axis("Picks the first", (0, 1), "share")
_OBVIOUS = 6.0


def _circle(values: Values) -> Board:
    first, second, wins = np.arange(3), np.array([1, 2, 0]), floats(8, 8, values["upsets"])
    pairs = Contests.of(
        replace(
            Votes.from_codes(
                _FRUITS,
                [""],
                np.tile(first, 2),
                np.tile(second, 2),
                np.zeros(6, np.int64),
                np.repeat([1.0, 0], 3),
            ),
            count=np.append(wins, 10 - wins),
        )
    )
    scores = fit_model(pairs, Settings("btl", priors=False)).scores
    cast = [
        [f"{_FRUITS[a]} against {_FRUITS[b]}", f"{won:g} to {10 - won:g}"]
        for a, b, won in zip(first, second, wins, strict=True)
    ]
    ranked: list[Row] = [
        [_FRUITS[n], Mark(scores[n]), signed(scores[n])] for n in np.argsort(-scores)
    ]
    scale = Scale(-2.2, 2.2, ((0, "0"),))
    return Board(
        "The majorities go round in a circle."
        if wins[2] > 5
        else "No majority contradicts another.",
        (
            Listing([Field("Pair", 2), Field("Votes", 1, numeric=True)], cast),
            Listing([Field("Item", 1), Field("", 3, scale=scale), Field("Score", 0, True)], ranked),
        ),
    )


def _scores(values: Values) -> Board:
    scores = floats(1.5, 0.5, -1) + values["shift"]
    rows = [
        [name, signed(score, 1), figure(np.exp(score)), f"{share:.3f}"]
        for name, score, share in zip(_FRUITS, scores, softmax(scores), strict=True)
    ]
    chances = [
        [name, *("" if own == other else percent(expit(own - other)) for other in scores)]
        for name, own in zip(_FRUITS, scores, strict=True)
    ]
    return Board(
        f"Apple beats Banana {percent(expit(scores[0] - scores[1]))} of the time.",
        (
            Listing([Field("Item", 1), *(Field(t, 1, True) for t in ("s", "w = eˢ", "π"))], rows),
            Listing([Field("Beats", 1), *(Field(name, 1, True) for name in _FRUITS)], chances),
        ),
    )


def _crowd_bt(values: Values) -> Board:
    eta, gamma = values["eta"], values["gamma"]
    flipping = eta * expit(_GAPS) + (1 - eta) * expit(-_GAPS)
    series = (
        Series("BTL", _GAPS, expit(_GAPS), "solid", "neutral", size=1),
        Series("Crowd-BT", _GAPS, flipping, tone=0),
        Series("GBTL", _GAPS, expit(gamma * _GAPS), tone=2),
    )
    errors = percent(flipping[0]), percent(expit(-gamma * _OBVIOUS))
    return Board(
        "At a gap of 6, Crowd-BT's judge errs {} of the time, and GBTL's {}.".format(*errors),
        (Chart("", _GAP, _CHANCE, series),),
    )


def _relaxed(values: Values) -> Board:
    beta, betas = values["beta"], np.linspace(0.1, 4, 200)
    wall = (
        *(Series("", each, 1 / each, "solid", "neutral") for each in (betas, -betas)),
        Series("", floats(beta), floats(1 / beta), "targets", "accent", size=14),
    )
    curve = (Series("", _GAPS, expit(_GAPS / beta), "solid", "accent"),)
    return Board(
        f"At a gap of 1, this judge picks the better item {percent(expit(1 / beta))} of the time.",
        (
            Chart("", _GAP, _CHANCE, curve),
            Chart("", Axis("β", (-4, 4)), Axis("γ = 1/β", (-5, 5)), wall),
        ),
    )


def _spelled(value: float) -> str:
    return f"{value:g}".replace("-", "−")


_UPSETS = Dial("upsets", "Votes for Cherry over Apple", tuple(range(11)))
_SHIFT = Dial("shift", "Add to every score", tuple(range(-3, 4)), _spelled)
_ETA = Dial("eta", "Crowd-BT's η", tuple(n / 10 for n in range(11)))
_GAMMA = Dial("gamma", "GBTL's γ", (-2, -1, -0.5, 0, 0.25, 0.5, 1, 2, 4), _spelled)
_BETA = Dial("beta", "The noise's scale β", (-4, -2, -1, -0.5, -0.25, 0.25, 0.5, 1, 2, 4), _spelled)
_RELAXED = Demonstration(_relaxed, {"beta": 0.5}, (_BETA,))
STEPS = {
    "circle": {"": Demonstration(_circle, {"upsets": 6}, (_UPSETS,))},
    "scores": {"": Demonstration(_scores, {"shift": 0}, (_SHIFT,))},
    "crowd-bt": {"": Demonstration(_crowd_bt, {"eta": 0.8, "gamma": 0.5}, (_ETA, _GAMMA))},
    "relaxed": {"positive": _RELAXED, "negative": _RELAXED.at(beta=-0.5)},
}
