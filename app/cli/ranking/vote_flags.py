"""The flags that answer what the window's preview would ask about a file of votes."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from noisescope.engine.errors import InputError
from noisescope.engine.ranking import Reading
from noisescope.engine.ranking.files.layouts.catalogue import LAYOUTS
from noisescope.engine.ranking.files.layouts.winner_loser import WINNER_LOSER
from noisescope.engine.ranking.files.reading import MEANINGS, SINGLE_ROLES, Meaning

_ROLES = {
    "judge": "who voted",
    "task": "the task or prompt",
    "count": "how many times the row's vote was cast",
    "time": "how long the vote took",
    "status": "marks rows to leave out: rejected, not valid, a preview",
}
_LISTS = {
    "left": "the item on the left; repeat it for an item spread over columns",
    "right": "the item on the right",
    "answer": "which of left and right won; repeat it for tick boxes, scores, games or places",
    "winner": "the winning item, where there are no sides",
    "loser": "the losing item",
    "tie-column": "says yes where the row is a tie",
    "item": "in a ranking or a choice among several, a column of items; repeat it",
    "worst": "the worst of several items; --answer gives the best",
}


def add_vote_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns, by name or number (recognised unless given)")
    for role, meaning in _LISTS.items():
        group.add_argument(f"--{role}", action="append", default=[], metavar="COL", help=meaning)
    for role, meaning in _ROLES.items():
        group.add_argument(f"--{role}", metavar="COL", help=meaning)
    group.add_argument(
        "--means",
        action="append",
        default=[],
        type=_meaning,
        metavar="ANSWER=MEANING",
        help=(
            "what an answer means: left, right, tie, skip, or item (it names the winner); repeat "
            "it for each answer"
        ),
    )
    group.add_argument(
        "--reverse", action="store_true", help="the item that was picked is the loser"
    )
    group.add_argument(
        "--layout", choices=LAYOUTS, metavar="NAME", help="the shape of the table: %(choices)s"
    )
    group.add_argument("--yes", action="store_true", help="accept the reading that is proposed")
    group.add_argument(
        "--merge-case", action="store_true", help="merge names that differ only in capitals"
    )


def _meaning(text: str) -> tuple[str, Meaning]:
    answer, _, word = text.rpartition("=")
    for meaning in MEANINGS:
        if answer and word.strip().lower() == meaning:
            return answer, meaning
    raise ArgumentTypeError("write an answer, =, and one of left, right, tie, skip; as in 1=left")


def reading(arguments: Namespace) -> Reading | None:
    sided, outright = (arguments.left, arguments.right), (arguments.winner, arguments.loser)
    if any(sided) and any(outright):
        raise InputError("Give either --left and --right, or --winner and --loser, not both.")
    first, second = outright if any(outright) else sided
    if bool(first) != bool(second):
        pair = "--winner and --loser" if any(outright) else "--left and --right"
        raise InputError(f"{pair} go together: give both.")
    if (arguments.item or arguments.worst) and (first or not arguments.layout):
        raise InputError("--item and --worst go with --layout, and not with a pair of items.")
    given = Reading(
        WINNER_LOSER.key if any(outright) else arguments.layout,
        tuple(first or arguments.item),
        tuple(second or arguments.worst),
        tuple(arguments.answer),
        meanings=dict(arguments.means),
        reverse=arguments.reverse,
        tie=tuple(arguments.tie_column),
        **{role: getattr(arguments, role) for role in SINGLE_ROLES},
    )
    return None if given == Reading() else given
