"""The items and the judges of a study that has no votes yet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.files.contents import Item, ItemFolder
from noisescope.engine.ranking.files.drafts import files_in
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Pasted, Source, Table, TableOptions, column_key, read_table
from noisescope.engine.tables.containers.encoding import to_utf8
from noisescope.engine.tables.containers.source import read_bytes
from noisescope.engine.tables.values.names import tidy_name

MOST_JUDGES = 10_000
# The earlier wins.
_ITEM_TITLES = "item items itemname itemid name title id essay script candidate model file".split()
_JUDGE_TITLES = """judge judges judgename judgeid name names fullname marker markers rater raters
    annotator annotators worker workerid student students participant email id""".split()
_TEXT_TITLES = "text content body description response answer essay".split()
_ONE_A_LINE = (".txt", ".md", ".list", "")


@dataclass(frozen=True)
class ItemList:
    items: tuple[Item, ...]
    folder: ItemFolder | None = None
    notes: tuple[str, ...] = ()

    def added_to(self, study: Study) -> Study:
        """An item that it has already takes what the list says of it."""
        own = study.item_folder
        if self.folder and own and own.path != self.folder.path:
            raise InputError(
                f"This study's items are in {own.path.name}. Put the new ones there, and choose it."
            )
        items = study.collecting.by_name | {item.name: item for item in self.items}
        collecting = replace(study.collecting, items=tuple(items.values()))
        return replace(study, collecting=collecting, item_folder=self.folder or study.item_folder)


def read_items(source: Source, progress: Progress = UNWATCHED) -> ItemList:
    """A folder of images, PDFs and texts; a text with a name on each line; or a table."""
    if isinstance(source, Path) and source.is_dir():
        found = _of_folder(source, progress)
    else:
        found = _of_list(source, progress)
    if len(found.items) < 2:
        raise InputError(
            f"{source.name} has {counted(len(found.items), 'item')}, and a comparison needs two. "
            "Give one name on each line, or a folder of images, PDFs or texts."
        )
    return found


def read_judges(source: Source, progress: Progress = UNWATCHED) -> tuple[str, ...]:
    names = [*filter(None, map(tidy_name, _columns(source, _JUDGE_TITLES, progress)[0]))]
    if not names:
        raise InputError(f"{source.name} names no judge. Give one name on each line.")
    return _checked(names)


def typed_judges(text: str) -> tuple[str, ...]:
    """A number of judges, or a name on each line."""
    names = [*filter(None, map(tidy_name, text.splitlines()))]
    if len(names) == 1 and names[0].isdecimal():
        if len(names[0]) > 9 or not 1 <= int(names[0]) <= MOST_JUDGES:
            raise InputError(f"There can be from 1 to {MOST_JUDGES:,} judges.")
        return tuple(f"Judge {number}" for number in range(1, int(names[0]) + 1))
    return _checked(names)


def spelled_judges(judges: Sequence[str]) -> str:
    """As they could be typed."""
    is_numbered = judges and tuple(judges) == typed_judges(str(len(judges)))
    return str(len(judges)) if is_numbered else "\n".join(judges)


def _checked(judges: Sequence[str]) -> tuple[str, ...]:
    if twice := _repeated(judges):
        raise InputError(f"Two judges have the same name: {twice}. Give each their own.")
    if len(judges) > MOST_JUDGES:
        raise InputError(f"There can be at most {MOST_JUDGES:,} judges, not {len(judges):,}.")
    return tuple(judges)


def _repeated(names: Iterable[str]) -> str:
    return listed([quoted(name, 40) for name, times in Counter(names).items() if times > 1])


def _of_list(source: Source, progress: Progress) -> ItemList:
    names, texts, notes = _columns(source, _ITEM_TITLES, progress)
    items = [Item(tidy_name(name), text.strip()) for name, text in zip(names, texts, strict=True)]
    if nameless := sum(not each.name and bool(each.text) for each in items):
        raise InputError(f"{source.name} has {counted(nameless, 'text')} without a name.")
    items = [each for each in items if each.name]
    distinct = tuple(dict.fromkeys(items))
    if differing := _repeated(each.name for each in distinct):
        raise InputError(f"{source.name} has different texts under one name: {differing}.")
    if twice := _repeated(each.name for each in items):
        notes += (f"{source.name} repeats {twice}. Each name counts once.",)
    return ItemList(distinct, notes=notes)


def _columns(
    source: Source, titles: Sequence[str], progress: Progress
) -> tuple[list[str], list[str], tuple[str, ...]]:
    """Names, texts and notes. A first row is a header only if it has a title that is known."""
    expected = frozenset([*titles, *_TEXT_TITLES])
    options = TableOptions()
    suffix = source.suffix.lower() if isinstance(source, Path) else ""
    if suffix in (*_ONE_A_LINE, ".csv"):
        text = to_utf8(read_bytes(source, progress), source.name)[0].decode()
        lines = [*filter(tidy_name, text.splitlines())] or [""]
        cells = [*map(column_key, re.split(r"[,;\t]", lines[0]))]
        if suffix != ".csv" and expected.isdisjoint(cells):
            return lines, [""] * len(lines), ()
        if suffix != ".csv" and len(cells) == 1:
            return lines[1:], [""] * len(lines[1:]), (_about_title(source, lines[0]),)
        source = Pasted(text, source.name)
        if not re.search(r"[;\t|]", text):  # Or first names and surnames would pass for columns.
            options = TableOptions(separator=",")
    table = read_table(source, options, expected=expected, progress=progress)
    if expected.isdisjoint(map(column_key, table.columns)):
        if len(table.columns) > 1:
            raise InputError(
                f"{source.name} has several columns, and none is titled {quoted(titles[0])} or "
                "“name”. Give that title to the column of names, or save one name a line as .txt."
            )
        options = replace(options, sheet=table.sheet, header_row=0)
        table = read_table(source, options, progress=progress)
    return _of_table(table, titles)


def _about_title(source: Source, line: str) -> str:
    return f"{source.name}: {quoted(line)} was taken for a title."


def _of_table(table: Table, titles: Sequence[str]) -> tuple[list[str], list[str], tuple[str, ...]]:
    def titled(wanted: Sequence[str], but: str | None) -> str | None:
        columns = (c for key in wanted for c in table.columns if column_key(c) == key and c != but)
        return next(columns, None)

    name = titled(titles, None) or table.columns[0]
    text = titled(_TEXT_TITLES, name) if titles is _ITEM_TITLES else None
    names = table.text(name).fill_null("").to_list()
    texts = table.text(text).fill_null("").to_list() if text else [""] * len(names)
    notes = table.notes
    if len(table.columns) > 1:
        shown = f", and texts from {quoted(text)}" if text else ""
        notes += (f"{table.name}: names were taken from {quoted(name)}{shown}.",)
    return names, texts, notes


def _of_folder(path: Path, progress: Progress) -> ItemList:
    """An item has its file's shortest name that no other file has."""
    folder = ItemFolder.listed(path, progress)
    items, others = [], []
    for file in files_in(path):
        place = file.relative_to(path).as_posix()
        spellings = map(tidy_name, (file.stem, file.name, place.removesuffix(file.suffix), place))
        if name := next((each for each in spellings if folder.find(each) == file), None):
            items.append(Item(name))
        else:
            others.append(place)
    notes: tuple[str, ...] = ()
    if others:
        some = listed([quoted(name, 40) for name in others], most=3)
        notes = (f"{path.name}: only images, PDFs and texts are items, so not {some}.",)
    return ItemList(tuple(items), folder, notes)
