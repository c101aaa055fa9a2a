import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support.containers import xlsx
from support.driver import LEFT


@pytest.fixture
def tab(window, user):
    return window.outliers


def drawn(tab, loss):
    return tab.canvas.curves[loss].data[1].copy()


def pixel(tab, index):
    return tab.canvas.to_pixel(tab.canvas.points.x[index], tab.canvas.points.y[index])


def test_it_opens_on_an_example(tab):
    assert tab.headline.text().startswith("Welsch ignores 2 outliers")
    assert [len(drawn(tab, loss)) for loss in ("squared", "absolute", "cauchy", "welsch")] == [
        240
    ] * 4


def test_a_dragged_point_pulls_the_squared_fit_while_welsch_stays(user, tab, data):
    user.drop(data / "regression" / "phones.csv")
    assert tab.legend.equations["squared"].text() == "y = −260.1 + 5.041 x"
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
    assert tab.caption.text() == "phones.csv: 24 points, edited"


def test_an_outlier_from_the_tray_is_fitted_before_it_is_dropped(user, tab):
    before = drawn(tab, "squared")
    on_plot = tab.tray.mapFromGlobal(tab.canvas.mapToGlobal(tab.canvas.to_pixel(1, 11)))
    user.press(tab.tray, QPointF(20, 20))
    user.move(tab.tray, on_plot)
    assert drawn(tab, "squared")[0] > before[0] + 0.5
    user.move(tab.tray, QPointF(20, -80))
    assert np.array_equal(drawn(tab, "squared"), before)
    user.move(tab.tray, on_plot)
    user.release(tab.tray, on_plot)
    assert [*tab.scene.points.x[32:], *tab.scene.points.y[32:]] == pytest.approx([1, 11], abs=0.05)


def test_adding_removing_undoing_and_resetting(user, tab):
    original = drawn(tab, "squared")
    place = tab.canvas.to_pixel(2, 10).toPoint()
    QTest.mouseDClick(tab.canvas, LEFT, pos=place)
    user.release(tab.canvas, QPointF(place))
    for index in (0, 0):
        user.click(tab.canvas, pixel(tab, index).toPoint(), Qt.MouseButton.RightButton)
    sizes = [len(tab.scene.points)]
    for command in ("Undo", "Undo", "Redo"):
        user.menu(command)
        sizes.append(len(tab.canvas.points))
    assert sizes == [31, 32, 33, 32]
    user.click(tab.reset_button)
    assert np.array_equal(drawn(tab, "squared"), original)


def test_the_keyboard_alone_can_add_move_and_remove(user, tab):
    QTest.keyClick(tab.tray, Qt.Key.Key_Space)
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
    user.click(tab.more.toggle)
    QTest.keyClick(tab.degree.track, Qt.Key.Key_Right)
    user.settle()
    assert tab.fits.by_loss["squared"](4) == pytest.approx(16)
    QTest.keyClick(tab.degree.track, Qt.Key.Key_Right)
    user.settle()
    assert "needs points at 4 different x values" in tab.headline.text()
    assert len(drawn(tab, "squared")) == 0


def test_a_bad_file_leaves_the_previous_result_under_its_own_name(user, tab, write):
    user.drop(write("x,y\n1,1\n2,2\n3,4\n", "good.csv"))
    before = drawn(tab, "squared")
    user.drop(write(b"", "bad.csv"))
    assert tab.problem.text == "bad.csv is empty."
    assert tab.caption.text() == "good.csv: 3 points"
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
    user.choose(tab.y_column, "c")
    assert tab.scene.points.y.tolist() == [7, 8]
    user.click(tab.preview_button)
    user.choose(user.dialog.sheet, "Two")
    user.click(user.dialog.accept_button)
    assert tab.scene.points.y.tolist() == [6, 9]


def test_ambiguous_dates_are_asked_about_and_read_back(user, tab, write):
    user.drop(write("day,sales\n01/02/2024,5\n02/03/2024,7\n03/04/2024,8\n"))
    assert not user.dialog.accept_button.isEnabled()
    user.choose(user.dialog.dates, "Month first: 12/31")
    assert user.dialog.read_back.text() == "Row 2: “day” is 2 January 2024, and “sales” is 5."
    user.click(user.dialog.accept_button)
    assert tab.legend.equations["squared"].text().endswith("a day")
    assert not tab.canvas.grab().isNull()


def test_a_paste_from_a_spreadsheet(user, tab):
    QApplication.clipboard().setText("x\ty\r\n1\t2,5\r\n2\t3,5\r\n")
    user.menu("Paste")
    assert tab.scene.points.y.tolist() == [2.5, 3.5]


def test_many_points_can_still_be_dragged(user, tab, write):
    rng = np.random.default_rng(0)
    user.drop(write("x,y\n" + "\n".join(f"{x},{x + e}" for x, e in rng.normal(size=(6000, 2)))))
    target = tab.canvas.area.topLeft() + QPointF(20, 20)
    user.press(tab.canvas, pixel(tab, 0))
    user.move(tab.canvas, target)
    user.release(tab.canvas, target)
    assert np.count_nonzero(tab.scene.points.y != tab.scene.data.points.y) == 1
