from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.end_labels import end_label_boxes
from noisescope.app.widgets.figures.files import image_of, svg_of
from noisescope.engine.regression.explanations.equations import fit_in_words
from noisescope.engine.regression.explanations.fit_chart import FAINTEST
from noisescope.engine.regression.explanations.panels import PANELS
from noisescope.engine.regression.fitting.losses import DEFAULT_LOSSES, LOSSES
from noisescope.engine.regression.lessons import lessons
from noisescope.engine.tables import read_table
from support.clipping import clipped
from support.containers import xlsx


@pytest.fixture
def tab(window, user):
    return window.outliers.curves


def drawn(tab, loss):
    return next((each.y for each in tab.canvas.series if each.label == loss), [])


def marks(tab, label):
    return next(each for each in tab.canvas.series if each.label == label)


def told(card):
    return f"{card.name.text()}: {card.fact.text()}"


def equation(tab, loss):
    return fit_in_words(tab.outcome.fits.by_loss[loss], tab.outcome)[0]


def hover(tab, index):
    QTest.mouseMove(tab.canvas, tab.canvas.rect().topLeft())
    QTest.mouseMove(tab.canvas, pixel(tab, index).toPoint())
    return tab.canvas.callout


def pixel(tab, index):
    return tab.canvas.to_pixel(tab.canvas.points.x[index], tab.canvas.points.y[index])


def test_it_opens_on_an_example(tab):
    assert tab.headline.text() == "2 outliers pull the squared fit's slope from 0.81 down to 0.61"
    assert [key for key in LOSSES if len(drawn(tab, key))] == list(DEFAULT_LOSSES)
    assert not tab.panel.isVisible()


def test_a_dragged_point_pulls_the_squared_fit_while_welsch_stays(user, tab, data):
    user.drop(data / "regression" / "phones.csv")
    assert equation(tab, "squared") == "y = −260.1 + 5.041 x"
    user.tick(tab.sidebar.unlock)
    squared, welsch, limits = drawn(tab, "squared"), drawn(tab, "welsch"), tab.canvas.limits
    user.press(tab.canvas, pixel(tab, 1))
    pulls = []
    for height in (60, 130, 200):
        user.move(tab.canvas, tab.canvas.to_pixel(51, height))
        pulls.append(drawn(tab, "squared")[0] - squared[0])
        assert np.abs(drawn(tab, "welsch") - welsch).max() < 1
    user.release(tab.canvas, tab.canvas.to_pixel(51, 200))
    assert 5 < pulls[0] < pulls[1] < pulls[2]
    assert tab.scene.points.y[1] == pytest.approx(200, abs=1)
    assert tab.canvas.limits == limits
    assert told(tab.sidebar.points.card) == "phones.csv: 24 points, edited"


def test_an_outlier_from_the_tray_is_fitted_before_it_is_dropped(user, tab):
    before = drawn(tab, "squared")
    on_plot = tab.sidebar.tray.mapFromGlobal(tab.canvas.mapToGlobal(tab.canvas.to_pixel(1, 11)))
    user.press(tab.sidebar.tray, QPointF(20, 20))
    user.move(tab.sidebar.tray, on_plot)
    assert drawn(tab, "squared")[0] > before[0] + 0.5
    user.move(tab.sidebar.tray, QPointF(20, -80))
    assert np.array_equal(drawn(tab, "squared"), before)
    user.move(tab.sidebar.tray, on_plot)
    user.release(tab.sidebar.tray, on_plot)
    assert [*tab.scene.points.x[32:], *tab.scene.points.y[32:]] == pytest.approx([1, 11], abs=0.05)


def test_adding_removing_undoing_and_resetting(user, tab):
    original = drawn(tab, "squared")
    user.click(tab.canvas, tab.canvas.to_pixel(2, 10).toPoint())
    for index in (0, 0):
        user.click(tab.canvas, pixel(tab, index).toPoint(), Qt.MouseButton.RightButton)
    sizes = [len(tab.scene.points)]
    for command in ("Undo", "Undo", "Redo"):
        user.menu(command)
        sizes.append(len(tab.canvas.points))
    assert sizes == [31, 32, 33, 32]
    user.click(tab.sidebar.reset_button)
    assert np.array_equal(drawn(tab, "squared"), original)


