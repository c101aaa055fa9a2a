"""What real tools export: the rows that they disown, their column names, and whole files."""

import json
from dataclasses import replace

import numpy as np
import pytest

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking import Reading, Settings, audit_votes, read_known, read_votes
from noisescope.engine.ranking.analysis import analyse
from noisescope.engine.ranking.files.drafts import open_table
from noisescope.engine.ranking.files.fingerprint import holds
from noisescope.engine.ranking.files.saved_readings import SavedReadings
from noisescope.engine.ranking.files.vote_file import read_vote_file
from noisescope.engine.ranking.reports.kept_votes import export_votes
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Question, read_table
from noisescope.engine.workspace import file as workspace
from support.releases import VERSION_1
from support.votes import ballots

TWINS = {
    **dict.fromkeys(["mturk_batch.csv", "mturk_radio.csv", "mturk_json.csv"], "plain.csv"),
    **dict.fromkeys(["label_studio.csv", "label_studio_min.json"], "plain.csv"),
    **dict.fromkeys(["qualtrics.csv", "wiki_survey.csv"], "plain.csv"),
    **dict.fromkeys(["two_games.jsonl", "match_scores.csv", "both_equal.csv"], "plain_ties.csv"),
    "fractional.json": "plain_fractional.csv",
}
OTHERS = {
    "tasks_only.csv": (12, 36),
    "rankings.csv": (4, 24),
    "best_worst.csv": (4, 24),
    "five_point.csv": (4, 36),
}


def scores(path):
    votes = read_votes(path)
    audit = audit_votes(votes, Settings("btl", priors=False))
    return dict(zip(votes.items, audit.standings.scores, strict=True))


@pytest.mark.parametrize("name", TWINS)
def test_an_export_gives_the_scores_of_its_plain_twin(data, name):
    folder = data / "exports" / "votes"
    assert scores(folder / name) == pytest.approx(scores(folder / TWINS[name]), abs=1e-5)


@pytest.mark.parametrize("name", OTHERS)
def test_an_export_without_a_twin_has_a_vote_for_each_row(data, name):
    votes = read_votes(data / "exports" / "votes" / name)
    assert (len(votes.items), votes.count.sum()) == pytest.approx(OTHERS[name])
    assert len(votes.judges) == 6


@pytest.mark.parametrize("name", [*TWINS, *OTHERS])
def test_the_kept_votes_of_an_export_open_as_the_same_votes(data, name, tmp_path):
    votes = read_votes(data / "exports" / "votes" / name)
    export_votes(analyse(Study(votes.files)), tmp_path / "kept.csv")
    again = read_votes(tmp_path / "kept.csv")
    assert (again.items, again.judges) == (votes.items, votes.judges)
    assert np.array_equal(again.winners_and_losers, votes.winners_and_losers)
    assert again.count == pytest.approx(votes.count)


def with_status(title, kept, disowned):
    return f"judge,winner,loser,{title}\nann,A,B,{kept}\nbob,B,A,{disowned}\n"


@pytest.mark.parametrize(
    ("title", "kept", "disowned", "reason"),
    [
        ("Valid", "TRUE", "FALSE", "not valid"),
        ("is_valid", "", "0", "not valid"),
        ("not_valid", "no", "yes", "not valid"),
        ("validity", "valid", "invalid", "not valid"),
        ("approved", "1", "0", "rejected"),
        ("status", "APPROVED", "TIMED-OUT", "rejected"),
        ("isPreview", "false", "true", "preview"),
        ("Status", "IP Address", "Spam", "spam"),
        ("Status,ResponseId", "0,R_1", "1,R_2", "preview"),
        ("Status,Exclude", "Approved,", "Approved,x", "excluded"),
        ("DistributionChannel", "anonymous", "preview", "preview"),
    ],
)
def test_rows_that_the_file_disowns_are_left_out(write, title, kept, disowned, reason):
    votes = read_votes(write(with_status(title, kept, disowned)))
    assert ballots(votes) == [("ann", "A", "B")]
    assert reason in votes.notes[0]


@pytest.mark.parametrize(
    ("title", "one", "other"), [("status", 0, 1), ("test", 0, 1), ("Finished", True, False)]
)
def test_a_mark_that_disowns_nothing_leaves_all_in(write, title, one, other):
    assert len(read_votes(write(with_status(title, one, other)))) == 2


@pytest.mark.parametrize(("title", "kept", "gone"), [("Valid", "TRUE", "FALSE"), ("odd", "0", "1")])
def test_a_given_status_says_which_value_it_left_out(write, title, kept, gone):
    votes = read_votes(write(with_status(title, kept, gone)), Reading(status=title))
    assert ballots(votes) == [("ann", "A", "B")]
    assert f"table.csv: Rows with “{gone}” in “{title}” were left out." in votes.notes


