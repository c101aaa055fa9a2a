"""What every tab shares: the theme, the header, the cards, the messages and the lessons."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from noisescope.app.shell.window import Window
from noisescope.app.widgets import theme
from noisescope.app.widgets.tables.bars import bar_colour
from noisescope.resources import LESSONS
from support.clipping import clipped


def contrast(ink, paper):
    """As WCAG 2 defines it."""

    def luminance(channels):
        red, green, blue = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    (*over, alpha), under = QColor(ink).getRgbF(), QColor(paper).getRgbF()[:3]
    seen = [alpha * a + (1 - alpha) * b for a, b in zip(over, under, strict=True)]
    darker, lighter = sorted((luminance(seen), luminance(under)))
    return lighter / darker


@pytest.mark.parametrize("shade", ["light", "dark"])
def test_text_has_a_contrast_of_4_5_and_marks_of_3(window, user, shade):
    assert contrast("#000", "#fff") == pytest.approx(21)
    window.appearance.choose(shade)
    c = theme.current()
    for paper in (c.window, c.surface, c.selection):
        for ink in (c.text, c.muted, c.accent, c.problem, c.caution):
            assert contrast(ink, paper) >= 4.5, (ink, paper)
    pairs = [(ink, c.surface) for ink in c.series]
    pairs += [(c.on_accent, c.accent), (c.text, c.problem_wash), (c.text, c.caution_wash)]
    assert min(contrast(*pair) for pair in pairs) >= 4.5
    bars = [bar_colour(tone) for tone in ("accent", "problem", "caution", "neutral")]
    assert min(contrast(mark, c.surface) for mark in (c.neutral, c.ink, *bars)) >= 3


def test_clipped_text_is_found(window, user):
    tab = user.go_to(window.judges)
    assert clipped(window) == []
    tab.exports.report_button.setFixedWidth(20)
    tab.caption.setText("Far too long. " * 40)
    assert [each[:12] for each in sorted(clipped(window))] == ["cut: Report…", "elided: Far "]


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720)])
def test_the_gallery_has_every_lesson_with_a_picture_and_a_line(window, user, size):
    window.resize(*size)
    user.click(window.tabs.lessons_button)
    assert {*window.gallery.tiles} == {
        key for p in window.pages for key in window.syllabus.lessons(p)
    }
    for key in window.gallery.tiles:
        for shade in ("light", "dark"):
            assert not QImage(LESSONS / "pictures" / f"{key}-{shade}.webp").isNull()
    assert clipped(window) == []
    user.key(window.gallery.tiles["noisy"], Qt.Key.Key_Space)
    assert window.judges.isVisible()
    assert window.judges.card.title.text() == "A noisy judge"
    assert not window.tabs.lessons_button.isChecked()


def test_the_gallery_is_left_by_its_button_by_a_tab_or_by_a_drop(window, user, write):
    for leave in (
        lambda: user.click(window.tabs.lessons_button),
        lambda: user.go_to(window.outliers),
        lambda: user.drop(write("x,y\n1,2\n2,4\n3,7\n")),
    ):
        user.click(window.tabs.lessons_button)
        assert not window.outliers.isVisible()
        leave()
        assert window.outliers.isVisible()


def test_present_starts_a_lecture_in_which_a_problem_still_shows(window, user):
    user.click(window.tabs.present_button)
    assert window.lecture.is_on
    window.page.show_error(MemoryError())
    assert window.outliers.curves.problem.isVisible()
    assert window.outliers.curves.problem.width() > window.width() / 2
    window.lecture.set_on(False)
    user.settle()


def test_only_the_first_start_shows_the_way(window, user, qtbot, tmp_path):
    welcome = window.outliers.curves.notice
    assert (welcome.isVisible(), user.dialog) == (True, None)
    user.click(welcome.remedy_button)
    assert window.gallery.isVisible()
    window.close()
    qtbot.addWidget(second := Window(tmp_path / "settings"))
    assert not second.outliers.curves.notice.text
    assert second.jobs.shut_down(10_000)
    user.settle()


def test_a_problem_comes_before_a_caution_which_then_returns(window, user):
    tab = user.go_to(window.judges)
    tab.caution.say("Take care.")
    tab.problem.say("That failed.")
    assert (tab.problem.isVisible(), tab.caution.isVisible()) == (True, False)
    user.click(tab.problem.close_button)
    assert tab.caution.isVisible()


def test_all_the_notes_open_on_request(window, user):
    notes = user.go_to(window.judges).notes
    user.click(notes.toggle)
    assert notes.all.isVisible()
    assert all(note in notes.all.toPlainText() for note in notes.notes)
    QTest.keyClick(notes.all, Qt.Key.Key_Escape)
    assert not notes.all.isVisible()


def test_a_drop_on_a_card_goes_to_that_input(window, user, write):
    tab = user.go_to(window.judges)
    user.drop(write("judge,winner,loser\nann,A,B\nbob,B,C\n", "votes.csv"))
    user.drop(write("winner,loser\nA,B\n", "gold.csv"), on=tab.sidebar.cards.known)
    assert (tab.study.files[0].name, tab.study.known.name) == ("votes.csv", "gold.csv")
    user.pick(tab.sidebar.cards.known.menu, "Remove")
    assert tab.study.known is None
