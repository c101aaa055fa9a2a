"""Bradley–Terry as a logistic regression, to which other columns can be added."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.audit.audit import Audit
from noisescope.engine.ranking.data.votes import Votes

MOST_ITEMS = 2000  # The matrices are dense.
FALSE_DISCOVERY_RATE = 0.05


def supports(audit: Audit) -> bool:
    return len(audit.votes.items) <= MOST_ITEMS and not audit.standings.is_scattered


def counting(audit: Audit) -> Mask:
    """Ties are set aside, so that a group which calls more of them does not seem to differ."""
    return audit.used & audit.votes.decisive


def indicators(codes: Ints, values: Floats, size: int) -> sparse.csr_array:
    """A row for each vote, with its value in the column of its code."""
    return sparse.csr_array((values, (np.arange(len(codes)), codes)), shape=(len(codes), size))


def pairings(votes: Votes, values: Floats) -> sparse.csr_array:
    """Votes × items: each vote's value for its left item, and minus that for its right."""
    size = len(votes.items)
    return indicators(votes.left, values, size) - indicators(votes.right, values, size)


def side_by_side(*blocks: sparse.csr_array | Floats) -> sparse.csr_array:
    columns = [
        each if sparse.issparse(each) else sparse.csr_array(each[:, None]) for each in blocks
    ]
    return sparse.hstack(columns, format="csr")


def gram(design: sparse.csr_array, weights: Floats) -> Floats:
    return np.asarray((design.T @ design.multiply(weights[:, None])).toarray())


@dataclass(frozen=True, eq=False)
class Fit:
    """`residuals` and `information` have a value for each vote."""

    coefficients: Floats
    curvature: Floats
    chances: Floats
    residuals: Floats
    information: Floats

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(np.linalg.inv(self.curvature))


def fit_logistic(
    design: sparse.csr_array,
    votes: Votes,
    precision: Floats,
    progress: Progress,
    start: Floats | None = None,
) -> Fit:
    """The mode under normal priors about 0, by Newton's method with halved steps."""

    def loss(at: Floats) -> float:
        odds = (2 * votes.outcome - 1) * (design @ at)
        return float(precision @ at**2 / 2 - votes.count @ log_expit(odds))

    at = np.zeros(len(precision)) if start is None else start
    while True:
        progress.check()
        chances = expit(design @ at)
        residuals = votes.count * (votes.outcome - chances)
        information = votes.count * chances * (1 - chances)
        curvature, now = gram(design, information) + np.diag(precision), loss(at)
        # Not SciPy's Cholesky, which holds the interpreter and so stalls the window.
        step = np.linalg.solve(curvature, design.T @ residuals - precision * at)
        while loss(at + step) > now and np.abs(step).max() > 1e-6:
            step /= 2
        if not np.abs(step).max() > 1e-5:
            return Fit(at, curvature, chances, residuals, information)
        at = at + step


def cells_of(*codes: Ints) -> Ints:
    """Equal where all the codes are, and numbered from 0."""
    keys = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        keys = np.unique(keys * (each.max() + 2) + each + 1, return_inverse=True)[1]
    return keys


def q_values(p_values: Floats | Sequence[float]) -> Floats:
    """Benjamini and Hochberg's, over those that are not NaN."""
    from scipy.stats import false_discovery_control  # Too slow an import for start-up.

    found = np.array(p_values, float)
    if (tested := np.isfinite(found)).any():
        found[tested] = false_discovery_control(found[tested])
    return found
