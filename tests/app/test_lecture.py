import re
import shutil
import subprocess

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QMenu,
    QSlider,
)

from noisescope.app.shell.help.manual import PAGES, anchor_of
from noisescope.app.shell.lecture.notes import PresenterNotes
from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.menu import figures_in
from noisescope.app.widgets.page.lesson_card import LessonCard
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.engine.ood.data.history import Schedule
from noisescope.engine.ood.experiment import Experiment
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace.courses import Course, Slide, built_in_courses
from noisescope.resources import MANUAL
from support.clipping import clipped
from support.driver import texts

Key = Qt.Key


@pytest.fixture
def press(qtbot, window, user):
    def send(key, modifier=Qt.KeyboardModifier.NoModifier):
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        QTest.keyClick(QApplication.focusWidget() or window, key, modifier)
        user.settle()

    return send


def controls(page):
    kinds = (QAbstractButton, QComboBox, QSlider)
    found = (each for kind in kinds for each in page.findChildren(kind) if each.isVisible())
    return {each.accessibleName().partition(":")[0] for each in found}


def test_one_key_gives_the_full_screen_and_only_the_scenes_controls(window, user, press):
    page, size = window.outliers.curves, window.size()
    user.click(page.notice.close_button)
    before, letters = controls(page), page.headline.fontMetrics().height()
    press(Key.Key_F5)
    assert window.isFullScreen()
    assert not window.menuBar().isVisible()
    assert theme.weight() >= 1.25
    assert {"Add one outlier", "Reset"} <= controls(page)
    assert not {"Degree", "Export…"} & controls(page)
    points = len(page.scene.points)
    user.click(page.sidebar.tray)
    assert len(page.scene.points) == points + 1
    user.menu("Lesson: Overfitting")
    assert {"Degree", "Ridge λ"} <= controls(page)
    user.menu("A line with two outliers")
    page.sidebar.curve.set_open(False)
    press(Key.Key_Escape)
    assert (window.isFullScreen(), window.size(), theme.weight()) == (False, size, 1)
    assert (controls(page), page.headline.fontMetrics().height()) == (before, letters)


def test_the_text_size_is_adjustable(window, press):
    page, control = window.outliers.curves, Qt.KeyboardModifier.ControlModifier

    def sizes():
        return [
            page.headline.font().pointSizeF(),
            page.canvas.font().pointSizeF(),
            page.sidebar.tray.minimumHeight(),
        ]

    usual = sizes()
    press(Key.Key_Minus, control)
    assert all(now < then for now, then in zip(sizes(), usual, strict=True))
    press(Key.Key_0, control)
    assert sizes() == usual


def test_a_clicker_steps_through_the_course_and_spares_the_users_work(window, user, press, write):
    judges = user.go_to(window.judges)
    user.drop(write("judge,winner,loser\nann,A,B\nbob,B,C\nann,A,C\n", "votes.csv"))
    user.pick_row(judges.view.judges.table, 0)
    user.click(judges.view.details.judge.decision.actions_row.buttons["retrain"])
    study, lecture = judges.study, window.lecture
    judges.view.judges.table.setFocus()
    press(Key.Key_PageDown)
    assert judges.study is study  # Outside a lecture, it is the table's key.
    press(Key.Key_F5)
    assert window.status.caption.text().startswith("Page Down starts “Ranking with noisy judges”")
    press(Key.Key_PageDown)
    assert lecture.curtain.question.text().startswith("Most prefer apple to banana")
    assert window.childAt(window.rect().center()) is lecture.curtain
    assert lecture.notes.coming.text() == "Next: the answer"
    press(Key.Key_PageDown)
    assert (lecture.is_asking, lecture.place, window.board.isVisible()) == (False, 0, True)
    for _ in range(4):
        press(Key.Key_PageDown)
    assert judges.card.title.text() == "Gumbel noise gives the logistic curve"
    assert judges.view.details.chart.isVisible()
    assert window.session.workspace().tabs[1].study is study
    for _ in range(5):
        press(Key.Key_PageUp)
    assert (lecture.is_asking, window.status.caption.text()) == (
        False,
        "Ranking with noisy judges · 1 of 18",
    )
    press(Key.Key_F5)
    assert (judges.study, judges.isVisible()) == (study, True)
    assert judges.sidebar.cards.votes.name.text().startswith("votes.csv")


