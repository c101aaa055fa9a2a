"""Read an `.npz`, and never a pickle inside it."""

import zipfile
import zlib
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.errors import InputError, unreadable


def read_arrays(path: Path, wanted: Container[str] | None = None) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {
                key: np.asarray(archive[key]) for key in archive if wanted is None or key in wanted
            }
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} is damaged, or is not an .npz of plain arrays.") from error
