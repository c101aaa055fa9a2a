"""Pairs of judges who agree beyond what any two who work apart would, above all when wrong."""

from dataclasses import dataclass
from math import lgamma

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, roots_hermitenorm

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.ranking.audit.conduct.finding import Finding
from noisescope.engine.ranking.data.contests import distinct, sums
from noisescope.engine.ranking.models.posterior.design import Design
from noisescope.engine.ranking.models.posterior.gaussian import Gaussian
from noisescope.engine.ranking.models.posterior.posterior import Posterior

_FEWEST_SHARED, _LEAST_AGREEMENT, _FALSE_ALARMS = 30, 0.85, 0.01
_ONE_SIDED = 0.9  # Two who nearly always pick one side agree without copying.
_SLIP = 0.05  # The chance that a judge with a firm taste goes against it.
_MOST_MEETINGS, _MOST_SUSPECTS = 10**7, 300
_GAMMAS = np.array([-3, -1.5, -0.7, 0, 0.4, 0.7, 1, 1.4, 2, 3, 4])[:, None, None]
_RARITY = 3 * np.maximum(np.abs(_GAMMAS.ravel()) - 1.4, 0)  # In log-odds, that both are so sharp.
_COPIED_SHARES = np.array([0.7, 0.85, 0.97])[:, None, None]


@dataclass(frozen=True, eq=False)
class Copying:
    """Each pair is two judges, how many tasks they shared, and on how many they agreed."""

    checked: Mask
    pairs: tuple[tuple[int, int, int, int], ...] = ()

    @property
    def rings(self) -> Ints:
        """Equal for judges whom copying connects."""
        n, ends = len(self.checked), np.array([p[:2] for p in self.pairs], np.int64).reshape(-1, 2)
        links = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(n, n))
        return np.asarray(connected_components(links, directed=False)[1])

    def partners(self, judge: int) -> Mask:
        rings = self.rings
        return np.asarray((rings == rings[judge]) & (np.arange(len(rings)) != judge))

    @property
    def finding(self) -> Finding:
        def fact(judge: int) -> str:
            shared, same = max(pair[2:] for pair in self.pairs if judge in pair[:2])
            return f"Gave the same answer as one colleague on {same:,} of {shared:,} shared tasks."

        named = np.isin(np.arange(len(self.checked)), [pair[:2] for pair in self.pairs])
        return Finding(self.checked, named, fact)

    def counted_once(self, design: Design) -> Floats:
        """`design.counted`, where an answer that several of a ring gave counts for only one.

        With a share each, they would still vouch for one another.
        """
        n, counts = design.n_judges, sums(design.entry, design.counted) > 0
        keys = (design.cell * n + self.rings[design.judge]) * 3 + design.sign.astype(np.int64) + 1
        answer = distinct(keys, 3 * n * len(design.pair))[1]
        first = np.full(answer.max() + 1, n)
        np.minimum.at(first, answer[counts], design.judge[counts])
        return np.asarray(design.counted * (first[answer] == design.judge)[design.entry])


@dataclass(frozen=True, eq=False)
class Meetings:
    """The pairs of judges who share enough tasks to be checked, which needs no fit."""

    answers: sparse.csr_array
    seats: Ints
    pairs: Ints  # A row for each.
    suspects: Ints  # Those of the pairs that mostly agree, the most striking first.

    @classmethod
    def of(cls, design: Design) -> "Meetings":
        answers, seats = _answers(design)
        crowding = np.bincount(answers.indices, minlength=answers.shape[1])
        cells_with = np.bincount(crowding)
        bearable = np.sum(np.cumsum(cells_with * np.arange(len(cells_with)) ** 2) <= _MOST_MEETINGS)
        quiet = answers if bearable == len(cells_with) else answers[:, crowding < bearable]
        # Shared tasks are the real part, and their margin the imaginary, to keep them aligned.
        by_cell = quiet.T.tocsr()
        met = sparse.triu(abs(quiet) @ abs(by_cell) + 1j * (quiet @ by_cell), 1).tocoo()
        enough = met.data.real >= _FEWEST_SHARED
        pairs, counts = np.column_stack([met.row[enough], met.col[enough]]), met.data[enough]
        agreement = (1 + counts.imag / counts.real) / 2
        suspects = np.flatnonzero(agreement >= _LEAST_AGREEMENT)
        order = np.argsort(((0.75 - agreement) * np.sqrt(counts.real))[suspects])
        return cls(answers, seats, pairs, pairs[suspects[order[:_MOST_SUSPECTS]]])


