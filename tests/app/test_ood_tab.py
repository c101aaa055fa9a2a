import shutil
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QSlider,
)
from torch import nn

from noisescope.app.widgets.figures.files import svg_of
from noisescope.app.widgets.gallery import Caption, TileList, Tiles
from noisescope.engine.ood import evaluate, load_detector
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ood.torch_backend.device import choose_device, describe
from noisescope.engine.workspace import ood_example
from noisescope.resources import OOD_EXAMPLE
from support.clipping import clipped
from support.driver import LEFT, texts, tile_text

Key = Qt.Key
LONG = "a <b>very & long name, " * 4


@pytest.fixture
def tab(window, user):
    return user.go_to(window.ood)


@pytest.fixture
def view(tab):
    return tab.view


@pytest.fixture
def sets(tmp_path):
    rng = np.random.default_rng(0)
    for name, top in (("dark", 60), ("bright", 256), ("dim", 99)):
        np.savez(tmp_path / name, x=rng.integers(top, size=(20, 32, 32, 3), dtype=np.uint8))
    return [tmp_path / f"{name}.npz" for name in ("dark", "bright", "dim")]


@pytest.fixture
def own(tmp_path):
    """A model, and folders of familiar and unfamiliar images, all with long names."""
    paths = [
        tmp_path / f"{LONG.replace('<b>', '')}{end}" for end in ("net.safetensors", "in", "out")
    ]
    shutil.copy(OOD_EXAMPLE / "garment-net.safetensors", paths[0])
    for folder, name in zip(paths[1:], ("garments", "digits"), strict=True):
        folder.mkdir()
        for number, pixels in enumerate(np.load(OOD_EXAMPLE / f"{name}.npz")["x"][:120]):
            Image.fromarray(pixels).save(folder / f"{number}.png")
    return paths


def curves(view):
    return {each.label for each in view.roc.series if each.label} - {"threshold"}


def pick(user, view, name):
    table = view.compare.table
    user.pick_row(table, int(table.keys[texts(table, "Detector").index(name)]))


def names(tab):
    cards = tab.sidebar.model, tab.sidebar.familiar, *tab.sidebar.unfamiliar.cards
    return [card.name.text() for card in cards if card.isVisible()]


# The stored example.


def test_the_stored_result_agrees_with_a_fresh_run():
    """If this fails, run resources/ood_example/store_result.py."""
    stored = ood_example.stored_example().evaluation
    fresh = evaluate(replace(example_request(), device="cpu", cache=False))
    for name in ("fingerprint", "preprocessing", "notes", "warnings", "obstacles", "model_name"):
        assert getattr(stored, name) == getattr(fresh, name)
    assert stored.classes.accuracy == pytest.approx(fresh.classes.accuracy, abs=1e-3)
    for old, new in zip(stored.results, fresh.results, strict=True):
        assert (old.detector.label, old.ood_set) == (new.detector.label, new.ood_set)
        assert old.auroc == pytest.approx(new.auroc, abs=1e-4)
        # A detector that prunes features may break a near tie otherwise on another processor.
        assert np.isclose(old.familiar, new.familiar, rtol=1e-3, atol=1e-3).mean() > 0.99
    assert (stored.familiar.rows == fresh.familiar.rows).all()
    contents = zipfile.ZipFile(ood_example.FILE).read("contents.json").decode()
    assert '"/' not in contents


def test_the_tab_opens_on_the_stored_result_without_torch(tmp_path):
    script = """
import sys, pathlib
from PySide6.QtWidgets import QApplication
from noisescope.app.shell.window import Window
application = QApplication([])
(window := Window(pathlib.Path(sys.argv[1]))).show()
tab = window.session.bring(window.ood)
for each in (*reversed(tab.views.buttons.values()), *tab.view.views.buttons.values()):
    each.click()
    application.processEvents()
    while window.jobs.busy:
        application.processEvents()
print(tab.view.inputs.tiles.picture(0).width(), "torch" in sys.modules, tab.headline.text())
window.jobs.shut_down(5000)
"""
    said = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True, timeout=120)
    assert said.startswith("28 False To catch 95% of the unfamiliar images, ViM wrongly flags 3%")


