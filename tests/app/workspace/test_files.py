import errno
import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from noisescope.engine.ood import Request, evaluate
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace import file as workspace
from support import releases
from support.driver import texts, tile_text

VERSION_1 = releases.VERSION_1 / "every-record.noisescope"
ANSWERS = QMessageBox.StandardButton


def shown(window):
    judges, curves = window.judges, window.outliers.curves
    tables = [texts(judges.view.judges.table, t) for t in ("Judge", "Verdict", "")]
    words = [page.headline.text() + page.caption.text() for page in (curves, judges, window.ood)]
    return (
        tables,
        words,
        judges.view.details.judge.decision.note.text(),
        curves.scene.points.y.tolist(),
    )


def edited(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(contents := json.loads(members["contents.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"contents.json": json.dumps(contents)}).items():
            archive.writestr(name, content)


def test_all_three_tabs_come_back_with_no_source_file(
    window, user, audit, votes, picks, another, write
):
    curves = user.go_to(window.outliers).curves
    user.drop(points := write("day,n,t\n2024-01-01,1,5\n2024-01-02,2,4\n2024-01-04,4,2\n"))
    user.choose(curves.sidebar.points.y_column, "t")
    user.click(curves.canvas, (curves.canvas.area.topLeft() + QPointF(40, 90)).toPoint())
    user.menu("Lesson: Thresholds")
    view = window.ood.view
    user.click(view.roc, view.roc.to_pixel(0.3, 0.7).toPoint())
    user.click(view.views.buttons["mistakes"])
    picks(votes.with_name("all"))
    user.menu("Save the workspace")
    votes.unlink()
    points.unlink()

    there, visitor = another()
    visitor.drop(votes.with_name("all.noisescope"))
    assert shown(there) == shown(window)
    assert (there.page, there.windowTitle()) == (there.ood, "all[*] – Noisescope")
    assert there.ood.card.lesson is window.ood.card.lesson
    assert there.ood.state.selection.threshold.counts == view.state.selection.threshold.counts
    before, after = (each.ood.view.mistakes.tiles for each in (window, there))
    assert tile_text(after, 0) == tile_text(before, 0)
    assert after.picture(0) == before.picture(0) is not None
    assert not there.file.has_unsaved_work
    visitor.go_to(there.outliers)
    visitor.choose(there.outliers.curves.sidebar.points.y_column, "n")
    assert there.outliers.curves.scene.points.y.tolist() == [1, 2, 4]


def test_a_moved_source_is_noticed_and_located(window, user, saved, votes, picks, tmp_path):
    before, moved = shown(window), votes.rename(tmp_path / "renamed.csv")
    user.drop(saved)
    assert window.sources.text.startswith("votes.csv is no longer in ")
    picks(moved)
    user.click(window.sources.remedy_button)
    assert not window.sources.isVisible()
    assert [file.source for file in window.judges.study.files] == [moved]
    assert shown(window) == before


def test_sources_that_moved_with_the_workspace_are_found(window, user, saved, tmp_path):
    folder = saved.parent.rename(tmp_path / "Übung 2")
    user.drop(folder / saved.name)
    assert not window.sources.isVisible()
    assert window.judges.study.files[0].source == folder / "votes.csv"


def test_a_changed_source_is_read_again_only_on_request(window, user, saved, votes):
    count, decisions = len(window.judges.analysis.audit.votes), window.judges.study.decisions
    votes.write_text("\n".join(votes.read_text().splitlines()[:-10]))
    user.drop(saved)
    assert window.sources.text.startswith("votes.csv has changed.")
    assert len(window.judges.analysis.audit.votes) == count
    user.click(window.sources.remedy_button)
    assert len(window.judges.analysis.audit.votes) == count - 10
    assert window.judges.study.decisions == decisions


def test_unsaved_work_is_asked_about(window, user, audit, answer, picks, tmp_path):
    asked = answer(ANSWERS.Cancel)
    assert not window.close()
    user.menu("New workspace")
    assert len(asked) == 2
    assert audit.study.decisions
    answer(ANSWERS.Save)
    picks("")
    assert not window.close()
    picks(tmp_path / "last")
    window.close()
    user.settle()
    assert not window.isVisible()
    assert (tmp_path / "last.noisescope").exists()


def test_looking_at_examples_is_not_work(window, user, answer):
    asked = answer(ANSWERS.Cancel)
    for lesson in ("Heavy tails", "A noisy judge"):
        user.menu(f"Lesson: {lesson}")
    assert window.close()
    assert not asked


def test_a_full_disk_leaves_the_old_file_and_the_window(window, user, saved, answer, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    content = saved.read_bytes()
    user.tick(window.judges.view.details.judge.decision.trusted)
    monkeypatch.setattr(os, "fsync", full)
    answer(ANSWERS.Save)
    window.close()
    user.settle()
    assert window.isVisible()
    assert "No space left" in window.faults.text
    assert saved.read_bytes() == content
    assert sorted(path.name for path in saved.parent.iterdir()) == ["votes.csv", saved.name]


def test_work_is_offered_back_only_after_a_crash(window, user, audit, another, answer):
    window.recovery.keep()
    user.settle()
    assert not another()[0].recovery.isVisible()  # The first window still has it.
    left = shutil.copy(window.recovery.copy, window.recovery.copy.with_stem("crashed"))
    there, visitor = another()
    visitor.click(there.recovery.remedy_button)
    assert shown(there) == shown(window)
    assert there.file.has_unsaved_work
    assert there.recovery.copy.exists()
    assert not Path(left).exists()
    answer(ANSWERS.Discard)
    assert there.close()
    assert not there.recovery.copy.exists()


def newer(contents):
    contents["version"] += 1


def another_class(contents):
    contents["objects"][-1]["is"] = "Popen"


def another_field(contents):
    next(each for each in contents["objects"] if each["is"] == "judges.decision")["reason"] = "?"


def newer_record(contents):
    contents["objects"][-1]["version"] += 1


def wrong_kind(contents):
    next(each for each in contents["objects"] if each["is"] == "judges.study")["left_out"] = 7


def parts_that_do_not_fit(contents):
    points = next(each for each in contents["objects"] if each["is"] == "judges.file")
    points["outcome"] = next(each for each in contents["objects"] if each["is"] == "curves.points")[
        "x"
    ]
    points["count"] = points["outcome"]


def test_a_file_that_cannot_be_opened_changes_nothing(window, user, saved, tmp_path):
    content, study, bad = saved.read_bytes(), window.judges.study, tmp_path / "bad.noisescope"
    flipped = content[:200] + bytes([content[200] ^ 1]) + content[201:]
    for spoiled, change, message in (
        (b"", None, "is empty"),
        (b"x,y\n1,2\n", None, "is not a Noisescope workspace"),
        (content[:-30], None, "is damaged"),
        (flipped, None, "is damaged"),
        (content, newer, "was saved by a newer Noisescope"),
        (content, another_class, "holds “Popen”"),
        (content, another_field, "holds “judges.decision: reason”"),
        (content, newer_record, "holds “workspace, version 3”"),
        (content, wrong_kind, "is damaged"),
        (content, parts_that_do_not_fit, "is damaged"),
    ):
        bad.write_bytes(spoiled)
        if change:
            edited(bad, change)
        window.faults.clear()
        user.drop(bad)
        assert window.faults.text.startswith(f"bad.noisescope {message}")
        assert (window.judges.study, window.file.path) == (study, saved)


def test_a_workspace_runs_no_code_and_grants_no_trust(window, user, picks, another, tmp_path):
    def trust_it(contents):
        for each in contents["objects"]:
            each |= {"trust": True} if each["is"] == "ood.request" else {}

    (tmp_path / "net.py").write_text(
        f"from torch import nn\nopen({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "def build_model(): return nn.Sequential(nn.AdaptiveAvgPool2d(2), nn.Flatten())"
    )
    for name, top in (("dark", 60), ("bright", 256)):
        np.savez(
            tmp_path / name, x=np.random.default_rng(0).integers(top, size=(9, 8, 8), dtype="u1")
        )
    user.drop(tmp_path / "net.py", tmp_path / "dark.npz", tmp_path / "bright.npz")
    user.click(window.ood.problem.remedy_button)
    picks(path := tmp_path / "model.noisescope")
    user.menu("Save the workspace")
    (tmp_path / "ran").unlink()
    edited(forged := shutil.copy(path, path.with_stem("forged")), trust_it)
    there, visitor = another()
    visitor.drop(forged)
    assert "holds “ood.request: trust”" in there.faults.text
    visitor.drop(path)
    assert there.ood.headline.text() == window.ood.headline.text()
    assert not there.sources.isVisible()
    visitor.click(there.ood.sidebar.run_button)
    assert "can run any code" in there.ood.problem.text
    assert not (tmp_path / "ran").exists()


def test_recent_files_folders_size_and_theme_are_remembered(
    window, user, saved, votes, another, monkeypatch
):
    user.menu("Dark")
    window.resize(790, 640)
    size = window.size()
    assert window.close()
    there, visitor = another()
    assert (there.height(), there.appearance.chosen) == (size.height(), "dark")
    starts = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *a: starts.append(a[2]) or ("", ""))
    visitor.menu("Open a workspace")
    assert starts == [str(saved.parent)]
    there.menus.recent.aboutToShow.emit()
    assert [each.text() for each in there.menus.recent.actions()] == [
        "work.noisescope (study)",
        "votes.csv (study)",
    ]
    visitor.menu("work.noisescope")
    assert there.file.path == saved


def test_a_scene_is_saved_with_the_workspace(window, user, saved, another, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("R&D", True))
    user.menu("Keep this scene")
    assert window.file.has_unsaved_work
    before = shown(window)
    user.menu("A simulated crowd")
    window.session.discard(window.session.waiting(window.judges))
    user.menu("Save the workspace")
    there, visitor = another()
    visitor.drop(saved)
    assert there.judges.sidebar.cards.votes.name.text().startswith("Simulated crowd")
    (course,) = there.session.courses
    assert [slide.title for slide in course.slides] == ["R&D"]
    there.lecture.show(course, 0)
    visitor.settle()
    assert shown(there) == before


def test_a_version_1_file_opens_whole(window, user):
    user.drop(VERSION_1)
    curves, judges, ood = window.outliers.curves, window.judges, window.ood
    assert curves.sidebar.points.card.button.accessibleName().endswith("csv, 5 points, edited")
    assert curves.outcome.fits.by_loss["squared"].coefficients == pytest.approx(
        np.polyfit([1, 2, 3, 4, 5], [2, 4, 6, 9, 0], 1)[::-1]
    )
    assert window.outliers.images.comparison.errors.keys() >= {"l2", "welsch"}
    assert judges.sidebar.cards.votes.fact.text() == "28 votes · 3 items"
    assert (judges.study.left_out, judges.study.known.name) == ({"cy"}, "truth.csv")
    assert judges.view.details.judge.decision.note.text() == "Ünsure"
    assert {"MSP", "MSP after Outlier Exposure"} < {
        r.detector.label for r in ood.state.selection.ranked
    }
    assert "is no longer in" in window.sources.text
    course = window.lecture.course
    assert [slide.title for slide in course.slides] == ["Paper", "One class", "Curve"]
    for place in (1, 2):
        window.lecture.show(course, place)
        user.settle()
    assert texts(ood.training.one_class.table, "Familiar") == ["0", "1", "Mean"]
    assert curves.scene.data.generator.curve == "wave"


def test_a_model_that_a_version_1_file_encloses_still_runs(tmp_path):
    (trial,) = workspace.read(VERSION_1, UNWATCHED)[0].tabs[2].experiment.trials
    sets = trial.after.familiar, *trial.after.unfamiliar.values()
    for number, scored in enumerate(sets):
        np.savez(tmp_path / str(number), x=scored.stored_images.pixels)
    request = Request(
        str(trial.trained.path), tmp_path / "0.npz", (tmp_path / "1.npz",), None, ("msp",)
    )
    assert evaluate(request).best.unfamiliar == pytest.approx(trial.after.best.unfamiliar, abs=1e-5)


def test_a_new_file_in_a_folder_of_judges_is_noticed(window, user, write, picks, tmp_path):
    for name in ("ann", "bob"):
        folder = write("winner,loser\nA,B\nB,C\n", f"v1.2/{name}.csv").parent
    user.go_to(window.judges)
    user.drop(folder)
    picks(tmp_path / "work")
    user.menu("Save the workspace")
    picks(folder := folder.rename(tmp_path / "v1.3"))
    (folder / "cy.csv").write_text("winner,loser\nC,A\n")
    user.drop(tmp_path / "work.noisescope")
    user.click(window.sources.remedy_button)
    assert window.sources.text.startswith("v1.3 has changed.")
    user.click(window.sources.remedy_button)
    assert window.judges.analysis.audit.votes.judges == ("ann", "bob", "cy")


def test_a_change_that_fails_after_the_save_does_not_spoil_the_file(window, user, saved, votes):
    study, digest = window.judges.study, hashlib.sha256(votes.read_bytes()).hexdigest()
    assert workspace.read(saved, UNWATCHED)[0].tabs[1].study.files[0].sha256 == digest
    window.judges.state.change(left_out=frozenset(window.judges.analysis.audit.votes.judges))
    user.menu("Save the workspace")
    reopened = workspace.read(saved, UNWATCHED)[0].tabs[1].study
    assert (reopened.left_out, reopened.decisions) == (study.left_out, study.decisions)
    user.menu("Save the workspace")
    user.menu("New workspace")
    assert not window.judges.study.files
    assert not any(page.history and page.history.can_undo for page in window.pages)


def test_saving_while_another_workspace_opens_does_both(window, user, saved, audit, answer):
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    answer(ANSWERS.Discard)
    window.file.open(VERSION_1)
    user.menu("Save the workspace")
    assert window.file.path == VERSION_1
    (decision,) = workspace.read(saved, UNWATCHED)[0].tabs[1].study.decisions.values()
    assert decision.note == "=<b>late again"
