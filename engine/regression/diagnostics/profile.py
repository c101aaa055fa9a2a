"""How far a curve's parameters can go before the curve itself is too far from the fit.

A tangent's interval holds only while the curve is nearly linear in its parameters, which one with
an unseen plateau is not. So each entry of θ is walked each way, while the others make up for it
(a profile; Bates and Watts, 1988). Distance is from the fitted curve, and so suits any loss.
"""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.regression.fitting.fit import Fit
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_MOST_POINTS, _ROUNDS, _STEPS = 2000, 12, 4
_NEAREST, _FURTHEST = 0.2, 5  # In first strides. An end beyond these is no end to rely on.
_CLOSE = 0.05  # To the limit, as a share of it.
_LENGTHS = np.array([0, 1, 0.3, 0.08])[:, None]


@dataclass(frozen=True, eq=False)
class Profile:
    """The least and greatest of each parameter, and the entries of θ that found no end."""

    lows: Floats
    highs: Floats
    is_open: Mask


def profile_of(
    fit: Fit, model: Separable, shares: Floats, limit: float, strides: Floats
) -> Profile:
    """`limit` is the distance at which the intervals end, with each point counted at its share.

    `strides` has a row for each entry of θ: the change in all of θ that should reach that end.
    """
    space, size = _Space(fit, model, shares, limit), len(strides)
    held, ways = np.tile(np.eye(size, dtype=bool), (2, 1)), np.concatenate([strides, -strides])
    inside = np.tile(fit.estimate[model.linear :], (2 * size, 1))
    near, far, tried = np.zeros(2 * size), np.full(2 * size, np.inf), np.ones(2 * size)
    going, reached = np.arange(2 * size), [inside[:1].copy()]
    for _ in range(_ROUNDS):
        walked = (tried - near)[going, None]
        theta, distances = space.settled(inside[going] + walked * ways[going], held[going])
        is_in = distances < 1 + _CLOSE
        moved = going[is_in]
        ways[moved] = ((theta - inside[going]) / walked)[is_in]
        reached += [theta[is_in], (theta + inside[going])[is_in] / 2]
        inside[moved], near[moved] = theta[is_in], tried[moved]
        far[going[~is_in]] = tried[going[~is_in]]
        low, high = near[going], np.where(is_in, np.fmin(far[going], 3 * tried[going]), far[going])
        gap = high - low
        tried[going] = (tried[going] / distances).clip(low + gap / 8, high - gap / 8)
        is_found = (np.abs(distances - 1) < _CLOSE) | (gap < _CLOSE * high)
        if not len(going := going[~is_found & (low < _FURTHEST) & (high > _NEAREST)]):
            break
    is_open = (near >= _FURTHEST) | (far <= _NEAREST)
    is_open[going] |= np.isinf(far[going])
    values = space.extremes(np.concatenate(reached))
    return Profile(np.fmin.reduce(values), np.fmax.reduce(values), is_open[:size] | is_open[size:])


class _Space:
    """Curves by their θ, each with its best linear coefficients. The limit is at distance 1."""

    def __init__(self, fit: Fit, model: Separable, shares: Floats, limit: float) -> None:
        some = slice(None, None, len(shares) // _MOST_POINTS + 1)
        x, self._model = fit.sorted_x[some], model
        self._t, self._fitted = model.mapped(x), fit(x)
        self._roots = np.sqrt(shares[some] * len(shares) / len(x)) / limit

    def _solved(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """The coefficients, what they leave of the fit, and the design's inverse."""
        terms = self._model.terms(theta.reshape(-1, theta.shape[-1]), self._t)
        has_values = np.abs(terms).max(axis=(1, 2)) < 1e100
        terms[~has_values] = 0
        design, target = terms[:, :-1] * self._roots, (self._fitted - terms[:, -1]) * self._roots
        inverse = _inverse(design)
        coefficients = target[:, None] @ inverse
        left = np.where(has_values[:, None], target - (coefficients @ design)[:, 0], np.inf)
        return coefficients[:, 0], left.reshape(*theta.shape[:-1], -1), inverse

    def settled(self, theta: Floats, held: Mask) -> tuple[Floats, Floats]:
        """After Gauss and Newton's steps in the entries that are not held; and the distances."""
        count, size = theta.shape
        for _ in range(_STEPS):
            nudges = 1e-6 * self._model.sizes(theta)[:, None] * np.eye(size + 1, size, -1)
            left = self._solved(theta[:, None] + nudges)[1]
            before = distances = np.linalg.norm(left[:, 0], axis=1)
            if size == 1:
                break
            left = np.nan_to_num(left, posinf=0)
            changes = (left[:, 1:] - left[:, :1]) * ~held[..., None]
            moves = -left[:, :1] @ _inverse(changes) @ nudges[:, 1:]
            options = theta[:, None] + _LENGTHS * moves
            found = np.linalg.norm(self._solved(options)[1], axis=2)
            best = np.arange(count), found.argmin(axis=1)
            theta, distances = options[best], found[best]
            if not (before - distances > _CLOSE / 2).any():
                break
        return theta, distances

    def extremes(self, theta: Floats) -> Floats:
        """The parameters, with each coefficient as far each way as the limit still allows."""
        coefficients, left, inverse = self._solved(theta)
        room = 1 - np.square(left).sum(axis=1)
        ways = inverse.transpose(0, 2, 1) @ inverse / np.linalg.norm(inverse, axis=1)[..., None]
        ways *= np.sqrt(room.clip(0))[:, None, None]
        return np.array(
            [
                self._model.parameters(np.append(middle + way, own))
                for own, middle, its_ways, its_room in zip(
                    theta, coefficients, ways, room, strict=True
                )
                if its_room > -3 * _CLOSE
                for way in (0, *its_ways, *-its_ways)
            ]
            or [np.full(len(self._model.names), np.nan)]
        )


def _inverse(rows: Floats) -> Floats:
    """Of each matrix in a stack, whatever the lengths of its rows."""
    lengths = np.linalg.norm(rows, axis=2, keepdims=True) + 1e-140
    return np.asarray(np.linalg.pinv(rows / lengths, 1e-10) / lengths.transpose(0, 2, 1))
