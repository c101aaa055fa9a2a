"""A lesson is a text and the prepared scenes that it speaks of."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from noisescope.resources import LESSONS

Scene_co = TypeVar("Scene_co", covariant=True)
DEMONSTRATIONS = "demonstrations/"  # Before a tab's file, it gives the texts of its demonstrations.
Place = tuple[str, str]  # A lesson's key, and one of its steps.


@dataclass(frozen=True, eq=False)
class Lesson(Generic[Scene_co]):
    """`formulas` are in LaTeX. `caption` is an aside, which a room is not shown.

    Steps are by key."""

    title: str
    text: str
    formulas: tuple[str, ...]
    caption: str
    steps: Mapping[str, Scene_co]
    step_names: Mapping[str, str]  # A lesson of one step has none.
    hides_headline: bool = False  # In a lecture, since the tab's is about something else.


@cache
def _texts(file: str) -> dict[str, Any]:
    return tomllib.loads((LESSONS / file).read_text(encoding="utf-8"))


class Listing(NamedTuple):
    title: str
    line: str


def listings(file: str) -> dict[str, Listing]:
    """For a menu or a gallery, which need not wait for the scenes to be made."""
    return {key: Listing(text["title"], text["line"]) for key, text in _texts(file).items()}


def read_lessons(
    file: str, steps: Mapping[str, Mapping[str, Scene_co]]
) -> dict[str, Lesson[Scene_co]]:
    """Join each lesson's steps to its text in resources/lessons."""
    texts = _texts(file)
    return {
        key: Lesson(
            texts[key]["title"],
            " ".join(texts[key]["text"].split()),
            tuple(texts[key].get("formulas", ())),
            " ".join(texts[key].get("caption", "").split()),
            scenes,
            {step: texts[key]["steps"][step] for step in scenes if step},
            texts[key].get("hides_headline", False),
        )
        for key, scenes in steps.items()
    }


def table_of(file: str, key: str) -> tuple[str, list[list[str]]]:
    """A lesson's `headline`, and its `table` of words with the titles first."""
    return _texts(file)[key]["headline"], _texts(file)[key]["table"]
