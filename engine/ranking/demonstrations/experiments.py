"""The models on simulated crowds. Each figure is a mean over some fixed seeds."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

from noisescope.engine.chart import Axis, Chart, Series, floats
from noisescope.engine.demonstration import Board, Demonstration, Dial, Values
from noisescope.engine.document import Field, Listing, Row
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.phrases import counted
from noisescope.engine.ranking.audit.audit import fit_votes
from noisescope.engine.ranking.data.contests import Contests
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.models.catalogue import MODELS
from noisescope.engine.ranking.models.point_estimate.fit import fit_model
from noisescope.engine.ranking.models.settings import UPDATES, Settings
from noisescope.engine.ranking.simulation import Crowd, CrowdSettings, PaperCrowdSettings, simulate

_PAPER = Settings(point_estimate=True)


def _tau(crowds: Iterable[Crowd], settings: Settings) -> float:
    """Over the pairs of items whose true scores differ."""
    found = []
    for crowd in crowds:
        scores = fit_votes(crowd.votes, settings).scores
        true, own = (np.sign(np.subtract.outer(each, each)) for each in (crowd.scores, scores))
        found.append((true * own)[true != 0].mean())
    return float(np.mean(found))


@cache
def _rivals_with(careless: int) -> dict[str, float]:
    honest = CrowdSettings(30, 50, 20 - 2 * careless, 0, careless, careless, 0)
    crowds = [simulate(replace(honest, seed=seed)) for seed in range(3)]
    keys = "rank-centrality", "spectral-mle", "btl", "crowd-bt", "gbtl"
    return {MODELS[key].label: _tau(crowds, Settings(key)) for key in keys}


def _rivals(values: Values) -> Board:
    careless = int(values["careless"])
    rows: list[Row] = [
        [name, Mark(tau), f"{tau:.2f}"] for name, tau in _rivals_with(careless).items()
    ]
    fields = (
        Field("Model", 0),
        Field("", 1, scale=Scale(0, 1, ((0, "0"), (1, "1")))),
        Field("τ", 0, True),
    )
    return Board(
        f"Of 20 judges, {careless} guess and {careless} are reversed."
        if careless
        else "All 20 judges are honest.",
        (Listing(fields, rows),),
    )


@cache
def _routes() -> Board:
    contests = Contests.of(simulate(CrowdSettings(items=30)).votes)
    prior = fit_model(contests, _PAPER).prior
    traces = {way: fit_model(contests, Settings(updates=way), prior).trace for way in UPDATES}
    least = min(trace[-1] for trace in traces.values())
    series = tuple(
        Series(
            way.capitalize(), np.arange(len(t), dtype=float), np.log10(np.subtract(t, least) + 1e-8)
        )
        for way, t in traces.items()
    )
    together, in_turn = (len(trace) - 1 for trace in traces.values())
    return Board(
        f"Simultaneous updates take {counted(together, 'step')}, and alternating ones {in_turn}.",
        (Chart("", Axis("Step"), Axis("Above the minimum", scale="log"), series),),
    )


@cache
def _synthetic(reverse: bool) -> Board:
    seen = floats(0.2, 0.4, 0.6, 0.8)
    crowds = [
        [simulate(PaperCrowdSettings(seen=share, reverse=reverse, seed=seed)) for seed in range(5)]
        for share in seen
    ]
    series = tuple(
        Series(name, seen, floats(*(_tau(each, settings) for each in crowds)), tone=tone)
        for name, settings, tone in (("BTL", Settings("btl"), 0), ("GBTL", _PAPER, 2))
    )
    plain, general = (each.y[-1] for each in series)
    share = Axis("Share of all pairs that each judge sees", scale="share")
    return Board(
        f"With 80% of pairs seen, τ is {general:.2f} for GBTL and {plain:.2f} for BTL.",
        (Chart("", share, Axis("τ with the truth", (0, 1)), series),),
    )


@cache
def _thin(each: int) -> Board:
    crowd = simulate(CrowdSettings(100, each, 30, 0, 0, 0, 0))
    charts, worst = [], []
    for title, settings in (
        ("The joint maximum", Settings(priors=False)),
        ("The posterior", Settings()),
    ):
        fit = fit_votes(crowd.votes, settings)
        quality, true = fit.quality / fit.typical_quality, crowd.quality / crowd.unit
        worst.append(int(np.sum((quality > 2 * true) | (quality < true / 2))))
        series = (
            Series("", floats(0, 2), floats(0, 2), "dashes", "neutral"),
            Series("", true, quality, "dots", "accent"),
        )
        charts.append(Chart(title, Axis("True γ", (0, 2)), Axis("Estimated γ", (-1, 5)), series))
    return Board(
        "The joint maximum misjudges {} of 30 judges over twofold, and the posterior {}.".format(
            *worst
        ),
        tuple(charts),
    )


# Of the Reading Level study (Chen, Bennett, Collins-Thompson and Horvitz, 2013).
PASSAGES, LEVELS, JUDGES, VOTES, PAIRS = 490, 12, 624, 12_728, 1418


@cache
def _like_reading_level(pairs: int) -> float:
    rng = np.random.default_rng(0)
    scores = floats(*(0.3 * rng.integers(LEVELS, size=PASSAGES)))
    first = np.arange(pairs) % PASSAGES
    second = (first + rng.integers(1, PASSAGES, size=pairs)) % PASSAGES
    asked, judge = np.arange(VOTES) % pairs, rng.integers(JUDGES, size=VOTES)
    # All who read one pair are misled alike, so asking it again cannot mend that.
    gaps = scores[first] - scores[second] + rng.normal(0, 1.5, pairs)
    won = rng.random(VOTES) < expit(gaps[asked])
    names = [*map(str, range(PASSAGES))], [*map(str, range(JUDGES))]
    votes = Votes.from_codes(*names, first[asked], second[asked], judge, won.astype(float))
    return _tau([Crowd(votes, scores, np.ones(JUDGES), ())], Settings("btl"))


def _reading_level(values: Values) -> Board:
    facts = (
        ["Passages", f"{PASSAGES}"],
        ["Levels, set by experts", f"{LEVELS}"],
        ["Crowd workers", f"{JUDGES}"],
        ["Votes", f"{VOTES:,}"],
        ["Distinct pairs", f"{PAIRS:,}"],
    )
    pairs = floats(700, PAIRS, 3000, 6000, VOTES)
    taus = floats(*(_like_reading_level(int(each)) for each in pairs))
    series = (
        Series("", pairs, taus, "solid", "accent"),
        Series("", pairs[1:2], taus[1:2], "targets", "accent", size=14),
        Series("The study's design", pairs[1:2], taus[1:2] - 0.15, "text"),
    )
    share = PAIRS / (PASSAGES * (PASSAGES - 1) / 2)
    return Board(
        f"The study asked {share:.1%} of all pairs, {VOTES / PAIRS:.0f} times each on average.",
        (
            Listing([Field("The study", 1), Field("", 0, True)], facts),
            Chart(
                "As many votes, simulated",
                Axis("Distinct pairs"),
                Axis("Agreement", (0, 1)),
                series,
            ),
        ),
    )


_RIVALS = Demonstration(
    _rivals, {"careless": 0}, (Dial("careless", "Guessers, and as many reversed", tuple(range(6))),)
)
_THIN = Demonstration(
    lambda values: _thin(int(values["each"])),
    {"each": 20},
    (Dial("each", "Votes by each judge", (10, 20, 40, 100, 300)),),
)
STEPS = {
    "rivals": {"honest": _RIVALS, "careless": _RIVALS.at(careless=5)},
    "routes": {"": Demonstration(lambda _: _routes())},
    "synthetic": {
        "honest": Demonstration(lambda _: _synthetic(False)),
        "reversed": Demonstration(lambda _: _synthetic(True)),
    },
    "thin": {"thin": _THIN, "thick": _THIN.at(each=300)},
    "reading-level": {"": Demonstration(_reading_level)},
}
