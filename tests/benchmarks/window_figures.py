"""The longest time between two repaints of a plot while each kind of job runs. Needs a display."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.growth_figures import JOBS, prepared
from benchmarks.measuring import DATA, seconds, settle, vote_frame, work_of
from PySide6.QtWidgets import QApplication, QFileDialog

from noisescope.app.shell.window import Window
from noisescope.engine.ood import Request
from noisescope.engine.ood.inference.model import device_name


def gaps(name, window, start):
    """Repaint the first tab's plot every 10 ms, until all work has ended."""
    times = [time.perf_counter()]
    start()
    while window.jobs.busy:
        window.outliers.curves.canvas.repaint()
        QApplication.processEvents()
        time.sleep(0.01)
        times.append(time.perf_counter())
    ms = 1000 * np.diff(times)
    print(
        f"{name}: {times[-1] - times[0]:.1f} s; between repaints {np.median(ms):.0f} ms typical, "
        f"{ms.max():.0f} ms longest, {(ms > 100).sum()} of {len(ms)} over 100 ms"
    )


def long_lists(window):
    window.session.bring(window.judges)
    panel, search = window.judges.view.judges, window.judges.view.search
    actions = {
        "scroll": lambda: panel.table.verticalScrollBar().setValue(time.perf_counter_ns() % 9000),
        "sort": lambda: panel.table.horizontalHeader().sectionClicked.emit(1),
        "search": lambda: search.setText("" if search.text() else "1"),
    }
    for name, act in actions.items():
        ms = 1000 * seconds(lambda act=act: (act(), panel.repaint()))
        print(f"10,000 judges, {name} and repaint: {ms:.0f} ms")
    search.clear()
    views, times = window.judges.views.buttons, {}
    for key in [key for key in views if views[key].isVisible()] * 4:
        settle(window)
        start = time.perf_counter()
        views[key].click()
        QApplication.processEvents()
        window.repaint()
        times.setdefault(key, []).append(1000 * (time.perf_counter() - start))
    for key, ms in times.items():
        print(f"10,000 judges, change to {key}: {np.median(ms):.0f} ms, longest {max(ms):.0f}")
    window.session.bring(window.outliers)


def main():
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as name:
        os.environ["NOISESCOPE_CACHE"], folder = name, Path(name)
        QFileDialog.getSaveFileName = lambda *asked: (str(folder / Path(asked[2]).name), "")
        (window := Window(folder)).show()
        settle(window)
        judges, ood = window.judges, window.ood
        idle = partial(window.jobs.new_lane().follow, lambda _: time.sleep(20), id, print)
        gaps("A job that only sleeps", window, idle)
        gaps("Factorising the faces", window, window.outliers.images.open_example)
        vote_frame(10**6, judges=10_000).write_csv(path := folder / "votes.csv")
        gaps("Auditing 1M votes by 10,000 judges", window, lambda: judges.open([path]))
        gaps("Saving them in a workspace", window, window.file.save)
        gaps("Writing their report", window, judges.exports.report)
        long_lists(window)
        gaps(
            "Importing torch",
            window,
            partial(window.jobs.new_lane().follow, device_name, id, print),
        )
        gaps("The example model", window, ood.commands.run)
        ood.teach("exposure")
        settle(window)
        gaps("Outlier Exposure, which imports torch's compiler", window, ood.train_now_button.click)
        ood.open_example()
        ood.views.buttons["screen"].click()
        settle(window)
        gaps("Screening the example", window, ood.sidebar.run_button.click)
        ood.views.buttons["evaluate"].click()
        if DATA.is_dir():
            sets = DATA / "ood" / "photos", (DATA / "ood" / "textures",)
            ood.sidebar.show_request(Request("timm/resnet18.a1_in1k", *sets))
            for run in ("first run, which imports timm", "from the cache"):
                gaps(f"resnet18 on 600 images, {run}", window, ood.commands.run)
        for job, (make, size, command) in JOBS.items():
            with prepared(make, 10 * size, command) as words:
                gaps(job, window, partial(window.jobs.new_lane().follow, work_of(words), id, print))
        window.jobs.shut_down(5000)
