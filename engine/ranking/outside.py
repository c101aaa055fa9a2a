"""What everybody else thinks: the scores as they would be without one judge's votes.

A judge graded against scores that they helped to set looks better than they are; where votes are
few, a random clicker can even look like a saboteur.
"""

import numpy as np
from scipy.special import expit

from noisescope.engine.arrays import Floats
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.contests import LARGEST_SHARE, distinct, sums
from noisescope.engine.ranking.fit import Fit, refit_scores
from noisescope.engine.ranking.votes import Votes


def softened(gamma: Floats | float, gap: Floats, variance: Floats) -> Floats:
    """The log-odds γ·gap, averaged over the gap's uncertainty (MacKay's approximation)."""
    return np.asarray(gamma * gap / np.sqrt(1 + np.pi / 8 * np.square(gamma) * variance))


def outside_view(fit: Fit, votes: Votes, progress: Progress) -> tuple[Floats, Floats]:
    """For each vote, the mean and variance of left minus right, without that judge's votes.

    One Newton step back from the fit does that for each judge and item. A judge who casts a tenth
    of the votes moves the scores too far for one step, so the scores are fitted again without them.
    """
    contests, n = fit.contests, fit.contests.n_items
    ends = [contests.judge * n + contests.first, contests.judge * n + contests.second]
    ends += [votes.judge * n + votes.left, votes.judge * n + votes.right]
    keys, position = distinct(np.concatenate(ends), contests.n_judges * n)
    judge, item = np.divmod(keys, n)
    fitted, asked = np.split(position, [2 * len(contests)])

    curvature, pull = _site_terms(fit)
    own_curvature = sums(fitted, np.concatenate([curvature, curvature]), len(keys))
    own_pull = sums(fitted, np.concatenate([pull, -pull]), len(keys))
    variance = 1 / (_precision(fit, curvature)[item] - own_curvature)
    mean = fit.scores[item] - own_pull * variance

    cast = contests.votes_cast
    for dominant in np.flatnonzero(cast > 0.999 * LARGEST_SHARE * cast.sum()):
        others = refit_scores(fit, contests.judge != dominant, progress)
        rows = judge == dominant
        mean[rows] = others.scores[item[rows]]
        variance[rows] = 1 / _precision(others, _site_terms(others)[0])[item[rows]]
    left, right = np.split(asked, 2)
    return mean[left] - mean[right], variance[left] + variance[right]


def _site_terms(fit: Fit) -> tuple[Floats, Floats]:
    """For each contest, the log-likelihood's curvature and slope along the gap."""
    contests = fit.contests
    gamma = fit.quality[contests.judge]
    chance = expit(gamma * contests.gaps(fit.scores))
    curvature = contests.total * gamma**2 * chance * (1 - chance)
    return curvature, gamma * (contests.wins - contests.total * chance)


def _precision(fit: Fit, curvature: Floats) -> Floats:
    assert fit.prior is not None
    return fit.contests.per_item(curvature) + fit.prior.score_sd**-2
