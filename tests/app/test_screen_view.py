"""Screening, the table and the doctor, by mouse and keyboard."""

import csv
import shutil

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from noisescope.app.ood.inputs import sidebar
from noisescope.engine.ood import load_detector
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.reports import doctor
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace import file as workspace
from noisescope.resources import OOD_EXAMPLE
from support.clipping import clipped
from support.driver import texts, tile_text
from support.ood import good_and_new, small_sets, write_example

Key = Qt.Key


@pytest.fixture
def tab(window, user):
    user.click(user.go_to(window.ood).views.buttons["screen"])
    return window.ood


@pytest.fixture
def own(tmp_path):
    model = tmp_path / "mine.safetensors"
    shutil.copy(example_request().model, model)
    return model, *good_and_new(tmp_path / "a <b> & c")


def save_as(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


def test_from_folders_to_a_list_copies_and_a_saved_detector(
    qtbot, window, user, tab, own, tmp_path, monkeypatch
):
    view, state = tab.screen_view, tab.screening
    user.drop(*own)
    assert tab.headline.text().endswith(
        "of 66 images look unfamiliar; no sign of drift in the rest"
    )
    assert ("stray0.png" in tile_text(view.gallery.tiles, 0), tab.is_stale) == (True, False)
    assert any("broken.jpg" in note for note in tab.notes.notes)
    plot, before = view.scores.plot, state.screening.flagged
    user.drag(plot, plot.area.center(), plot.area.center() - QPointF(0.15 * plot.area.width(), 0))
    assert state.screening.flagged > before
    assert view.scores.rate.value() == pytest.approx(100 * state.screening.false_alarms)

    def type_rate(text):
        view.scores.rate.selectAll()
        QTest.keyClicks(view.scores.rate, text)
        user.key(view.scores.rate, Key.Key_Return)

    type_rate("0.1")
    assert tab.headline.text() == "Too few familiar images for 0.1% false alarms"
    type_rate("10")
    assert "flags 9.9% of familiar images" in tab.caption.text()

    with qtbot.waitActive(window):
        window.activateWindow()
    tiles = view.gallery.tiles
    tiles.setFocus()
    for key in (Key.Key_Right, Key.Key_F, Key.Key_Space):
        user.key(window.focusWidget(), key)
    assert (state.screening.mark_of(1), view.gallery.title.text()) == (
        "familiar",
        state.screening.name(1),
    )
    assert all(
        each.image for each in (view.gallery.enlarged.image, *view.gallery.enlarged.neighbours)
    )
    for size in ((1024, 768), (1280, 720)):
        window.resize(*size)
        for _ in range(2):
            user.click(view.gallery.enlarge_button)
            assert (window.size().toTuple(), clipped(window)) == (size, [])
    user.key(window.focusWidget(), Key.Key_Escape)
    assert (tiles.isVisible(), tiles.current) == (True, 1)

    menu, found = view.export_button.menu(), state.screening
    for entry, name in (("The list", "l.csv"), ("Report", "r.html"), ("This detector", "d.npz")):
        save_as(monkeypatch, tmp_path / name)
        user.pick(menu, entry)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    user.pick(menu, "Copies")
    rows = [*csv.DictReader((tmp_path / "l.csv").read_text("utf-8-sig").splitlines())]
    assert sum(row["Unfamiliar"] == "yes" for row in rows) == found.flagged
    assert (rows[1]["Marked as"], len([*(tmp_path / "out").rglob("*.png")])) == (
        "familiar",
        found.flagged - 1,
    )
    report = (tmp_path / "r.html").read_text("utf-8")
    assert (found.headline in report, "a &lt;b&gt; &amp; c" in report) == (True, True)
    assert load_detector(tmp_path / "d.npz").threshold == found.threshold

    user.click(tab.views.buttons["evaluate"])
    user.drop(tmp_path / "d.npz")
    assert (view.isVisible(), tab.sidebar.familiar.isVisible()) == (True, False)
    assert (state.screening.request.model.endswith("d.npz"), tab.is_stale) == (True, False)
    assert (state.screening.threshold, state.screening.marks) == (found.threshold, found.marks)


def test_a_workspace_keeps_a_screening_without_its_files(window, user, tab, own, tmp_path):
    user.drop(*own)
    view = tab.screen_view
    user.choose(view.detector, "Small defects")
    user.click(view.gallery.mark_buttons["unfamiliar"])
    user.key(view.scores.plot, Key.Key_Left)
    before, headline = tab.screening.screening, tab.headline.text()
    assert (before.detector.key, before.false_alarms, window.file.has_unsaved_work) == (
        "patches",
        0.055,
        True,
    )
    workspace.write(window.session.workspace(), tmp_path / "w.noisescope", None, UNWATCHED)
    user.menu("Garments against")
    assert window.session.waiting(tab).name.startswith("new, mine")
    shutil.rmtree(own[1].parent)
    window.session.restore(workspace.read(tmp_path / "w.noisescope", UNWATCHED)[0])
    user.settle()
    assert (view.isVisible(), tab.headline.text(), tab.is_stale) == (True, headline, False)
    assert "Marked unfamiliar" in tile_text(view.gallery.tiles, 0)
    assert view.detector.currentText() == "Small defects"
    user.click(view.gallery.enlarge_button)
    assert (view.gallery.tiles.picture(0).width(), view.gallery.enlarged.heat.image.width()) == (
        320,
        900,
    )


def test_a_mark_follows_its_image_and_not_its_name(window, user, tab, own, tmp_path):
    user.drop(*own)
    state = tab.screening
    for place in (0, 1):
        state.toggle_mark(place, "familiar")
    replaced, kept = state.screening.marks
    workspace.write(window.session.workspace(), tmp_path / "w.noisescope", None, UNWATCHED)
    new = own[1].parent.rename(tmp_path / "moved") / "new"
    saved = workspace.read(tmp_path / "w.noisescope", UNWATCHED)[0]
    window.session.restore(workspace.relocated(saved, own[2], new, UNWATCHED))
    user.settle()
    assert [each.file for each in state.screening.skipped] == [str(new / "broken.jpg")]
    shutil.copy(write_example(tmp_path / "next", "patterns", [9]) / "9.png", new / replaced)
    user.click(tab.sidebar.run_button)
    assert state.screening.marks == {kept: "familiar"}


def test_what_cannot_be_saved_is_said_before_asking_where(user, tab, own, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: pytest.fail("It asked"))
    user.drop(own[0], own[2])
    menu = tab.screen_view.export_button.menu()
    user.pick(menu, "This detector")
    assert "needs familiar images" in tab.problem.text
    tab.screen_view.scores.rate.setValue(1)
    for entry in ("The list", "Copies"):
        tab.problem.clear()
        user.pick(menu, entry)
        assert tab.problem.text.startswith("Flagging 1% needs at least 100 images")


def test_one_click_gets_a_backbone_for_one_folder_alone(window, user, tab, own, monkeypatch):
    monkeypatch.setattr(sidebar, "BACKBONE", str(own[0]))
    assert not tab.screen_view.start.backbone_button.isVisible()
    user.drop(own[2])
    assert [card.text for card in (tab.sidebar.model, tab.sidebar.familiar)] == ["", ""]
    assert ("88 MB" in tab.screen_view.start.backbone_button.text(), clipped(window)) == (True, [])
    user.click(tab.screen_view.start.backbone_button)
    assert tab.headline.text() == "The least typical 3 of 66 images are flagged"
    user.drop(own[1], on=tab.sidebar.familiar)
    assert tab.is_stale


def test_run_leads_to_what_is_missing(user, tab, own, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(own[2]))
    user.drop(own[0])
    user.click(tab.sidebar.run_button)
    assert tab.problem.remedy_button.text() == "Choose the images to screen…"
    user.click(tab.problem.remedy_button)
    assert len(tab.screening.screening) == 66


def test_one_models_preprocessing_is_not_carried_over_to_the_next(user, tab, own, tmp_path):
    user.drop(own[0])
    fields = tab.sidebar.preprocessing
    for fold in (tab.sidebar.more, tab.sidebar.preprocessing_fold):
        user.click(fold.toggle)
    user.choose(fields.preset, "MNIST")
    user.drop(shutil.copy(own[0], tmp_path / "next.safetensors"))
    assert (tab.sidebar.request().mean, "were cleared" in tab.notice.text) == (None, True)
    user.click(tab.notice.remedy_button)
    assert tab.sidebar.request().mean == (0.1307,)


def test_the_table_groups_sets_compares_two_models_and_copies(window, user, tab, own, tmp_path):
    view, sets = tab.table_view, small_sets(tmp_path)
    user.click(tab.views.buttons["evaluate"])
    assert not tab.views.buttons["table"].isVisible()
    user.drop(own[0], sets["garments"], sets["digits"], sets["letters"])
    user.click(tab.views.buttons["table"])
    view.far_button.menu().aboutToShow.emit()
    user.pick(view.far_button.menu(), "letters")
    user.click(view.rival_button)
    user.drop(shutil.copy(OOD_EXAMPLE / "garment-net.safetensors", tmp_path / "other.safetensors"))
    assert texts(view.table, "Model")[:2] == ["other", "mine"]
    assert tab.headline.text().startswith("Over 2 sets, the best mean AUROC is")
    msp = next(r for r in tab.evaluation.results if (r.key, r.ood_set) == ("msp", "letters"))
    assert texts(view.table, "Far: letters")[0] == f"{100 * msp.auroc:.1f}"
    window.resize(1024, 768)
    user.choose(view.measure, "FPR95 / AUROC")
    assert (window.width(), clipped(window)) == (1024, [])
    user.pick(view.copy_button.menu(), "As LaTeX")
    assert (
        f"& {100 * msp.fpr95:.1f} / {100 * msp.auroc:.1f} \\\\" in QApplication.clipboard().text()
    )
    workspace.write(window.session.workspace(), tmp_path / "w.noisescope", None, UNWATCHED)
    shown = view.shown.markdown()
    window.session.restore(workspace.read(tmp_path / "w.noisescope", UNWATCHED)[0])
    user.settle()
    assert (view.isVisible(), view.shown.markdown()) == (True, shown)


def test_help_checks_this_computer(user, monkeypatch):
    monkeypatch.setattr(doctor, "_checks", lambda *_: [doctor.Check("Training", False, "no", {})])
    user.menu("Check this computer")
    user.click(user.dialog.copy_button)
    assert QApplication.clipboard().text().endswith("FAILED  Training: no")
    assert "torch" in user.dialog.text.toPlainText()
    user.dialog.accept()
