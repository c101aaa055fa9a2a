"""Studies with a round under way, and the files that their judges would send back."""

import json
import zlib

from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking.analysis import analyse
from noisescope.engine.ranking.collecting.ballots import Ballots
from noisescope.engine.ranking.files.contents import Item
from noisescope.engine.ranking.planning.goals import usual_goal
from noisescope.engine.ranking.planning.plan import Request, plan_round
from noisescope.engine.ranking.planning.studies import beliefs_in, with_next_round
from noisescope.engine.ranking.rounds import Collecting
from noisescope.engine.ranking.study import Study

TREES = "Ash", "Birch", "Cedar", "Elm", "Oak"


def new_study(items=TREES, judges=("Ann", "Ben")):
    items = tuple(each if isinstance(each, Item) else Item(each) for each in items)
    return Study(collecting=Collecting(items=items, judges=judges))


def with_round(study, votes=12):
    beliefs = beliefs_in(study, None if study.awaits_votes else analyse(study))
    plan = plan_round(beliefs, Request(votes, usual_goal(beliefs)), look_ahead=False)
    return with_next_round(study, plan)


def ballots_of(study):
    votes = None if study.awaits_votes else analyse(study).all_votes
    return Ballots(votes, study.contents, UNWATCHED)


def returned(
    round_, judge, left_wins=lambda left, right: left < right, when=1_800_000_000_000, most=None
):
    """As docs/installing.md describes the file."""
    own = [row for row in round_.slots.iter_rows(named=True) if row["judge"] == judge][:most]
    votes = [
        [row["slot"], int(left_wins(row["left"], row["right"])), 2500, when + n]
        for n, row in enumerate(own)
    ]
    check = zlib.crc32((round_.key + json.dumps(votes).replace(" ", "")).encode())
    return json.dumps({"noisescope-votes": 1, "round": round_.key, "votes": votes, "check": check})


def wins(study):
    """Each vote's judge, winner and loser, as the audit has them."""
    votes = analyse(study).audit.votes
    cast = zip(votes.judge, *votes.winners_and_losers, strict=True)
    return sorted((votes.judges[j], votes.items[w], votes.items[lost]) for j, w, lost in cast)
