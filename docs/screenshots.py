"""Make the manual's pictures from the real window and the built-in examples."""

import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window

IMAGES = Path(__file__).parent / "images"


def settle(window: Window) -> None:
    for _ in range(5):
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
        save(window, "outliers")
        for lesson in ("minimum", "occlusion"):
            window.outliers.teach(lesson)
            save(window, f"outliers-{lesson}")

        window.tabs.setCurrentWidget(window.judges)
        settle(window)
        window.judges.judges.table.selectRow(0)
        save(window, "judges")

        window.tabs.setCurrentWidget(window.ood)
        window.ood.open_example()
        sidebar = window.ood.sidebar
        for field in (sidebar.model, sidebar.familiar, sidebar.unfamiliar.first):
            field.edit.setText(Path(field.text).name)
        save(window, "out-of-distribution")
        window.ood.view.views.buttons["Threshold"].click()
        save(window, "out-of-distribution-threshold")
        window.jobs.shut_down(5000)


if __name__ == "__main__":
    main()
