"""Lessons that need no model. Their texts are in resources/lessons/demonstrations."""

from functools import cache

import numpy as np
from scipy.special import ndtr, softmax

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, floats
from noisescope.engine.demonstration import Board, Demonstration, Dial, Handle, Values
from noisescope.engine.document import Field, Listing, Row
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.lesson import DEMONSTRATIONS, Lesson, read_lessons, table_of
from noisescope.engine.phrases import percent, signed
from noisescope.resources import OOD_EXAMPLE

TEXTS = f"{DEMONSTRATIONS}ood.toml"
ODIN_SCORES = OOD_EXAMPLE / "odin.npz"  # By temperature, step and image.
TEMPERATURES, STEPS = (1, 10, 100, 1000), (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_SHARE = Scale(0, 1, ((0, "0"), (1, "100%")))
_CLASSES = "Cat", "Dog", "Rabbit"
CENTRES = floats((-2.5, 0), (1, -1.5), (1, 2))
COVARIANCE = floats((1.6, 0.75), (0.75, 0.5))


def _problem(values: Values) -> Board:
    line, apart, scores = values["threshold"], values["apart"], np.linspace(-4, 8, 481)
    series = []
    for name, mean, tone in (("Familiar", 0.0, "accent"), ("Unfamiliar", apart, "problem")):
        density = np.exp(-((scores - mean) ** 2) / 2) / np.sqrt(2 * np.pi)
        series.append(
            Series("", scores[scores >= line], density[scores >= line], "band", tone, opacity=0.3)
        )
        series.append(Series(name, scores, density, "solid" if mean else "dashes", tone))
    series.append(Series("", floats(line), floats(0.45), "sticks", "text"))
    series.append(Series("", floats(line), floats(0.45), "targets", "text", size=18))
    false, true = float(ndtr(-line)), float(ndtr(apart - line))
    rows = [
        [name, f"{1000 - round(1000 * share):,}", f"{round(1000 * share):,}"]
        for name, share in (("1,000 familiar", false), ("1,000 unfamiliar", true))
    ]
    return Board(
        f"The true positive rate is {percent(true)}, and the false positive rate {percent(false)}.",
        (
            Chart("", Axis("Score", (-4, 8)), Axis("", (0, 0.5), "bare"), tuple(series)),
            Listing([Field("Of", 1), Field("Passed", 1, True), Field("Flagged", 1, True)], rows),
        ),
    )


def _rare(values: Values) -> Board:
    share = values["share"]
    rates = {"Flags nothing": (0.0, 0.0), "Catches 95%, with 5% false alarms": (0.95, 0.05)}
    accuracies = [share * true + (1 - share) * (1 - false) for true, false in rates.values()]
    rows: list[Row] = [
        [name, Mark(each), f"{each:.1%}"] for name, each in zip(rates, accuracies, strict=True)
    ]
    verdict = "beats" if accuracies[0] > accuracies[1] else "loses to"
    return Board(
        f"By accuracy, flagging nothing {verdict} a good detector.",
        (
            Listing(
                [Field("Detector", 0), Field("", 1, scale=_SHARE), Field("Accuracy", 0, True)], rows
            ),
        ),
    )


def _softmax(values: Values) -> Board:
    logits = floats(values["first"], 1, 0) + values["shift"]
    chances = softmax(logits)
    rows: list[Row] = [
        [name, signed(logit, 1), Mark(chance), percent(chance)]
        for name, logit, chance in zip(_CLASSES, logits, chances, strict=True)
    ]
    fields = (
        Field("Class", 0),
        Field("Logit", 0, True),
        Field("", 1, scale=_SHARE),
        Field("Softmax", 0, True),
    )
    return Board(
        f"The confidence is {percent(chances.max())}, the top logit {signed(logits.max(), 0)}.",
        (Listing(fields, rows),),
    )


@cache
def odin_scores() -> tuple[Floats, Floats]:
    """Of the example's garments, and of its shoes and bags."""
    with np.load(ODIN_SCORES) as stored:
        return stored["familiar"].astype(float), stored["unfamiliar"].astype(float)


@cache
def _odin_areas() -> Floats:
    familiar, unfamiliar = odin_scores()
    order = np.sign(unfamiliar[..., None, :] - familiar[..., None])
    return np.asarray((1 + order.mean(axis=(-1, -2))) / 2)


def _odin(values: Values) -> Board:
    at = TEMPERATURES.index(values["temperature"]), STEPS.index(values["step"])
    own, areas = [each[at] for each in odin_scores()], _odin_areas()
    edges = np.histogram_bin_edges(np.concatenate(own), 20)
    across = np.linspace(0, 1, 21).repeat(2)[1:-1]
    outlines = tuple(
        Series(name, across, np.histogram(scores, edges)[0].repeat(2) / len(scores), tone=tone)
        for name, scores, tone in zip(("Garments", "Shoes and bags"), own, (3, 0), strict=True)
    )
    steps = floats(*STEPS)
    curves = (
        Series("T = 1", steps, areas[0], "dashes", "neutral"),
        Series("T = 1,000", steps, areas[-1], "solid", "accent"),
        Series("", floats(STEPS[at[1]]), floats(areas[at]), "targets", "text", size=14),
    )
    return Board(
        f"The AUROC is {areas[at]:.2f}, where plain MSP has {areas[0, 0]:.2f}.",
        (
            Chart(
                "",
                Axis("Score, from its lowest to its highest", (0, 1), "bare"),
                Axis("Images", scale="share"),
                outlines,
            ),
            Chart("", Axis("Step ε"), Axis("AUROC"), curves),
        ),
    )


def _mahalanobis(values: Values) -> Board:
    point, root = floats(values["x"], values["y"]), np.linalg.cholesky(COVARIANCE)
    straight = np.linalg.norm(point - CENTRES, axis=1)
    distances = np.linalg.norm(np.linalg.solve(root, (point - CENTRES).T), axis=0)
    angles, noise = np.linspace(0, 2 * np.pi, 80), np.random.default_rng(0).normal(size=(3, 2, 40))
    series = []
    for centre, draws, name, tone in zip(CENTRES, noise, _CLASSES, (3, 0, 2), strict=True):
        x, y = centre[:, None] + root @ draws
        series.append(Series(name, x, y, "dots", tone, size=6))
        x, y = centre[:, None] + 2 * root @ [np.cos(angles), np.sin(angles)]
        series.append(Series("", x, y, "solid", tone, size=1.2))
    nearest = int(distances.argmin())
    x, y = np.column_stack([CENTRES[nearest], point])
    series += [
        Series("", x, y, "dashes", "text"),
        Series("", x[1:], y[1:], "targets", "text", size=18),
    ]
    rows = [
        [name, f"{a:.1f}", f"{b:.1f}"]
        for name, a, b in zip(_CLASSES, straight, distances, strict=True)
    ]
    return Board(
        f"The point is {distances[nearest]:.1f} standard deviations from the nearest class.",
        (
            Chart("", Axis("First feature", (-6, 6)), Axis("Second", (-4, 4.5)), tuple(series)),
            Listing(
                [Field("From", 1), Field("Straight", 1, True), Field("Mahalanobis", 1, True)], rows
            ),
        ),
    )


def _frameworks(values: Values) -> Board:
    rng = np.random.default_rng(1)
    own, later = rng.normal(size=(2, 2, 120))
    strays, foreign = floats((3.8, -4, 1), (3, 0.5, -3.6)), rng.normal((3.5, 2.5), 0.6, (25, 2)).T
    across, up = Axis("", (-5, 5.5), "bare"), Axis("", (-4.5, 4.5), "bare")
    alone = (
        Series("", own[0], own[1], "dots", "ink", size=6),
        Series("Its own strays", strays[0], strays[1], "dots", "problem", size=12),
    )
    apart = (
        Series("", later[0], later[1], "dots", "ink", size=6),
        Series("Another set", foreign[0], foreign[1], "rings", "problem"),
    )
    return Board(
        "Where do the odd ones come from?",
        (Chart("Anomaly detection", across, up, alone), Chart("OOD detection", across, up, apart)),
    )


def _table(key: str) -> dict[str, Demonstration]:
    headline, (titles, *rows) = table_of(TEXTS, key)
    board = Board(headline, (Listing([Field(title, 1) for title in titles], rows),))
    return {"": Demonstration(lambda _: board)}


@cache
def demonstrations() -> dict[str, Lesson[Demonstration]]:
    apart = Dial("apart", "How far apart the scores lie", (0.5, 1, 1.5, 2, 2.5, 3, 4, 5))
    problem = Demonstration(
        _problem, {"threshold": 1.25, "apart": 2.5}, (apart,), (Handle("threshold", 0.45),)
    )
    share = Dial("share", "Unfamiliar images", (0.001, 0.01, 0.03, 0.1, 0.25, 0.5), "{:.1%}".format)
    logits = (
        Dial("first", "Cat's logit", tuple(range(9))),
        Dial("shift", "Add to every logit", tuple(range(-10, 11, 2)), lambda each: signed(each, 0)),
    )
    sure = Demonstration(_softmax, {"first": 4, "shift": 0}, logits)
    dials = Dial("temperature", "Temperature T", TEMPERATURES), Dial("step", "Step ε", STEPS)
    odin = Demonstration(_odin, {"temperature": 1, "step": 0}, dials)
    plane = Demonstration(_mahalanobis, {"x": 3.4, "y": -0.3}, handles=(Handle("x", "y"),))
    return read_lessons(
        TEXTS,
        {
            "problem": {"": problem},
            "rates": {"strict": problem.at(threshold=2.33), "eager": problem.at(threshold=0.855)},
            "rare": {"": Demonstration(_rare, {"share": 0.01}, (share,))},
            "softmax": {"strong": sure, "faint": sure.at(shift=-10)},
            "odin": {
                "plain": odin,
                "warm": odin.at(temperature=1000),
                "nudged": odin.at(temperature=1000, step=0.02),
            },
            "mahalanobis": {"along": plane, "across": plane.at(x=1.8, y=-3.3)},
            "frameworks": {"": Demonstration(_frameworks)},
            **{key: _table(key) for key in ("approaches", "choosing", "papers")},
        },
    )
