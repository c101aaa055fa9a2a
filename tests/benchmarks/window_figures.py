"""The longest time between two repaints of the real window while it works. Needs a display."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from benchmarks.measuring import DATA, seconds, vote_frame
from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window
from noisescope.engine.ood import Request


def gaps(window, start):
    """Repaint without pause until all work has ended."""
    start()
    times = [time.perf_counter()]
    while window.jobs.busy:
        window.repaint()
        QApplication.processEvents()
        time.sleep(0.01)
        times.append(time.perf_counter())
    ms = 1000 * np.diff(times)
    return f"{times[-1] - times[0]:.1f} s; between repaints {np.median(ms):.0f} ms typical, {ms.max():.0f} ms longest"


def main():
    application = QApplication.instance() or QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder))
        window.show()
        gaps(window, lambda: window.tabs.setCurrentIndex(1))
        for form in ("csv", "json"):
            path = Path(folder, f"votes.{form}")
            getattr(vote_frame(10**6, judges=10_000), f"write_{form}")(path)
            print(
                f"1M votes by 10,000 judges, {form}:",
                gaps(window, lambda path=path: window.open([path])),
            )
        panel = window.judges.judges
        actions = {
            "scroll": lambda: panel.table.verticalScrollBar().setValue(
                int(time.perf_counter_ns() % 9000)
            ),
            "sort": lambda: panel.table.horizontalHeader().sectionClicked.emit(1),
            "search": lambda: panel.search.setText("" if panel.search.text() else "1"),
        }
        for name, act in actions.items():
            print(
                f"10,000 judges, {name} and repaint: {1000 * seconds(lambda act=act: (act(), panel.repaint())):.0f} ms"
            )

        print("Importing torch:", gaps(window, lambda: window.tabs.setCurrentIndex(2)))
        if DATA.is_dir():
            window.ood.sidebar.show_request(
                Request(
                    "timm/resnet18.a1_in1k", DATA / "ood" / "photos", (DATA / "ood" / "textures",)
                )
            )
            os.environ["NOISESCOPE_CACHE"] = folder
            for run in ("first run, which imports timm", "from the cache"):
                print(f"resnet18 on 600 images, {run}:", gaps(window, window.ood.run))
        window.jobs.shut_down(5000)
