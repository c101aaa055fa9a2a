"""Make the manual's pictures from the real window and the built-in examples.

It needs a display of 1280×720, with a window manager for lecture mode's full screen.
"""

import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window

IMAGES = Path(__file__).parent / "images"


def settle(window: Window) -> None:
    for _ in range(5):
        time.sleep(0.05)
        QApplication.processEvents()
        while window.jobs.busy:
            QApplication.processEvents()
            time.sleep(0.01)


def save(window: Window, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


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
