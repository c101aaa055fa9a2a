"""Random use must never give an error, a Qt warning or a stale result, nor lose a decision.

The seed, and not the clock, decides when results arrive, so that a failure can be replayed.
"""

import os
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QSlider,
)

from noisescope.app.widgets.plots.plot import Plot
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ranking.simulation import CrowdSettings, simulate
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.regression.nmf import lessons as image_lessons
from noisescope.engine.regression.nmf.faces import drawn_faces
from noisescope.engine.workspace.courses import built_in_courses
from noisescope.resources import OOD_EXAMPLE
from support.collecting import returned
from support.containers import delimited
from support.curves import assay
from support.driver import LEFT, NONE
from support.votes import as_rows

ACTIONS = int(os.environ.get("NOISESCOPE_TEST_ACTIONS", "120"))
SEEDS = [int(seed) for seed in os.environ.get("NOISESCOPE_TEST_SEEDS", "0").split()]
AVOIDED = ("Quit", "About", "Manual", "Glossary", "Keys", "handout")
ANSWERS = QMessageBox.StandardButton


@pytest.fixture
def small_examples(monkeypatch, tmp_path):
    """Models and factorisations really run, but on so little that each takes a moment."""
    folder = shutil.copytree(OOD_EXAMPLE, tmp_path / "example")
    for path in folder.glob("*.npz"):
        np.savez(path, **{key: each[:60] for key, each in np.load(path).items()})
    for module in ("lessons", "data.request"):
        monkeypatch.setattr(f"noisescope.engine.ood.{module}.OOD_EXAMPLE", folder)
    for name in ("_FEWEST_STEPS", "_MOST_EPOCHS"):
        monkeypatch.setattr(f"noisescope.engine.ood.training.settings.{name}", 2)
    faces = replace(drawn_faces(), pixels=drawn_faces().pixels[:8, ::2, ::2])
    for module in ("app.regression.nmf.page", "engine.regression.nmf.lessons"):
        monkeypatch.setattr(f"noisescope.{module}.drawn_faces", lambda: faces)
    caches = lessons, image_lessons.lessons
    for cache in caches:
        cache.cache_clear()
    yield folder
    for cache in caches:
        cache.cache_clear()


