"""How far the scores may drift along a chain of items, or between weakly joined clusters.

A prior that draws every score to one mean also claims that any two parts of a study are equally
good on average. Where few votes join the parts, that claim would outweigh them. So the prior's mean
may move along the slowest modes of a random walk over the compared pairs, by an amount that is
integrated out. A study whose pairs are well mixed has no such mode.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.special import log_softmax

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.data.contests import Contests, sums
from noisescope.engine.ranking.models.joint_gaussian import DENSE_ITEMS, JointGaussian
from noisescope.engine.ranking.models.posterior.design import Design

_SLOW = 0.05  # An eigenvalue of the normalised Laplacian. A chain of 11 items has one below it.
_FEWEST_ITEMS = 10
_MOST_MODES = 48
_MODE_CELLS = 2**22  # Each mode costs a solve in each sweep, so large studies get fewer.
_AMOUNTS = 2.0 ** np.arange(-4, 9)  # In log-odds, under a half-Cauchy prior of scale 1.
_POWERS = (1, 2)  # How a mode's variance grows with its slowness: as in a random walk, or a trend.


@dataclass(frozen=True, eq=False)
class Drift:
    """`modes` has a column for each way in which the prior's mean may move.

    Each row of `variances` is one guess at how far, and `log_weights` are the guesses' priors.
    """

    modes: Floats
    variances: Floats
    log_weights: Floats

    @classmethod
    def of(cls, design: Design, progress: Progress) -> "Drift":
        rates, modes = _slowest_modes(design.contests, progress)
        slowness = _SLOW / rates - 1
        shapes = [(slowness / slowness.max(initial=0)) ** power for power in _POWERS]
        variances = np.vstack([np.outer(_AMOUNTS**2, shape) for shape in shapes])
        if design.side.any() and not design.side_order.is_shuffled:
            # The items that are kept on the left may be the better ones.
            modes = np.column_stack([modes, _leftness(design)])
            variances = np.column_stack([variances, np.ones(len(variances))])
        log_weights = -np.log(_AMOUNTS + 1 / _AMOUNTS)
        return cls(modes, variances, log_softmax(np.tile(log_weights, len(_POWERS))))

    def posterior(self, precision: Floats, shift: Floats) -> tuple[Floats, Floats, float]:
        """Given a Gaussian likelihood of the modes' sizes: their mean and covariance, and the log
        Bayes factor against no drift."""
        sd = np.sqrt(self.variances)
        scale = sd[:, :, None] * sd[:, None, :]
        whitened = np.eye(len(shift)) + scale * (precision + precision.T) / 2
        covariances = scale * np.linalg.inv(whitened)
        means = covariances @ shift
        evidence = self.log_weights + (means @ shift - np.linalg.slogdet(whitened)[1]) / 2
        log_factor = np.logaddexp.reduce(evidence)
        weights = np.exp(evidence - log_factor)
        apart = means - weights @ means
        within = np.tensordot(weights, covariances, 1)
        return weights @ means, within + (apart.T * weights) @ apart, float(log_factor)


def _leftness(design: Design) -> Floats:
    """From 1 for an item that is always on the left, to −1."""
    votes, shown = design.votes, design.counted * design.side_order.sided
    left, right = (sums(each, shown, len(votes.items)) for each in (votes.left, votes.right))
    return np.asarray((left - right) / np.maximum(left + right, 1e-9))


def _slowest_modes(contests: Contests, progress: Progress) -> tuple[Floats, Floats]:
    """Their eigenvalues, and the modes as columns whose largest entry has size 1."""
    graph = JointGaussian(contests.links((contests.total > 0).astype(float)), 1e-9, contests.groups)
    most = int(np.clip(_MODE_CELLS // len(contests), 2, _MOST_MODES))
    found = [*_of_small_groups(graph), *_of_large_groups(graph, most, progress)]
    found = sorted(found, key=lambda each: each[0])[:most]
    modes = np.zeros((contests.n_items, len(found)))
    for column, (_, items, mode) in zip(modes.T, found, strict=True):
        column[items] = (mode - mode.mean()) / np.abs(mode - mode.mean()).max()
    return np.array([max(rate, 1e-12) for rate, _, _ in found]), modes


def _of_small_groups(graph: JointGaussian) -> Iterator[tuple[float, Ints, Floats]]:
    for stack, laplacians in graph.dense_laplacians(_FEWEST_ITEMS):
        for items, laplacian in zip(stack, laplacians, strict=True):
            scale = np.diag(laplacian) ** -0.5
            normalised = laplacian * np.outer(scale, scale)
            if not _is_well_mixed(normalised, 1 / scale):
                rates, vectors = np.linalg.eigh(normalised)  # SciPy's would stall the window.
                for slow in np.flatnonzero(rates <= _SLOW)[1:]:
                    yield rates[slow], items, vectors[:, slow] * scale


def _is_well_mixed(normalised: Floats, level: Floats) -> bool:
    """Whether no mode but the level one is slow, at a tenth of the cost of finding them."""
    lifted = normalised + np.outer(level, level / (level @ level)) - _SLOW * np.eye(len(level))
    try:
        np.linalg.cholesky(lifted)
    except np.linalg.LinAlgError:
        return False
    return True


def _of_large_groups(
    graph: JointGaussian, most: int, progress: Progress
) -> Iterator[tuple[float, Ints, Floats]]:
    for group in np.flatnonzero(graph.sizes > DENSE_ITEMS):
        items = np.flatnonzero(graph.groups == group)
        alone = JointGaussian(
            graph.links[items][:, items], graph.prior_precision, np.zeros_like(items)
        )
        # One vector shows whether there is any slow mode, at a fraction of the cost.
        if _inverse_iteration(alone, 1, progress)[0][0] < 2 * _SLOW:
            rates, vectors = _inverse_iteration(alone, most, progress)
            for slow in np.flatnonzero(rates < _SLOW):
                yield rates[slow], items, vectors[:, slow]


def _inverse_iteration(
    graph: JointGaussian, count: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Approximately the `count` slowest modes of a connected graph, with their eigenvalues."""
    degrees = graph.information[:, None]
    vectors = np.random.default_rng(0).normal(size=(len(degrees), count))
    for _ in range(3):
        vectors -= (degrees * vectors).sum(axis=0) / degrees.sum()
        vectors = np.linalg.qr(graph.solve(degrees * vectors, progress, tolerance=1e-2))[0]
    rates, mixes = linalg.eigh(
        vectors.T @ graph.laplacian_times(vectors), vectors.T @ (degrees * vectors)
    )
    return rates, vectors @ mixes
