"""Make the manual's pictures from the real window and the built-in examples.

It needs a display of 1280×720, with a window manager for lecture mode's full screen.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window
from noisescope.engine.ranking.collecting.returns import Returns
from noisescope.engine.ranking.rounds import ANSWERS
from noisescope.resources.lessons.draw_pictures import settle

IMAGES = Path(__file__).parent / "images"


def save(window: Window, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def show_a_round(window: Window) -> None:
    """Simulated students have answered most of the first round on dots."""
    tab, rng = window.judges, np.random.default_rng(0)
    tab.examples()["A class votes on dots"]()
    settle(window)
    tab.view.next_round.forecast.make_button.click()
    assert tab.study.known is not None
    (round_,), dots = tab.study.collecting.rounds, tab.study.known.scores
    share = {judge: rng.choice([0, 0.4, 1, 1, 1, 1]) for judge in tab.study.collecting.judges}
    answers = [
        (slot, judge, float(dots[left] / dots[right] > rng.lognormal(0, 0.25)), 3.0, slot, slot)
        for judge, left, right, _, slot in round_.slots.iter_rows()
        if rng.random() < share[judge]
    ]
    tab.collector.merge(Returns(((round_.key, pl.DataFrame(answers, ANSWERS, orient="row")),)))


def film_a_drag(window: Window) -> None:
    """One point is pulled far off the line, and let back."""
    canvas, frames = window.outliers.curves.canvas, []
    row = int(np.argsort(canvas.points.x)[3])
    start = canvas.to_pixel(canvas.points.x[row], canvas.points.y[row])
    far = QPointF(start.x() + 30, canvas.area.top() + 20)
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start.toPoint())
    for turn in np.linspace(0, np.pi, 32):
        QTest.mouseMove(canvas, (start + (far - start) * float(np.sin(turn) ** 2)).toPoint())
        settle(window)
        frames.append(Image.fromqpixmap(window.grab()).convert("RGB").resize((960, 540)))
    QTest.keyClick(canvas, Qt.Key.Key_Escape)
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=start.toPoint())
    palette = frames[len(frames) // 2].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(IMAGES / "drag.gif", save_all=True, append_images=rest, duration=110, loop=0)


def show_an_assay(window: Window, folder: Path) -> None:
    """Generated wells, two of them wild."""
    tab, dose = window.outliers.curves, np.repeat(10 ** np.linspace(-1, 3, 10), 3)
    response = 100 / (1 + 12 / dose) + np.random.default_rng(0).normal(0, 2.5, len(dose))
    response[[7, 22]] += 30, -35
    wells = [f"{row}{column}" for column in range(1, 11) for row in "ABC"]
    table = pl.DataFrame({"well": wells, "dose (nM)": dose, "response (%)": response})
    table.write_csv(folder / "assay.csv", float_precision=2)
    window.open([folder / "assay.csv"])
    settle(window)
    tab.sidebar.curve.card.button.click()
    QTest.keyClicks(tab.sidebar.curve.kind, "Dose")
    settle(window)
    tab.views.buttons["outliers"].click()


def main() -> None:
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as settings:
        window = Window(Path(settings))
        window.appearance.choose("light")
        window.resize(1280, 720)
        window.show()
        window.outliers.curves.notice.clear()
        save(window, "outliers")
        film_a_drag(window)
        show_an_assay(window, Path(settings))
        save(window, "measurements")
        for lesson in ("minimum", "occlusion"):
            window.outliers.teach(lesson)
            save(window, f"outliers-{lesson}")

        window.outliers.teach("balance")
        window.lecture.set_on(True)
        save(window, "lecture")
        window.lecture.set_on(False)

        window.session.bring(window.judges)
        save(window, "judges")
        window.judges.examples()["Labelling answers"]()
        save(window, "tasks")
        show_a_round(window)
        save(window, "rounds")

        window.session.bring(window.ood)
        save(window, "out-of-distribution")
        window.ood.view.views.buttons["threshold"].click()
        save(window, "out-of-distribution-threshold")
        window.ood.views.buttons["screen"].click()
        window.ood.sidebar.run_button.click()
        save(window, "screening")
        window.ood.teach("exposure")
        save(window, "training")
        window.jobs.shut_down(5000)


if __name__ == "__main__":
    main()
