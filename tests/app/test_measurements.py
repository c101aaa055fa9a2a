"""The Outliers tab with the user's own measurements."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from noisescope.app.widgets.figures.files import svg_of
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.regression import Settings, fit_losses
from noisescope.engine.regression.snapshot import OutliersSnapshot
from noisescope.engine.workspace import file as workspace
from noisescope.engine.workspace.records import FORMAT
from support.clipping import clipped
from support.curves import assay
from support.driver import texts
from support.releases import RELEASES


@pytest.fixture
def tab(window, user, write):
    tab = window.outliers.curves
    user.drop(write(assay("A")))
    user.click(tab.sidebar.curve.card.button)
    user.choose(tab.sidebar.curve.kind, "Dose–response")
    return tab


def pixel(tab, index):
    placed = tab.canvas.axes.place(tab.canvas.points)
    return tab.canvas.to_pixel(placed.x[index], placed.y[index])


def marks(tab, label):
    return [each for each in tab.canvas.series if each.label == label]


def bring(user, tab, key):
    user.click(tab.views.buttons[key])
    return tab.details.views[key]


def test_measurements_are_locked_and_then_edits_are_marked(user, tab):
    canvas, measured, empty = (
        tab.canvas,
        tab.scene.points,
        tab.canvas.area.center() + QPointF(200, -90),
    )
    user.click(canvas, empty.toPoint())
    user.drag(canvas, pixel(tab, 25), empty)
    user.key(canvas, Qt.Key.Key_Up)
    user.click(canvas, pixel(tab, 25).toPoint(), Qt.MouseButton.RightButton)
    assert tab.scene.points is measured
    assert "locked" in tab.notice.text

    user.click(tab.notice.remedy_button)
    target = canvas.to_pixel(-7, 13)  # The axis of doses is logarithmic.
    user.drag(canvas, pixel(tab, 25), target)
    user.click(canvas, empty.toPoint())
    points = tab.scene.points
    assert (points.x[25], points.y[25]) == pytest.approx((1e-7, 13), rel=0.03, abs=0)
    assert np.flatnonzero(tab.scene.changed).tolist() == [25, 30]
    assert sum(len(each.x) for each in marks(tab, "changed")) == 2
    assert b"Diamonds were added or moved" in svg_of(canvas.drawing(), "")
    afresh = fit_losses(points.x, points.y, Settings(curve="dose-response")).by_loss
    assert all(
        np.array_equal(fit.estimate, afresh[fit.loss.key].estimate) for fit in tab.outcome.shown
    )


def test_the_list_and_the_plot_select_together_and_a_row_can_be_put_back(user, tab):
    view, before = bring(user, tab, "outliers"), tab.outcome.fits.by_loss["squared"].objective
    assert (texts(view.table, "Row")[:2], texts(view.table, "well")[:2]) == (
        ["27", "6"],
        ["A25", "A4"],
    )
    assert texts(view.table, "Flag")[:3] == ["outlier", "outlier", ""]
    user.click(tab.canvas, pixel(tab, 4).toPoint())
    assert view.table.selection == [4]
    user.pick_row(view.table, 25)
    assert tab.canvas.selected.tolist() == [25]

    user.click(view.flip_button)
    assert texts(view.table, "Flag")[:2] == ["left out", "outlier"]
    assert marks(tab, "left out")[0].y == tab.scene.points.y[25]
    assert tab.outcome.fits.by_loss["squared"].objective < before / 2
    user.click(view.all_button)
    assert tab.sidebar.points.card.fact.text() == "30 points, 2 left out"
    assert view.flip_button.text() == "Put back"
    user.click(view.flip_button)
    user.click(view.back_button)
    assert not tab.scene.edited
    assert tab.outcome.fits.by_loss["squared"].objective == before


def test_parameters_have_a_band_and_read_x_back(user, tab):
    view = bring(user, tab, "parameters")
    assert texts(view.table, "ec50")[3].endswith(f"({tab.cards['welsch'].interval})")
    narrow = marks(tab, "band")[0]
    user.pick_row(view.table, 0)
    wide = marks(tab, "band")[0]
    assert (wide.y - wide.base > 2 * (narrow.y - narrow.base)).all()
    QTest.keyClicks(view.height, "7,0")
    user.settle()
    x = float(re.match(r"Squared: x = (\S+) \(", view.reading.text())[1].replace("−", "-"))
    assert tab.outcome.focus(x) == pytest.approx(7, abs=0.02)


def test_the_residuals_tell_a_wrong_formula_from_a_right_one(user, tab):
    view, curve = bring(user, tab, "residuals"), tab.sidebar.curve
    user.choose(curve.kind, "Your own formula")
    assert tab.headline.text().startswith("Type a formula")
    for formula, sentence in (("a+b*ln(x)", "bend away"), ("a+b/(1+(x/c)^h)", "no clear bend")):
        curve.formula.selectAll()
        QTest.keyClicks(curve.formula, formula)
        user.key(curve.formula, Qt.Key.Key_Return)
        assert sentence in view.text.text()
    shown = np.concatenate([each.y for each in view.charts[1].chart.series[1:]])
    assert np.sort(shown) == pytest.approx(np.sort(tab.outcome.residuals(tab.outcome.welsch)))


def test_groups_keep_their_own_edits_and_every_view_fits(window, user, tab, write):
    window.resize(1024, 768)
    user.drop(write(assay("A", "B"), "two.csv"))
    points = tab.sidebar.points
    user.choose(tab.sidebar.curve.kind, "Dose–response")
    assert not tab.views.buttons["groups"].isVisible()
    user.click(points.more.toggle)
    user.choose(points.by, "drug")
    groups = tab.details.views["groups"]
    assert re.fullmatch("Welsch's ec50 runs from .* in “A” to .* in “B”", tab.headline.text())
    assert texts(groups.table, "Outliers") == ["2", "2"]
    user.choose(points.group, "B")
    user.click(bring(user, tab, "outliers").all_button)
    assert tab.headline.text().startswith("B: No point is a clear outlier")
    user.choose(points.group, "A")
    for key in ("parameters", "residuals", "outliers", "groups"):
        bring(user, tab, key)
        assert clipped(window) == []
    assert texts(groups.table, "Points") == ["30", "28"]

    packed = FORMAT.pack({"tab": window.outliers.snapshot()}, UNWATCHED)
    scene = FORMAT.unpack(packed, "", ("tab", OutliersSnapshot), UNWATCHED).curves
    assert (sorted(scene.left_out_rows), scene.edited) == ([36, 57], False)
    assert (scene.settings, scene.view) == (tab.scene.settings, tab.scene.view)


def test_with_further_predictors_the_plot_shows_the_true_residuals(window, user, write):
    tab, (a, b, noise) = window.outliers.curves, np.random.default_rng(0).normal(size=(3, 20))
    rows = zip(a, a + 9 * b + noise / 9, b, strict=True)
    user.drop(write("x,y,b\n" + "".join(f"{x},{y},{z}\n" for x, y, z in rows)))
    user.click(tab.sidebar.points.more.toggle)
    tab.sidebar.points.also_menu.aboutToShow.emit()
    user.pick(tab.sidebar.points.also_menu, "b")
    (dots,), fit = marks(tab, "points"), tab.outcome.welsch
    assert dots.y - fit(dots.x) == pytest.approx(tab.outcome.residuals(fit))
    user.tick(tab.sidebar.unlock)
    start, before = pixel(tab, 3), tab.scene.points.y[3]
    user.drag(tab.canvas, start, start - QPointF(0, 60))
    rise = 60 * np.ptp(tab.canvas.limits[1]) / tab.canvas.area.height()
    assert tab.scene.points.y[3] - before == pytest.approx(rise, rel=0.03)
    assert tab.outcome.outliers.tolist() == [3]


def test_a_figure_is_saved_at_its_size_in_millimetres(user, tab, tmp_path, monkeypatch):
    for name in ("f.png", "f.svg", "f.pdf"):
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_, n=name: (str(tmp_path / n), "")
        )
        user.pick(tab.sidebar.export_button.menu(), "The plot")
        user.dialog.high.setValue(20)
        assert not user.dialog.accept_button.isEnabled()
        user.dialog.high.setValue(60)
        user.click(user.dialog.accept_button)
    png = QImage(str(tmp_path / "f.png"))
    assert 1000 * np.array(png.size().toTuple()) / png.dotsPerMeterX() == pytest.approx(
        [85, 60], abs=0.05
    )
    assert b'width="85mm" height="60mm"' in (tmp_path / "f.svg").read_bytes()
    box = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", (tmp_path / "f.pdf").read_bytes())
    assert [float(each) * 25.4 / 72 for each in box.groups()] == pytest.approx([85, 60], abs=0.2)


def test_a_panels_overlay_follows_a_zoom(window, user):
    user.menu("Lesson: A local minimum")
    canvas, nothing = window.outliers.curves.canvas, Qt.KeyboardModifier.NoModifier
    middle, before = canvas.area.center(), canvas.limits[0]
    turn = QPoint(), QPoint(0, -600), Qt.MouseButton.NoButton, nothing, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(canvas, QWheelEvent(middle, canvas.mapToGlobal(middle), *turn, False))
    user.settle()
    rival = next(each for each in canvas.series if each.end_label == "Rival 2")
    assert rival.x[[0, -1]] == pytest.approx(canvas.limits[0])
    assert canvas.limits[0][0] < before[0] - 3


def test_a_released_workspace_keeps_its_groups_and_their_edits():
    path = RELEASES / "2" / "measurements.noisescope"
    scene = workspace.read(path, UNWATCHED)[0].tabs[0].curves
    assert (scene.data.group, scene.left_out_rows) == ("B", [27])
    assert scene.points.rows[scene.changed].tolist() == [36]
    assert (scene.settings.formula, scene.view.log_x) == ("a + b/(1 + (x/c)^h)", True)


def test_replicates_and_groups_are_offered_and_each_cell_is_a_point(window, user, write):
    tab, noise = window.outliers.curves, np.random.default_rng(0).normal(0, 0.3, (20, 2))
    noise[3, 1] += 9
    rows = ((n // 10, n % 10, *(3 * (n % 10) + 9 * (n // 10) + noise[n])) for n in range(20))
    user.drop(write("Plate,dose,OD 1,OD 2\n" + "".join(",".join(map(str, r)) + "\n" for r in rows)))
    for action in ("Fit them together", "Fit each apart"):
        assert tab.caution.remedy_button.text() == action
        user.click(tab.caution.remedy_button)
    view = bring(user, tab, "outliers")
    assert (texts(view.table, "Row")[0], texts(view.table, "Column")[0]) == ("5", "OD 2")
    assert (tab.canvas.title, tab.scene.points.y_title, tab.caution.text) == ("0", "OD", "")

    user.click(view.all_button)
    user.tick(tab.sidebar.unlock)
    user.drag(tab.canvas, pixel(tab, 19), pixel(tab, 19) + QPointF(0, 40))
    assert tab.scene.changed.sum() == 1
    packed = FORMAT.pack({"tab": window.outliers.snapshot()}, UNWATCHED)
    scene = FORMAT.unpack(packed, "", ("tab", OutliersSnapshot), UNWATCHED).curves
    assert (scene.data.label_of(scene.points, 7), scene.changed.sum()) == ("OD 2", 1)
    user.click(tab.sidebar.points.more.toggle)
    user.choose(tab.sidebar.points.by, "None")
    assert np.flatnonzero(tab.scene.points.is_left_out).tolist() == [7]
