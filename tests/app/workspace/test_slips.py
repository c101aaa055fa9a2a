"""No ordinary slip loses work."""

import os
import shutil
from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace import file as workspace
from noisescope.resources import OOD_EXAMPLE
from support import releases

VERSION_1 = releases.VERSION_1 / "every-record.noisescope"
ANSWERS = QMessageBox.StandardButton


def notes_in(path):
    study = workspace.read(path, UNWATCHED)[0].tabs[1].study
    return [decision.note for decision in study.decisions.values()]


@pytest.mark.parametrize("slip", ["other votes", "the same votes afresh"])
def test_a_save_never_puts_other_data_in_an_audits_place(
    window, user, saved, votes, write, answer, monkeypatch, slip
):
    content, asked = saved.read_bytes(), answer(ANSWERS.Save)
    user.drop(write("winner,loser\nA,B\nB,C\n") if slip == "other votes" else votes)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (a[2], ""))
    user.menu("Save the workspace")
    assert "holds work of yours" in asked[-1]
    assert saved.read_bytes() == content
    assert window.file.path == saved.with_stem("work 2")


def test_a_save_never_puts_a_lesson_in_the_place_of_points_or_results(
    window, user, write, picks, tmp_path
):
    user.drop(write("x,y\n1,2\n2,4\n3,7\n4,8\n"))
    picks(path := tmp_path / "points.noisescope")
    user.menu("Save the workspace")
    user.menu("Lesson: Heavy tails")
    user.menu("Save the workspace")
    opened = workspace.read(path, UNWATCHED)[0]
    assert opened.tabs[0].curves.points.y.tolist() == [2, 4, 7, 8]

    old, again = (workspace.read(VERSION_1, UNWATCHED)[0] for _ in range(2))
    assert not again.displaces(old)
    assert replace(
        again, tabs=(*again.tabs[:2], opened.tabs[2]), courses=(), presenting=None
    ).displaces(old)


def test_a_located_source_is_the_same_work(window, user, saved, votes, picks, answer, tmp_path):
    asked, moved = answer(ANSWERS.Cancel), votes.rename(tmp_path / "renamed.csv")
    user.drop(saved)
    picks(moved)
    user.click(window.sources.remedy_button)
    user.menu("Save the workspace")
    assert not asked
    assert workspace.read(saved, UNWATCHED)[0].tabs[1].study.files[0].source == moved


def test_two_windows_do_not_overwrite_each_other(user, audit, saved, another, answer):
    there, visitor = another()
    visitor.drop(saved)
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    user.menu("Save the workspace")
    asked = answer(ANSWERS.Cancel)
    visitor.tick(there.judges.view.details.judge.decision.trusted)
    visitor.menu("Save the workspace")
    assert "changed by another window" in asked[0]
    assert notes_in(saved) == ["=<b>late again"]


def test_the_version_before_the_last_save_can_be_opened(window, user, audit, saved):
    user.menu("Open the version before")
    assert "no earlier version" in window.faults.text
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    for _ in range(2):  # A save that changes nothing keeps the earlier version.
        user.menu("Save the workspace")
    user.menu("Open the version before")
    assert [each.note for each in audit.study.decisions.values()] == ["=<b>late"]
    assert (window.file.path, notes_in(saved)) == (None, ["=<b>late again"])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_private_file_stays_private_and_a_link_stays_a_link(user, audit, saved, tmp_path):
    real = saved.rename(tmp_path / "real.noisescope")
    real.chmod(0o600)
    saved.symlink_to(real)
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    user.menu("Save the workspace")
    assert saved.is_symlink()
    assert notes_in(real) == ["=<b>late again"]
    assert [each.stat().st_mode & 0o777 for each in tmp_path.glob("real.*")] == [0o600, 0o600]


def test_cancelling_a_refit_keeps_the_notes_typed_meanwhile(window, user, audit):
    detail, left_out = audit.view.details.judge.decision, audit.study.left_out
    audit.state.change(left_out=frozenset())
    detail.note.insert(" again")
    window.status.cancel()
    user.settle()
    assert audit.study.left_out == left_out
    assert [each.note for each in audit.study.decisions.values()] == ["=<b>late again"]
    assert detail.note.text() == "=<b>late again"
    user.menu("Undo")
    assert detail.note.text() == "=<b>late"


@pytest.mark.parametrize("detour", ["Lesson: A noisy judge", "A simulated crowd"])
def test_a_lesson_sits_beside_an_audit(window, user, audit, saved, detour):
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    study = audit.study
    user.menu(detour)
    assert audit.sidebar.cards.votes.name.text().startswith("Simulated crowd")
    assert window.set_aside.text.startswith("Your work on votes.csv is set aside.")
    user.go_to(window.outliers)
    assert not window.set_aside.isVisible()
    user.go_to(audit)
    user.menu("Lesson: A noisy judge")
    user.menu("Save the workspace")
    assert notes_in(saved) == ["=<b>late again"]
    assert not window.file.has_unsaved_work
    user.click(window.set_aside.remedy_button)
    assert (audit.study, audit.card.lesson) == (study, None)
    assert audit.view.details.judge.decision.note.text() == "=<b>late again"
    assert not window.set_aside.isVisible()


