"""The R of a tall matrix's QR factors, which holds all that least squares needs of its rows."""

import numpy as np

from noisescope.engine.arrays import Floats

_MANY = 2000


def triangle_of(rows: Floats) -> Floats:
    """For many rows, Cholesky's way is ten times as fast, where it loses no digits that matter."""
    if len(rows) > _MANY:
        gram = rows.T @ rows
        lengths = np.sqrt(np.diag(gram)) + 1e-140
        if (
            np.isfinite(gram).all()
            and np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[0] > 1e-5
        ):
            return np.asarray(np.linalg.cholesky(gram).T)
    return np.asarray(np.linalg.qr(rows, mode="r"))
