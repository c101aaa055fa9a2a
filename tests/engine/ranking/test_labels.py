import json
from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import cohen_kappa_score

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking import Reading, Votes, audit_votes, read_known, read_votes
from noisescope.engine.ranking.analysis import analyse
from noisescope.engine.ranking.audit.cautions import cautions
from noisescope.engine.ranking.files.contents import Contents, ItemFolder, Side, pair_of
from noisescope.engine.ranking.files.previews import preview
from noisescope.engine.ranking.labels.labelling import Consensus, Labelling
from noisescope.engine.ranking.labels.tasks import Basis, Labels
from noisescope.engine.ranking.reports.audit_report import audit_report
from noisescope.engine.ranking.reports.labels import export_labels
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import read_table
from support.containers import delimited
from support.crowds import judges_of, label_rates, labelling, prompted

ANSWERS = "AAA", "AAB", "BBB", "ABB", "AAA", "BBB", "BBA", "AAA"
TEXTS = "task,judge,prompt,response_a,response_b,choice\n" + "".join(
    f"t{task},{judge},Question {task}?,=First {task},<b>Second {task},{answer}\n"
    for task, answers in enumerate(ANSWERS * 3)
    for judge, answer in zip(("ann", "bob", "cy"), answers, strict=True)
)


@pytest.fixture
def study(write):
    return Study(read_votes(write(TEXTS, "votes.csv")).files)


def test_labels_beat_the_majority_and_their_confidence_is_true():
    found = label_rates(labelling(seed, 1000, judges_of(30, 3, 1, 2)) for seed in range(10))
    assert found["right"] >= found["majority"] + 0.02
    assert abs(found["confidence"] - found["right"]) <= 0.02
    assert np.abs(found["off_in_each_fifth"]).max() <= 0.05
    assert found["errors_in_first_fifth"] >= 0.35


def test_guesses_give_no_confident_label():
    found = label_rates(labelling(seed, 500, ["random"] * 10) for seed in range(3))
    assert found["confidence"] < 0.55


def test_a_task_may_go_against_the_ranking_of_its_items():
    labels = Labels.of(audit := audit_votes(prompted(0, effect=2.5).votes))
    by_ranking = audit.standings.scores[labels.left] > audit.standings.scores[labels.right]
    unanimous = (labels.for_left == 3) | (labels.for_right == 3)
    assert (by_ranking != labels.left_wins).sum() > 40
    assert np.mean((labels.left_wins == (labels.for_left == 3))[unanimous]) > 0.97


def test_trusting_a_reversed_judge_turns_every_label():
    votes = labelling(0, 600, judges_of(8, reversed=1)).votes
    usual, turned = (Labels.of(audit_votes(votes, trust=each)) for each in ([], ["Judge 0"]))
    assert turned.chance == pytest.approx(1 - usual.chance)