def test_the_keyboard_alone_can_add_move_and_remove(user, tab):
    QTest.keyClick(tab.sidebar.tray, Qt.Key.Key_Space)
    height = tab.scene.points.y[32]
    for _ in range(3):
        QTest.keyClick(tab.canvas, Qt.Key.Key_Down)
    assert tab.scene.points.y[32] < height
    user.menu("Undo")
    assert tab.scene.points.y[32] == height
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Delete):
        QTest.keyClick(tab.canvas, key)
    user.settle()
    assert len(tab.scene.points) == 32


def test_too_few_points_give_a_sentence_and_no_stale_curve(user, tab, write):
    user.drop(write("x,y\n1,1\n2,4\n3,9\n"))
    user.click(tab.sidebar.curve.card.button)
    QTest.keyClick(tab.sidebar.curve.degree.track, Qt.Key.Key_Right)
    user.settle()
    assert tab.outcome.fits.by_loss["squared"](4) == pytest.approx(16)
    QTest.keyClick(tab.sidebar.curve.degree.track, Qt.Key.Key_Right)
    user.settle()
    assert "needs points at 4 different x values" in tab.headline.text()
    assert len(drawn(tab, "squared")) == 0


def test_a_bad_file_leaves_the_previous_result_under_its_own_name(user, tab, write):
    user.drop(write("x,y\n1,1\n2,2\n3,4\n", "good.csv"))
    before = drawn(tab, "squared")
    user.drop(write(b"", "bad.csv"))
    assert tab.problem.text == "bad.csv is empty."
    assert told(tab.sidebar.points.card) == "good.csv: 3 points"
    assert np.array_equal(drawn(tab, "squared"), before)


def test_columns_and_sheets_can_be_changed(user, tab, write):
    user.drop(
        write(
            xlsx(
                {
                    "One": [["a", "b", "c"], [1, 2, 7], [2, 4, 8]],
                    "Two": [["p", "q"], [5, 6], [7, 9]],
                }
            ),
            "book.xlsx",
        )
    )
    user.choose(tab.sidebar.points.y_column, "c")
    assert tab.scene.points.y.tolist() == [7, 8]
    user.pick(tab.sidebar.points.card.menu, "How it is read…")
    user.choose(user.dialog.sheet, "Two")
    user.click(user.dialog.accept_button)
    assert tab.scene.points.y.tolist() == [6, 9]


def test_ambiguous_dates_are_asked_about_and_read_back(user, tab, write):
    user.drop(write("day,sales\n01/02/2024,5\n02/03/2024,7\n03/04/2024,8\n"))
    assert not user.dialog.accept_button.isEnabled()
    user.choose(user.dialog.dates, "Month first: 12/31")
    assert user.dialog.read_back.text() == "Row 2: “day” is 2 January 2024, and “sales” is 5."
    user.click(user.dialog.accept_button)
    assert tab.cards["squared"].figure.endswith("a day")
    assert not tab.canvas.grab().isNull()


def test_a_paste_from_a_spreadsheet(user, tab):
    QApplication.clipboard().setText("x\ty\r\n1\t2,5\r\n2\t3,5\r\n")
    user.menu("Paste")
    assert tab.scene.points.y.tolist() == [2.5, 3.5]


def test_many_points_can_still_be_dragged(user, tab, write):
    rng = np.random.default_rng(0)
    user.drop(write("x,y\n" + "\n".join(f"{x},{x + e}" for x, e in rng.normal(size=(6000, 2)))))
    user.tick(tab.sidebar.unlock)
    target = tab.canvas.area.topLeft() + QPointF(20, 20)
    user.press(tab.canvas, pixel(tab, 0))
    user.move(tab.canvas, target)
    user.release(tab.canvas, target)
    assert np.count_nonzero(tab.scene.points.y != tab.scene.data.points.y) == 1


def test_dragging_away_and_back_gives_the_same_curves(user, tab):
    before, home = [drawn(tab, loss) for loss in DEFAULT_LOSSES], pixel(tab, 31)
    user.press(tab.canvas, home)
    for place in (tab.canvas.to_pixel(0, 14), QPointF(home.toPoint())):
        user.move(tab.canvas, place)
    assert np.array_equal([drawn(tab, loss) for loss in DEFAULT_LOSSES], before)
    user.release(tab.canvas, home)


