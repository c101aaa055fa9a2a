"""Fuzzing, kills during a save, memory over many rounds, and the long monkey. For Linux."""

import faulthandler
import gc
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from benchmarks.measuring import in_new_process, megabytes, settle, vote_frame

from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking.collecting.journal import Journal
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.workspace import file as workspace
from support import fuzzing

INPUTS, MOST_SECONDS, MOST_MEGABYTES = 1000, 10, 2000
KILLS, ROUNDS, MODELS = 200, 200, 20


def fuzz():
    with tempfile.TemporaryDirectory() as folder:
        for fuzzer in fuzzing.FUZZERS:
            opened, longest = 0, 0
            for seed in range(INPUTS):
                faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
                start = time.perf_counter()
                opened += fuzzing.opens(fuzzer, seed, Path(folder))
                longest = max(longest, time.perf_counter() - start)
                assert megabytes("VmHWM") < MOST_MEGABYTES, (fuzzer, seed)
            faulthandler.cancel_dump_traceback_later()
            print(f"{fuzzer.__name__}: {opened} of {INPUTS} opened, the slowest in {longest:.2f} s")
    print(f"  peak {megabytes('VmHWM'):.0f} MB")


def save_for_ever(path, has_saved):
    opened = workspace.read(fuzzing.WORKSPACE, UNWATCHED)[0]
    outliers, *others = opened.tabs
    points = outliers.curves.points.plus(*np.random.default_rng().random((2, 5000)))
    tabs = replace(outliers, curves=replace(outliers.curves, points=points)), *others
    while True:
        workspace.write(replace(opened, tabs=tabs), path, path, UNWATCHED)
        has_saved.set()


def is_whole(path):
    sys.exit(len(workspace.read(path, UNWATCHED)[0].tabs[0].curves.points) != 5005)


def kills():
    """Forked from a process that has only imported, since Polars' threads do not survive a fork."""
    forking, rng, lost = multiprocessing.get_context("fork"), random.Random(0), 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "work.noisescope")
        for _ in range(KILLS):
            saver = forking.Process(target=save_for_ever, args=(path, has_saved := forking.Event()))
            saver.start()
            assert has_saved.wait(60)
            # Writing is a small part of a save, so half of the kills wait for it.
            drafts, waits = {*Path(folder).glob(".*")}, rng.random() < 0.5
            time.sleep(rng.uniform(0, 0.05))
            while waits and drafts == {*Path(folder).glob(".*")}:
                pass
            saver.kill()
            saver.join()
            (reader := forking.Process(target=is_whole, args=(path,))).start()
            reader.join()
            lost += reader.exitcode != 0
        mid_write = len([*Path(folder).glob(".*")])
    print(f"{KILLS} kills during saves, {mid_write} of them mid-write: {lost} workspaces lost")


def _journal(folder):
    pairs = {
        "judge": ["Ann"] * 9999,
        "left": "A",
        "right": "B",
        "task": pl.Series([None] * 9999, dtype=pl.String),
    }
    return Journal(folder, Round(1, pl.DataFrame(pairs), key="r" + "0" * 12))


def vote_for_ever(folder, confirmed):
    journal = _journal(folder)
    for slot in journal.waiting("Ann"):
        journal.record(slot, 1.0, 1)
        confirmed.value = slot + 1


def has_votes(folder, count):
    sys.exit(len(_journal(folder).round.votes) < count)


def kills_while_voting():
    forking, rng, lost = multiprocessing.get_context("fork"), random.Random(0), 0
    with tempfile.TemporaryDirectory() as name:
        confirmed = forking.RawValue("i", 0)
        for _ in range(KILLS):
            before = confirmed.value
            (voter := forking.Process(target=vote_for_ever, args=(Path(name), confirmed))).start()
            while confirmed.value == before and voter.is_alive():
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.02))
            voter.kill()
            voter.join()
            (
                reader := forking.Process(target=has_votes, args=(Path(name), confirmed.value))
            ).start()
            reader.join()
            lost += reader.exitcode != 0
    print(f"{KILLS} kills during {confirmed.value} votes: {lost} lost any")


def growth(name, window, acts):
    sizes = []
    for act in acts:
        act()
        settle(window)
        gc.collect()
        sizes.append(megabytes("VmRSS"))
    quarters = [np.median(part) for part in np.array_split(sizes, 4)]
    print(f"{name}: MB in each quarter {np.round(quarters)}")


def memory():
    import torch
    from PySide6.QtWidgets import QApplication
    from torchvision.models import resnet18

    from noisescope.app.shell.window import Window
    from noisescope.engine.ood import Request

    application, rng = QApplication([]), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        os.environ["NOISESCOPE_CACHE"], folder = name, Path(name)
        (window := Window(folder)).show()
        vote_frame(20_000, 100, 100).write_csv(folder / "votes.csv")
        np.savetxt(
            folder / "points.csv", rng.random((5000, 2)), delimiter=",", header="x,y", comments=""
        )

        def load():
            window.judges.open([folder / "votes.csv"])
            window.outliers.open([folder / "points.csv"])
            window.tabs.select(1 - window.tabs.index)

        def change_model():
            torch.save(resnet18(num_classes=5).state_dict(), folder / "net.pt")
            sets = folder / "0.npz", (folder / "1.npz",)
            request = Request(str(folder / "net.pt"), *sets, architecture="resnet18", size=32)
            window.ood.sidebar.show_request(request)
            window.ood.commands.run()

        growth(f"{ROUNDS} rounds of loading and fitting", window, [load] * ROUNDS)
        for number in range(2):
            np.savez(folder / str(number), x=rng.integers(256, size=(40, 32, 32, 3), dtype="u1"))
        window.tabs.select(2)
        growth(f"{MODELS} changes of model", window, [change_model] * MODELS)
        assert window.ood.evaluation is not None
        window.jobs.shut_down(5000)
    application.quit()


def monkey():
    """Twenty windows, each closed in the middle of a job after 500 actions."""
    length = {
        "NOISESCOPE_TEST_ACTIONS": "500",
        "NOISESCOPE_TEST_SEEDS": " ".join(map(str, range(20))),
    }
    test = Path(__file__).parents[1] / "app" / "test_monkey.py"
    command = [sys.executable, "-m", "pytest", "-q", "--dist", "load", test]
    subprocess.run(command, env=os.environ | length, check=True)


def main():
    for part in ("fuzz", "kills", "kills_while_voting", "memory"):
        in_new_process("from benchmarks import endurance_figures", f"endurance_figures.{part}()")
    monkey()