def test_the_contents_jump_to_a_slide_by_its_number_and_asides_go_to_the_notes(window, user, press):
    press(Key.Key_G, Qt.KeyboardModifier.ControlModifier)
    dialog = user.dialog
    user.choose(dialog.choice, "Noticing the unfamiliar")
    QTest.keyClicks(dialog.list, "7")
    user.key(dialog.list, Key.Key_Return)
    card, notes = window.ood.card, window.lecture.notes
    assert (window.lecture.is_on, card.title.text()) == (True, "Thresholds and the ROC curve")
    assert not notes.isVisible()  # The room would see them.
    assert "false discovery rate" in notes.notes.text()
    assert not any("false discovery" in each.text() for each in card.findChildren(QLabel))
    assert window.ood.headline.text() == "At this threshold, MSP catches 50% and wrongly flags 19%."
    user.click(card.steps.buttons["catch-95"])
    assert (window.lecture.place, notes.coming.text()) == (7, "Next: AUROC is a chance · MSP")
    press(Key.Key_F4)
    assert notes.isVisible()
    press(Key.Key_F5)
    assert not notes.isVisible()


def test_the_notes_open_by_themselves_on_a_second_screen(window, press, monkeypatch):
    monkeypatch.setattr(PresenterNotes, "other_screen", window.screen())
    press(Key.Key_F5)
    assert window.lecture.notes.isMaximized()
    press(Key.Key_F5)


def test_a_lecturer_edits_a_copy_and_it_is_saved_with_the_workspace(
    window, user, press, monkeypatch, tmp_path
):
    user.menu("A line with two outliers")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>Mine</b>", True))
    user.menu("Keep this scene")
    assert len(window.lecture.course.slides) == len(built_in_courses()[0].slides)
    user.menu("Edit the course")
    editor = user.dialog
    for button in (editor.remove_button, editor.down_button):
        user.click(button)
    editor.text.selectAll()
    QTest.keyClicks(editor.text, "My words")
    user.pick(editor.add_button.menu().findChild(QMenu), "<b>Mine")
    QTest.keyClicks(editor.text, "About my scene")
    QTest.keyClicks(editor.question, "Ready?")
    assert not clipped(editor)
    user.click(editor.accept_button)
    assert window.file.has_unsaved_work
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a"), ""))
    user.menu("Save the workspace")
    user.menu("New workspace")
    user.drop(tmp_path / "a.noisescope")

    press(Key.Key_F5)
    seen = []
    for _ in range(5):
        press(Key.Key_PageDown)
        (card,) = (each for each in window.findChildren(LessonCard) if each.isVisible())
        seen.append(window.lecture.curtain.question.text() or card.text.text()[:14])
    assert seen[:4] == ["The likelihood", "My words", "Ready?", "About my scene"]
    assert window.board.card.steps.key == "many"
    assert built_in_courses()[0].slides[0].lesson == "outlier"
    press(Key.Key_F5)


def test_a_demonstration_follows_a_drag_a_key_and_a_slider_and_can_be_kept(
    window, user, monkeypatch
):
    user.menu("Lesson: A line of your own")
    board, plot = window.board, window.board.plot
    user.drag(plot, plot.to_pixel(1, 6), plot.to_pixel(3, 2.9))
    user.drag(plot, plot.to_pixel(9, 4), plot.to_pixel(9, 7))
    assert board.values == pytest.approx({"left": 2.9, "right": 7}, abs=0.05)
    assert board.headline.text() == "Your line is the best for: Squared."
    user.key(plot, Key.Key_Up)
    assert (board.values["right"] > 7.2, board.headline.text()) == (
        True,
        "Every loss can do better.",
    )
    user.menu("Lesson: Why not accuracy")
    user.key(board.dials["share"].track, Key.Key_End)
    assert texts(board.panes[0].table, "Accuracy") == ["50.0%", "95.0%"]
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Half", True))
    user.menu("Keep this scene")
    user.click(board.card.close_button)
    assert window.ood.isVisible()
    window.lecture.show(window.session.courses[0], 0)
    user.settle()
    assert board.headline.text() == "By accuracy, flagging nothing loses to a good detector."


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_a_handout_has_each_slides_words_and_picture_and_leaves_the_work_alone(
    window, user, write, monkeypatch, tmp_path
):
    user.drop(write("x,y\n1,2\n2,4\n3,9\n"))
    scene = window.outliers.curves.scene
    slides = Slide(lesson="outlier", question="Why <so>?"), Slide(lesson="circle", text="Own words")
    window.session.swap_course(course := Course("Mine", slides), course)
    window.session.present(course)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a"), ""))
    user.menu("Save a handout")
    user.qtbot.waitUntil(lambda: not window.handout.is_running, timeout=60_000)
    user.settle()
    text = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"], text=True)
    for words in (
        "1. One outlier",
        "Why <so>?",
        "The ringed point",
        "Own words",
        "go round in a circle",
    ):
        assert words in text
    assert not re.search(r"Some notes|</|&\S+;", text)
    assert (tmp_path / "a.pdf").read_bytes().count(b"/Subtype /Image") == 2
    assert (window.lecture.is_on, window.outliers.curves.scene) == (False, scene)


