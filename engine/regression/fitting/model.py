"""What a fit needs to know of its curve's form."""

from typing import Protocol

from noisescope.engine.arrays import Floats


class Model(Protocol):
    """A form of curve, made ready for one set of points.

    An `estimate` is in whatever coordinates keep the arithmetic sound, and `parameters` turns it
    into the user's. `x` has a value for each point or, with several predictors, a row for each.
    """

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def logarithmic(self) -> frozenset[str]:
        """The parameters that are positive, and that `parameters` gives as logarithms."""

    def values(self, estimate: Floats, x: Floats) -> Floats: ...

    def gradient(self, estimate: Floats, x: Floats) -> Floats:
        """How the values change with the estimate: a row for each of its entries."""

    def parameters(self, estimate: Floats) -> Floats: ...

    def jacobian(self, estimate: Floats) -> Floats:
        """How the parameters change with the estimate: a row for each parameter."""