@pytest.mark.parametrize("leave_out", [(), ("Judge 1",)])
def test_agreement_is_what_other_libraries_give(leave_out):
    votes = labelling(0, 200, judges_of(6, random=1), widths=0.5).votes
    votes = votes.take(np.random.default_rng(0).random(len(votes)) < 0.8)
    found = Consensus.of(audit_votes(votes, leave_out=leave_out))
    table = np.full((6, 200), np.nan)
    table[votes.judge, votes.left // 2] = 2 * votes.outcome
    kappas = found.annotations.kappas(2)
    for judge in (0, 1, 3, 4, 5):
        both = np.isfinite(table[judge] + table[2])
        assert kappas[judge] == pytest.approx(cohen_kappa_score(*table[[judge, 2]][:, both]))
    table = np.delete(table, [1] * len(leave_out), axis=0)
    assert found.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    units = [each[np.isfinite(each)] for each in table.T if np.isfinite(each).sum() > 1]
    matches = [(np.sum(unit == own) - 1) / (len(unit) - 1) for unit in units for own in unit]
    assert found.raw_agreement == pytest.approx(np.mean(matches))


@pytest.mark.parametrize("votes", ["ann,A,B\nann,C,D\n", "ann,A,B\nbob,A,B\n"])
def test_alpha_is_withheld_where_it_has_no_meaning(write, votes):
    assert (
        Consensus.of(audit_votes(read_votes(write(f"judge,winner,loser\n{votes}")))).alpha is None
    )


@pytest.mark.parametrize(
    "known",
    [
        "task,answer,remark\nt0,B,easy\nt99,A,\n",
        "task_id,gold\nt0, right\nt99,left\n",
        "id,winner\nt0,{}\nt99,x\n",
    ],
)
def test_known_answers_by_task_settle_labels_and_check_judges(study, write, known):
    right = analyse(study).labels.sides(0)[1]
    found = analyse(replace(study, known=read_known(write(known.format(right), "gold.csv"))))
    labels = found.labels
    assert (labels.winner(0), labels.confidence[0], labels.basis[0]) == (right, 1, Basis.KNOWN)
    accuracy = found.audit.grades.accuracy
    assert (accuracy.checked.tolist(), accuracy.right.sum()) == ([1, 1, 1], 0)
    assert "that winner: “t99”" in " ".join(cautions(found.audit))


def test_one_pair_may_have_another_known_winner_on_each_task(write):
    votes = read_votes(write("judge,task,winner,loser\nann,1,X,Y\nann,2,X,Y\nann,3,X,Y\n"))
    known = read_known(write("task,winner,loser\n1,X,Y\n2,Y,X\n", "gold.csv"))
    np.testing.assert_equal(known.outcomes(votes), [1, 0, np.nan])
    with pytest.raises(InputError, match=r"answers no task in the votes.*“8”"):
        audit_votes(votes, known=read_known(write("task,winner\n8,X\n", "other.csv")))
    with pytest.raises(InputError, match="do not keep its items on fixed sides"):
        audit_votes(votes, known=read_known(write("task,winner\n1,left\n", "sides.csv")))


def test_exports_hold_the_sure_labels_with_the_auditors_answers(study, tmp_path):
    labels = analyse(study).labels
    least = float(labels.confidence[[0, 2]].min())
    chosen = Labelling(least_confidence=least).ruling(
        labels.answer(0, left_wins=False), stands=True
    )
    found = analyse(replace(study, labelling=chosen))
    export_labels(found, tmp_path / "pairs.jsonl")
    lines = [*map(json.loads, (tmp_path / "pairs.jsonl").read_text("utf-8").splitlines())]
    assert [each["task"] for each in lines[:4]] == ["t0", "t2", "t4", "t5"]
    assert [(each["prompt"], each["chosen"], each["rejected"]) for each in lines[:3]] == [
        ("Question 0?", "<b>Second 0", "=First 0"),
        ("Question 2?", "<b>Second 2", "=First 2"),
        ("Question 4?", "=First 4", "<b>Second 4"),
    ]
    export_labels(found, tmp_path / "labels.csv")
    table = read_table(tmp_path / "labels.csv").frame
    assert (len(table), table["Basis"].to_list().count("overruled")) == (len(lines), 1)
    assert "The auditor gave the answer to 1 task." in repr(audit_report(found))
    with pytest.raises(InputError, match="No label is 100% sure"):
        export_labels(
            analyse(replace(study, labelling=Labelling(frozenset(), 1))), tmp_path / "a.csv"
        )


def test_codes_hide_a_judges_name_in_a_task_and_as_the_reference(write, tmp_path):
    votes = read_votes(write(TEXTS.replace("t1,", "for bob,")))
    found = analyse(Study(votes.files, labelling=Labelling(frozenset(), 0.5, "bob")))
    export_labels(found, tmp_path / "labels.csv", coded=True)
    report = repr(audit_report(found, coded=True))
    assert "Cohen's κ" in report
    assert "bob" not in report + (tmp_path / "labels.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "content",
    [
        "judge,model_a,model_b,answer_a,answer_b,winner\nann,X,Y,by X,by Y,model_a\n",
        "judge,answer_b,model_b,answer_a,model_a,winner\nann,by Y,Y,by X,X,model_b\n",
        "judge,chosen_model,rejected_model,chosen_text,rejected_text\nann,X,Y,by X,by Y\n",
        "judge,model_1,model_2,answer_1,answer_2,g1_winner,g2_winner\nann,X,Y,by X,by Y,model_1,model_2\n",
    ],
)
def test_each_text_goes_with_its_own_item(write, content):
    votes = read_votes(write(content), accept_proposals=True)
    for pair in (pair_of(votes, vote) for vote in range(len(votes))):
        assert {(s.name, s.text) for s in (pair.left, pair.right)} == {("X", "by X"), ("Y", "by Y")}


def test_texts_that_cannot_be_matched_to_the_items_are_not_shown(write):
    file = write("judge,winner,loser,response_a,response_b\nann,X,Y,one,two\n")
    votes = read_votes(file, Reading("winner-loser", ("winner",), ("loser",), judge="judge"))
    assert pair_of(votes, 0).left == Side("X")


def test_a_folder_gives_images_pdfs_and_texts_by_the_items_names(write, tmp_path):
    write("Ünïcode essay", "items/deep/Essay 3.txt")
    write("not a picture", "items/Essay 4.png")
    red = Image.new("RGB", (60, 40), "red")
    red.save(tmp_path / "items" / "essay 1.PNG")
    red.save(tmp_path / "items" / "Essay 2.pdf", save_all=True, append_images=[red] * 13)
    rows = "ann,Essay 1,Essay 2\nann,Essay 3,Essay 4\nann,Essay 5,https://example.org/a/essay%201.PNG\n"
    votes = read_votes(write(f"judge,winner,loser\n{rows}"))
    folder = ItemFolder.read(tmp_path / "items", votes, UNWATCHED)
    assert folder.account(votes) == "items has no single file for 1 item: “Essay 5”."
    pairs = [pair_of(votes, vote, Contents(folder)) for vote in range(3)]
    image, pdf, text, broken, _, linked = (
        preview(side, UNWATCHED) for pair in pairs for side in (pair.left, pair.right)
    )
    assert image.pictures[0].size == linked.pictures[0].size == (60, 40)
    assert pdf.pictures[0].getpixel((50, 50))[:3] == pytest.approx((255, 0, 0), abs=3)
    assert (len(pdf.pictures), pdf.remark) == (12, "The first 12 of 14 pages.")
    assert text.text == "Ünïcode essay"
    assert broken.remark == "Essay 4.png cannot be shown. It is damaged, or not an image."
    with pytest.raises(InputError, match=r"named after an item.*“A” and “B”"):
        ItemFolder.read(folder.path, read_votes(write("winner,loser\nA,B\n", "b.csv")), UNWATCHED)


def test_a_cell_may_name_a_file_beside_the_votes_and_no_other(write, tmp_path):
    inside, outside = write("near", "study/texts/a.txt"), write("private", "b.txt")
    content = f"judge,winner,loser\nann,texts/a.txt,../b.txt\nann,{outside},x\n"
    votes = read_votes(write(content, "study/votes.csv"))
    first, second = pair_of(votes, 0), pair_of(votes, 1)
    assert (first.left.file, first.right.file, second.left.file) == (inside, None, None)


def exported(votes, tmp_path):
    export_labels(
        analyse(Study(votes.files, labelling=Labelling(frozenset(), 0.5))), tmp_path / "x.jsonl"
    )
    lines = map(json.loads, (tmp_path / "x.jsonl").read_text("utf-8").splitlines())
    return [(each["prompt"], each["chosen"], each["rejected"]) for each in lines]


@pytest.mark.parametrize(
    "header", ["question_id,turn,prompt", "batch,turn,input", "question_id,system_prompt,prompt"]
)
def test_votes_on_other_texts_are_other_tasks(write, tmp_path, header):
    rows, wanted = [], []
    for number in range(40):
        good, poor, prompt = (
            f"good {number}\n  indented",
            f"poor {number}",
            f"Ask me thing {number}",
        )
        sides = [good, poor, "model_a"] if number % 3 else [poor, good, "model_b"]
        aside = f"A long text that is no prompt, number {number % 2}"
        remarks = [[f"{judge} thinks so, for reasons that go on and on"] * 2 for judge in "abc"]
        rows += [[number // 2, aside, prompt, r[0][0], "X", "Y", *r, *sides] for r in remarks]
        wanted.append((prompt, good, poor))
    titles = f"{header},judge,model_a,model_b,rationale_a,rationale_b,response_a,response_b,winner"
    votes = read_votes(write(delimited([titles.split(","), *rows])))
    assert exported(votes, tmp_path) == wanted
    assert "texts from “response_a” and “response_b”" in " ".join(votes.notes)


def test_chats_and_texts_that_are_their_own_items_are_exported_whole(write, tmp_path):
    def chat(said):
        return [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": said}]

    vote = {"model_a": "X", "model_b": "Y", "winner": "model_b"}
    vote |= {"conversation_a": chat("No idea."), "conversation_b": chat("Because.")}
    votes = read_votes(write(json.dumps([vote | {"judge": j} for j in "abc"]), "arena.json"))
    assert exported(votes, tmp_path) == [("Why?", "Because.", "No idea.")]
    code = "def double(number):\n    return 2 * number"
    votes = read_votes(
        write(delimited([["prompt", "chosen", "rejected"], ["Write it", code, "No."]]))
    )
    assert exported(votes, tmp_path) == [("Write it", code, "No.")]


def test_evenly_matched_models_still_get_labels_and_their_judges_verdicts():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(200), 5)
    truth, judge = np.arange(200) % 2 == 0, np.tile(np.arange(5), 200)
    outcome = truth[task] ^ (rng.random(1000) < np.where(judge == 4, 0.5, 0.1))
    columns = {"left": ["X"] * 1000, "right": ["Y"] * 1000, "judge": judge, "task": task}
    labels = Labels.of(audit := audit_votes(Votes.from_arrays(**columns, outcome=outcome)))
    assert [*audit.grades.flagged] == [False] * 4 + [True]
    right = labels.left_wins == truth[task[labels.first_vote]]
    assert right.mean() > 0.95
    assert 0.85 < labels.confidence.mean() <= right.mean()  # Real effects are seldom all so large.
    guesses = audit_votes(Votes.from_arrays(**columns, outcome=rng.random(1000) < 0.5))
    assert guesses.grades.consensus == "none"


@pytest.mark.parametrize("ties", [0, 0.05, 0.2])
def test_one_vote_a_task_is_never_sure(ties):
    rng, items = np.random.default_rng(0), np.arange(400).reshape(2, -1)
    outcome = np.where(rng.random(200) < ties, 0.5, rng.integers(2, size=200))
    votes = Votes.from_arrays(left=items[0], right=items[1], outcome=outcome, judge=items[0] % 4)
    assert Labels.of(audit_votes(votes)).confidence.max() <= 0.75


def test_a_missing_file_is_not_made_up_for_by_another_folders(write, tmp_path):
    for place in ("flux/1.txt", "sdxl/1.txt", "sdxl/2.txt"):
        write(place, f"items/{place}")
    rows = "".join(f"ann,https://x.org/flux/{n}.txt,https://x.org/sdxl/{n}.txt\n" for n in (1, 2))
    votes = read_votes(write(f"judge,winner,loser\n{rows}"))
    folder = ItemFolder.read(tmp_path / "items", votes, UNWATCHED)
    sides = [
        side for n in (0, 1) for side in vars(pair_of(votes, n, Contents(folder))).values() if side
    ]
    found = [side.file and side.file.read_text() for side in sides]
    assert found == ["flux/1.txt", "sdxl/1.txt", None, "sdxl/2.txt"]
