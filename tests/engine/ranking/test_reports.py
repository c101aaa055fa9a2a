import hashlib
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from noisescope.engine.document import Facts, Heading, Listing
from noisescope.engine.ranking import Reading, read_known, read_votes
from noisescope.engine.ranking.analysis import analyse
from noisescope.engine.ranking.files.vote_file import read_vote_file
from noisescope.engine.ranking.reports.audit_report import audit_report
from noisescope.engine.ranking.reports.feedback import Feedback
from noisescope.engine.ranking.reports.kept_votes import export_votes
from noisescope.engine.ranking.reports.pseudonyms import judge_codes
from noisescope.engine.ranking.reports.workbook import export_key, export_workbook
from noisescope.engine.ranking.simulation import CrowdSettings, simulate
from noisescope.engine.ranking.study import Decision, Study
from noisescope.engine.storage import file_stems
from noisescope.engine.tables import read_table
from support.containers import delimited
from support.votes import as_rows, ballots

CROWD = simulate(
    CrowdSettings(items=6, ordinary=5, experts=0, random=0, one_sided=0, votes_each=80)
)
NAMES = ("Quillon", "Zubeida", "Xiomara", "山田太郎", "Wojtek", "Yevgenia")
REVERSED = NAMES[CROWD.kinds.index("reversed")]
ITEMS = ("Tea", "Cola", "essay_of_quillon", "山田太郎の作文", "Milk", "Water")


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    """With names wherever they can be: files, items, titles, other columns, a filter and notes."""
    folder = tmp_path_factory.mktemp("Zubeida")
    header, *rows = as_rows(replace(CROWD.votes, judges=NAMES, items=ITEMS))
    rows = [[*row, f"{row[0]}@mail", "Wojtek" if n % 9 else "-"] for n, row in enumerate(rows)]
    header = [*header, "email of Xiomara", "team"]
    paths = [folder / f"{name}.csv" for name in ("Xiomara", "Yevgenia")]
    broken = [NAMES[0], "Tea", "Tea", "left", "", ""]
    for path, part in zip(paths, ([*rows[::2], broken], rows[1::2]), strict=True):
        path.write_text(delimited([header, *part]), encoding="utf-8")
    (folder / "Quillon.csv").write_text("item,truth\nTea,1\nCola,2\n")
    study = Study(
        read_votes(paths).files,
        skipped=("Zubeida.txt is empty.",),
        where=("team", "Wojtek"),
        known=read_known(folder / "Quillon.csv"),
    )
    return analyse(study.deciding({REVERSED: Decision("leave-out", "as Wojtek said")}))


def named_in(text):
    return {name for name in NAMES if name.casefold() in text.casefold()}


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_the_report_has_the_evidence_the_decision_and_what_reproduces_it(analysis):
    blocks = audit_report(analysis).blocks
    place = blocks.index(Heading(REVERSED, True, "Reversed", "problem"))
    entry = dict(blocks[place + 1].pairs)
    assert (entry["Auditor's decision"], entry["Auditor's note"]) == ("Leave out", "as Wojtek said")
    assert re.match(r"Quality −\d.*\nAgreed with", entry["Evidence"])
    ranking = [block for block in blocks if isinstance(block, Listing)][-1]
    assert [row[1] for row in ranking.rows] == [
        analysis.audit.votes.items[item] for item in np.argsort(-analysis.audit.standings.scores)
    ]
    assert "1 compares an item with itself (row 242)" in repr(blocks)
    assert isinstance(blocks[-1], Facts)
    first = analysis.study.files[0].source
    for path in (first, first.with_name("Quillon.csv")):
        assert hashlib.sha256(path.read_bytes()).hexdigest() in dict(blocks[-1].pairs)[path.name]


def test_a_file_that_changed_after_it_was_read_gets_no_hash(write):
    path = write("judge,winner,loser\nann,A,B\nbob,A,B\n")
    analysis = analyse(Study(read_votes(path).files))
    for change in (lambda: path.write_text("judge,winner,loser\nann,A,B\nbob,B,A\n"), path.unlink):
        change()
        assert dict(audit_report(analysis).blocks[-1].pairs)[path.name].startswith("No hash")


@pytest.mark.parametrize("coded", [False, True])
def test_codes_leave_no_name_anywhere(analysis, tmp_path, coded):
    export_workbook(analysis, tmp_path / "audit.xlsx", coded=coded)
    export_votes(analysis, tmp_path / "votes.xlsx", coded=coded)
    texts = [repr(audit_report(analysis, coded=coded)), *map(unzipped, tmp_path.iterdir())]
    for text in texts:
        assert bool(named_in(text)) != coded
        assert "Cola" in text


def test_the_key_decodes_the_report_and_outlasts_a_filter(analysis, tmp_path):
    export_key(analysis, tmp_path / "key.csv")
    key = dict(read_table(tmp_path / "key.csv").frame.rows())
    blocks = audit_report(analysis, coded=True).blocks
    (flagged,) = (b.text for b in blocks if isinstance(b, Heading) and b.tag == "Reversed")
    assert key[flagged] == REVERSED
    assert list(key.values()) != sorted(NAMES)
    narrowed = analyse(replace(analysis.study, where=("email of Xiomara", "Wojtek@mail")))
    assert judge_codes(narrowed) == {name: code for code, name in key.items()}


