"""Rows of ready texts as a table's columns."""

from collections.abc import Sequence

from noisescope.app.widgets.tables.column import Column
from noisescope.engine.chart import Tone


def text_columns(
    titles: Sequence[str], rows: Sequence[Sequence[str]], tones: Sequence[Tone | None]
) -> list[Column]:
    """The first column names the rows, each in its tone."""

    def column(place: int) -> Column:
        texts = [row[place] for row in rows]
        return Column(
            titles[place],
            texts.__getitem__,
            max(texts, key=len, default="")[: 80 if place else 24] + "0",
            tone=lambda key: None if place else tones[key],
        )

    return [*map(column, range(len(titles)))]
