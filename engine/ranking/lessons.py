"""Prepared scenes for a lecture: a study, a text, and a figure computed from the same votes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit

from noisescope.engine.chart import Axis, Chart, Series
from noisescope.engine.errors import InputError
from noisescope.engine.lesson import Lesson, read_lessons
from noisescope.engine.phrases import counted, signed
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis, analyse
from noisescope.engine.ranking.audit.audit import Audit
from noisescope.engine.ranking.models.catalogue import SCALED
from noisescope.engine.ranking.models.point_estimate.fit import PointEstimate, fit_model
from noisescope.engine.ranking.models.posterior.posterior import Posterior
from noisescope.engine.ranking.models.settings import Settings
from noisescope.engine.ranking.simulation import CrowdSettings
from noisescope.engine.ranking.study import Study


@dataclass
class LessonStep:
    """Once it has been rehearsed, it has its `analysis` and the `chart` of that."""

    study: Study
    draw: Callable[[Audit, Progress], Chart]
    analysis: Analysis | None = None
    chart: Chart | None = None

    def figure(self, audit: Audit, progress: Progress) -> Chart:
        is_rehearsed = self.analysis is not None and self.analysis.audit is audit
        return self.chart if self.chart and is_rehearsed else self.draw(audit, progress)


def convergence_of(audit: Audit, progress: Progress) -> Chart:
    """A point estimate is run again from its start, with the priors that it chose."""
    if isinstance(audit.fit, Posterior):
        return _settling(audit.fit)
    model = audit.fit.model
    if model.scorer:
        raise InputError(f"{model.label} has no optimiser, so there is nothing to plot.")
    fit = fit_model(audit.contests, audit.settings, audit.fit.prior, progress)
    outcome = (
        f"converged in {counted(len(fit.trace) - 1, 'step')}"
        if fit.converged
        else "did not converge"
    )
    return replace(_convergence({model.label: fit}), title=f"{model.label} {outcome}")


def _settling(posterior: Posterior) -> Chart:
    moves = np.maximum(posterior.state.moves, 1e-9)
    sweeps = np.arange(1.0, len(moves) + 1)
    outcome = f"converged in {counted(len(moves), 'sweep')}"
    return Chart(
        f"GBTL {outcome if posterior.converged else 'did not converge'}",
        Axis("Sweep over the votes. Moves are in standard errors"),
        Axis("Largest move", scale="log"),
        (Series("", sweeps, np.log10(moves)),),
    )


def _convergence(fits: dict[str, PointEstimate]) -> Chart:
    series = (
        Series(label, np.arange(len(fit.trace), dtype=float), np.array(fit.trace))
        for label, fit in fits.items()
    )
    return Chart(
        "The objective after each step of the optimiser",
        Axis("Step"),
        Axis("Objective"),
        tuple(series),
    )


def _gumbel(audit: Audit, progress: Progress) -> Chart:
    gaps = np.linspace(-5, 5, 21)
    noise = np.random.default_rng(0).gumbel(size=(2, 2000, len(gaps)))
    wins = np.mean(gaps + noise[0] > noise[1], axis=0)
    fine = np.linspace(-5, 5, 200)
    series = (
        Series("Logistic curve", fine, expit(fine)),
        Series("2,000 noisy looks", gaps, wins, "dots"),
    )
    return Chart(
        "How often the first item looks better",
        Axis("True gap between the two items"),
        Axis("Share"),
        series,
    )


def _sharpness(audit: Audit, progress: Progress) -> Chart:
    quality, gaps = audit.grades.quality.value, np.linspace(-4, 4, 200)
    judges = (quality.argmax(), np.argsort(quality)[len(quality) // 2], np.abs(quality).argmin())
    series = (
        Series(
            f"{audit.votes.judges[judge]}, γ = {signed(quality[judge], 1)}",
            gaps,
            expit(quality[judge] * gaps),
        )
        for judge in judges
    )
    return Chart(
        "",
        Axis("Gap between the two items"),
        Axis("Picks the first"),
        tuple(series),
    )


def _crossing_zero(audit: Audit, progress: Progress) -> Chart:
    judge = int(audit.grades.quality.value.argmin())
    votes = audit.grades.graded.take(audit.votes.judge == judge)

    def loss(gamma: float) -> float:
        return SCALED.loss(votes.gap, np.full(len(votes.gap), gamma), votes.wins, votes.total)[0]

    values = np.linspace(-3, 3, 240)  # An even count leaves out 0 itself.
    by_gamma, by_beta = (np.array([loss(gamma) for gamma in each]) for each in (values, 1 / values))
    by_beta[by_beta > by_gamma.max()] = np.nan
    series = Series("Moving γ", values, by_gamma), Series("Moving β = 1/γ", values, by_beta)
    return Chart(
        f"How badly each value explains {audit.votes.judges[judge]}'s votes",
        Axis("γ or β"),
        Axis("Loss"),
        series,
    )


def _starts(audit: Audit, progress: Progress) -> Chart:
    contests = audit.contests
    settings = {
        "From Rank Centrality": Settings(start="rank-centrality"),
        "From a random start": Settings(start="random"),
    }
    prior = fit_model(contests, Settings(), progress=progress).prior
    return _convergence(
        {name: fit_model(contests, each, prior, progress) for name, each in settings.items()}
    )


def _priors(audit: Audit, progress: Progress) -> Chart:
    contests = audit.contests
    series = []
    for name, priors in (("With priors", True), ("Without", False)):
        scores = fit_model(contests, Settings("btl", priors=priors), progress=progress).scores
        places = np.arange(1.0, len(scores) + 1)
        series.append(Series(name, places, np.sort(scores)[::-1], "dots" if priors else "rings"))
    return Chart(
        "BTL's scores, from the best item to the worst", Axis("Rank"), Axis("Score"), tuple(series)
    )


_HONEST = CrowdSettings(items=12, ordinary=8, experts=0, random=0, reversed=0, one_sided=0)
_PAPER = Settings(point_estimate=True)
_STUDIES: dict[str, tuple[Study, Callable[[Audit, Progress], Chart]]] = {
    "gumbel": (Study(simulation=_HONEST, settings=Settings("btl")), _gumbel),
    "noisy": (
        Study(simulation=replace(_HONEST, ordinary=5, experts=1, random=1, votes_each=500)),
        _sharpness,
    ),
    "reversed": (
        Study(simulation=replace(_HONEST, ordinary=6, reversed=1), settings=_PAPER),
        _crossing_zero,
    ),
    "start": (Study(simulation=CrowdSettings(items=30), settings=_PAPER), _starts),
    "priors": (
        Study(
            simulation=replace(_HONEST, items=20, votes_each=10),
            settings=Settings("btl", priors=False),
        ),
        _priors,
    ),
}


@cache
def lessons() -> dict[str, Lesson[LessonStep]]:
    return read_lessons(
        "judges.toml", {key: {"": LessonStep(*each)} for key, each in _STUDIES.items()}
    )


def rehearse(progress: Progress) -> None:
    for lesson in lessons().values():
        for step in (each for each in lesson.steps.values() if each.analysis is None):
            analysis = analyse(step.study, progress)
            step.chart = step.draw(analysis.audit, progress)
            step.analysis = analysis
