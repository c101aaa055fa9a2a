"""Lists of items and judges, rounds going out, and answers coming back."""

import csv
import html
import io
import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from noisescope.engine.errors import InputError
from noisescope.engine.ranking import read_votes
from noisescope.engine.ranking.analysis import analyse
from noisescope.engine.ranking.collecting.dot_clouds import class_study
from noisescope.engine.ranking.collecting.journal import Journal, journalled
from noisescope.engine.ranking.collecting.lists import read_items, read_judges, typed_judges
from noisescope.engine.ranking.collecting.pages import save_pages
from noisescope.engine.ranking.collecting.platforms import PLATFORMS, Outgoing
from noisescope.engine.ranking.collecting.returns import read_returns
from noisescope.engine.ranking.examples import labelling_answers
from noisescope.engine.ranking.files.contents import Item, pair_of
from noisescope.engine.ranking.reports.audit_report import audit_report
from noisescope.engine.ranking.rounds import Collecting
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Pasted
from support.collecting import TREES, ballots_of, new_study, returned, wins, with_round

_CLOCK = itertools.count(4_000_000_000)
AWKWARD = "</script>", "left", "=1+1", 'a, "b"', "007", "2.0", "1.5", "木 🌳", "NA"


@pytest.fixture
def study():
    return with_round(new_study())


def last(study):
    return study.collecting.rounds[-1]


def merged(study, *sources):
    returns = read_returns(sources, study.collecting)
    return *returns.merged_into(study), returns.refused


def alphabetical(round_, judge=None):
    pairs = round_.pairs.iter_rows()
    return sorted((judge or who, *sorted(ends)) for who, *ends, _ in pairs)


def sent(study, key, path, **more):
    PLATFORMS[key].save(
        Outgoing(last(study), "Which <is> $better?", ballots_of(study), **more), path
    )
    return path


def rows_of(path):
    return [*csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))]


def rewritten(path, rows):
    pl.DataFrame(rows).write_csv(path)
    os.utime(path, (moment := next(_CLOCK), moment))
    return path


# Lists.


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Ash\nBirch, silver\n\n  Cedar \n"),
        ("a.txt", "Items\r\nAsh\r\nBirch, silver\r\nCedar".encode("utf-16")),
        ("a", "\ufeffAsh\nBirch, silver\nCedar\nAsh\n"),
        ("a.csv", 'Ash\n"Birch, silver"\nCedar\n'),
        ("a.csv", 'Name\nAsh\n"Birch, silver"\nCedar\n'),
        ("a.csv", "height;Item\n3;Ash\n4;Birch, silver\n5;Cedar\n"),
        ("a.txt", "name\theight\nAsh\t3\nBirch, silver\t4\nCedar\t5\n"),
        ("a.json", '[{"name": "Ash"}, {"name": "Birch, silver"}, {"name": "Cedar"}]'),
    ],
)
def test_a_list_as_people_save_it_gives_the_same_items(write, name, content):
    assert read_items(write(content, name)).items == tuple(
        map(Item, ["Ash", "Birch, silver", "Cedar"])
    )


