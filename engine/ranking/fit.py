"""Fit a ranking model: start, choose the priors from the data, and descend."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from noisescope.engine.arrays import Floats, Mask, dot
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.centrality import SMOOTHING, rank_centrality
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.models import MODELS, Model
from noisescope.engine.ranking.objective import Objective, Prior
from noisescope.engine.ranking.settings import Settings

SCORE_SD_RANGE = (0.1, 4.0)
QUALITY_SD_RANGE = (0.35, 1.5)
_FIRST_PRIOR = Prior(1.0, QUALITY_SD_RANGE[0])
_EVIDENCE_SLACK = 1.0  # The evidence is approximate, so a fall smaller than this means nothing.
_PRIOR_ROUNDS = 25
_MOST_STEPS, _STEPS_AT_A_TIME = 1000, 50
# Gradients are in units of standard errors, so these are fractions of a standard error.
_FINE, _ROUGH, _ACCEPTABLE = 1e-5, 3e-2, 1e-2


@dataclass(frozen=True, eq=False)
class Fit:
    """`quality` holds each judge's γ, or η under Crowd-BT. `trace` is the last descent's values."""

    model: Model
    contests: Contests  # With the weights that cap dominant judges applied.
    weights: Floats
    scores: Floats
    quality: Floats
    prior: Prior | None
    converged: bool
    trace: tuple[float, ...] = ()

    @property
    def typical_quality(self) -> float:
        """The median judge's |γ|. Scores times this are that judge's log-odds."""
        active = self.quality[self.contests.votes_cast > 0]
        if not self.model.link.scales_gap or not len(active):
            return 1.0
        return max(float(np.median(np.abs(active))), 0.05)

    def turned_round(self) -> "Fit":
        """The mirror image, which explains the votes exactly as well."""
        quality = -self.quality if self.model.link.scales_gap else 1 - self.quality
        return replace(self, scores=-self.scores, quality=quality)


def fit_model(
    contests: Contests,
    settings: Settings,
    prior: Prior | None = None,
    progress: Progress = UNWATCHED,
) -> Fit:
    """Where `settings` asks for priors and none is given, they are chosen by empirical Bayes."""
    model = MODELS[settings.model]
    capped = model.weighs_judges and settings.priors
    weights = contests.capping_weights() if capped else np.ones(contests.n_judges)
    if (weights < 1).any():
        contests = contests.weighted(weights)
    if model.scorer:
        scores, settled = model.scorer(contests, settings.priors, progress)
        return Fit(model, contests, weights, scores, np.ones_like(weights), None, settled)

    x = np.concatenate([_start(contests, settings, progress), np.full(len(weights), model.start)])
    objective = Objective(contests, model, (prior or _FIRST_PRIOR) if settings.priors else None)
    if settings.priors and prior is None:
        objective, x = _choose_prior(objective, x, progress)
    descend = _alternate if settings.updates == "alternating" else _descend
    x, trace = descend(objective, x, _FINE, progress)

    steepness = np.abs(_free_gradient(objective, x) * objective.step_sizes(x)).max()
    bounded = settings.priors or (contests.has_finite_maximum and not _runs_away(objective, x))
    scores, quality = objective.unpack(x)
    converged = bool(steepness < _ACCEPTABLE and bounded)
    scores = contests.centred(scores)
    return Fit(model, contests, weights, scores, quality, objective.prior, converged, tuple(trace))


def refit_scores(fit: Fit, rows: Mask, progress: Progress) -> Fit:
    """The scores that some of a fit's contests give, with the judges' qualities held."""
    contests = fit.contests.take(rows)
    held = replace(fit.model, parameters=lambda theta, share: (fit.quality, np.zeros_like))
    x = np.concatenate([fit.scores, fit.quality])
    objective = Objective(contests, held, fit.prior)
    x, _ = _descend(objective, x, _ROUGH / 30, progress)
    return replace(fit, contests=contests, scores=objective.unpack(x)[0])


def _start(contests: Contests, settings: Settings, progress: Progress) -> Floats:
    if settings.start == "random":
        return np.random.default_rng([0, 1]).normal(size=contests.n_items)
    if settings.start == "equal":
        return np.zeros(contests.n_items)
    scores = rank_centrality(contests, SMOOTHING, 50, progress)[0]
    if np.abs(scores).max() < 1e-9:  # The judges cancel exactly: a saddle that no step leaves.
        busiest = contests.take(contests.judge == contests.votes_cast.argmax())
        return rank_centrality(busiest, SMOOTHING, 50, progress)[0]
    return scores


def _choose_prior(objective: Objective, x: Floats, progress: Progress) -> tuple[Objective, Floats]:
    """MacKay's updates: each variance is a sum of squares, over the number of parameters that the
    votes rather than the prior determine.

    Where items have few votes, the updates alone run away: the scores shrink, γ grows, and a few
    honest judges are turned round to keep its mean at 1. So they start with the judges nearly
    equal, and stop as soon as the evidence for the prior falls.
    """
    best = (-np.inf, objective, x)
    for _ in range(_PRIOR_ROUNDS):
        old = objective.prior
        assert old is not None
        x, trace = _descend(objective, x, _ROUGH, progress)
        (scores, quality), (of_scores, of_quality) = objective.unpack(x), objective.information(x)
        evidence = -trace[-1] - _occam(of_scores, old.score_sd)
        quality_sd = old.quality_sd
        if objective.model.fits_gamma:
            evidence -= _occam(of_quality, quality_sd)
            quality_sd = _spread(quality - 1, of_quality, quality_sd, 0.5, QUALITY_SD_RANGE)
        if evidence < best[0] - _EVIDENCE_SLACK:
            return best[1:]
        best = max(best, (evidence, objective, x), key=lambda each: each[0])
        score_sd = _spread(scores, of_scores, old.score_sd, 1.0, SCORE_SD_RANGE)
        objective = replace(objective, prior=Prior(score_sd, quality_sd))
        if np.abs(np.log([score_sd / old.score_sd, quality_sd / old.quality_sd])).max() < 0.01:
            break
    return objective, x


def _occam(information: Floats, sd: float) -> float:
    """What a prior of this width costs in log evidence, by Laplace's approximation."""
    return float(np.log1p(information * sd**2).sum()) / 2