def test_the_stored_result_says_so_and_is_not_the_users_work(window, user, tab, view):
    assert "stored result" in tab.caption.text()
    assert names(tab) == ["garment-net", "garments", "shoes-and-bags"]
    assert (tab.is_stale, window.file.has_unsaved_work) == (False, False)
    pick(user, view, "KNN")
    snapshot = tab.snapshot()
    assert (snapshot.experiment.is_empty, snapshot.focus.detector) == (True, "knn")
    user.click(tab.sidebar.run_button)
    assert window.status.device.text() == f"Device: {describe(choose_device('auto'))}"
    assert "stored" not in tab.caption.text()
    assert (tab.is_stale, window.file.has_unsaved_work) == (False, False)
    tab.restore(snapshot)
    assert "stored result" in tab.caption.text()
    assert "KNN wrongly flags 11%" in tab.headline.text()


def test_the_stored_result_is_reported_as_it_is(user, tab, view, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "r.html"), ""))
    view.export_button.menu().actions()[0].trigger()
    user.settle()
    assert tab.headline.text() in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert tab.state.is_stored


def test_the_next_views_are_screen_and_train_and_evaluate_keeps_its_detail(user, tab, view):
    user.click(view.views.buttons["pairs"])
    user.click(view.pairs.many_button)
    user.menu("Next view")
    assert tab.screen_view.isVisible()
    user.menu("Next view")
    assert (tab.training.form.isVisible(), tab.snapshot().focus.view) == (True, "training")
    user.menu("Next view")
    assert view.pairs.isVisible()
    assert "Of 201 pairs" in view.pairs.text.text()


def test_the_users_own_input_replaces_the_examples_unless_they_ask(window, user, tab, sets):
    user.drop(sets[1], on=tab.sidebar.unfamiliar.first)
    assert names(tab) == ["Choose…", "Choose…", "bright"]
    assert (tab.is_stale, window.file.has_unsaved_work) == (True, True)
    user.click(tab.sidebar.run_button)
    assert tab.problem.text == "Choose the model and the familiar images first."
    user.click(tab.problem.close_button)
    user.click(tab.notice.remedy_button)
    user.drop(sets[2])
    assert names(tab) == ["garment-net", "garments", "bright", "dim"]
    assert tab.caption.text().endswith("The example: garments against bright.")
    assert not tab.is_stale
    user.menu("Garments against")
    user.drop(sets[0])
    assert names(tab) == ["Choose…", "dark", "Choose…"]


# The main job.


def test_by_mouse_from_folders_to_a_saved_detector(window, user, tab, view, own, monkeypatch):
    folders = iter(own[1:])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(own[0]), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(next(folders)))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(own[1]), ""))
    for card in (tab.sidebar.model, tab.sidebar.familiar, tab.sidebar.unfamiliar.first):
        user.click(card.button)
        assert tab.is_stale
    user.click(tab.sidebar.run_button)
    assert (tab.is_stale, tab.sidebar.familiar.fact.text()) == (False, "120 images")
    user.click(view.compare.pin_button)
    pick(user, view, "KNN")
    for size in ((1024, 768), (1280, 720)):
        window.resize(*size)
        for each in view.views.buttons.values():
            user.click(each)
            assert (window.size().toTuple(), clipped(window, ["long name"])) == (size, [])
    user.click(view.views.buttons["threshold"])
    user.click(view.threshold.pass_button)
    menu = view.export_button.menu()
    menu.popup(window.pos())
    user.click(menu, menu.actionGeometry(menu.actions()[3]).center())
    saved = load_detector(f"{own[1]}.npz")
    assert (saved.fitted.detector.key, saved.threshold) == (
        "knn",
        tab.state.selection.threshold.value,
    )