def test_a_feedback_sheet_names_only_its_own_judge(analysis):
    feedback = Feedback(analysis)
    for judge, name in enumerate(feedback.names):
        text = repr(feedback.sheet(judge))
        assert named_in(text) == {name}
        assert ("find worse" in text) == (name == REVERSED)
    assert not named_in(repr(Feedback(analysis, coded=True).sheet(0)))


def test_sheets_get_file_names_that_are_safe_and_distinct():
    assert file_stems("Feedback", ["../a", "Ann", "ann", "ann (2)", "x."]) == [
        *("Feedback .._a", "Feedback Ann", "Feedback ann (2)", "Feedback ann (2) (2)", "Feedback x")
    ]


def test_the_kept_votes_open_again_as_the_same_votes(analysis, tmp_path):
    export_votes(analysis, tmp_path / "kept.csv")
    again = read_votes(tmp_path / "kept.csv")
    assert ballots(again) == ballots(analysis.audit.counted_votes)
    assert set(again.judges) == set(NAMES) - {REVERSED}
    table = again.files[0].table
    assert (table.text("judge") + "@mail").equals(table.text("email of Xiomara"))


@pytest.mark.parametrize("name", ["kept.csv", "kept.xlsx"])
def test_names_like_formulas_open_again_unchanged(write, tmp_path, name):
    rows = [
        ["judge", "winner", "loser", "=team"],
        ["@bob", "-1", "=A1", "+x"],
        ["'@bob", "-1+2", "'tis", "-"],
    ]
    export_votes(analyse(Study(read_votes(write(delimited(rows))).files)), tmp_path / name)
    table = read_votes(tmp_path / name).files[0].table
    assert [table.columns, *map(list, table.frame.rows())] == rows
    if name == "kept.csv":
        assert (tmp_path / name).read_text("utf-8-sig").splitlines() == [
            "judge,winner,loser,'=team,Noisescope formula guard",
            "'@bob,-1,'=A1,'+x,",
            "''@bob,'-1+2,'tis,'-,",
        ]


def test_plain_numbers_are_exported_as_they_are(write, tmp_path):
    text = "judge,winner,loser\nann,-1,-0.5\n"
    export_votes(analyse(Study(read_votes(write(text)).files)), tmp_path / "kept.csv")
    assert (tmp_path / "kept.csv").read_text("utf-8-sig") == text


def test_other_files_keep_their_apostrophes(write):
    votes = read_votes(write("judge,winner,loser\n'@bob,'-ish',B\n"))
    assert ballots(votes) == [("'@bob", "'-ish'", "B")]


def test_votes_for_the_worse_item_are_not_reversed_twice(write, tmp_path):
    path = write("judge,left,right,choice,question\nann,A,B,left,Which is worse?\n")
    export_votes(analyse(Study(read_votes(path, accept_proposals=True).files)), tmp_path / "k.csv")
    again = read_votes(tmp_path / "k.csv")
    assert ballots(again) == [("ann", "B", "A")]
    assert again.files[0].table.sample("original question") == ["Which is worse?"]


def test_a_column_that_was_no_count_does_not_become_one(write, tmp_path):
    path = write("judge,winner,loser,frequency\nann,A,B,440\n")
    reading = Reading("winner-loser", ("winner",), ("loser",), judge="judge")
    file = read_vote_file(path, read_table(path), reading)
    export_votes(analyse(Study((file,))), tmp_path / "kept.csv")
    assert read_votes(tmp_path / "kept.csv").count.tolist() == [1]


def test_votes_that_had_no_sides_are_not_given_any(write, tmp_path):
    sided = write("judge,left,right,winner,count\nbob,A,B,tie,2\nbob,A,B,right,1\n", "sided.csv")
    files = read_votes([write("judge,winner,loser\nann,A,B\nann,B,A\n"), sided]).files
    analysis = analyse(Study(files))
    export_votes(analysis, tmp_path / "kept.xlsx")
    again = read_votes(tmp_path / "kept.xlsx")
    assert again.files[0].reading.layout == "winner-loser"
    assert (again.outcome.tolist(), again.count.tolist()) == ([1, 1, 0.5, 1], [1, 1, 2, 1])
    assert [again.items[item] for item in again.left] == ["A", "B", "A", "B"]


def test_one_file_each_does_not_give_the_judges_away_by_its_place(write, tmp_path):
    paths = [
        write("winner,loser\n" + "A,B\n" * n, f"{name}.csv") for n, name in enumerate(NAMES, 1)
    ]
    analysis = analyse(Study(read_votes(paths).files))
    text = repr(audit_report(analysis, coded=True))
    assert not named_in(text)
    numbers, sizes = zip(*re.findall(r"File (\d): (\d) of", text), strict=True)
    assert sorted(sizes) == list(numbers) != list(sizes)
    export_votes(analysis, tmp_path / "kept.csv", coded=True)
    assert read_table(tmp_path / "kept.csv").text("judge").is_sorted()
