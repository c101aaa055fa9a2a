"""A whole study in the window: from a list of items, through rounds of votes, to an audit."""

import json

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from noisescope.app.main import main
from noisescope.engine.ranking import read_votes
from support.clipping import clipped
from support.collecting import TREES, new_study, returned, wins, with_round
from support.driver import LEFT, texts


@pytest.fixture
def answers(monkeypatch):
    """Says what every file dialog is to give."""

    def give(path):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        return path

    return give


@pytest.fixture
def tab(window, user):
    return user.go_to(window.judges)


def retype(user, box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    user.settle()


def start(user, tab, items, judges="2", votes="8"):
    user.pick(tab.sidebar.cards.votes.menu, "Start a study")
    dialog = user.dialog
    assert not dialog.accept_button.isEnabled()
    user.drop(items, on=dialog.items)
    retype(user, dialog.judges, judges)
    assert not clipped(dialog)
    user.click(dialog.accept_button)
    view = tab.view.next_round
    retype(user, view.forecast.votes, votes)
    user.click(view.forecast.make_button)
    return view


@pytest.fixture
def view(user, tab, write):
    return start(user, tab, write("\n".join(TREES), "trees.txt"))


def answered(view):
    return texts(view.turnout.judges.table, "Answered")


def test_before_any_vote_only_the_next_round_is_on_offer(window, user, tab, view):
    assert [key for key, each in tab.views.buttons.items() if each.isVisible()] == ["next-round"]
    assert not tab.exports.report_button.isEnabled()
    assert tab.headline.text() == "Round 1 is ready for 2 judges."
    assert answered(view) == ["0 of 4", "0 of 4"]
    user.menu("Undo")
    assert tab.headline.text().startswith("8 votes should bring the reliability to about")
    retype(user, view.forecast.votes, "3")
    assert tab.caption.text() == "It takes at least 4 votes to connect 5 items."
    assert not view.forecast.make_button.isEnabled()
    user.menu("Undo")
    assert tab.exports.report_button.isEnabled()
    assert tab.views.buttons["overview"].isVisible()
    assert tab.sidebar.cards.votes.name.text() == "Simulated crowd"


def test_judges_vote_by_click_and_key_and_each_vote_is_on_disk_at_once(user, tab, view, tmp_path):
    user.pick_row(view.turnout.judges.table, 1)
    user.click(view.turnout.vote_button)
    dialog, expected = user.dialog, []
    dialog.activateWindow()
    user.qtbot.waitUntil(dialog.isActiveWindow)
    panes = dialog.sides.panes
    ways = [
        (0, lambda: user.click(dialog.buttons[0])),
        (1, lambda: user.key(dialog, Qt.Key.Key_Right)),
        (0, lambda: user.key(dialog, Qt.Key.Key_Left)),
        (1, lambda: user.click(panes[1].brief)),
    ]
    for side, vote in ways:
        shown = [pane.brief.text() for pane in panes]
        user.click(dialog.buttons[1 - side])
        user.key(dialog, Qt.Key.Key_Backspace)
        assert [pane.brief.text() for pane in panes] == shown
        vote()
        expected.append(("Judge 2", shown[side], shown[1 - side]))
        on_disk = read_votes(tmp_path / "settings" / "votes")
        assert len(on_disk) == len(expected)
        assert (on_disk.time >= 0).all()
    assert dialog.thanks.text() == "Thank you, Judge 2. Your votes are saved."
    user.click(dialog.next_button)
    assert (dialog.judge.value, dialog.undo_button.isEnabled()) == ("Judge 1", False)
    QTest.mouseDClick(dialog.buttons[0], LEFT)
    user.click(dialog.close_button)
    assert wins(tab.study) == sorted(expected)
    assert (answered(view), tab.notice.text) == (
        ["0 of 4", "4 of 4"],
        "Added 4 votes from 1 judge.",
    )
    assert tab.views.buttons["ranking"].isVisible()


def test_votes_cast_after_the_last_save_come_back_with_the_workspace(
    window, user, tab, view, answers, tmp_path, monkeypatch
):
    path = answers(tmp_path / "study.noisescope")
    user.menu("Save the workspace")
    user.click(view.turnout.vote_button)
    for _ in range(3):
        user.click(user.dialog.buttons[0])
    user.dialog.blockSignals(True)  # As in a crash, the study never hears of them.
    user.dialog.close()
    assert tab.study.awaits_votes
    user.drop(path)
    assert answered(view) == ["3 of 4", "0 of 4"]
    assert tab.notice.text == "Added 3 votes from 1 judge."


def test_pages_go_out_and_returned_files_merge_once_from_any_tab(
    window, user, tab, view, answers, write, tmp_path, capsys
):
    answers(tmp_path)
    user.pick(view.turnout.send_button.menu(), "A page for each judge")
    pages = sorted(path.name for path in (tmp_path / "Round 1 pages").iterdir())
    assert pages == ["Round 1 for Judge 1.html", "Round 1 for Judge 2.html"]
    assert not tab.history.can_undo
    (round_,) = tab.study.collecting.rounds
    one, two = (write(returned(round_, f"Judge {n}"), f"{n}.votes.json") for n in (1, 2))
    stranger = write(returned(with_round(new_study()).collecting.rounds[0], "Ann"), "x.votes.json")
    user.go_to(window.outliers)
    user.drop(one, stranger)
    assert tab.isVisible()
    assert tab.problem.text.startswith(
        "Added 4 votes from 1 judge. x.votes.json is from another study"
    )
    assert tab.headline.text() == "Round 1 is waiting for 1 of 2 judges."
    user.drop(one, two)
    user.drop(two)
    assert (tab.notice.text, tab.problem.text) == ("Those votes were counted already.", "")
    assert (answered(view), tab.analysis.audit.votes_used) == (["4 of 4"] * 2, 8)

    user.click(view.forecast.make_button)
    assert view.turnout.choice.currentText() == "Round 2"
    path = answers(tmp_path / "study.noisescope")
    user.menu("Save the workspace")
    assert main(["plan", str(path), "--votes", "4", "--json"]) == 0
    pairs = [tuple(each.values()) for each in json.loads(capsys.readouterr().out)["pairs"]]
    pairs += [row[:3] for row in tab.study.collecting.pairs.iter_rows()]
    assert len({(judge, frozenset(ends)) for judge, *ends in pairs}) == 20

    report = answers(tmp_path / "audit.html")
    user.tick(tab.exports.coded)
    user.click(tab.exports.report_button)
    assert "Ash" in report.read_text("utf-8")


def test_a_filled_table_joins_its_round_and_other_votes_ask_before_replacing_it(
    user, tab, view, answers, write, tmp_path, monkeypatch
):
    path = answers(tmp_path / "round.csv")
    user.pick(view.turnout.send_button.menu(), "A plain table")
    path.write_text(path.read_text("utf-8").replace(",,", ",left,"), "utf-8")
    user.drop(path, on=tab.sidebar.cards.votes)
    assert answered(view) == ["4 of 4"] * 2
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *said: asked.append(said[2]))
    user.drop(write("winner,loser\na,b\nb,c\n"))
    assert asked[0].startswith("Your pairs and votes of 1 round have not been saved")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    user.pick(view.turnout.more.menu(), "Delete this round")
    assert (tab.analysis, tab.study.collecting.rounds) == (None, ())
    user.menu("Undo")
    assert tab.analysis.audit.votes_used == 8