def test_a_table_may_give_each_item_a_text(write):
    found = read_items(write('id,text\n7,"Two\nlines"\n007,<b>One</b>\n'))
    assert found.items == (Item("7", "Two\nlines"), Item("007", "<b>One</b>"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name\nAsh\n", "has 1 item, and a comparison needs two"),
        ("tree,height\nAsh,3\nOak,4\n", "none is titled “item” or “name”"),
        ("name,text\nAsh,One\nAsh,Two\nOak,Three\n", "different texts under one name: “Ash”"),
        ("name,text\nAsh,One\n,Two\nOak,Three\n", "1 text without a name"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read_items(write(content))


def test_a_folders_files_get_the_shortest_names_that_tell_them_apart(tmp_path):
    places = [
        "a/x.txt",
        "b/x.txt",
        "y.txt",
        "y.md",
        "two  spaces.txt",
        "e\u0301.txt",
        "._y.txt",
        "z.docx",
    ]
    for place in places:
        (tmp_path / place).parent.mkdir(exist_ok=True)
        (tmp_path / place).write_text(place, "utf-8")
    found = read_items(tmp_path)
    files = {item.name: found.folder.find(item.name).read_text("utf-8") for item in found.items}
    expected = ["a/x", "b/x", "y.txt", "y.md", "two spaces", "é"]
    assert files == dict(zip(expected, places, strict=False))
    assert "not “z.docx”" in found.notes[0]


def test_judges_are_a_number_or_names_and_no_two_people_share_one(write):
    assert typed_judges(" 2 \n") == ("Judge 1", "Judge 2")
    assert typed_judges("7\nSmith, J.\n") == ("7", "Smith, J.")
    for title in ("", "Full name\n"):
        assert read_judges(write(f"{title}Ann Lee\nBen Roy\n")) == ("Ann Lee", "Ben Roy")
    assert read_judges(write("team,Marker\nA,Ann\nB,Ben\n")) == ("Ann", "Ben")
    for refused in (
        lambda: typed_judges("Ann\nAnn "),
        lambda: read_judges(write("Ann\nAnn\n", "a.txt")),
    ):
        with pytest.raises(InputError, match="same name: “Ann”"):
            refused()
    with pytest.raises(InputError, match="from 1 to 10,000"):
        typed_judges("0")


def test_each_cloud_has_as_many_dots_as_its_known_answer_says():
    study = class_study()
    for item in study.collecting.items:
        ink = np.asarray(Image.open(io.BytesIO(item.picture))) < 128
        assert ndimage.label(ink)[1] == study.known.scores[item.name]
    assert len(set(study.known.scores.values())) == 16


# Returned files.


def test_each_vote_is_merged_once_however_often_and_in_whatever_order_it_comes(study, write):
    round_ = last(study)
    part, whole, other = (
        write(returned(round_, judge, most=most), f"{n}.json")
        for n, (judge, most) in enumerate((("Ann", 2), ("Ann", None), ("Ben", None)))
    )
    first, news, _ = merged(study, whole, part, whole)
    assert news == "Added 6 votes from 1 judge."
    again, news, _ = merged(first, part, whole)
    assert (again, news) == (first, "Those votes were counted already.")
    final = merged(again, other.parent)[0]
    assert wins(final) == alphabetical(round_)
    assert last(final).turnout().rows() == [("Ann", 6, 6), ("Ben", 6, 6)]
    assert (analyse(final).audit.votes.time == 2.5).all()
    assert np.isfinite(analyse(final).audit.votes.days()).all()


def test_a_judges_later_answer_stands_whichever_file_comes_last(study):
    early = Pasted(returned(last(study), "Ann"))
    late = Pasted(returned(last(study), "Ann", lambda a, b: a > b, when=1_900_000_000_000))
    one, news, _ = merged(merged(study, early)[0], late)
    assert news == "6 earlier votes were changed."
    assert wins(one) == wins(merged(merged(study, late)[0], early)[0])
    assert all(winner > loser for _, winner, loser in wins(one))


def test_votes_pasted_from_messages_or_saved_again_by_an_editor_are_read(study, write):
    ann, ben = (returned(last(study), judge) for judge in ("Ann", "Ben"))
    assert wins(
        merged(study, Pasted(f"Hello,\n{ann}\nAnn\n\nFrom Ben:\n{ben}"))[0]
    ) == alphabetical(last(study))
    quoting = "> " + json.dumps(json.loads(ann), indent=1).replace("\n", "\n>\xa0").replace(
        '"', "”"
    )
    assert merged(study, Pasted(quoting))[1] == "Added 6 votes from 1 judge."
    spread = json.dumps(json.loads(ann), indent=2).replace("\n", "\r\n").encode("utf-16")
    assert merged(study, write(spread, "a.txt"))[1] == "Added 6 votes from 1 judge."


def test_bad_files_are_refused_by_name_and_the_good_one_still_counts(study, write, tmp_path):
    good = returned(last(study), "Ann")
    save_pages(last(study), "", ballots_of(study), tmp_path / "pages")
    reasons = {
        write(
            returned(last(with_round(new_study())), "Ben"), "other.json"
        ): "is from another study",
        write(good[:90], "cut.json"): "is damaged",
        write(good.replace("2500", "2600", 1), "edited.json"): "is damaged",
        write(good.replace('votes": 1', 'votes": 2'), "later.json"): "is from a later Noisescope",
        write("", "empty.json"): "is empty",
        write("judge,winner,loser\nA,x,y\n", "table.csv"): "holds no answers to a round",
        tmp_path / "pages" / "Round 1 for Ben.html": "is a voting page",
    }
    for path, reason in reasons.items():
        _, news, refused = merged(study, path, write(good, "good.json"))
        assert news == "Added 6 votes from 1 judge."
        assert refused.startswith(f"{path.name} {reason}")
    assert all(path.name in merged(study, *reasons)[2] for path in reasons)


@given(st.integers(0, 400), st.sampled_from(["", "0", "9", "-", "[", "null", "1e999", '"']))
def test_no_slip_in_a_returned_file_changes_a_vote_unnoticed(study, place, instead):
    text = returned(last(study), "Ann")
    slipped = Pasted(text[:place] + instead + text[place + 1 :])
    if (returns := read_returns([slipped], study.collecting)) and returns.answers:
        assert last(returns.merged_into(study)[0]).answers.equals(
            last(merged(study, Pasted(text))[0]).answers
        )
    else:
        assert returns is None or returns.refusals


def test_names_that_look_like_anything_else_come_back_as_they_went():
    study = with_round(new_study(AWKWARD, ("1.0", "right")), 30)
    files = (Pasted(returned(last(study), judge)) for judge in ("1.0", "right"))
    assert wins(merged(study, *files)[0]) == alphabetical(last(study))


def test_a_rounds_votes_join_the_tasks_whose_texts_they_were_shown(write):
    rows = [
        f"J{j},Say {q},Yes {q},No {q},{'AB'[(q + j // 2) % 2]}" for q in range(9) for j in range(3)
    ]
    table = write("\n".join(["judge,prompt,response_a,response_b,choice", *rows]))
    for study in (labelling_answers(), Study(read_votes(table).files)):
        study = replace(study, collecting=replace(study.collecting, judges=("New",)))
        before, study = analyse(study), with_round(study, 6)
        after = analyse(merged(study, Pasted(returned(last(study), "New")))[0])
        assert [*map(after.labels.title, range(len(after.labels)))] == [
            *map(before.labels.title, range(len(before.labels)))
        ]
        assert after.labels.cast.sum() == before.labels.cast.sum() + 6
        votes = after.audit.votes
        for vote, ballot in enumerate(ballots_of(study).of(last(study).pairs), len(votes) - 6):
            first = pair_of(votes, int(after.labels.first_vote[after.labels.of_vote[vote]]))
            assert pair_of(votes, vote) in (first, first.turned())
            assert (ballot.prompt, ballot.left.text) == (
                first.prompt,
                pair_of(votes, vote).left.text,
            )


@pytest.mark.parametrize(
    ("title", "is_timed"),
    [("seconds", True), ("time (s)", True), ("time_ms", False), ("rt", False)],
)
def test_a_rounds_seconds_are_not_set_beside_times_in_another_unit(write, title, is_timed):
    table = write(f"judge,winner,loser,{title}\nAnn,a,b,900\nBen,b,c,800\nAnn,c,d,700\n")
    study = with_round(Study(read_votes(table).files), 4)
    votes = analyse(merged(study, Pasted(returned(last(study), "Ann")))[0]).audit.votes
    assert np.isfinite(votes.time).tolist() == [True] * 3 + [is_timed] * 2


def test_a_round_planned_under_a_filter_passes_that_filter(write):
    table = write("judge,winner,loser,scene\nAnn,a,b,day\nBen,b,c,day\nAnn,c,d,night\n")
    study = with_round(Study(read_votes(table).files, where=("scene", "day")), 4)
    assert len(wins(merged(study, Pasted(returned(last(study), "Ann")))[0])) == 4


# Tables and platforms.


@pytest.mark.parametrize("by_name", [False, True])
def test_a_table_is_filled_in_sorted_and_dropped_back_twice(tmp_path, by_name):
    items = [Item(name, f"All about {name}") for name in (*TREES, "=1+1", "007")]
    study = with_round(new_study(items), 14)
    rows = rows_of(path := sent(study, "table", tmp_path / "round.csv"))
    assert [*rows[0]][:7] == [
        "judge",
        "left",
        "right",
        "winner",
        "text_left",
        "text_right",
        "ticket",
    ]
    for row, (_, left, right, _) in zip(rows, last(study).pairs.iter_rows(), strict=True):
        side = "left" if left < right else "right"
        row["winner"] = row[side] if by_name else side
    half = merged(study, rewritten(path, [*rows[:7], *(row | {"winner": ""} for row in rows[7:])]))[
        0
    ]
    whole, news, refused = merged(half, rewritten(path, rows[::-1]))
    assert (news, refused) == ("Added 7 votes from 1 judge.", "")
    assert wins(whole) == alphabetical(last(study))

    tickets = [row["ticket"] for row in rows]
    rewritten(path, [row | {"ticket": each} for row, each in zip(rows, tickets[::-1], strict=True)])
    assert "does not have the items that its ticket was given for" in merged(study, path)[2]
    assert "from another study" in merged(with_round(new_study()), path)[2]


def test_a_table_is_read_against_its_round_and_nothing_in_it_is_guessed(tmp_path):
    study = with_round(new_study(["01", "02", "A", "B", "Cedar"]), 12)
    journal = Journal(tmp_path, last(study))
    journal.record(0, None)  # A vote that was undone in the window, before the table came.
    study = journal.returns.merged_into(study)[0]
    rows = rows_of(path := sent(study, "table", tmp_path / "round.csv"))
    for number, row in enumerate(rows):
        side = "left" if row["left"] < row["right"] else "right"
        row |= {name: row[name].lstrip("0") for name in ("left", "right")}  # As Excel saves them.
        row |= {"judge": row["judge"].lower(), "winner": (row[side], side.upper())[number % 2]}
    after = merged(study, rewritten(path, rows))[0]
    assert wins(after) == alphabetical(last(study))
    news = merged(after, rewritten(path, [rows[0] | {"judge": "Cy"}]))[1]
    assert news == "Added 1 vote from 1 judge. 1 is on a pair that another name has answered."
    without_a = next(row for row in rows if "A" not in row.values())
    refusal = merged(study, rewritten(path, [without_a | {"winner": "A"}]))[2]
    assert refusal.startswith("round.csv was not counted: row 2 says “A”. Write left, right, tie")


def test_a_filter_does_not_hide_the_texts_of_a_round_that_was_made_before_it(write):
    rows = [f"Ann,Say {q},m1,m2,Yes {q},No {q},model_a,{'de' if q else 'en'}" for q in range(4)]
    header = "judge,prompt,model_a,model_b,response_a,response_b,winner,language"
    study = Study(
        read_votes(write("\n".join([header, *rows]))).files, collecting=Collecting(judges=("Ben",))
    )
    study = replace(with_round(study, 4), where=("language", "en"))
    shown = {each.prompt for each in ballots_of(study).of(last(study).pairs)}
    assert shown == {f"Say {q}" for q in range(4)}


def test_items_without_a_vote_are_named_in_the_window_and_in_the_report(study):
    analysis = analyse(merged(study, Pasted(returned(last(study), "Ann", most=1)))[0])
    assert analysis.warnings[0].startswith("3 items have no vote yet, and so no rank or mark: “")
    for coded in (False, True):
        assert "3 items have no vote yet" in str(audit_report(analysis, coded=coded).blocks)


@pytest.mark.parametrize("shape", ["plain", "ticks", "json"])
def test_mturk_gets_safe_cells_and_its_results_merge_once(tmp_path, shape):
    study = with_round(new_study([Item(f"T{n}", text) for n, text in enumerate(AWKWARD)]), 16)
    rows = rows_of(path := sent(study, "mturk", tmp_path / "in.csv"))
    layout = (tmp_path / "in layout.html").read_text("ascii")
    assert {*re.findall(r"\$\{(\w+)\}", layout)} == {"intro_html", "html_1", "html_2"} < {*rows[0]}
    assert "Which &lt;is&gt; &#36;better?" in layout
    assert path.read_bytes().isascii()
    assert b"<" not in path.read_bytes()
    assert all(html.unescape(row["html_1"]) == AWKWARD[int(row["left"][1:])] for row in rows)

    def result(number, row, status="Approved"):
        is_left = row["left"] < row["right"]
        ticks = {"left": is_left, "right": not is_left}
        answer = {
            "plain": {"Answer.choice": "left" if is_left else "right"},
            "ticks": {f"Answer.choice.{side}": json.dumps(on) for side, on in ticks.items()},
            "json": {"Answer.taskAnswers": json.dumps([{"choice": ticks}])},
        }[shape]
        about = {
            "HITId": f"H{number}",
            "WorkerId": "W1",
            "AssignmentStatus": status,
            "WorkTimeInSeconds": 9,
        }
        return about | {f"Input.{name}": cell for name, cell in row.items()} | answer

    results = [result(*each) for each in enumerate(rows)]
    study = merged(study, older := rewritten(tmp_path / "older.csv", results))[0]
    assert wins(study) == alphabetical(last(study), "W1")
    rewritten(path, [result(0, rows[0], "Rejected"), *results[1:]])
    study, news, _ = merged(study, path)
    assert news == "1 earlier vote was taken back."
    assert merged(study, older)[1] == "Those votes were counted already."


@pytest.mark.parametrize("shape", ["json", "csv"])
@pytest.mark.parametrize("make", [new_study, class_study, labelling_answers])
def test_label_studio_gets_tasks_that_fit_its_layout_and_its_results_merge(tmp_path, make, shape):
    study = with_round(make(), 16)
    tasks = json.loads(sent(study, "label-studio", tmp_path / "in.json").read_text())
    layout = ElementTree.parse(tmp_path / "in layout.xml")
    shown = {each.get("name"): each for each in layout.iter() if each.get("value")}
    assert {each.get("value")[1:] for each in shown.values()} <= {*tasks[0]["data"]}
    tags = [shown[name].tag for name in layout.find("Pairwise").get("toName").split(",")]
    assert tags == ["Image" if make is class_study else "Text"] * 2

    choices = [
        {"selected": "left" if t["data"]["left"] < t["data"]["right"] else "right"} for t in tasks
    ]
    path = tmp_path / f"out.{shape}"
    if shape == "csv":
        own = [
            {"annotator": 3, "id": n, "lead_time": 4.5, "choice": json.dumps([c])}
            for n, c in enumerate(choices)
        ]
        rewritten(path, [about | task["data"] for about, task in zip(own, tasks, strict=True)])
    else:
        for number, (task, choice) in enumerate(zip(tasks, choices, strict=True)):
            result = {"type": "pairwise", "from_name": "choice", "value": choice}
            task |= {"id": number, "annotations": [{"completed_by": 3, "result": [result]}]}
        path.write_text(json.dumps(tasks))
    study, _, refused = merged(study, path)
    assert refused == ""
    assert [each for each in wins(study) if each[0] == "3"] == alphabetical(last(study), "3")


def test_mturk_needs_an_address_for_pictures_and_gets_them_under_neutral_names(tmp_path):
    study = with_round(class_study(), 15)
    with pytest.raises(InputError, match="begins https://"):
        sent(study, "mturk", tmp_path / "in.csv")
    assert not [*tmp_path.iterdir()]
    rows = rows_of(sent(study, "mturk", tmp_path / "in.csv", pictures_at="https://example.org/p/"))
    for row in rows:
        (name,) = re.findall(r'src="https://example.org/p/([^"/]+)"', row["html_2"])
        own = Image.open(io.BytesIO(study.collecting.by_name[row["right"]].picture))
        assert Image.open(tmp_path / "in pictures" / name).convert("L").tobytes() == own.tobytes()


def test_a_page_holds_no_name_of_a_shown_item_no_other_judge_and_no_metadata(tmp_path):
    (folder := tmp_path / "items").mkdir()
    for name in ("Zelda", "Yorick", "Xavier"):
        noise = np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8)
        Image.fromarray(noise).save(folder / f"{name}.jpg", comment=name)
    study = with_round(read_items(folder).added_to(new_study(())), 4)
    save_pages(last(study), "Which?", ballots_of(study), tmp_path / "pages")
    page = (tmp_path / "pages" / "Round 1 for Ann.html").read_text("utf-8")
    assert not re.search(
        "Zelda|Yorick|Xavier|Ben|probe|score|https?:", re.sub(r'base64,[^"]*', "", page)
    )
    ballot = next(ballots_of(study).of(last(study).pairs))
    assert "comment" not in Image.open(io.BytesIO(ballot.left.pictures[0].content)).info

    (folder / "Zelda.jpg").write_bytes(b"broken")
    with pytest.raises(InputError, match=r"Nothing was saved. Zelda.jpg cannot be shown"):
        save_pages(last(study), "Which?", ballots_of(study), tmp_path / "more")
    assert not (tmp_path / "more").exists()


# The journal.


def test_the_journal_keeps_votes_and_undoing_and_opens_as_a_plain_table(tmp_path, monkeypatch):
    study = with_round(new_study(AWKWARD[2:5] + TREES))
    journal = Journal(tmp_path, last(study))
    first, second, third, *rest = journal.waiting("Ben")
    journal.record(first, 1.0, 1.25)
    journal.record(second, 1.0, 2)
    monkeypatch.setattr("time.time_ns", lambda: 0)  # The clock has been put back.
    journal.record(second, None)
    assert Journal(tmp_path, last(study)).waiting("Ben") == [second, third, *rest]
    expected = [last(study).pairs.row(first)[:3]]
    assert wins(journalled(tmp_path, study.collecting).merged_into(study)[0]) == expected
    assert wins(Study(read_votes(journal.path).files)) == expected
    assert wins(merged(study, journal.path)[0]) == expected


def test_a_stored_round_cannot_name_a_journal_elsewhere(study):
    with pytest.raises(ValueError, match="not a round"):
        replace(last(study), key="../../report")


def test_a_vote_that_cannot_be_written_is_not_counted(study, write):
    journal = Journal(write("", "not a folder"), last(study))
    with pytest.raises(InputError, match="could not be saved"):
        journal.record(0, 1.0, 1)
    assert journal.round.votes.is_empty()


_VOTER = """
import sys, polars as pl
from pathlib import Path
from noisescope.engine.ranking.collecting.journal import Journal
from noisescope.engine.ranking.rounds import Round
journal = Journal(Path(sys.argv[1]), Round(1, pl.read_parquet(sys.argv[2]), key=sys.argv[3]))
for slot in journal.waiting("Ann"):
    journal.record(slot, 1.0, 1)
    print(slot, flush=True)
"""


@pytest.mark.slow
def test_a_kill_in_the_midst_of_voting_loses_no_vote(tmp_path):
    study = with_round(new_study([f"Item {n}" for n in range(40)], ("Ann",)), 700)
    last(study).pairs.write_parquet(pairs := tmp_path / "pairs")
    for votes in (3, 8, 5):
        command = [sys.executable, "-c", _VOTER, tmp_path, pairs, last(study).key]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as voter:
            confirmed = [int(voter.stdout.readline()) for _ in range(votes)]
            voter.kill()
            confirmed += map(int, voter.stdout.read().split())
        kept = Journal(tmp_path, last(study)).round.votes["slot"].to_list()
        assert kept[: confirmed[-1] + 1] == [*range(confirmed[-1] + 1)]
        assert len(kept) < 700
