"""One self-contained web page for each judge. It holds their pairs, and nothing more."""

import json
import re
from pathlib import Path

from noisescope import resources
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.collecting.ballots import Ballots, Exhibit
from noisescope.engine.ranking.collecting.saved_votes import MARK, VERSION
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.storage import file_stems, save

_MOST_BYTES = 200 * 10**6  # A phone's browser gives up not far beyond.


def save_pages(round_: Round, question: str, ballots: Ballots, folder: Path) -> None:
    """All items are prepared first, so that one that cannot be shown leaves no half of a round."""
    by_judge = round_.slots.partition_by("judge")
    shown = [[*ballots.of(own)] for own in by_judge]
    judges = [own["judge"][0] for own in by_judge]
    stems = file_stems(f"{round_.name} for", judges)
    for judge, stem, own, pairs in zip(judges, stems, by_judge, shown, strict=True):
        exhibits = dict.fromkeys(side for each in pairs for side in (each.left, each.right))
        if sum(len(p.content) for each in exhibits for p in each.pictures) * 4 / 3 > _MOST_BYTES:
            raise InputError(
                f"The page for {quoted(judge)} would be over {_MOST_BYTES // 10**6} MB. Plan a "
                "round with fewer votes for each judge."
            )
        places = {each: place for place, each in enumerate(exhibits)}
        prompts = {text: n for n, text in enumerate(dict.fromkeys(each.prompt for each in pairs))}
        data = {
            "mark": MARK,
            "version": VERSION,
            "round": round_.key,
            "title": f"{round_.name}: {judge}",
            "file": f"{stem}.votes.json",
            "question": question,
            "items": [*map(_plain, exhibits)],
            "prompts": [*prompts],
            "pairs": [
                [slot, places[each.left], places[each.right], prompts[each.prompt]]
                for slot, each in zip(own["slot"], pairs, strict=True)
            ],
        }
        save(folder / f"{stem}.html", _page(data).encode())


def _plain(exhibit: Exhibit) -> dict[str, object]:
    pictures = [each.address for each in exhibit.pictures]
    return vars(exhibit) | {"pictures": pictures}


def _page(data: dict[str, object]) -> str:
    """With no < in the data, no text of a user's can end its script or begin a comment."""
    parts = {name: (resources.VOTING / name).read_text("utf-8") for name in ("page.css", "page.js")}
    parts["data"] = json.dumps(data).replace("<", "\\u003c")
    frame = (resources.VOTING / "page.html").read_text("utf-8")
    return re.sub(r"\{\{([\w.]+)\}\}", lambda found: parts[found[1]], frame)
