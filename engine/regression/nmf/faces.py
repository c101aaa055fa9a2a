"""Drawn faces, to have something to factorise offline."""

from functools import cache

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.regression.nmf.pictures import Pictures

_HEIGHT, _WIDTH, _COUNT = 28, 24, 300
_DOWN, _ACROSS = np.mgrid[-1 : 1 : _HEIGHT * 1j, -1 : 1 : _WIDTH * 1j]


def _oval(across: Floats, down: Floats, width: float, height: float) -> Floats:
    """1 inside and 0 outside, with a soft edge."""
    return np.asarray(
        _soft_edge(45 * min(width, height) * (1 - np.hypot(across / width, down / height)))
    )


def _soft_edge(inside: Floats) -> Floats:
    """The logistic curve."""
    return np.asarray((1 + np.tanh(inside / 2)) / 2)


_BELOW_HAIRLINES = [_soft_edge(25 * (_DOWN + brow - 0.3 * _ACROSS**2)) for brow in (0.45, 0.7)]
_BEARD = _soft_edge(25 * (_DOWN - 0.35 + 0.3 * _ACROSS**2))
_SUNGLASSES = _oval(np.abs(_ACROSS) - 0.33, _DOWN + 0.1, 0.27, 0.17)
_EYES = _oval(np.abs(_ACROSS) - 0.32, _DOWN + 0.1, 0.13, 0.08)
_NOSE = _oval(_ACROSS, _DOWN - 0.2, 0.1, 0.06)
_MOUTHS = [
    _oval(_ACROSS, _DOWN - 0.55 + smile * _ACROSS**2, 0.36, 0.065) for smile in (-0.6, 0, 0.9)
]


@cache
def drawn_faces() -> Pictures:
    faces = [_face(rng) for rng in np.random.default_rng(0).spawn(_COUNT)]
    return Pictures("Generated faces", np.array(faces, np.float32))


def _face(rng: np.random.Generator) -> Floats:
    picture = np.full((_HEIGHT, _WIDTH), rng.uniform(0.25, 0.4))

    def paint(shape: Floats, grey: float) -> None:
        picture[:] += shape * (grey - picture)

    skin, hair, breadth = rng.uniform(0.5, 0.72), rng.uniform(0.04, 0.25), rng.uniform(0.66, 0.76)
    paint(_oval(_ACROSS, _DOWN + 0.2, breadth + 0.14, 0.8), hair)
    head = _oval(_ACROSS, _DOWN - 0.08, breadth, 0.86)
    paint(head * _BELOW_HAIRLINES[rng.integers(len(_BELOW_HAIRLINES))], skin)
    if rng.random() < 0.3:
        paint(0.7 * head * _BEARD, hair)
    paint(_SUNGLASSES if rng.random() < 0.3 else _EYES, 0.08)
    paint(_NOSE, skin - 0.18)
    paint(_MOUTHS[rng.integers(len(_MOUTHS))], 0.1)
    lighting = 1 + rng.uniform(-0.15, 0.15) * _ACROSS
    return np.asarray(picture * lighting + rng.normal(0, 0.015, picture.shape)).clip(0, 1)