def test_by_keyboard_alone_from_folders_to_a_saved_detector(
    qtbot, window, user, tab, view, own, monkeypatch
):
    def press(*keys):
        for key in keys:
            user.key(QApplication.activePopupWidget() or window.focusWidget(), key)

    def tab_to(widget):
        for _ in range(60):
            if window.focusWidget() is widget:
                return
            QTest.keyClick(window.focusWidget() or window, Key.Key_Tab)
        pytest.fail(f"Tab does not reach {widget.accessibleName()}")

    def from_menu(button, place):
        tab_to(button)
        press(Key.Key_Space)
        while button.menu().activeAction() is not button.menu().actions()[place]:
            press(Key.Key_Down)
        press(Key.Key_Return)

    typed = iter(own)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (f'"{next(typed)}"', True))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(own[1]), ""))
    for card in (tab.sidebar.model, tab.sidebar.familiar, tab.sidebar.unfamiliar.first):
        from_menu(card.menu_button, 1)
    tab_to(tab.sidebar.run_button)
    press(Key.Key_Space)
    assert tab.evaluation.request.unfamiliar == (own[2],)
    tab_to(view.compare.table)
    press(Key.Key_Down, Key.Key_Down)
    third = tab.state.selection.ranked[2]
    tab_to(view.views.buttons["mistakes"])
    press(Key.Key_Space)
    tab_to(view.roc)
    before = view.mistakes.tiles.count()
    press(*[Key.Key_Left] * 20)
    assert view.mistakes.tiles.count() > before
    from_menu(view.export_button, 3)
    saved = load_detector(f"{own[1]}.npz")
    assert (saved.fitted.detector.key, saved.threshold) == (
        third.key,
        tab.state.selection.threshold.value,
    )


def test_every_control_has_a_name_a_tooltip_and_takes_the_focus(tab):
    kinds = QAbstractButton, QComboBox, QLineEdit, QSlider, QAbstractSpinBox
    parts = tab.sidebar, tab.view, tab.view.tools, tab.training, tab.training.tools
    parts += tab.screen_view, tab.screen_view.tools, tab.table_view, tab.table_view.tools
    controls = [each for part in parts for kind in kinds for each in part.findChildren(kind)]
    lacking = [
        (type(each), each.accessibleName())
        for each in controls
        if "Corner" not in each.metaObject().className()
        and not (
            each.accessibleName()
            and each.toolTip()
            and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
    ]
    assert (len(controls) > 60, lacking) == (True, [])


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720)])
def test_no_view_clips_its_text(window, user, tab, view, size):
    window.resize(*size)
    folds = tab.sidebar.more, tab.sidebar.detector_fold, tab.sidebar.preprocessing_fold
    buttons = *view.views.buttons.values(), tab.views.buttons["training"]
    for each in (*(fold.toggle for fold in folds), *buttons, *tab.training.methods.cards.values()):
        user.click(each)
        assert (window.size().toTuple(), clipped(window)) == (size, [])


# Evaluate.


def test_the_table_the_headline_and_the_curves_follow_the_selection(user, tab, view):
    ranked, compare = tab.evaluation.ranked("shoes-and-bags"), view.compare
    assert texts(compare.table, "Detector") == [result.detector.label for result in ranked]
    assert texts(compare.table, "AUROC")[0] == f"{ranked[0].auroc:.3f}"
    assert curves(view) == {"msp", *(result.detector.key for result in ranked[:3])}
    assert tab.headline.text() == ranked[0].sentence
    assert "a little optimistic" in tab.caption.text()
    pick(user, view, "Energy")
    assert "Energy wrongly flags 55%" in tab.headline.text()
    assert "optimistic" not in tab.caption.text()
    user.key(compare.table, Key.Key_Space)
    pick(user, view, "MSP")
    assert "energy" in curves(view)
    user.choose(compare.measure, "FPR at…")
    user.key(compare.tpr, Key.Key_Down)
    assert texts(compare.table, "FPR89")[0] == f"{ranked[0].roc.fpr_at(0.89).value:.1%}"