def test_a_boxed_cluster_moves_and_is_deleted_as_one(user, tab):
    start, area = tab.scene.points, tab.canvas.area
    user.drag(tab.canvas, tab.canvas.to_pixel(7.5, 3), tab.canvas.to_pixel(10, -1))
    assert tab.canvas.selected.tolist() == [30, 31]
    assert tab.scene.points is start
    user.drag(tab.canvas, pixel(tab, 30), QPointF(pixel(tab, 30).x(), -500))
    rise = tab.scene.points.y - start.y
    assert not rise[:30].any()
    assert rise[30] == pytest.approx(rise[31])
    assert 12 < rise[30] < tab.canvas.limits[1][1] - start.y[30]
    assert tab.canvas.area == area
    QTest.keyClick(tab.canvas, Qt.Key.Key_Delete)
    user.settle()
    assert tab.headline.text() == "No point is a clear outlier, and the fits agree"


def test_a_cluster_from_the_tray_undoes_in_one_step(user, tab):
    tray = tab.sidebar.cluster_tray
    user.drag(
        tray, QPointF(9, 9), tray.mapFromGlobal(tab.canvas.mapToGlobal(tab.canvas.to_pixel(2, 11)))
    )
    assert tab.scene.points.y[32:] == pytest.approx([11] * 5, abs=0.8)
    user.menu("Undo")
    assert len(tab.canvas.points) == 32


def test_points_fade_under_the_selected_loss_and_losses_can_be_hidden(user, tab):
    assert np.ptp(marks(tab, "points").opacity) > 0.2
    user.click(tab.cards["squared"])
    assert (marks(tab, "points").opacity == 1).all()
    places = [each.geometry() for each in (tab.canvas, *tab.cards.values())], tab.canvas.area
    for key in ("squared", "tukey"):
        user.click(tab.cards[key].switch)
    assert ([e.geometry() for e in (tab.canvas, *tab.cards.values())], tab.canvas.area) == places
    assert [key for key in LOSSES if len(drawn(tab, key))] == [*DEFAULT_LOSSES[1:], "tukey"]
    assert (tab.cards["squared"].figure, tab.cards["tukey"].figure[:9]) == ("", "slope 0.8")
    user.click(tab.sidebar.more.toggle)
    user.tick(tab.sidebar.sticks)
    (sticks,) = (each for each in tab.canvas.series if each.label == "sticks")
    assert sticks.base == pytest.approx(tab.outcome.fits.by_loss["welsch"](sticks.x))
    user.click(tab.cards["huber"])
    assert len(drawn(tab, "huber"))
    assert tab.equation.text().startswith("Huber: y = ")


def test_a_large_sigma_makes_welsch_the_squared_fit(user, tab):
    user.click(tab.sidebar.more.toggle)
    user.key(tab.sidebar.sigma.track, Qt.Key.Key_End)
    assert drawn(tab, "welsch") == pytest.approx(drawn(tab, "squared"), abs=0.02)
    assert tab.headline.text().startswith("2 outliers")


@pytest.mark.parametrize("key", [Qt.Key.Key_Left, Qt.Key.Key_Right])
def test_a_touch_of_the_sigma_slider_changes_it_little(user, tab, key):
    user.click(tab.sidebar.more.toggle)
    automatic = tab.outcome.welsch.sigma
    user.key(tab.sidebar.sigma.track, key)
    assert 0.6 < tab.scene.settings.sigma / automatic < 1.6
    user.key(tab.sidebar.sigma.track, ({Qt.Key.Key_Left, Qt.Key.Key_Right} - {key}).pop())
    assert tab.scene.settings.sigma is None


def test_a_card_measures_from_the_fit_before_the_edit(user, tab, write):
    user.drop(write("x,y\n" + "\n".join(f"{x},{x}" for x in range(9))))
    assert tab.cards["squared"].detail == "median miss 0"
    user.tick(tab.sidebar.unlock)
    user.drag(tab.canvas, pixel(tab, 4), tab.canvas.to_pixel(4, 8.5))
    assert tab.outcome.distances["squared"] == pytest.approx(4.5 / 9, abs=0.01)
    assert tab.cards["welsch"].detail == "moved by 0"


def test_generating_points(user, tab):
    user.pick(tab.sidebar.points.card.menu, "Generate points…")
    generator = tab.sidebar.generator
    user.choose(generator.choices["curve"], "Parabola")
    user.key(generator.sliders["noise_level"].track, Qt.Key.Key_Home)
    for _ in range(4):
        user.key(generator.sliders["outlier_share"].track, Qt.Key.Key_Right)
    assert tab.headline.text().startswith("6 outliers")
    assert tab.equation.text() == "Welsch: y = 6.2 − 1.6 x + 0.2 x²"
    before = tab.scene.points.x
    user.key(generator.seed, Qt.Key.Key_Up)
    assert not np.array_equal(tab.scene.points.x, before)


