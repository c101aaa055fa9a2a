"""How sure the scores are: Laplace's approximation at the fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.ranking.fit import Fit

Z95 = 1.959964
# Past this, the covariance matrix is not formed: only its diagonal is estimated.
DENSE_ITEMS = 2500
FEWEST_CLUSTERS = 10
_FLAT_PRECISION = 1e-6  # Stands in for a prior, so that an unbeaten item's interval is finite.


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Standard errors of the scores about their group's mean, and correlations where known."""

    error: Floats
    correlation: Floats | None = None

    def __mul__(self, unit: float) -> "Uncertainty":
        return Uncertainty(self.error * unit, self.correlation)

    def of_gaps(self, item: int) -> Floats:
        """The standard error of each item's distance from `item`."""
        shared = 0 if self.correlation is None else self.correlation[item]
        own = self.error[item]
        variance: Floats = own**2 + self.error**2 - 2 * shared * own * self.error
        return np.sqrt(np.maximum(variance, 0))


def score_uncertainty(fit: Fit) -> Uncertainty:
    contests, link = fit.contests, fit.model.link
    gaps, quality = contests.gaps(fit.scores), fit.quality[contests.judge]
    chance, slope = link.chance(gaps, quality), link.slopes(gaps, quality)[0]
    curvature = contests.total * chance * (1 - chance) * slope**2
    precision = _FLAT_PRECISION if fit.prior is None else fit.prior.score_sd**-2
    diagonal = contests.per_item(curvature) + precision
    sizes = np.bincount(contests.groups)[contests.groups]
    if contests.n_items > DENSE_ITEMS:
        return Uncertainty(np.sqrt((1 - 1 / sizes) / diagonal))

    # Adding each group's averaging matrix makes the Hessian well conditioned. It changes the
    # inverse only along the groups' means, which are then taken out.
    averaging = (contests.groups[:, None] == contests.groups) / sizes
    hessian = np.diag(diagonal) - contests.matrix(curvature, curvature).toarray()
    stiffness = float(diagonal.mean())
    covariance = np.linalg.inv(hessian + stiffness * averaging) - averaging / (
        precision + stiffness
    )
    variance = np.maximum(np.diag(covariance), 0)
    error = np.sqrt(variance)
    correlation = covariance / np.maximum(np.outer(error, error), 1e-300)
    if fit.prior is not None:
        pull = (contests.wins - contests.total * chance) * slope
        variance = variance * _design_effect(fit, pull, covariance, precision)
    return Uncertainty(np.sqrt(variance), correlation)


def _design_effect(fit: Fit, pull: Floats, covariance: Floats, precision: float) -> float:
    """How much more the scores vary from judge to judge than independent votes would make them.

    Judges have tastes, so their votes are not independent. This is the ratio of the judge-clustered
    sandwich variance to the model's, summed over items, and never below 1.
    """
    contests = fit.contests
    judges = np.count_nonzero(contests.votes_cast)
    if judges < FEWEST_CLUSTERS:
        return 1.0
    places = np.tile(contests.judge, 2), np.concatenate([contests.first, contests.second])
    shape = (contests.n_judges, contests.n_items)
    pulls = sparse.csr_array((np.concatenate([pull, -pull]), places), shape=shape)
    starts = range(0, contests.n_judges, 1000)
    spread = sum(np.square(pulls[start : start + 1000] @ covariance).sum() for start in starts)
    clustered = spread * judges / (judges - 1) + precision * np.square(covariance).sum()
    return max(1.0, float(clustered / max(np.trace(covariance), 1e-300)))


def rank_ranges(scores: Floats, groups: Ints, uncertainty: Uncertainty) -> tuple[Ints, Ints]:
    """Each item's best and worst rank in its group: all but the items clearly above or below it."""
    above, below = np.zeros((2, len(scores)), dtype=np.int64)
    if uncertainty.correlation is not None:
        for item, score in enumerate(scores):
            clear = (groups == groups[item]) & (
                np.abs(scores - score) > Z95 * uncertainty.of_gaps(item) + 1e-9
            )
            above[item] = np.count_nonzero(clear & (scores > score))
            below[item] = np.count_nonzero(clear) - above[item]
    else:  # One sort instead of all pairs, taking the other item's error as the typical one.
        reach = Z95 * np.hypot(uncertainty.error, np.median(uncertainty.error))
        spacing = 2 * (np.abs(scores).max() + reach.max()) + 1  # Lays the groups end to end.
        line = scores + groups * spacing
        ordered, ends = np.sort(line), np.cumsum(np.bincount(groups))
        above = ends[groups] - np.searchsorted(ordered, line + reach, side="right")
        below = np.searchsorted(ordered, line - reach) - (ends - np.bincount(groups))[groups]
    return 1 + above, np.bincount(groups)[groups] - below