def test_an_item_is_shown_without_its_name_and_one_that_is_gone_takes_no_vote(
    user, tab, tmp_path, answers, monkeypatch
):
    (folder := tmp_path / "items").mkdir()
    Image.new("RGB", (30, 90), "red").save(folder / "By Zelda.png")
    (folder / "By Yorick.txt").write_text("<b>An essay.</b>\n" * 9)
    view = start(user, tab, folder, judges="Ann", votes="1")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("https://example.org", True))
    answers(tmp_path / "in.csv")
    user.pick(view.turnout.send_button.menu(), "For MTurk")
    assert len([*(tmp_path / "in pictures").iterdir()]) == 1

    user.click(view.turnout.vote_button)
    panes = sorted(user.dialog.sides.panes, key=lambda pane: pane.whole.isVisible())
    assert panes[0].text.toPlainText().startswith("<b>An essay.</b>")
    assert panes[1].whole.image.height() == 90
    assert not any(pane.name.isVisible() for pane in panes)
    user.click(user.dialog.close_button)
    (folder / "By Zelda.png").unlink()
    user.click(view.turnout.vote_button)
    assert (user.dialog.slot, user.dialog.buttons[0].isEnabled()) == (None, False)
    assert "no longer there" in "".join(pane.remark.text() for pane in user.dialog.sides.panes)
    user.click(user.dialog.close_button)


def test_a_class_votes_on_dots_and_sees_its_ranking_and_its_qualities(window, user, tab, write):
    user.menu("A class votes on dots")
    view, dots = tab.view.next_round, tab.study.known.scores
    assert not tab.snapshot().is_own
    user.click(view.forecast.make_button)
    (round_,) = tab.study.collecting.rounds
    for n in range(1, 21):
        file = write(
            returned(round_, f"Judge {n}", lambda a, b, n=n: (dots[a] > dots[b]) != (n == 7)),
            f"{n}.json",
        )
    user.drop(*file.parent.glob("*.json"))
    for size in ((1024, 768), (1280, 720)):
        window.resize(*size)
        assert not clipped(window)
    user.click(tab.views.buttons["overview"])
    assert texts(tab.view.judges.table, "Judge")[0] == "Judge 7"
    assert tab.analysis.tau > 0.9
    user.click(tab.views.buttons["ranking"])
    assert texts(tab.view.ranking.table, "True")[0] == "1"


@pytest.mark.parametrize(
    ("example", "goals"),
    [
        (
            "Marking essays",
            ["The whole order", "The top few", "The grade boundaries", "The uncertain judges"],
        ),
        ("Labelling answers", ["The uncertain tasks", "The uncertain judges"]),
    ],
)
def test_only_the_goals_that_fit_the_votes_are_offered_and_each_has_a_curve(
    window, user, tab, example, goals
):
    user.menu(example)
    user.click(tab.views.buttons["next-round"])
    panel = tab.view.next_round.forecast
    window.resize(1024, 768)
    assert [panel.goal.itemText(n) for n in range(panel.goal.count())] == goals
    for goal in goals:
        user.choose(panel.goal, goal)
        assert panel.chart.chart.y.title == panel.plan.goal.measure
        assert (panel.plan.goal.label, tab.headline.text()) == (goal, panel.plan.headline)
        assert not clipped(window)
    judge = panel.plan.pairs["judge"][0]
    tab.state.leave_out([judge], True)
    assert not panel.make_button.isEnabled()
    user.settle()
    assert judge not in panel.plan.pairs["judge"]
