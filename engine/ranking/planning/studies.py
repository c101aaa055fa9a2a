"""From a study to the beliefs that a plan rests on, and from the plan to the study's next round."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.files.load import read_votes
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.plan import MOST_VOTES, Plan
from noisescope.engine.ranking.planning.questions import pool_of
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.ranking.simulation import simulate
from noisescope.engine.ranking.study import SIMULATED, Study
from noisescope.engine.tables import Pasted
from noisescope.engine.tables.values.names import MISSING


def judges_to_ask(study: Study, analysis: Analysis | None) -> list[str]:
    named = study.collecting.judges or (analysis.audit.votes.judges if analysis else ())
    return [judge for judge in named if judge not in study.left_out]


def beliefs_in(study: Study, analysis: Analysis | None) -> Beliefs:
    """`analysis` is the study's, unless it has no votes yet."""
    items = [item.name for item in study.collecting.items]
    return Beliefs.of(analysis, items, judges_to_ask(study, analysis), study.collecting.pairs)


def usual_votes(beliefs: Beliefs) -> int:
    """A round's size to start from: the same for each judge, unless less is left to ask."""
    items, judges, asked = len(beliefs.items.names), len(beliefs.judges.names), beliefs.asked
    for_a_judge, for_an_item = (10, 3.0) if beliefs.has_votes else (20, 10.0)
    if beliefs.tasks and beliefs.items.is_scattered:
        for_an_item = 0.25
    pool = pool_of(beliefs)
    numbers = pool.numbers(asked.left, asked.right, asked.prompt)
    had = pl.DataFrame([asked.judge, numbers]).filter(numbers != MISSING).n_unique()
    wanted = judges * max(for_a_judge, math.ceil(for_an_item * items / max(judges, 1)))
    return max(1, min(wanted, pool.size * judges - had, MOST_VOTES))


def with_votes_in_files(study: Study) -> Study:
    """A simulated crowd becomes a file of votes, so that others can join them."""
    if not study.files and not study.awaits_votes:
        votes = simulate(study.simulation).votes
        table = {
            "judge": pl.Series(votes.judges).gather(votes.judge),
            "left": pl.Series(votes.items).gather(votes.left),
            "right": pl.Series(votes.items).gather(votes.right),
            "winner": np.where(votes.outcome == 1, "left", "right"),
        }
        source = Pasted(pl.DataFrame(table).write_csv(), f"{SIMULATED}crowd")
        study = replace(study, files=read_votes(source).files)
    return study


def with_next_round(study: Study, plan: Plan) -> Study:
    study = with_votes_in_files(study)
    made = Round(study.collecting.next_number, plan.pairs, study.where)
    return study.with_rounds([*study.collecting.rounds, made])