@pytest.mark.parametrize("key", PANELS)
def test_each_panel_follows_a_drag(qtbot, user, tab, key):
    user.click(tab.cards["squared"])
    user.click(tab.views.buttons["why"])
    user.choose(tab.panel.choice, PANELS[key].title)
    user.press(tab.canvas, pixel(tab, 31))
    user.settle()
    before = tab.panel.explanation
    user.move(tab.canvas, tab.canvas.to_pixel(1, 13))
    qtbot.waitUntil(lambda: tab.panel.explanation is not before, timeout=60_000)
    old, new = (
        np.concatenate([series.y.ravel() for chart in each.charts for series in chart.series])
        for each in (before, tab.panel.explanation)
    )
    assert not np.array_equal(old, new)
    assert tab.panel.charts[0].isVisible()
    user.release(tab.canvas, tab.canvas.to_pixel(1, 13))
    user.click(tab.views.buttons["fit"])
    assert all(each.label for each in tab.canvas.series)  # A panel's overlay has none.
    user.click(tab.views.buttons["why"])
    assert tab.scene.view.panel == key


def test_every_lesson_and_step_fits_a_projector(window, user, tab):
    window.resize(1024, 720)
    for lesson in lessons().values():
        user.menu(f"Lesson: {lesson.title}")
        for step, scene in lesson.steps.items():
            if step:
                user.click(tab.card.steps.buttons[step])
            assert tab.outcome.scene.points is scene.points
            assert bool(tab.panel.explanation.charts) == bool(scene.view.panel)
        assert tab.card.text.text() == lesson.text
        assert (window.width(), window.height()) == (1024, 720)
        assert tab.canvas.area.height() > 230
        assert clipped(window) == []
    user.click(tab.card.close_button)
    assert not tab.card.isVisible()


def test_the_export_holds_the_edited_points_and_their_weights(user, tab, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "CSV (*.csv)")
    )
    user.click(tab.sidebar.tray)
    user.pick(tab.sidebar.export_button.menu(), "The table")
    table = read_table(tmp_path / "out.csv")
    weights, residuals = (
        table.text(f"Welsch {what}").cast(float).to_numpy() for what in ("weight", "residual")
    )
    assert len(weights) == 33
    assert weights == pytest.approx(np.exp(-((residuals / tab.outcome.welsch.sigma) ** 2)))


def test_the_page_of_images(window, user, tmp_path, write):
    outliers, page = window.outliers, window.outliers.images
    user.click(outliers.curves.views.buttons["images"])
    assert page.headline.text().startswith("Welsch rebuilds the clean images best")
    np.savez(
        tmp_path / "tiles.npz",
        x=np.random.default_rng(0).integers(256, size=(12, 6, 8), dtype="u1"),
    )
    user.drop(tmp_path / "tiles.npz")
    assert told(page.sidebar.card) == "tiles: 12 images of 8×6"
    user.click(page.view.choice.buttons["learned-parts"])
    assert [len(strip.images) for strip in page.view.grid.strips] == [20] * 5
    user.click(page.view.choice.buttons["weight-maps"])
    user.key(page.sidebar.block.track, Qt.Key.Key_Home)
    assert page.view.grid.strips[1].detail == "Error 0.0%"
    user.menu("Undo")
    assert page.comparison.scene.damage.block == 3
    user.drop(write(b"no", "bad.npz"))
    assert "bad.npz is damaged" in page.problem.text
    assert not page.view.grid.grab().isNull()
    user.drop(write("x,y\n1,1\n2,3\n"))
    assert outliers.curves.isVisible()
    assert told(outliers.curves.sidebar.points.card) == "table.csv: 2 points"


def test_escape_ends_a_drag_and_changing_columns_loses_no_edit(user, tab, write):
    user.drop(write("a,b,c\n1,2,5\n2,4,6\n3,5,9\n"))
    user.tick(tab.sidebar.unlock)
    user.press(tab.canvas, pixel(tab, 0))
    user.move(tab.canvas, tab.canvas.area.center())
    user.key(tab.canvas, Qt.Key.Key_Escape)
    user.release(tab.canvas, tab.canvas.area.center())
    assert not tab.scene.edited
    user.click(tab.sidebar.tray)
    for column in "cb":
        user.choose(tab.sidebar.points.y_column, column)
    for _ in range(2):
        user.menu("Undo")
    assert len(tab.canvas.points) == 4


