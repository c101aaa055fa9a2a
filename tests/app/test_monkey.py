"""Random use must end in a consistent window.

The seed, and not the clock, decides when results arrive, so that a failure can be replayed.
"""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QMessageBox, QSlider

from noisescope.app.widgets.data_table import DataTable
from noisescope.engine.lesson import titles
from noisescope.engine.ranking.crowd import Recipe, simulate
from support.containers import delimited
from support.driver import LEFT, NONE
from support.votes import as_rows

STEPS = int(os.environ.get("NOISESCOPE_TEST_ACTIONS", "250"))
SEEDS = range(int(os.environ.get("NOISESCOPE_TEST_SEEDS", "1")))
# Models and factorisations take seconds each, and have tests of their own.
AVOIDED = (
    "Quit",
    "About",
    "Garments",
    "Out of distribution",
    "Faces",
    "Occluded",
    *titles("ood.toml").values(),
)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_monkey(window, user, write, monkeypatch, seed):
    rng = random.Random(seed)
    header, *rows = as_rows(simulate(Recipe(items=5, ordinary=3, votes_each=20)).votes)
    contents = [
        delimited([[*header, "scene"], *([*row, rng.choice("ab")] for row in rows)]),
        "judge,winner,loser\nann,A,B\nAnn,a,C\n",
        "p,q,pick\nA,B,0\nB,C,1\nC,A,1\n",
        "item,truth\nApple,1\nA,2\nB,3\n",
        "x,y,day\n1,2,01/02/2024\n2,4,02/03/2024\n3,9,03/04/2024\n",
        "",
    ]
    files = [write(content, f"{number}.csv") for number, content in enumerate(contents)]
    monkeypatch.setattr(
        QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(rng.choice(files))], "")
    )
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_, **__: (str(rng.choice(files)), "")
    )
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(files[0].with_name("out")), "")
    )
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(files[0].parent))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)

    def anywhere(widget):
        return QPoint(rng.randrange(widget.width()), rng.randrange(min(widget.height(), 150)))

    def use(control):
        if isinstance(control, QAction):
            control.trigger()
        elif isinstance(control, QAbstractButton):
            QTest.keyClick(control, Qt.Key.Key_Space)
        elif isinstance(control, DataTable):
            QTest.mouseClick(control.viewport(), LEFT, NONE, anywhere(control.viewport()))
        else:
            QTest.keyClick(control, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))

    commands = [
        action
        for action in window.menuBar().findChildren(QAction)
        if action.text()
        and not action.menu()
        and not any(word in action.text() for word in AVOIDED)
    ]
    for _ in range(STEPS):
        scope = user.dialog or window.page
        kinds = (QAbstractButton, QComboBox, QSlider, DataTable)
        controls = [
            c
            for kind in kinds
            for c in scope.findChildren(kind)
            if c.isVisible() and c.isEnabled() and not getattr(c, "menu", lambda: None)()
        ]
        if user.dialog or rng.random() < 0.7:
            use(rng.choice(controls))
        elif rng.random() < 0.3:
            window.open([rng.choice(files)])
        else:
            use(rng.choice(commands))
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            user.deliver()

    user.settle()
    judges, outliers = window.judges, window.outliers.curves
    if judges.analysis is not None:
        assert judges.study == judges.analysis.study == judges.history.current
    assert outliers.canvas.points is outliers.scene.points
    if outliers.outcome is not None:
        points, fit = outliers.scene.points, outliers.outcome.fits.by_loss["squared"]
        assert fit.objective == pytest.approx(((points.y - fit(points.x)) ** 2).sum(), abs=1e-6)