def test_undo_also_leads_back_from_a_lesson(window, user, audit, saved):
    user.menu("Lesson: A noisy judge")
    user.menu("Undo")
    assert not window.set_aside.isVisible()
    user.pick_row(audit.view.judges.table, 2)
    QTest.keyClicks(audit.view.details.judge.decision.note, " again")
    user.menu("Save the workspace")
    assert notes_in(saved) == ["=<b>late again"]
    assert workspace.read(saved, UNWATCHED)[0].set_aside == ()


def test_work_begun_while_other_work_waits_is_kept_beside_it(user, audit, saved, write, another):
    user.menu("Lesson: A noisy judge")
    user.drop(write("winner,loser\nA,B\nB,C\n", "second.csv"))
    user.menu("Save the workspace")
    there, visitor = another()
    visitor.drop(saved)
    for name, waiting in (("second.csv", "votes.csv"), ("votes.csv", "second.csv")) * 2:
        assert there.judges.sidebar.cards.votes.name.text().startswith(name)
        assert there.set_aside.text.startswith(f"Your work on {waiting} is set aside.")
        assert bool(there.judges.study.decisions) == (name == "votes.csv")
        visitor.click(there.set_aside.remedy_button)


def test_work_that_is_set_aside_is_discarded_only_after_asking(window, user, audit, answer):
    user.menu("Lesson: A noisy judge")
    asked = answer(ANSWERS.Cancel)
    user.click(window.set_aside.other_button)
    assert not window.close()
    assert (len(asked), window.set_aside.isVisible()) == (2, True)
    answer(ANSWERS.Discard)
    user.click(window.set_aside.other_button)
    assert not window.set_aside.isVisible()
    assert not window.file.has_unsaved_work


def test_work_stays_set_aside_if_its_fit_is_cancelled_on_the_way_back(window, user, audit):
    audit.state.change(trusted=frozenset(audit.analysis.audit.votes.judges[:1]))
    study = audit.study
    user.menu("Lesson: A noisy judge")
    window.set_aside.remedy_button.click()
    window.status.cancel()
    user.settle()
    assert audit.sidebar.cards.votes.name.text().startswith("Simulated crowd")
    user.click(window.set_aside.remedy_button)
    assert audit.analysis.study is study


def test_a_lesson_sits_beside_points(window, user, write):
    curves = window.outliers.curves
    user.drop(write("x,y\n1,2\n2,4\n3,7\n4,8\n", "mine.csv"))
    user.tick(curves.sidebar.unlock)
    user.click(curves.sidebar.tray)
    points = curves.scene.points
    for lesson in ("Heavy tails", "Overfitting"):
        user.menu(f"Lesson: {lesson}")
        user.click(curves.sidebar.tray)
    assert window.set_aside.text.startswith("Your work on mine.csv")
    user.click(window.set_aside.remedy_button)
    assert (curves.scene.points, window.set_aside.isVisible()) == (points, False)


def test_the_ood_form_is_work_even_before_it_is_run(window, user, picks, another, tmp_path):
    form = user.go_to(window.ood).sidebar
    user.drop(model := shutil.copy(OOD_EXAMPLE / "garment-net.safetensors", tmp_path))
    assert window.file.has_unsaved_work
    picks(path := tmp_path / "form.noisescope")
    user.menu("Save the workspace")
    assert not window.file.has_unsaved_work
    user.drop(familiar := shutil.copy(OOD_EXAMPLE / "digits.npz", tmp_path))
    assert window.file.has_unsaved_work
    user.menu("Garments against")
    user.menu("Save the workspace")
    user.click(window.set_aside.remedy_button)
    there, visitor = another()
    visitor.drop(path)
    for each in (form, there.ood.sidebar):
        assert (each.model.text, each.familiar.text) == (model, familiar)
    assert not there.file.has_unsaved_work


def test_a_note_typed_during_a_refit_that_fails_is_in_the_saved_file(window, user, audit, saved):
    audit.state.change(left_out=frozenset(audit.analysis.audit.votes.judges))
    audit.view.details.judge.decision.note.insert(" again")
    user.menu("Save the workspace")
    assert notes_in(saved) == ["=<b>late again"]


def test_a_note_that_is_typed_while_a_workspace_opens_is_asked_about(
    window, user, audit, saved, answer
):
    window.file.open(VERSION_1)
    audit.view.details.judge.decision.note.insert(" again")
    asked = answer(ANSWERS.Cancel)
    user.settle()
    assert (asked, window.file.path) == (["Save your work in work.noisescope first?"], saved)
    assert audit.view.details.judge.decision.note.text().endswith("again")


def test_an_example_that_is_slow_to_make_still_sets_the_audit_aside(window, user, audit):
    audit.examples()["Marking essays"]()
    window.session.review()
    user.settle()
    assert window.set_aside.text.startswith("Your work on votes.csv")