def test_every_curve_is_named_with_its_fpr95_and_no_two_names_overlap(user, tab, view):
    ranked = tab.state.selection.ranked
    for result in ranked:
        if result not in tab.state.selection.drawn:
            tab.state.toggle_curve(result.key)
    labels = view.roc.labels
    assert {each.text for each in labels} == {
        "ViM\nFPR95 3.0%",
        *(f"{result.detector.label} {result.fpr95:.1%}" for result in ranked[1:]),
    }
    for each in labels:
        assert view.roc.area.contains(each.box)
        assert [other for other in labels if other.box.intersects(each.box)] == [each]
    assert b"FPR95 3.0%" in svg_of(view.roc.drawing(), "")


def test_the_threshold_is_tied_to_the_curve_the_counts_and_the_galleries(user, tab, view):
    user.click(view.views.buttons["threshold"])
    user.click(view.threshold.pass_button)
    assert "wrongly flags 50 of 1,000 familiar ones (5%)" in view.threshold.counts.text()
    plot = view.threshold.plot
    user.drag(plot, plot.area.center(), plot.area.center() + QPointF(60, 0))
    threshold = tab.state.selection.threshold
    caught = int((threshold.result.unfamiliar >= threshold.value).sum())
    assert 100 < caught < 900
    assert f"catches {caught} of" in view.threshold.counts.text()
    assert next(each.y for each in view.roc.series if each.label == "threshold") == [caught / 1000]
    user.key(view.threshold.rarity.track, Key.Key_End)
    assert "flagging nothing scores 99.99%" in view.threshold.accuracy.text()
    user.click(view.views.buttons["mistakes"])
    tiles = view.mistakes.tiles
    assert tiles.count() == 1000 - caught
    worst = int(threshold.result.unfamiliar.argmin())
    assert f"shoes-and-bags.npz[{worst}]" in tile_text(tiles, 0)
    pixels = np.load(OOD_EXAMPLE / "shoes-and-bags.npz")["x"][worst]
    assert [tiles.picture(0).pixelColor(x, 14).red() for x in range(28)] == pixels[14].tolist()
    user.click(view.roc, view.roc.to_pixel(0.5, 1).toPoint())
    assert tiles.count() == 0
    user.click(view.mistakes.sides.buttons["familiar"])
    assert tiles.count() == pytest.approx(500, abs=5)
    assert "garments.npz[" in tile_text(tiles, 0)


