"""Exact nearest neighbours, at little more than the cost of the matrix product."""

import numpy as np

from noisescope.engine.arrays import Ints, Singles
from noisescope.engine.ood.data.outputs import Rows

_AT_ONCE, _GROUP = 512, 16


def nearest(queries: Rows, bank: Singles, k: int, own: Ints | None = None) -> Ints:
    """Each query's k nearest rows of the bank, nearest first. Rows have length 1, or are 0.

    `own` has, for each query, a row that it may not take.
    """
    blank = np.flatnonzero(np.einsum("ij,ij->i", bank, bank) < 0.5)
    found = []
    for start in range(0, len(queries), _AT_ONCE):
        some = slice(start, start + _AT_ONCE)
        closeness = queries[some].astype(np.float32) @ bank.T
        closeness[:, blank] = 0.5  # At a distance of 1, like a row 60° away.
        if own is not None:
            closeness[np.arange(len(closeness)), own[some]] = -np.inf
        found.append(largest(closeness, k))
    return np.concatenate(found)


def largest(values: Singles, k: int) -> Ints:
    """The columns of each row's k largest values, largest first.

    They lie in the k groups of columns whose maxima are largest, so only those are searched.
    """
    count, width = values.shape
    if (groups := width // _GROUP) < 4 * k:
        return _largest(values, k)
    maxima = values[:, : groups * _GROUP].reshape(count, _GROUP, groups).max(axis=1)
    members = _largest(maxima, k)[:, :, None] + groups * np.arange(_GROUP)
    rest = np.tile(np.arange(groups * _GROUP, width), (count, 1))
    columns = np.hstack([members.reshape(count, -1), rest])
    return np.take_along_axis(columns, _largest(np.take_along_axis(values, columns, 1), k), 1)


def _largest(values: Singles, k: int) -> Ints:
    columns = np.argpartition(values, -k, axis=1)[:, -k:]
    order = np.argsort(-np.take_along_axis(values, columns, 1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, 1)
