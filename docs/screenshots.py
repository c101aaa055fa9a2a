"""Make the manual's pictures from the real window and the built-in examples.

It needs a display of 1280×720, with a window manager for lecture mode's full screen.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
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