def test_a_gallery_reads_only_what_is_near_the_view_and_on_a_worker(qtbot, window, user):
    read, threads = [], set()

    def pictures(keys, progress):
        read.extend(keys.tolist())
        threads.add(threading.get_ident())
        return [np.full((4, 4, 1), key % 251, np.uint8) for key in keys]

    qtbot.addWidget(tiles := TileList("Many", window.jobs.new_lane()))
    tiles.resize(500, 400)
    tiles.show()
    tiles.show_tiles(Tiles("all", np.arange(100_000), lambda key: Caption("", "", ""), pictures))
    user.settle()
    QTest.keyClick(tiles, Key.Key_Down)
    QTest.keyClick(tiles, Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert 99_999 in tiles.in_sight
    assert [tiles.picture(n).pixelColor(0, 0).red() for n in tiles.in_sight] == [
        n % 251 for n in tiles.in_sight
    ]
    assert len(read) < 150
    assert threading.get_ident() not in threads
    assert b"of 100,000." in svg_of(tiles.drawing(), "")


def test_a_dropped_image_gets_a_verdict_that_moves_nothing(user, tab, view, tmp_path):
    pick(user, view, "Mahalanobis")
    place = view.roc.geometry(), view.card.geometry()
    for name, fate in (("garments", "Passes as familiar"), ("patterns", "Flagged as unfamiliar")):
        Image.fromarray(np.load(OOD_EXAMPLE / f"{name}.npz")["x"][1]).save(tmp_path / f"{name}.png")
        user.drop(tmp_path / f"{name}.png")
        assert (view.verdict.file.text(), view.verdict.fate.text()) == (f"{name}.png", fate)
    assert view.verdict.text.text().startswith("Mahalanobis scores it")
    assert (view.roc.geometry(), view.card.geometry()) == place
    assert clipped(user.window) == []
    assert not any(each.box.intersects(view.verdict.geometry()) for each in view.roc.labels)
    pick(user, view, "KNN")
    assert "KNN scores it" in view.verdict.text.text()


def test_saving_the_stored_results_detector_runs_the_model(user, tab, view, tmp_path, monkeypatch):
    pick(user, view, "KNN")
    user.click(view.views.buttons["threshold"])
    user.click(view.threshold.pass_button)
    threshold = tab.state.selection.threshold.value
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "knn"), ""))
    view.export_button.menu().actions()[3].trigger()
    user.settle()
    saved = load_detector(tmp_path / "knn.npz")
    assert (saved.fitted.detector.key, saved.threshold) == ("knn", threshold)
    Image.fromarray(np.load(OOD_EXAMPLE / "patterns.npz")["x"][1]).save(tmp_path / "odd.png")
    assert saved.check([tmp_path / "odd.png"])[0].unfamiliar


def test_a_setting_takes_effect_at_once(user, tab, view):
    pick(user, view, "KNN")
    before = tab.state.selection.result.auroc
    user.click(tab.sidebar.more.toggle)
    user.click(tab.sidebar.detector_fold.toggle)
    user.click(view.views.buttons["threshold"])
    user.click(view.threshold.pass_button)
    user.tick(tab.sidebar.detectors.boxes["msp"])
    assert len(tab.evaluation.results) == 14
    assert "wrongly flags 50 of" in view.threshold.counts.text()
    user.choose(tab.sidebar.detectors.choices["knn.k"], "200")
    assert tab.state.selection.result.detector.key == "knn"
    assert tab.state.selection.result.auroc < before
    assert not tab.is_stale


def test_a_second_model_waits_for_trust_and_is_compared_with_the_pinned_one(
    window, user, tab, view, sets, tmp_path
):
    user.click(view.compare.pin_button)
    torch.save(nn.Sequential(nn.Conv2d(3, 2, 32), nn.Flatten()), tmp_path / "mine.pt")
    user.go_to(window.judges)
    for path in (tmp_path / "mine.pt", *sets[:2]):
        user.drop(path)
    assert window.page is tab
    assert "can run any code" in tab.problem.text
    user.click(tab.problem.remedy_button)
    assert tab.caption.text().endswith("mine.pt: dark against bright.")
    assert "was assumed" in tab.caution.text
    table = view.compare.table
    assert texts(table, "Detector")[0] == "ViM, garment-net.safetensors, shoes-and-bags (pinned)"
    assert any(name.endswith("(pinned)") for name in curves(view))
    assert (texts(table, "AUROC")[-1], "cannot be used" in view.compare.about.text()) == ("–", True)
    assert not tab.sidebar.detectors.boxes["knn"].isEnabled()
    user.drop(sets[2])
    user.choose(view.card.ood_set, "dim")
    assert tab.state.selection.result.ood_set == "dim"
    tab.sidebar.unfamiliar.first.menu.actions()[-1].trigger()
    assert (names(tab), tab.is_stale) == (["mine.pt", "dark", "dim"], True)
    torch.save(nn.Sequential(nn.Conv2d(3, 2, 32), nn.Flatten()), tmp_path / "mine.pt")
    user.click(tab.sidebar.run_button)
    assert "can run any code" in tab.problem.text