def test_a_reading_without_a_status_says_what_it_counts(write):
    path = write(with_status("Valid", "TRUE", "FALSE"))
    file = read_vote_file(path, read_table(path), Reading("winner-loser", ("winner",), ("loser",)))
    assert "Rows with “FALSE” in “Valid” were counted, since no status was chosen." in file.notes


def test_a_disowned_response_to_a_survey_is_named_once(write):
    votes = read_votes(write("Status,A vs B,B vs C\nSurvey Preview,B,C\nIP Address,A,B\n"))
    assert votes.files[0].account == (
        "2 of 4 answers used; 2 are from a preview, a test or practice (row 2)."
    )


@pytest.mark.parametrize(
    "title", ["Time taken (s)", "Response Time [ms]", "rt_ms", "durationSeconds", "time_in_sec"]
)
def test_a_unit_does_not_hide_a_time(write, title):
    assert read_votes(write(f"winner,loser,{title}\nA,B,2.5\n")).time.tolist() == [2.5]


@pytest.mark.parametrize(
    ("titles", "judge"), [("Session ID,x", "s"), ("x,visitor_id", "p"), ("session,Rater (id)", "p")]
)
def test_a_visit_is_the_judge_where_no_person_is(write, titles, judge):
    assert read_votes(write(f"{titles},winner,loser\ns,p,A,B\n")).judges == (judge,)


def test_a_subjects_session_is_not_the_judge(write):
    with pytest.raises(Question, match="“subject” may say who voted"):
        read_votes(write("session,subject,winner,loser\n1,ann,A,B\n"))


def test_known_answers_about_absent_items_are_pointed_out(write):
    files = read_votes(write("winner,loser\nA,B\nB,C\n")).files
    known = read_known(write("winner,loser\nA,B\nb,C\nA,D\n", "known.csv"))
    assert (
        "Known answers about 2 items were not used, since no vote here names them: “b” and “D”."
        in analyse(Study(files, known=known)).cautions
    )


@pytest.mark.parametrize("golden", ["", "left"])
def test_a_golden_column_is_known_answers_only_if_it_is_filled(write, golden):
    path = write(f"INPUT:a,INPUT:b,OUTPUT:result,GOLDEN:result\nX,Y,right,{golden}\nY,Z,left,\n")
    assert any("control tasks" in note for note in read_votes(path).notes) == bool(golden)
    if golden:
        assert read_known(path).pairs == {("X", "Y")}
    else:
        with pytest.raises(InputError, match="“GOLDEN:result” is empty"):
            read_known(path)


def test_what_was_saved_about_a_whole_column_of_json_still_holds(write):
    path = write('Input.a,Input.b,Answer.all\nX,Y,"[{""q"":{""a"":false,""b"":true}}]"\n')
    stored = {"layout": "left-right", "first": ["Input.a"], "second": ["Input.b"]}
    stored |= {"answer": ["Answer.all"], "meanings": {}}
    memory = {"version": 1, "readings": {"answerall|inputa|inputb": stored}}
    table = open_table(path, None, UNWATCHED)
    proposal = SavedReadings(write(json.dumps(memory), "readings.json")).propose(table)
    assert proposal.remembered
    assert read_vote_file(path, table, proposal.reading).outcome.tolist() == [0]
    assert holds(read_table(path), path, UNWATCHED)


def test_true_ranks_beside_who_gave_them_are_still_scores(write):
    known = read_known(write("item,rank,marker\nA,1,ann\nB,2,ann\nC,3,bob\nD,4,bob\n"))
    assert known.scores == {"A": -1, "B": -2, "C": -3, "D": -4}


def test_rankings_come_back_from_a_workspace_as_they_were_read(write, tmp_path):
    votes = read_votes(write("judge,1st,2nd,3rd,valid\nann,A,B,C,1\nbob,B,A,C,1\ncy,C,B,A,0\n"))
    saved = workspace.read(VERSION_1 / "audit.noisescope", UNWATCHED)[0]
    outliers, judges, detection = saved.tabs
    tabs = outliers, replace(judges, study=Study(votes.files), details=None), detection
    workspace.write(
        replace(saved, tabs=tabs, courses=(), presenting=None),
        tmp_path / "a.noisescope",
        None,
        UNWATCHED,
    )
    back = workspace.read(tmp_path / "a.noisescope", UNWATCHED)[0].tabs[1].analysis.audit.votes
    assert (back.answers(), back.notes) == (2, votes.notes)
    assert back.count.tolist() == [1 / 3] * 6