def find_copying(meetings: Meetings, posterior: Posterior) -> Copying:
    design, answers, seats = posterior.design, meetings.answers, meetings.seats
    checked = np.isin(np.arange(design.n_judges), meetings.pairs)
    if not len(meetings.suspects):
        return Copying(checked)

    cells, unit = posterior.state.items.cell_beliefs(), posterior.typical_quality
    own = (posterior.state.gap_sites**design.count).products(design.judge_cells.of_entry)
    pairs, threshold = [], np.log(len(meetings.pairs) / _FALSE_ALARMS)
    for row in meetings.suspects:
        judges = int(row[0]), int(row[1])
        one, other = (slice(*answers.indptr[judge : judge + 2]) for judge in judges)
        both, *places = np.intersect1d(
            answers.indices[one], answers.indices[other], return_indices=True
        )
        first, second = one.start + places[0], other.start + places[1]
        rest = cells[both] / own[seats[first]] / own[seats[second]]
        rest.divide_by(1 / unit)
        signs = answers.data[first]
        same = signs == answers.data[second]
        copied, apart = _log_likelihoods(rest, signs, same)
        if copied - max(apart, _by_one_taste(design, both, signs, same)) > threshold:
            pairs.append((*judges, len(same), int(same.sum())))
    return Copying(checked, tuple(pairs))


def _answers(design: Design) -> tuple[sparse.csr_array, Ints]:
    """Judges by cells, ±1 for the item that they chose. With each answer's place in judge_cells."""
    n, seats, cast = design.n_judges, design.judge_cells, sums(design.entry, design.votes.count)
    sign, judge = np.sign(sums(seats.of_entry, cast * design.sign)), np.zeros_like(seats.cell)
    judge[seats.of_entry] = design.judge
    side = design.sign * design.side
    lean = abs(sums(design.judge, cast * side, n)) / (sums(design.judge, cast * abs(side), n) + 1)
    is_fit = (lean < 2 * _ONE_SIDED - 1) & (sums(judge, abs(sign), n) >= _FEWEST_SHARED)
    has_company = np.bincount(seats.cell)[seats.cell] > 1
    kept = np.flatnonzero((sign != 0) & is_fit[judge] & has_company)
    found = sparse.csr_array((kept + 1, (judge[kept], seats.cell[kept])), (n, len(design.pair)))
    places, found.data = found.data - 1, sign[found.data - 1]
    return found, places


def _log_likelihoods(gaps: Gaussian, answers: Floats, same: Mask) -> list[float]:
    """Of copying, and of two judges who work apart, each at its likeliest γ."""
    nodes, weights = roots_hermitenorm(31)
    towards = answers[:, None] * (gaps.mean[:, None] + np.sqrt(gaps.variance)[:, None] * nodes)
    chance, weights = expit(_GAMMAS * towards).clip(1e-9, 1 - 1e-9), weights / weights.sum()
    first, twice = chance @ weights, chance**2 @ weights
    apart = np.where(same, twice, first - twice)
    copied = _COPIED_SHARES * first * same + (1 - _COPIED_SHARES) * apart
    return [float((np.log(each).sum(axis=-1) - _RARITY).max()) for each in (copied, apart)]


def _by_one_taste(design: Design, cells: Ints, answers: Floats, same: Mask) -> float:
    """The log-likelihood that both follow one order of their own, as few items would allow."""
    ends = np.stack([design.first[design.pair[cells]], design.second[design.pair[cells]]])
    items, ends = np.unique(np.where(answers > 0, ends, ends[::-1])[:, same], return_inverse=True)
    wins = sparse.coo_array((np.ones(same.sum()), tuple(ends.reshape(2, -1))), (len(items),) * 2)
    has_cycle = connected_components(wins, connection="strong")[0] < len(items)
    return -np.inf if has_cycle else -lgamma(len(items) + 1) + np.log(_SLIP) * (~same).sum()
