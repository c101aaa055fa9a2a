import gc
import threading
import time
import weakref

import pytest

from noisescope.engine.jobs import JobRunner


@pytest.fixture
def runner(qapp):
    runner = JobRunner()
    yield runner
    assert runner.shut_down(10_000)
    qapp.processEvents()


def until_cancelled(progress):
    while True:
        progress.check()
        time.sleep(0.001)


def test_work_runs_off_the_gui_thread_and_is_delivered_on_it(qtbot, runner):
    lane, seen = runner.new_lane(), []
    lane.progressed.connect(lambda *report: seen.append((*report, threading.get_ident())))

    def work(progress):
        progress.report("Half", 0.5)
        return threading.get_ident()

    lane.replace(
        work,
        lambda worker: seen.append((worker != threading.get_ident(), threading.get_ident())),
        pytest.fail,
    )
    qtbot.waitUntil(lambda: not lane.busy)
    assert seen == [("Half", 0.5, threading.get_ident()), (True, threading.get_ident())]


@pytest.mark.parametrize(("method", "delivered"), [("follow", [0, 3]), ("replace", [3])])
def test_a_drag_shows_the_running_result_and_new_input_does_not(qtbot, runner, method, delivered):
    lane, gate, seen = runner.new_lane(), threading.Event(), []
    for number in range(4):
        getattr(lane, method)(
            lambda progress, n=number: gate.wait() and n, seen.append, pytest.fail
        )
    gate.set()
    qtbot.waitUntil(lambda: not lane.busy)
    assert seen == delivered


def test_one_lane_never_waits_for_another(qtbot, runner):
    slow, quick, seen = runner.new_lane(), runner.new_lane(), []
    slow.replace(until_cancelled, pytest.fail, pytest.fail)
    quick.replace(lambda progress: 1, seen.append, pytest.fail)
    qtbot.waitUntil(lambda: seen == [1])
    assert slow.busy
    with qtbot.waitSignals([slow.cancelled, slow.busy_changed]):
        slow.cancel()
    assert not runner.busy


@pytest.mark.parametrize("error", [ValueError("bad"), SystemExit("bad")])
def test_any_failure_is_delivered(qtbot, runner, error):
    def work(progress):
        raise error

    seen = []
    runner.new_lane().replace(work, pytest.fail, seen.append)
    qtbot.waitUntil(lambda: bool(seen))
    assert "bad" in str(seen[0])


def test_shutting_down_reports_a_job_that_cannot_stop(runner):
    gate = threading.Event()
    runner.new_lane().replace(lambda progress: gate.wait(), pytest.fail, pytest.fail)
    assert not runner.shut_down(20)
    gate.set()


def test_a_workers_garbage_is_collected_on_the_gui_thread_while_it_runs(qtbot, runner):
    class Knot:
        def __init__(self):
            self.itself = self

    def work(progress):
        weakref.finalize(Knot(), lambda: collectors.append(threading.get_ident()))
        for _ in range(20 * gc.get_threshold()[0]):
            Knot()
        until_cancelled(progress)

    collectors = []
    runner.new_lane().replace(work, pytest.fail, pytest.fail)
    qtbot.waitUntil(lambda: bool(collectors))
    assert collectors == [threading.get_ident()]
