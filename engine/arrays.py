"""The array types that the engine passes around, and their dot product."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def dot(a: Floats, b: Floats) -> float:
    """A dot product that stays off BLAS.

    numpy and scipy each bring a BLAS whose idle threads spin. Waking both inside an optimiser's
    loop made it twenty times slower on two cores.
    """
    return float(np.einsum("i,i", a, b))


def keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc stops returning smaller ones to the system.

    That saves a quarter of the time of a fit to 100,000 points, or of a training step.
    """
    np.empty(30 * 2**20, np.uint8)
