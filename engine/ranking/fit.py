"""Fit a ranking model: start, choose the priors from the data, and descend."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.centrality import SMOOTHING, rank_centrality
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.descent import ACCEPTABLE, FINE, ROUGH, alternate, descend, steepness
from noisescope.engine.ranking.models import MODELS, Model
from noisescope.engine.ranking.objective import Objective, Prior
from noisescope.engine.ranking.priors import FIRST_PRIOR, choose_prior
from noisescope.engine.ranking.settings import Settings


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
    objective = Objective(contests, model, (prior or FIRST_PRIOR) if settings.priors else None)
    if settings.priors and prior is None:
        objective, x = choose_prior(objective, x, progress)
    route = alternate if settings.updates == "alternating" else descend
    x, trace = route(objective, x, FINE, progress)

    bounded = settings.priors or (contests.has_finite_maximum and not _runs_away(objective, x))
    scores, quality = objective.unpack(x)
    converged = steepness(objective, x) < ACCEPTABLE and bounded
    scores = contests.centred(scores)
    return Fit(model, contests, weights, scores, quality, objective.prior, converged, tuple(trace))


def refit_scores(fit: Fit, rows: Mask, progress: Progress) -> Fit:
    """The scores that some of a fit's contests give, with the judges' qualities held."""
    contests = fit.contests.take(rows)
    held = replace(fit.model, parameters=lambda theta, share: (fit.quality, np.zeros_like))
    x = np.concatenate([fit.scores, fit.quality])
    objective = Objective(contests, held, fit.prior)
    x, _ = descend(objective, x, ROUGH / 30, progress)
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
