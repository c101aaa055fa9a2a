"""Libraries that are imported when they are first used, since a window can open without them.

A module that names one in its annotations needs `from __future__ import annotations`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["fastexcel", "olefile", "pl", "xlsxwriter"]


class _Late:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import fastexcel
    import olefile
    import polars as pl
    import xlsxwriter
else:
    fastexcel, olefile, pl, xlsxwriter = map(
        _Late, ("fastexcel", "olefile", "polars", "xlsxwriter")
    )