def _spread(
    values: Floats, information: Floats, sd: float, usual: float, limits: tuple[float, float]
) -> float:
    """One imagined value of the usual size keeps a handful of votes from setting an extreme."""
    determined = np.sum(information / (information + sd**-2))
    return float(np.clip(np.sqrt((dot(values, values) + usual**2) / (determined + 1)), *limits))


def _descend(
    objective: Objective, x: Floats, tolerance: float, progress: Progress
) -> tuple[Floats, list[float]]:
    """Move everything at once, measuring the curvature afresh now and then."""
    trace: list[float] = []
    while len(trace) < _MOST_STEPS:
        x, values = _lbfgs(objective, x, tolerance, progress, steps=_STEPS_AT_A_TIME)
        trace += values[bool(trace) :]
        if len(values) <= _STEPS_AT_A_TIME:
            break
    return x, trace


def _lbfgs(
    objective: Objective,
    x: Floats,
    tolerance: float,
    progress: Progress,
    steps: int,
    moving: Mask | None = None,
) -> tuple[Floats, list[float]]:
    """Preconditioned L-BFGS on the coordinates that are `moving`, and its value after each step."""
    unit = objective.step_sizes(x)
    mask = np.ones(len(x)) if moving is None else moving
    trace: list[float] = []

    def evaluate(step: Floats) -> tuple[float, Floats]:
        progress.check()
        value, gradient = objective(x + unit * step)
        if not trace:
            trace.append(value)
        return value, gradient * unit * mask

    def record(intermediate_result: optimize.OptimizeResult) -> None:
        trace.append(float(intermediate_result.fun))

    bounds = None
    if objective.model.bounds is not None:
        is_score = np.arange(len(x)) < objective.contests.n_items
        low, high = ((bound - x) / unit for bound in objective.model.bounds)
        bounds = optimize.Bounds(np.where(is_score, -np.inf, low), np.where(is_score, np.inf, high))
    options = {"gtol": tolerance, "ftol": 1e-15, "maxiter": steps}
    result = optimize.minimize(
        evaluate,
        np.zeros(len(x)),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=record,
        options=options,
    )
    return x + unit * result.x, trace


def _alternate(
    objective: Objective, x: Floats, tolerance: float, progress: Progress
) -> tuple[Floats, list[float]]:
    """Move the scores with the judges held, then the judges with the scores held, and so on."""
    is_score = np.arange(len(x)) < objective.contests.n_items
    trace = [objective(x)[0]]
    for _ in range(_MOST_STEPS // 4):
        before = trace[-1]
        for moving in (is_score, ~is_score):
            x, values = _lbfgs(objective, x, tolerance, progress, 5, moving)
            trace.append(values[-1])
        if before - trace[-1] < tolerance / 100:
            break
    return x, trace


def _free_gradient(objective: Objective, x: Floats) -> Floats:
    """The gradient, less the parts that press against a bound."""
    gradient = objective(x)[1]
    if objective.model.bounds is not None:
        (low, high), n = objective.model.bounds, objective.contests.n_items
        pressing = np.where(gradient[n:] > 0, x[n:] <= low + 1e-9, x[n:] >= high - 1e-9)
        gradient[n:][pressing] = 0
    return gradient


def _runs_away(objective: Objective, x: Floats) -> bool:
    """Without a prior, the γ of a judge who is never wrong grows for as long as the fit runs.

    Under Crowd-BT the scores do, once flipped votes explain every upset.
    """
    voted_on = objective.contests.per_item(objective.contests.total) > 0
    if (objective.information(x)[0][voted_on] < 1e-2).any():
        return True
    if not objective.model.fits_gamma:
        return False
    scores, quality = objective.unpack(x)
    contests = objective.contests
    odds = quality[contests.judge] * contests.gaps(scores)
    upsets = contests.per_judge(np.where(odds > 0, contests.total - contests.wins, contests.wins))
    return bool(((upsets == 0) & (contests.votes_cast > 0)).any())
