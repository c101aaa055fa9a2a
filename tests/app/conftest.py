import logging
import threading

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QMessageBox

from noisescope.app.shell.window import Window
from support.driver import Driver


@pytest.fixture
def window(qtbot, qapp, tmp_path, caplog, monkeypatch):
    """The real window. A leaked thread or an unexpected error fails the test, as Qt warnings do."""
    qapp.setStyle("Fusion")
    monkeypatch.setattr(QMessageBox, "question", lambda *said: pytest.fail(f"It asked: {said[2]}"))
    # A copy against a crash is made when a test asks, and not when the clock happens to.
    monkeypatch.setattr("noisescope.app.shell.workspace.recovery._EVERY_MS", 10**9)
    # It only saves time later, and would cost every test that starts a lecture many seconds.
    monkeypatch.setattr("noisescope.app.shell.lecture.syllabus.Syllabus.rehearse", lambda *_: None)
    threads = set(threading.enumerate())
    window = Window(tmp_path / "settings")
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    yield window
    assert not window.jobs.busy, "a job was left running"
    assert not any(thread.isRunning() for thread in window.findChildren(QThread))
    assert window.jobs.shut_down(0)
    # Python keeps a placeholder for each QThread that it has met.
    assert not [t for t in set(threading.enumerate()) - threads if not t.name.startswith("Dummy")]
    window.hide()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qapp.setStyleSheet("")  # As at start-up. A window is built twice as fast without one.
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def user(qtbot, window):
    driver = Driver(qtbot, window)
    driver.settle()
    return driver