def test_a_lone_outlier_among_many_points_is_ringed(user, tab, write):
    rows = [f"{x},{x + e}" for x, e in np.random.default_rng(0).uniform(size=(6000, 2))]
    user.drop(write("\n".join(["x,y", *rows, "0.5,9"])))
    assert marks(tab, "outliers").y.tolist() == [9]


# A blank cell in row 4, and an outlier in row 9.
READINGS = "load,reading\n" + "\n".join(
    f"{x},{'' if x == 2 else 60 if x == 7 else 2 * x + 0.3 * (-1) ** x}" for x in range(20)
)


def test_the_main_job_by_mouse(user, tab, write, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(write(READINGS)), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "o.csv"), ""))
    user.click(tab.sidebar.points.card.button)
    assert tab.headline.text().startswith("1 outlier")
    assert (marks(tab, "outliers").x, marks(tab, "stems").base) == (7, pytest.approx(14, abs=0.2))
    assert (tab.cards["squared"].weight, tab.cards["welsch"].weight) == (1, 0)
    user.tick(tab.sidebar.unlock)
    user.click(tab.canvas, pixel(tab, 0).toPoint(), Qt.MouseButton.RightButton)
    assert hover(tab, 0).title == "Row 2 · left out"
    callout = hover(tab, 6)
    assert callout.title == "Row 9 · outlier"
    assert [weight for *_, weight in callout.rows[::3]] == ["100%", "0%"]
    assert float(callout.rows[3][1]) == pytest.approx(46, abs=0.2)
    user.drag(tab.canvas, pixel(tab, 6), tab.canvas.to_pixel(7, 14))
    assert tab.headline.text().startswith("No point is a clear outlier")
    user.click(tab.sidebar.tray)
    assert hover(tab, 19).title == "Added point · outlier"
    user.pick(tab.sidebar.export_button.menu(), "The table")
    flags = read_table(tmp_path / "o.csv").text("Flag").to_list()
    assert {row: flag for row, flag in enumerate(flags, 2) if flag} == {
        2: "left out",
        4: "not used",
        9: "moved",
        22: "outlier, added",
    }


def test_the_main_job_by_keyboard_alone(qtbot, window, user, tab, write, tmp_path, monkeypatch):
    def press(*keys):
        for key in keys:
            user.key(QApplication.focusWidget(), key)

    def tab_to(widget):
        for _ in range(60):
            if not widget.hasFocus():
                press(Qt.Key.Key_Tab)
        assert widget.hasFocus()

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(write(READINGS)), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "o.csv"), ""))
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for control in (tab.sidebar.points.card.button, tab.sidebar.unlock, tab.cards["tukey"].switch):
        tab_to(control)
        press(Qt.Key.Key_Space)
    tab_to(tab.canvas)
    press(Qt.Key.Key_O)
    assert tab.canvas.callout.title == "Row 9 · outlier"
    assert "Tukey: residual 46, weight 0%" in tab.canvas.accessibleDescription()
    press(Qt.Key.Key_Down)
    assert tab.canvas.accessibleDescription() == str(tab.canvas.callout)
    press(Qt.Key.Key_Delete)
    assert tab.headline.text().startswith("No point is a clear outlier")
    tab_to(tab.sidebar.export_button)
    user.pick(tab.sidebar.export_button.menu(), "The table")
    assert "Tukey weight" in read_table(tmp_path / "o.csv").columns
    tab_to(tab.views.buttons["images"])
    press(Qt.Key.Key_Space)
    assert window.outliers.images.views.buttons["images"].hasFocus()
    press(Qt.Key.Key_F6)
    assert (tab.isVisible(), tab.views.key) == (True, "fit")


def test_a_hover_is_painted_but_is_no_part_of_the_figure(tab):
    plain, figure = tab.canvas.grab().toImage(), image_of(tab.canvas.drawing())
    hover(tab, 30)
    assert tab.canvas.grab().toImage() != plain
    assert image_of(tab.canvas.drawing()) == figure
    QApplication.sendEvent(tab.canvas, QEvent(QEvent.Type.Leave))
    assert tab.canvas.grab().toImage() == plain