def test_the_manual_opens_on_the_tabs_page_and_can_be_searched(window, user, press):
    user.go_to(window.judges)
    press(Key.Key_F1)
    manual = user.dialog
    assert manual.text.toPlainText().startswith("Judges")
    manual.text.anchorClicked.emit(QUrl("methods.md#out-of-distribution"))
    assert (manual.page, manual.text.verticalScrollBar().value() > 0) == ("methods", True)
    QTest.keyClicks(manual.search, "Ctrl+K")
    user.key(manual.search, Key.Key_Return)
    assert manual.text.textCursor().selectedText() == "Ctrl+K"
    assert manual.page == "lecturing"


def test_every_link_in_the_manual_leads_somewhere():
    pages = {path.stem: path.read_text(encoding="utf-8") for path in MANUAL.glob("*.md")}
    assert pages.keys() == {*PAGES}
    for page, text in pages.items():
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            assert (MANUAL / target).exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.+)", pages[target.removesuffix(".md") or page], re.M)
                assert anchor in map(anchor_of, headings), (page, target, anchor)


def test_about_gives_the_licences(user):
    user.menu("About")
    about = user.dialog.texts
    assert "Permission is hereby granted" in about["Licence"]
    assert re.search(r"PySide6.Essentials [\d.]+: .*LGPL", about["Libraries"])
    assert "Zalando" in about["Fashion-MNIST"]
    user.key(user.dialog, Key.Key_Escape)


def test_work_that_is_done_in_a_lecture_is_kept_too(window, user, press, write):
    user.go_to(window.judges)
    user.drop(write("judge,winner,loser\nann,A,B\n", "first.csv"))
    press(Key.Key_F5)
    user.menu("Lesson: Gumbel")
    user.drop(write("judge,winner,loser\nbob,B,A\n", "second.csv"))
    user.menu("Lesson: A noisy judge")
    press(Key.Key_F5)
    assert window.judges.sidebar.cards.votes.name.text().startswith("first.csv")
    user.click(window.set_aside.remedy_button)
    assert window.judges.sidebar.cards.votes.name.text().startswith("second.csv")


@pytest.mark.slow
@pytest.mark.parametrize("tab", range(3))
def test_every_slide_shows_its_words_and_a_figure_with_nothing_to_train(
    window, user, press, tab, monkeypatch
):
    monkeypatch.setattr(Experiment, "renewed", None)
    page, lecture = user.go_to(window.pages[tab]), window.lecture
    press(Key.Key_F5)
    page.rehearse(UNWATCHED)
    for slide in lecture.course.slides:
        for _ in range(2 if slide.question else 1):
            press(Key.Key_PageDown)
        (card,) = (each for each in window.findChildren(LessonCard) if each.isVisible())
        assert (card.text.text(), card.steps.key) == (window.syllabus.words(slide).text, slide.step)
        tables = window.tabs.front.findChildren(DataTable)  # One of words alone is no figure.
        assert figures_in(window.tabs.front) or any(t.isVisible() and len(t.keys) for t in tables)
    press(Key.Key_F5)


@pytest.mark.slow
def test_a_stored_lesson_can_be_trained_now(window, user, monkeypatch):
    monkeypatch.setattr(
        "noisescope.engine.ood.training.settings.TrainingSettings.schedule",
        lambda *_: Schedule(2, 16),
    )
    user.menu("Lesson: Outlier Exposure")
    tab = window.ood
    assert tab.experiment.trials[0].trained.history.steps > 100
    assert not tab.training.save_button.isVisible()
    user.click(tab.train_now_button)
    user.click(tab.card.steps.buttons["digits"])
    assert tab.experiment.trials[0].trained.history.steps == 2
    assert (tab.train_now_button.isVisible(), tab.training.save_button.isVisible()) == (False, True)