def test_the_user_chooses_among_architectures(user, tab, view, sets, tmp_path):
    from torchvision.models import resnet18

    torch.save(resnet18(num_classes=3).state_dict(), tmp_path / "weights.pth")
    user.click(tab.sidebar.more.toggle)
    user.click(tab.sidebar.preprocessing_fold.toggle)
    user.choose(tab.sidebar.preprocessing.preset, "CIFAR-10")
    user.drop(tmp_path / "weights.pth", *sets[:2])
    assert tab.problem.remedy_button.text() == "Run as resnet18"
    user.click(tab.problem.remedy_button)
    assert "Opened the weights as resnet18." in tab.notes.notes
    assert not tab.is_stale
    user.choose(tab.sidebar.model_fields.candidates, "resnetblur18")
    assert "Opened the weights as resnetblur18." in tab.notes.notes
    user.click(view.views.buttons["inputs"])
    assert "32×32 colour" in view.inputs.text.text()
    assert clipped(user.window) == []


def test_exported_outputs_open_from_one_drop(user, tab, view, data):
    user.drop(data / "ood" / "reference" / "fmnist_cnn.npz")
    assert list(tab.evaluation.unfamiliar) == ["mnist", "notmnist", "kmnist"]
    for each in view.views.buttons.values():
        user.click(each)
    assert "no images to show" in view.inputs.text.text()
    assert (tab.is_stale, view.image_button.isEnabled()) == (False, False)


def test_every_lesson_and_step_fits_a_projector(window, user, tab):
    window.resize(1024, 720)
    for lesson in lessons().values():
        if any(scene.training for scene in lesson.steps.values()):
            continue
        user.menu(f"Lesson: {lesson.title}")
        for step, scene in lesson.steps.items():
            user.click(tab.card.steps.buttons[step])
            shown = tab.view.views.key, tab.state.selection.result.detector.key
            assert shown == (scene.focus.view, scene.focus.detector)
        assert (window.size().toTuple(), clipped(window), tab.is_stale) == ((1024, 720), [], False)


def test_bad_input_is_explained_and_the_old_result_is_dimmed(user, tab, tmp_path):
    user.click(tab.sidebar.more.toggle)
    user.click(tab.sidebar.preprocessing_fold.toggle)
    QTest.keyClicks(mean := tab.sidebar.preprocessing.mean, "half")
    assert tab.is_stale
    user.click(tab.sidebar.run_button)
    assert "The mean must be numbers" in tab.problem.text
    for _ in "half":
        user.key(mean, Key.Key_Backspace)
    assert not tab.is_stale
    user.click(tab.problem.close_button)
    user.drop(tmp_path, on=tab.sidebar.unfamiliar.first)
    user.click(tab.notice.remedy_button)
    user.click(tab.sidebar.run_button)
    assert "holds no images" in tab.problem.text
    assert tab.is_stale
    assert tab.caption.text().endswith("garments against shoes-and-bags.")


def test_cancel_stops_a_run_while_the_other_tabs_work_on(qtbot, window, user, tab, monkeypatch):
    def endless(request, progress):
        while True:
            progress.report("Running the model", 0.25)
            QTest.qSleep(2)

    monkeypatch.setattr("noisescope.engine.ood.experiment.evaluate", endless)
    QTest.mouseClick(tab.sidebar.run_button, LEFT)
    qtbot.waitUntil(window.status.cancel_button.isVisible)
    assert (window.status.text.text(), window.status.bar.value()) == ("Running the model…", 250)
    window.tabs.select(0)
    QTest.mouseClick(window.outliers.curves.sidebar.tray, LEFT)
    qtbot.waitUntil(lambda: "3 outliers" in window.outliers.curves.headline.text())
    user.click(window.status.cancel_button)
    assert tab.state.is_stored
    assert not window.status.cancel_button.isVisible()
