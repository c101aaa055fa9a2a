"""How much of the ranking is real: our own figure, and the two that marking research reports."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.audit.standings import Standings
from noisescope.engine.ranking.data.contests import Contests, sums
from noisescope.engine.ranking.models.joint_gaussian import JointGaussian
from noisescope.engine.ranking.models.posterior.posterior import Posterior

_EPSILON = 0.3  # Wins taken from an item that never lost, and lent to one that never won.
_FAINT_PRECISION = 1e-4  # Holds a set of items that never lost to the rest.
_MOST_SPLITS, _SPLIT_ENTRIES = 25, 100_000


@dataclass(frozen=True)
class Reliability:
    """`value` is the share of the scores' variance that is not error.

    `ssr` and `split_half` are from plain BTL, and None where they are not defined.
    """

    value: float
    ssr: float | None
    split_half: float | None

    @classmethod
    def of(cls, posterior: Posterior, standings: Standings, progress: Progress) -> "Reliability":
        """Supposing that the items differ at all. `standings` are the posterior's."""
        signal, noise = np.sum(standings.scores**2), standings.uncertainty.variances.sum()
        value = float(signal / (signal + noise))
        if standings.is_scattered:  # There is no one scale to measure.
            return cls(value, None, None)
        ssr = scale_separation(posterior.contests, progress)
        return cls(value, ssr, _split_half(posterior, progress))


def scale_separation(pairs: Contests, progress: Progress) -> float | None:
    """SSR: 1 − the mean squared standard error over the variance of the scores."""
    scores, information = _classical_scores(pairs, progress)
    scores, information = scores[information > 0], information[information > 0]
    variance = scores.var(ddof=1)
    return float(max(0, 1 - np.mean(1 / information) / variance)) if variance > 1e-9 else None


def _split_half(posterior: Posterior, progress: Progress) -> float | None:
    """The median correlation between the scores from two random halves of the judges."""
    design, pairs = posterior.design, posterior.contests
    # In order of quality, so that the judges' names play no part.
    judges = np.argsort(posterior.quality)
    judges = judges[design.votes_cast[judges] > 0]
    if len(judges) < 2:
        return None
    splits = int(np.clip(_SPLIT_ENTRIES // len(design.cell), 1, _MOST_SPLITS))
    rng, halves = np.random.default_rng(0), np.zeros((splits, design.n_judges), bool)
    for half in halves:
        half[rng.permutation(judges)[::2]] = True
    pair, cast = design.pair[design.cell], sums(design.entry, design.counted)
    counts = [cast * half[design.judge] for half in np.vstack([halves, ~halves])]
    wins = np.concatenate([sums(pair, each * (1 + design.sign) / 2) for each in counts])
    total = np.concatenate([sums(pair, each) for each in counts])

    # All halves are fitted at once, as one study in which each has items of its own.
    def stacked(ends: Ints) -> Ints:
        return np.add.outer(pairs.n_items * np.arange(2 * splits), ends).ravel()

    first, second = stacked(pairs.first), stacked(pairs.second)
    study = Contests(2 * splits * pairs.n_items, 1, 0 * first, first, second, wins, total)
    scores, information = (
        each.reshape(2, splits, -1) for each in _classical_scores(study.take(total > 0), progress)
    )
    found = []
    for one, other, seen in zip(*scores, information.min(axis=0) > 0, strict=True):
        if seen.sum() > 2 and min(one[seen].std(), other[seen].std()) > 1e-6:
            found.append(np.corrcoef(one[seen], other[seen])[0, 1])
    return float(np.median(found)) if found else None


def _classical_scores(pairs: Contests, progress: Progress) -> tuple[Floats, Floats]:
    """Maximum likelihood with the ε-adjustment of Rasch software, and each score's information."""
    played = pairs.per_item(pairs.total)
    margin = pairs.per_item(2 * pairs.wins - pairs.total, -1)
    adjustment = -_EPSILON * margin / np.maximum(played, 1)
    scores = np.zeros(pairs.n_items)
    for _ in range(40):
        chance = expit(pairs.gaps(scores))
        links = pairs.links(pairs.total * chance * (1 - chance))
        joint = JointGaussian(links, _FAINT_PRECISION, pairs.groups)
        pull = pairs.per_item(pairs.wins - pairs.total * chance, -1) + adjustment
        pull -= _FAINT_PRECISION * scores
        step = joint.solve(pull[:, None], progress, tolerance=1e-2)[:, 0]
        scores += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 0.02:
            break
    return scores, joint.information
