"""Votes summed by judge and pair. Row order is gone from here on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.ranking.data.votes import Votes

_LARGEST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Contests:
    """One entry per judge and pair, sorted by judge. `wins` are those of `first` over `second`."""

    n_items: int
    n_judges: int
    judge: Ints
    first: Ints
    second: Ints
    wins: Floats
    total: Floats

    @classmethod
    def of(cls, votes: Votes) -> "Contests":
        """A tie counts as half a win for each side."""
        n = len(votes.items)
        first, second = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
        share = np.where(votes.left == first, votes.outcome, 1 - votes.outcome)
        keys, entry = distinct((votes.judge * n + first) * n + second, len(votes.judges) * n * n)
        judge, pair = np.divmod(keys, n * n)
        wins, total = sums(entry, share * votes.count), sums(entry, votes.count)
        return cls(n, len(votes.judges), judge, *np.divmod(pair, n), wins, total)

    def __len__(self) -> int:
        return len(self.judge)

    def take(self, rows: Mask | slice) -> "Contests":
        fields = ("judge", "first", "second", "wins", "total")
        return replace(self, **{name: getattr(self, name)[rows] for name in fields})

    @cached_property
    def pooled(self) -> "Contests":
        """As if one judge had cast every vote."""
        if self.n_judges == 1:
            return self
        n = self.n_items
        pairs, entry = distinct(self.first * n + self.second, n * n)
        wins, total = sums(entry, self.wins), sums(entry, self.total)
        return Contests(n, 1, np.zeros_like(pairs), *np.divmod(pairs, n), wins, total)

    def weighted(self, judge_weights: Floats) -> "Contests":
        weights = judge_weights[self.judge]
        return replace(self, wins=self.wins * weights, total=self.total * weights)

    def per_judge(self, values: Floats) -> Floats:
        totals, starts = np.zeros(self.n_judges), self._starts
        totals[self.judge[starts]] = np.add.reduceat(values, starts)
        return totals

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.judge, prepend=-1))

    def per_item(self, values: Floats, second_sign: int = 1) -> Floats:
        """Add each entry's value to its first item, and add it to or take it from its second."""
        n = self.n_items
        return sums(self.first, values, n) + second_sign * sums(self.second, values, n)

    def gaps(self, scores: Floats) -> Floats:
        return scores.take(self.first) - scores.take(self.second)

    def links(self, values: Floats) -> sparse.csr_array:
        """Items × items, with `values` at (first, second). For pooled contests alone."""
        return sparse.csr_array((values, *self._link_places), shape=(self.n_items, self.n_items))

    @cached_property
    def _link_places(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        starts = np.searchsorted(self.first, np.arange(self.n_items + 1))
        return self.second.astype(np.int32), starts.astype(np.int32)

    def matrix(self, forward: Floats, backward: Floats) -> sparse.csr_array:
        """As `links`, with `backward` at (second, first)."""
        return self.links(forward) + self.links(backward).T

    @cached_property
    def votes_cast(self) -> Floats:
        return self.per_judge(self.total)

    @cached_property
    def beats(self) -> sparse.csr_array:
        """How often the row's item beat the column's."""
        pairs = self.pooled
        return pairs.matrix(pairs.wins, pairs.total - pairs.wins)

    @cached_property
    def groups(self) -> Ints:
        """Each item's connected group, numbered from the largest."""
        compared = self.pooled.take(self.pooled.total > 0)
        _, labels = connected_components(compared.links(compared.total), directed=False)
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        return np.asarray(np.argsort(largest_first)[labels])

    @cached_property
    def has_finite_maximum(self) -> bool:
        """Ford's condition: within a group, every item leads to every other by a chain of wins."""
        count, _ = connected_components(self.beats, connection="strong")
        return bool(count == self.groups.max() + 1)

    def centred(self, scores: Floats) -> Floats:
        return scores - (sums(self.groups, scores) / np.bincount(self.groups))[self.groups]


def capping_weights(cast: Floats) -> Floats:
    """Weights that hold each judge to max(10%, 2/judges) of the weighted total of votes `cast`.

    Without them, one self-consistent judge who casts half the votes becomes the consensus.
    """
    active = np.sort(cast[cast > 0])[::-1]
    share = max(_LARGEST_SHARE, 2 / max(1, len(active)))
    for capped, largest in enumerate(active):
        allowed = share * active[capped:].sum() / (1 - capped * share)
        if largest <= allowed:
            return np.asarray(allowed / np.maximum(cast, allowed))
    return np.ones(len(cast))


def distinct(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """As np.unique with the inverse, for keys from 0 to below `limit`, but several times faster."""
    if limit <= 4 * len(keys):
        return _distinct_by_table(keys, limit)
    bits = len(keys).bit_length()
    if int(limit) << bits >= 2**63:
        return np.unique(keys, return_inverse=True)
    packed = np.sort(keys << bits | np.arange(len(keys)))  # Far faster than an argsort.
    ordered, places = packed >> bits, np.empty(len(keys), np.int64)
    is_new = np.sign(np.diff(ordered, prepend=-1))
    places[packed & (2**bits - 1)] = np.cumsum(is_new) - 1
    return ordered[is_new > 0], places


def _distinct_by_table(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    present = np.zeros(limit, dtype=bool)
    present[keys] = True
    # Not a running sum of `present`, which holds the interpreter long enough to stall the window.
    found, places = np.flatnonzero(present), np.empty(limit, np.int64)
    places[found] = np.arange(len(found))
    return found, places[keys]


def sums(index: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def medians(index: Ints, values: Floats, size: int) -> Floats:
    """Of the values with each index; NaN where there is none."""
    counts = np.bincount(index, minlength=size)
    ordered, starts, has = (
        values[np.lexsort((values, index))],
        np.cumsum(counts) - counts,
        counts > 0,
    )
    below, above = (ordered[(starts + each // 2)[has]] for each in (counts - 1, counts))
    found = np.full(size, np.nan)
    found[has] = (below + above) / 2
    return found
