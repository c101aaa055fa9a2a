"""Each course by keyboard, on the display's whole screen: every step's time, and the least text."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontInfo
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from noisescope.app.shell.window import Window
from noisescope.app.widgets.plots.plot import Plot
from support.clipping import clipped


def settle(window):
    """Returns the seconds until every job has ended and its result is painted."""
    start = time.perf_counter()
    for _ in range(3):
        QApplication.processEvents()
        while window.jobs.busy:
            QApplication.processEvents()
            time.sleep(0.001)
    return time.perf_counter() - start


def next_slide(window):
    start = time.perf_counter()
    QTest.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_PageDown)
    return time.perf_counter() - start + settle(window)


def give(window, page):
    lecture, screen = window.lecture, window.screen().geometry()
    window.session.bring(page)
    lecture.set_on(True)
    window.setGeometry(screen)  # Where no window manager does it.
    window.activateWindow()
    ahead, steps, letters, charts = settle(window), [], [], []
    for place, slide in enumerate(lecture.course.slides):
        steps.append(next_slide(window))
        if lecture.is_asking:
            steps[-1] = max(steps[-1], next_slide(window))
        shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
        letters.append(min(QFontInfo(each.font()).pixelSize() for each in shown))
        charts += [each.area.height() for each in shown if isinstance(each, Plot)]
        if faults := clipped(window) or window.size() != screen.size() or lecture.place != place:
            print(f"{slide.lesson} {slide.step} does not fit: {faults}, {window.size().toTuple()}")
    print(
        f"{lecture.course.title}, {screen.width()}×{screen.height()}: {len(steps)} slides, median "
        f"{np.median(steps) * 1000:.0f} ms, slowest {max(steps) * 1000:.0f} ms (slide "
        f"{np.argmax(steps) + 1}); least text {min(letters)} px, lowest chart {min(charts):.0f} px; "
        f"worked out ahead in {ahead:.1f} s"
    )
    lecture.set_on(False)
    settle(window)


def main():
    QApplication([]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as settings:
        window = Window(Path(settings))
        window.show()
        settle(window)
        for page in window.pages:
            give(window, page)
        window.jobs.shut_down(5000)
