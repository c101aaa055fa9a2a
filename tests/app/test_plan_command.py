import json
from collections import Counter

import pytest

from noisescope.app.main import main

VOTES = "judge,winner,loser\n" + "".join(f"J{n % 3},i{n % 4},i{4 + n % 5}\n" for n in range(20))


@pytest.fixture
def plan(capsys):
    def run(*words, status=0):
        assert main(["plan", *map(str, words), "--json"]) == status
        said = capsys.readouterr()
        return said.err if status else json.loads(said.out)

    return run


def test_it_starts_from_a_list_and_a_number_and_repeats_itself(plan, write, tmp_path):
    words = "--items", write("a\nb\nc\nd\n", "items.txt"), "--judges", 3, "--votes", 9
    found = plan(*words, "--out", tmp_path / "plan.csv")
    assert Counter(each["judge"] for each in found["pairs"]) == {f"Judge {n}": 3 for n in (1, 2, 3)}
    rows = [",".join([*each.values(), ""]) for each in found["pairs"]]
    assert (tmp_path / "plan.csv").read_text("utf-8-sig").splitlines() == [
        "judge,left,right,winner",
        *rows,
    ]
    assert plan(*words) == found != plan(*words, "--seed", 1)
    plan(*words, "--for", "label-studio", "--out", tmp_path / "tasks.json", "--question", "Taller?")
    assert json.loads((tmp_path / "tasks.json").read_text())[0]["data"]["intro"] == "Taller?"


@pytest.mark.parametrize("goal", ["order", "top:3", "judges"])
def test_it_asks_the_judges_of_the_votes_but_not_those_left_out(plan, write, goal):
    found = plan(write(VOTES), "--votes", 10, "--goal", goal, "--leave-out", "J1")
    assert Counter(each["judge"] for each in found["pairs"]) == {"J0": 5, "J2": 5}
    assert found["goal"] == goal.partition(":")[0]
    assert found["forecast"]["now"] <= found["forecast"]["then"]


def test_other_judges_and_new_items_can_be_given(plan, write):
    judges, items = write("name\nAnn\nJ1\n", "judges.csv"), write("i1\nnew\n", "items.txt")
    pairs = plan(write(VOTES), "--votes", 6, "--judges", judges, "--items", items)["pairs"]
    assert {each["judge"] for each in pairs} == {"Ann", "J1"}
    assert any("new" in each.values() for each in pairs)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--votes 5", "Give the votes so far, or --items"),
        ("--votes 5 --items ITEMS", "give --judges"),
        ("--votes 5 --items ITEMS --judges 0", "from 1 to 10,000 judges"),
        ("--votes 5 --items ITEMS --judges absent.txt", "absent.txt"),
        ("VOTES --votes 5 --out VOTES", "is one of the inputs"),
        ("VOTES --votes 5 --out plan.pdf", "must end in .csv or .xlsx"),
        ("VOTES --votes 5 --for mturk", "--for goes with --out"),
        ("VOTES --votes 5 --leave-out Zed", "No judge is called “Zed”"),
        ("VOTES --votes 500", "without putting a pair to a judge twice"),
    ],
)
def test_what_cannot_be_planned_gets_one_message(plan, write, words, message):
    files = {"VOTES": write(VOTES), "ITEMS": write("a\nb\nc\n", "items.txt")}
    assert message in plan(*(files.get(word, word) for word in words.split()), status=2)