def test_the_row_of_views_follows_lessons_and_undo(window, user, tab):
    user.menu("Lesson: Heavy tails")
    assert tab.views.key == "why"
    user.click(tab.views.buttons["images"])
    user.click(window.outliers.images.views.buttons["why"])
    assert (tab.panel.isVisible(), tab.views.key, tab.scene.view.panel) == (True, "why", "noise")
    user.menu("Undo")
    assert (tab.panel.isVisible(), tab.views.key) == (False, "fit")


def test_an_old_result_is_dimmed_but_never_during_a_drag(window, user, tab):
    user.click(tab.views.buttons["why"])
    user.click(tab.sidebar.curve.card.button)
    QTest.keyClick(tab.sidebar.curve.degree.track, Qt.Key.Key_Right)
    assert tab.is_stale
    user.press(tab.canvas, pixel(tab, 0))
    assert not tab.is_stale
    assert not tab.panel.veil.is_drawn
    user.move(tab.canvas, tab.canvas.area.center())
    assert not tab.is_stale
    user.release(tab.canvas, tab.canvas.area.center())
    assert not tab.is_stale
    assert not tab.panel.veil.is_drawn

    user.click(tab.views.buttons["images"])
    page = window.outliers.images
    before = page.view.grid.strips[2].detail
    QTest.keyClick(page.sidebar.block.track, Qt.Key.Key_Left)
    assert (page.is_stale, page.view.grid.strips[2].detail) == (True, before)
    user.settle()
    assert not page.is_stale
    assert page.view.grid.strips[2].detail != before


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720)])
def test_no_view_is_clipped(window, user, tab, write, size):
    long = "a very long name " * 9
    window.resize(*size)
    user.drop(write(READINGS.replace("load", f"{long}x"), f"{long}.csv"))
    for control in (tab.sidebar.more.toggle, tab.sidebar.curve.card.button, tab.cards["huber"]):
        user.click(control)
    assert clipped(window, ["long name"]) == []
    user.click(tab.views.buttons["why"])
    for panel in PANELS.values():
        user.choose(tab.panel.choice, panel.title)
        assert clipped(window, ["long name"]) == []
    user.click(tab.views.buttons["images"])
    for each in window.outliers.images.view.choice.buttons.values():
        user.click(each)
        assert clipped(window) == []
    assert window.size().toTuple() == size


def contrast(colours, tone, opacity):
    behind, mark = (np.array(colours.colour(each).getRgbF()[:3]) for each in ("surface", tone))
    rgb = np.array([behind, behind + opacity * (mark - behind)])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminances = linear @ (0.2126, 0.7152, 0.0722) + 0.05
    return luminances.max() / luminances.min()


def test_every_mark_has_a_contrast_of_three_to_one(user, tab):
    """Bands and bars are washes behind the lines."""
    series, state = [], tab.state
    user.menu("Lesson: Heavy tails")
    state.set_setting("losses", tuple(LOSSES))
    state.set_setting("ridge", 0.01)
    for key, loss in zip(PANELS, [*LOSSES, "welsch"], strict=True):
        state.set_view(panel=key, focus=loss, truth=True, sticks=loss != "welsch")
        user.settle()
        plots = tab.canvas, *(chart.plot for chart in tab.panel.charts)
        series += [s for plot in plots for s in plot.series if s.mark not in ("band", "bars")]
    assert {"truth", "sticks", "stems", "outliers", "points"} < {each.label for each in series}
    for colours in (theme.LIGHT, theme.DARK):
        assert contrast(colours, "ink", FAINTEST) >= 3
        for each in series:
            assert contrast(colours, each.tone, np.min(each.opacity)) >= 3, each.label


@pytest.mark.parametrize("degree", [0, 1, 9])
def test_every_curve_is_named_at_its_end_without_overlap(user, tab, degree):
    tab.state.set_setting("losses", tuple(LOSSES))
    tab.state.set_setting("degree", degree)
    user.settle()
    canvas = tab.canvas
    boxes = end_label_boxes(canvas.frame, canvas.series, canvas.font())
    assert {each.label for each in boxes} == set(LOSSES)
    assert all(QRectF(canvas.rect()).contains(box) for box in boxes.values())
    assert all((a & b).height() < 1e-6 for a, b in combinations(boxes.values(), 2))
    if degree < 2:
        heights = [each.y[-1] for each in sorted(boxes, key=lambda each: boxes[each].top())]
        assert heights == pytest.approx(sorted(heights, reverse=True))
    saved = svg_of(canvas.drawing(), "").decode()
    assert [saved.count(f">{loss.label}<") for loss in LOSSES.values()] == [2] * 6  # And its key.