class Monkey:
    def __init__(self, user, rng, files):
        self.user, self.window, self.rng, self.files = user, user.window, rng, files
        self.decided, self.saved = set(), set()
        self.chose_to_lose = False  # Until the jobs that the choice started have ended.
        self.window.file.saved.connect(lambda: self.saved.update(self.decisions()))
        self.commands = [
            action
            for action in self.window.menuBar().findChildren(QAction)
            if action.text() and not action.menu()
            if not any(word in action.text().replace("&", "") for word in AVOIDED)
        ]

    def act(self):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # As before any paint.
        moves = {self.use_a_control: 10, self.give_a_command: 4, self.drag: 2, self.open: 2}
        moves |= {self.decide: 2, self.window.recovery.keep: 0.5, self.window.status.cancel: 0.5}
        moves |= {self.collect: 2, self.lecture: 1, self.screen: 0.5}
        (move,) = self.rng.choices([*moves], moves.values())
        (self.use_a_control if self.user.dialog else move)()
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            self.user.deliver()
        before, self.decided = self.decided, self.decisions()
        assert self.chose_to_lose or before <= self.decided | self.saved
        self.chose_to_lose &= bool(self.window.jobs.busy or self.user.dialog)

    def decisions(self):
        """Every decision and note that a save would keep."""
        workspace = self.window.session.workspace()
        audits = [s for s in (*workspace.tabs, *workspace.set_aside) if type(s) is JudgesSnapshot]
        found = [each for audit in audits if audit.is_own for each in audit.study.decisions.items()]
        return {(judge, part) for judge, each in found for part in (each.action, each.note) if part}

    def decide(self):
        if (analysis := self.window.judges.analysis) is not None:
            judge, state = self.rng.choice(analysis.audit.votes.judges), self.window.judges.state
            if judge not in state.study.decisions:
                state.decide([judge], "retrain")
                state.note([judge], f"note {self.rng.random()}")

    def collect(self):
        """Towards a round, and then its answers."""
        tab = self.window.session.bring(self.window.judges)
        tab.view.show_view("next-round")
        if rounds := tab.study.collecting.rounds:
            judge = self.rng.choice((round_ := self.rng.choice(rounds)).pairs["judge"].to_list())
            (path := self.files[0].with_name("back.json")).write_text(returned(round_, judge))
            self.window.open([path])
        else:
            self.user.settle()
            tab.view.next_round.forecast.make_button.click()

    def screen(self):
        tab = self.window.session.bring(self.window.ood)
        tab.views.buttons["screen"].click()
        tab.sidebar.run_button.click()

    def lecture(self):
        course = self.rng.choice([*built_in_courses(), *self.window.session.courses])
        if course.slides:
            self.window.lecture.show(course, self.rng.randrange(len(course.slides)))

    def visible(self, *kinds):
        scope = self.user.dialog or self.window
        found = (each for kind in kinds for each in scope.findChildren(kind))
        return [each for each in found if each.isVisible() and each.isEnabled()]

    def anywhere(self, widget):
        return QPoint(self.rng.randrange(widget.width()), self.rng.randrange(widget.height()))

    def use_a_control(self):
        controls = self.visible(QAbstractButton, QComboBox, QSlider, DataTable)
        if not controls:
            return
        control = self.rng.choice(controls)
        self.chose_to_lose |= self.window.judges.view.details.judge.isAncestorOf(control)
        if control is getattr(self.user.dialog, "handout_button", None):
            return  # It runs by the clock.
        if menu := getattr(control, "menu", lambda: None)():
            menu.aboutToShow.emit()
            for action in self.rng.sample(menu.actions(), min(1, len(menu.actions()))):
                action.trigger()
        elif isinstance(control, QAbstractButton):
            QTest.keyClick(control, Qt.Key.Key_Space)
        elif isinstance(control, DataTable):
            QTest.mouseClick(control.viewport(), LEFT, NONE, self.anywhere(control.viewport()))
        else:
            QTest.keyClick(control, self.rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))

    def give_a_command(self):
        """Those with a key are the commoner ones."""
        weights = [3 if each.shortcuts() else 1 for each in self.commands]
        (command,) = self.rng.choices(self.commands, weights)
        self.chose_to_lose |= command.text().replace("&", "") in ("Undo", "Redo")
        command.trigger()

    def drag(self):
        plots = self.visible(Plot)
        for plot in self.rng.sample(plots, min(1, len(plots))):
            place, points = self.anywhere(plot), getattr(plot, "points", ())
            if len(points):
                row = self.rng.randrange(len(points))
                placed = plot.axes.place(points)
                place = plot.to_pixel(placed.x[row], placed.y[row]).toPoint()
            QTest.mousePress(plot, LEFT, NONE, place)
            for _ in range(2):
                to, kind = QPointF(place := self.anywhere(plot)), QMouseEvent.Type.MouseMove
                move = QMouseEvent(
                    kind, to, plot.mapToGlobal(to), Qt.MouseButton.NoButton, LEFT, NONE
                )
                QApplication.sendEvent(plot, move)
                if self.rng.random() < 0.5:
                    self.user.deliver()
            QTest.mouseRelease(plot, LEFT, NONE, place)

    def open(self):
        self.window.open([self.rng.choice(self.files)])

    def check(self):
        """What is on show belongs to what is asked for."""
        self.user.settle()
        judges, curves, ood = self.window.judges, self.window.outliers.curves, self.window.ood
        if judges.analysis is not None:
            assert judges.study == judges.analysis.study == judges.history.current
        assert curves.canvas.points is curves.scene.points
        if (outcome := curves.outcome) is not None:
            points, fit = curves.scene.used, outcome.fits.by_loss["squared"]
            assert outcome.scene.settings == curves.scene.settings
            squares = ((points.y - fit(points.inputs)) ** 2).sum()
            assert fit.objective == pytest.approx(squares, rel=1e-6, abs=1e-6)
        images = self.window.outliers.images
        if images.comparison is not None:
            assert images.comparison.scene == replace(images.scene, lesson=None)
        shown = ood.state.selection.evaluations if ood.state.selection else ()
        assert (shown, ood.state.training) == (ood.experiment.evaluations, None)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_monkey(window, user, write, monkeypatch, small_examples, tmp_path, seed):
    rng = random.Random(seed)
    header, *rows = as_rows(simulate(CrowdSettings(items=5, ordinary=3, votes_each=20)).votes)
    contents = [
        delimited([[*header, "scene"], *([*row, rng.choice("ab")] for row in rows)]),
        "judge,winner,loser\nann,A,B\nAnn,a,C\n",
        "p,q,pick\nA,B,0\nB,C,1\nC,A,1\n",
        "item,truth\nApple,1\nA,2\nB,3\n",
        "x,y,day\n1,2,01/02/2024\n2,4,02/03/2024\n3,9,03/04/2024\n",
        "",
        assay("AB"),
    ]
    files = [write(content, f"in/{number}.csv") for number, content in enumerate(contents)]
    files += [tmp_path / "out.noisescope"] * 2 + [
        write("PK", "bad.noisescope"),
        write("", "bad.pt"),
    ]
    files += [small_examples / name for name in ("digits.npz", "garment-net.safetensors")]
    for name, reply in {
        "getOpenFileNames": lambda *_: ([str(rng.choice(files))], ""),
        "getOpenFileName": lambda *_: (str(rng.choice(files)), ""),
        "getSaveFileName": lambda *_: (str(tmp_path / "out"), ""),
        "getExistingDirectory": lambda *_: str(files[0].parent),
    }.items():
        monkeypatch.setattr(QFileDialog, name, reply)

    def answer(parent, title, text, offered=ANSWERS.Yes | ANSWERS.No, *_):
        chosen = rng.choice([*offered])
        monkey.chose_to_lose |= chosen == ANSWERS.Discard
        return chosen

    monkeypatch.setattr(QMessageBox, "question", answer)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>&", True))
    monkey = Monkey(user, rng, files)
    for done in range(1, ACTIONS + 1):
        monkey.act()
        if done % 20 == 0:
            monkey.check()

    while user.dialog:
        user.dialog.reject()
    monkeypatch.setattr(QMessageBox, "question", lambda *_: ANSWERS.Discard)
    window.ood.teach("exposure")
    user.settle()
    window.ood.train_now_button.click()
    user.deliver()
    assert window.jobs.busy
    assert window.close()
    user.settle()
