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
