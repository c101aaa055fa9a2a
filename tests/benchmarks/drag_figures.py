"""From a mouse move to the painted frame that shows its four fits. Needs a display."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from benchmarks.regression_figures import SIZES, line_with_outliers
from PySide6.QtCore import QEventLoop, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window
from noisescope.engine.regression import Points, Settings
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.data.generator import PointGenerator
from noisescope.engine.regression.diagnostics.scene import CurveScene, ViewOptions
from noisescope.engine.regression.explanations.panels import PANELS
from support.curves import KNOWN_CURVES, measured

LEFT = Qt.MouseButton.LeftButton
CURVES = {curve: (curve, Settings(curve=curve)) for curve in KNOWN_CURVES} | {
    formula: (curve, Settings(curve="formula", formula=formula))
    for curve, formula in (
        ("exponential", "a*exp(-k*x) + c"),
        ("dose-response", "a + b/(1 + (c/x)^h)"),
    )
}


def send(widget, kind, pixel):
    changed = Qt.NoButton if kind == QMouseEvent.Type.MouseMove else LEFT
    event = QMouseEvent(kind, pixel, widget.mapToGlobal(pixel), changed, LEFT, Qt.NoModifier)
    QApplication.sendEvent(widget, event)


def wait_for(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def drag(window, frames):
    """Milliseconds a frame."""
    page, canvas = window.outliers.curves, window.outliers.curves.canvas
    wait_for(lambda: not window.jobs.busy)
    QApplication.processEvents()
    painted, paint = [], canvas.paintEvent
    canvas.paintEvent = lambda event: paint(event) or painted.append(page.outcome)
    placed = canvas.axes.place(canvas.points)
    place, times = canvas.to_pixel(placed.x[0], placed.y[0]), []
    send(canvas, QMouseEvent.Type.MouseButtonPress, place)
    for frame in range(frames):
        start = time.perf_counter()
        place = canvas.area.center() + QPointF(200 * np.cos(frame / 9), 150 * np.sin(frame / 9))
        send(canvas, QMouseEvent.Type.MouseMove, place)
        wait_for(lambda: painted and painted[-1].scene.points is canvas.points)
        times.append(time.perf_counter() - start)
        painted.clear()
    send(canvas, QMouseEvent.Type.MouseButtonRelease, place)
    canvas.paintEvent = paint
    return 1000 * np.array(times)


def bare_redraw(count, size):
    """pyqtgraph alone: move one point and four curves, and paint. Nothing is fitted."""
    plot, (x, y), line = pg.PlotWidget(), line_with_outliers(count), np.linspace(0, 10, 50)
    plot.setAntialiasing(True)
    plot.setRange(xRange=(0, 10), yRange=(0, 18))
    dots, curves = pg.ScatterPlotItem(size=8), [plot.plot(pen={"width": 2.5}) for _ in range(4)]
    plot.addItem(dots)
    plot.resize(size)
    plot.show()
    wait_for(plot.windowHandle().isExposed)
    times = []
    for frame in range(8 if count > 10_000 else 60):
        start = time.perf_counter()
        y[0] = frame % 10
        dots.setData(x, y)
        for number, curve in enumerate(curves):
            curve.setData(line, line + number + frame / 50, antialias=True)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    plot.close()
    return 1000 * np.median(times)


def spelled(ms):
    return f"{1000 / ms.mean():.0f} frames a second (median {np.median(ms):.1f} ms, 95% within {np.quantile(ms, 0.95):.0f})"


def main():
    application = QApplication.instance() or QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder))
        window.resize(1280, 720)
        window.show()
        page, generator = window.outliers.curves, PointGenerator(outlier_share=0.1)
        for count in SIZES:
            page.sidebar.generator.changed.emit(replace(generator, points=count), "points")
            ms = drag(window, 40 if count > 10_000 else 200)
            bare = bare_redraw(count, page.canvas.size())
            print(f"{count:,} points: {spelled(ms)}; bare pyqtgraph redraw {bare:.1f} ms")
        page.sidebar.generator.changed.emit(replace(generator, points=200), "points")
        for key, panel in PANELS.items():
            page.state.set_view(panel=key)
            print(f"200 points, {panel.title}: {spelled(drag(window, 200))}")
        page.state.show_page("fit")
        for name, (curve, settings) in CURVES.items():
            points = Points(*measured(curve, 200, np.random.default_rng(0), 0.1))
            view = ViewOptions(log_x=curve == "dose-response")
            page.state.start(CurveScene(Dataset(name, points), points, settings, view))
            print(f"200 points, {name}: {spelled(drag(window, 200))}")
        window.jobs.shut_down(5000)
        window.hide()
