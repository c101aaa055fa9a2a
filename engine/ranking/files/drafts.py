"""Open files, folders and pastes, as far as is possible without asking."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.phrases import listed
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.files.columns import vocabulary
from noisescope.engine.ranking.files.columns.json_cells import with_json_fields
from noisescope.engine.ranking.files.reading import NotVotes, Proposal
from noisescope.engine.ranking.files.recognition.recognise import recognise
from noisescope.engine.ranking.files.vote_file import VoteFile, read_vote_file
from noisescope.engine.tables import SUFFIXES, Question, Source, Table, TableOptions, read_table
from noisescope.engine.tables.values.names import in_natural_order

Listings = tuple[tuple[Path, tuple[str, ...]], ...]  # Each folder, and the tables that it held.
Proposer = Callable[[Table], Proposal]

HIDDEN = ".", "~$", "__MACOSX"  # How the names of files that systems keep for themselves begin.
ALL_SHEETS = "*"  # Every sheet that seems to hold votes. No real sheet may have this name.


@dataclass(frozen=True, eq=False)
class Draft:
    """A table that a person must look at before its votes count."""

    source: Source
    table: Table
    proposal: Proposal
    question: Question
    trial: VoteFile | None = None  # The votes as the proposal would read them.
    in_folder: bool = False


@dataclass(frozen=True, eq=False)
class Opened:
    files: tuple[VoteFile, ...] = ()
    drafts: tuple[Draft, ...] = ()
    skipped: tuple[str, ...] = ()  # Why each file of a folder was passed over.
    listings: Listings = ()


def open_sources(
    sources: Iterable[Source],
    options: TableOptions | None = None,
    propose: Proposer = recognise,
    progress: Progress = UNWATCHED,
) -> Opened:
    """A bad file raises InputError if it was named, and is listed if it was only in a folder."""
    found: list[VoteFile | Draft] = []
    skipped: list[str] = []
    listings: Listings = ()
    for source in sources:
        if isinstance(source, Path) and source.is_dir():
            inside = list(_open_folder(source, options, propose, progress))
            reasons = [each for each in inside if isinstance(each, str)]
            if len(reasons) == len(inside):
                why = " ".join(reasons[:3]) if reasons else "It is empty."
                raise InputError(f"The folder {source.name} holds no votes. {why}")
            found += [each for each in inside if not isinstance(each, str)]
            skipped += reasons
            listings += ((source, tables_in(source)),)
        else:
            for each in _per_sheet(source, options, progress):
                found.append(open_source(source, each, propose, progress))
    files = tuple(each for each in found if isinstance(each, VoteFile))
    return Opened(
        files, tuple(each for each in found if isinstance(each, Draft)), tuple(skipped), listings
    )


def _per_sheet(
    source: Source, options: TableOptions | None, progress: Progress
) -> list[TableOptions | None]:
    if options is None or options.sheet != ALL_SHEETS:
        return [options]
    table = open_table(source, replace(options, sheet=None), progress)
    return [replace(options, sheet=sheet) for sheet in (table.sheet, *table.alike_sheets)]


def open_table(source: Source, options: TableOptions | None, progress: Progress) -> Table:
    table = read_table(source, options, expected=vocabulary.HEADER_NAMES, progress=progress)
    return with_json_fields(table, progress)


def open_source(
    source: Source, options: TableOptions | None, propose: Proposer, progress: Progress
) -> VoteFile | Draft:
    table = open_table(source, options, progress)
    return read_or_ask(source, table, propose(table))


def tables_in(folder: Path) -> tuple[str, ...]:
    paths = (path for path in files_in(folder) if path.suffix.lower() in SUFFIXES)
    return tuple(path.relative_to(folder).as_posix() for path in paths)


def read_again(file: VoteFile, progress: Progress) -> VoteFile:
    """As it is now, with the same columns in the same roles."""
    table = open_table(file.source, file.table.options, progress)
    if missing := [name for name in file.reading.columns if name not in table.columns]:
        raise InputError(f"{table.name} no longer has {listed(missing)}. Open it as a new file.")
    return read_vote_file(file.source, table, file.reading)


def read_or_ask(source: Source, table: Table, proposal: Proposal) -> VoteFile | Draft:
    if proposal.doubt:
        return _to_confirm(source, table, proposal)
    try:
        file = read_vote_file(source, table, proposal.reading)
    except Question as question:
        return Draft(source, table, proposal, question)
    if proposal.remembered:
        return replace(file, notes=(*file.notes, "Read as you chose for this header before."))
    return file


def _to_confirm(source: Source, table: Table, proposal: Proposal) -> Draft:
    """Ask about a doubtful reading, reading a row back where that is possible."""
    flags = (
        "--winner and --loser, or --left, --right and --answer, and --judge (names or "
        "numbers), or --layout"
    )
    if proposal.rivals:
        flags = " or ".join(f"--layout {key}" for key in proposal.rivals)
    elif proposal.about == {"tie"}:
        flags = "--tie-column and that column"
    try:
        trial = read_vote_file(source, table, proposal.reading)
    except InputError:
        columns = listed(table.columns, most=12)
        question = Question(f"{table.name}: {proposal.doubt} Its columns are {columns}.", flags)
        return Draft(source, table, proposal, question)
    entry = trial.example_entry
    question = Question(
        f"{table.name}: {proposal.doubt} "
        f"Row {trial.tally.rows[entry]} may mean: {trial.sentence(entry)} Is that right?",
        f"--yes if it is; otherwise with {flags}",
    )
    return Draft(source, table, proposal, question, trial)


def _open_folder(
    folder: Path, options: TableOptions | None, propose: Proposer, progress: Progress
) -> Iterator[VoteFile | Draft | str]:
    """Each file's votes, its draft, or the reason for skipping it."""
    for path in files_in(folder):
        if path.suffix.lower() not in SUFFIXES:
            yield f"{path.name} is not a table."
            continue
        try:
            opened = open_source(path, options, propose, progress)
            if isinstance(opened, Draft) and opened.proposal.implausible:
                raise NotVotes(f"{path.name} has no two columns of items that were compared.")
        except InputError as error:
            yield str(error)
        else:
            yield replace(opened, in_folder=True) if isinstance(opened, Draft) else opened


def files_in(folder: Path) -> Iterator[Path]:
    """Every file below a folder, except hidden ones."""
    try:
        names = in_natural_order(path.name for path in folder.iterdir())
    except OSError as error:
        raise unreadable(folder, error) from error
    for path in (folder / name for name in names if not name.startswith(HIDDEN)):
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from files_in(path)
