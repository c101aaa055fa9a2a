"""Points to fit, whose x may be a date."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.chart import Scale
from noisescope.engine.phrases import listed
from noisescope.engine.tables.values.tally import Tally

_COUNTING = re.compile(r"\b(rep|replicate|repeat|trial|run)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Points:
    """Points to fit, as `read_points` gives them.

    Attributes
    ----------
    x, y : ndarray of shape (n_points,)
    x_label, y_label : str
        The columns' names.
    x_is_date : bool
        Whether x counts days since 1970-01-01.
    notes, warnings : tuple of str
        How the table was read, and signs that it is not what it was taken for.
    rows : ndarray of shape (n_points,) or None
        Each point's row in its file, or 0 if it was added later.
    predictors : dict of str to ndarray of shape (n_points,)
        Those beside x, by name.
    """

    x: Floats
    y: Floats
    x_label: str = "x"
    y_label: str = "y"
    x_is_date: bool = False
    notes: tuple[str, ...] = ()
    tally: Tally | None = None
    warnings: tuple[str, ...] = ()
    rows: Ints | None = None
    also: Floats | None = None  # A row for each further predictor.
    also_labels: tuple[str, ...] = ()
    left_out: Mask | None = None  # They stay in sight, and are not fitted.
    y_columns: tuple[str, ...] = ()  # Where replicates lie side by side, all of their columns.
    y_column: Ints | None = None  # Which of those each point is from.

    def __len__(self) -> int:
        return len(self.x)

    @property
    def x_scale(self) -> Scale:
        return "date" if self.x_is_date else "number"

    @property
    def predictors(self) -> dict[str, Floats]:
        return {} if self.also is None else dict(zip(self.also_labels, self.also, strict=True))

    @property
    def inputs(self) -> Floats:
        """What a fit is called with."""
        return self.x if self.also is None else np.vstack([self.x, self.also])

    @property
    def is_left_out(self) -> Mask:
        return np.zeros(len(self), bool) if self.left_out is None else self.left_out

    @property
    def keys(self) -> Ints | None:
        """A number for each measured cell, which rises through the file; 0 for an added point."""
        if self.rows is None or self.y_column is None:
            return self.rows
        return self.rows * len(self.y_columns) + self.y_column

    @property
    def y_title(self) -> str:
        """Replicates go by what their names have in common."""
        if not self.y_columns:
            return self.y_label
        words = [re.split(r"[\s_]+|(?<=[^\W\d])(?=\d+$)", name) for name in self.y_columns]
        shared = " ".join(word for word in words[0] if all(word in each for each in words))
        if any(re.fullmatch(r"Column \d+", name) for name in self.y_columns[1:]):
            return self.y_label
        return shared if len(_COUNTING.sub("", shared).strip()) else listed(self.y_columns, 3)

    def rows_in(self, column: str) -> Ints | None:
        """`rows`, with 0 for each point whose y is from another column."""
        if self.rows is None:
            return None
        is_its = np.array([name == column for name in self.y_columns or [self.y_label]])
        return np.asarray(self.rows * is_its[0 if self.y_column is None else self.y_column])

    def name_of(self, place: int) -> str:
        if self.rows is None:
            return f"Point {place + 1:,}"
        return f"Row {self.rows[place]}" if self.rows[place] else "Added point"

    def moved(self, places: Ints, x: Floats, y: Floats) -> "Points":
        xs, ys = self.x.copy(), self.y.copy()
        xs[places], ys[places] = x, y
        return replace(self, x=xs, y=ys)

    def plus(self, x: ArrayLike, y: ArrayLike) -> "Points":
        """The new points have the mean of any further predictor."""
        more = 0, np.size(x)
        return replace(
            self,
            x=np.append(self.x, x),
            y=np.append(self.y, y),
            rows=None if self.rows is None else np.pad(self.rows, more),
            also=None if self.also is None else np.pad(self.also, ((0, 0), more), "mean"),
            left_out=None if self.left_out is None else np.pad(self.left_out, more),
            y_column=None if self.y_column is None else np.pad(self.y_column, more),
        )

    def take(self, places: Ints) -> "Points":
        return replace(
            self,
            x=self.x[places],
            y=self.y[places],
            rows=None if self.rows is None else self.rows[places],
            also=None if self.also is None else self.also[:, places],
            left_out=None if self.left_out is None else self.left_out[places],
            y_column=None if self.y_column is None else self.y_column[places],
        )

    def without(self, places: Ints) -> "Points":
        return self.take(np.delete(np.arange(len(self)), places))

    def leaving_out(self, places: Ints, is_left_out: bool = True) -> "Points":
        left_out = self.is_left_out.copy()
        left_out[places] = is_left_out
        return replace(self, left_out=left_out if left_out.any() else None)


def moment_of(days: float) -> datetime:
    """Within the years that Python can write, to the millisecond."""
    days = min(max(days, -719_162), 2_932_896)
    return datetime(1970, 1, 1) + timedelta(milliseconds=round(days * 86_400_000))


def spell_date(days: float) -> str:
    """With the month in words, so that nobody can misread it."""
    moment = moment_of(days)
    return f"{moment.day} {moment:%B %Y}" + (f", {moment:%H:%M}" if days % 1 else "")
