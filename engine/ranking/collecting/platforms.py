"""A round as a plain table, or as the input of MTurk or Label Studio, with a layout for each."""

import html
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.ranking.collecting.ballots import Ballot, Ballots, Exhibit, Picture
from noisescope.engine.ranking.collecting.tickets import TICKET, ticket
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.storage import save
from noisescope.engine.tables.cleaning.formula_escape import GUARD_TITLE, needs_guard
from noisescope.engine.tables.writing import Sheet, write_sheets

_SIDES = "left", "right"


@dataclass(frozen=True, eq=False)
class Outgoing:
    """Tickets are of use only where a workspace keeps the round.

    `pictures_at` is the web address of the folder in which MTurk's workers will find the pictures.
    """

    round: Round
    question: str
    ballots: Ballots
    with_tickets: bool = True
    pictures_at: str = ""

    def rows(self) -> Iterator[tuple[dict[str, str], Ballot]]:
        """Each pair's own columns, and what is shown."""
        slots = self.round.slots
        has_tasks = slots["task"].is_not_null().any()
        for row, ballot in zip(slots.iter_rows(named=True), self.ballots.of(slots), strict=True):
            cells = {name: row[name] for name in ("judge", *_SIDES)}
            if has_tasks:
                cells["task"] = row["task"] or ""
            if self.with_tickets:
                cells[TICKET] = ticket(self.round, row["slot"])
            yield cells, ballot


class NeedsAddress(InputError):
    flags = "--pictures-at and the web address of a folder that you can upload them to"


def save_table(outgoing: Outgoing, path: Path) -> None:
    """With an empty column for the winner, so that it can be filled in and opened."""
    rows = [
        {name: cells.pop(name) for name in ("judge", *_SIDES)}
        | {"winner": "", "prompt": ballot.prompt}
        | _texts(ballot)
        | cells
        for cells, ballot in outgoing.rows()
    ]
    header = [*rows[0]]
    if not any(row["prompt"] for row in rows):
        header.remove("prompt")
    if all(row[f"text_{side}"] in ("", row[side]) for row in rows for side in _SIDES):
        header = [name for name in header if not name.startswith("text_")]
    if path.suffix.lower() == ".csv" and any(needs_guard(row[n]) for row in rows for n in header):
        header.append(GUARD_TITLE)
    write_sheets(path, {"Pairs": Sheet(header, ([row.get(n, "") for n in header] for row in rows))})


def _texts(ballot: Ballot) -> dict[str, str]:
    return {"text_left": ballot.left.text, "text_right": ballot.right.text}


def _for_a_platform(cells: dict[str, str]) -> dict[str, str]:
    """A platform deals its own tasks, and names who did each."""
    return {name: cell for name, cell in cells.items() if name != "judge"}


def save_mturk(outgoing: Outgoing, path: Path) -> None:
    """MTurk puts cells into its layout as HTML, and refuses some characters, so all is escaped."""
    hosted: dict[Picture, str] = {}
    folder = _beside(path, "pictures")

    def markup(exhibit: Exhibit) -> str:
        if exhibit.pictures and not outgoing.pictures_at.startswith("https://"):
            raise NeedsAddress("MTurk shows pictures only from a web address that begins https://.")
        for each in exhibit.pictures:
            hosted.setdefault(each, f"{outgoing.round.key}-{len(hosted) + 1}.{each.kind}")
        addresses = (f"{outgoing.pictures_at.rstrip('/')}/{hosted[p]}" for p in exhibit.pictures)
        images = "".join(f'<img alt="" src="{_escaped(each)}">' for each in addresses)
        return images + _escaped("\n\n".join(filter(None, [exhibit.text, exhibit.remark])))

    rows = [
        _for_a_platform(cells)
        | {"intro_html": _escaped(ballot.prompt) or "&nbsp;"}
        | {"html_1": markup(ballot.left), "html_2": markup(ballot.right)}
        for cells, ballot in outgoing.rows()
    ]
    save(path, pl.DataFrame(rows).write_csv().encode())
    layout = _MTURK.replace("QUESTION", _escaped(outgoing.question))
    save(_beside(path, "layout.html"), layout.encode())
    for picture, name in hosted.items():
        save(folder / name, picture.content)


def _escaped(text: str) -> str:
    safe = html.escape(text).replace("$", "&#36;").replace("\r", "").replace("\n", "<br>")
    return safe.encode("ascii", "xmlcharrefreplace").decode()


_MTURK = """\
<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>
<style>
  .sides { display: flex; gap: 16px }
  .sides label { flex: 1; min-width: 0; padding: 12px; border: 1px solid #888; border-radius: 8px }
  .sides div { overflow-wrap: anywhere; white-space: pre-wrap }
  .sides img { max-width: 100% }
</style>
<crowd-form answer-format="flatten-objects">
  <h2>QUESTION</h2>
  <p>${intro_html}</p>
  <div class="sides">
    <label>
      <input type="radio" name="choice" value="left" required> This one <div>${html_1}</div>
    </label>
    <label>
      <input type="radio" name="choice" value="right"> This one <div>${html_2}</div>
    </label>
  </div>
</crowd-form>
"""


def save_label_studio(outgoing: Outgoing, path: Path) -> None:
    """Pictures travel inside the tasks."""
    rows = [*outgoing.rows()]
    kinds = {bool(side.pictures) for _, ballot in rows for side in (ballot.left, ballot.right)}
    if len(kinds) > 1:
        raise InputError(
            "Label Studio compares texts or pictures, and this round has both. Use pages instead."
        )

    @cache
    def shown(exhibit: Exhibit) -> str:
        return Picture.stacked(exhibit.pictures).address if exhibit.pictures else exhibit.text

    tasks = [
        {
            "data": _for_a_platform(cells)
            | {"intro": "\n\n".join(filter(None, [outgoing.question, ballot.prompt]))}
            | {"shown_1": shown(ballot.left), "shown_2": shown(ballot.right)}
        }
        for cells, ballot in rows
    ]
    save(path, json.dumps(tasks, indent=1).encode())
    layout = _LABEL_STUDIO.format(tag="Image" if True in kinds else "Text")
    save(_beside(path, "layout.xml"), layout.encode())


_LABEL_STUDIO = """\
<View>
  <Text name="intro" value="$intro"/>
  <Pairwise name="choice" toName="one,other"/>
  <View style="display: grid; grid-template-columns: 1fr 1fr; gap: 16px">
    <View><{tag} name="one" value="$shown_1"/></View>
    <View><{tag} name="other" value="$shown_2"/></View>
  </View>
</View>
"""


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.stem} {ending}")


@dataclass(frozen=True)
class Platform:
    """`layout` ends the name of a second file, which says how to show a pair."""

    title: str
    suffixes: tuple[str, ...]
    save: Callable[[Outgoing, Path], None]
    advice: str
    layout: str = ""
    hosts_pictures: bool = False  # It shows them only from a web address.

    def files(self, path: Path) -> list[Path]:
        return [path, _beside(path, self.layout)] if self.layout else [path]


PLATFORMS = {
    "table": Platform(
        *("a plain table", (".csv", ".xlsx"), save_table),
        "Fill in each winner, and drop it on this tab.",
    ),
    "mturk": Platform(
        *("MTurk", (".csv",), save_mturk),
        "Its layout, and any pictures to upload, are beside it.",
        layout="layout.html",
        hosts_pictures=True,
    ),
    "label-studio": Platform(
        *("Label Studio", (".json",), save_label_studio),
        "Its labelling layout is beside it.",
        layout="layout.xml",
    ),
}
