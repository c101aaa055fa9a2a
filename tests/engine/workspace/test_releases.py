"""What an earlier release saved opens whole."""

import json
import shutil
import zipfile
from dataclasses import dataclass, is_dataclass
from io import BytesIO
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from noisescope.engine import ood
from noisescope.engine.archive import Format
from noisescope.engine.archive.decoding import hints_of
from noisescope.engine.archive.encoding import saved_fields
from noisescope.engine.archive.records import Record, converted, renamed
from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking import Settings
from noisescope.engine.ranking.files.drafts import open_table
from noisescope.engine.ranking.files.saved_readings import SavedReadings
from noisescope.engine.ranking.study import Decision
from noisescope.engine.workspace import file as workspace
from noisescope.engine.workspace.contents import Locations, Workspace
from noisescope.engine.workspace.records import FORMAT, RECORDS
from support.releases import RELEASES, VERSION_1

ANSWERS = json.loads((VERSION_1 / "answers.json").read_text())


def test_an_audit_keeps_its_settings_decisions_and_notes():
    opened = workspace.read(VERSION_1 / "audit.noisescope", UNWATCHED)[0]
    outliers, judges, detection = opened.tabs
    study = judges.study
    assert study.settings == Settings("crowd-bt", "drop", True, "alternating", "random")
    assert study.decisions == {
        "Albatross": Decision("leave-out", "Clicked at random."),
        "Cuckoo": Decision("retrain", "Misread “better”"),
        "Finch": Decision(None, "=ask"),
    }
    assert (study.left_out, study.trusted) == ({"Albatross"}, {"Ibis"})
    assert (study.where, judges.coded) == (("scene", "day"), True)
    assert (outliers.curves.lesson, outliers.images_view) == (("prior", "strong"), "weight-maps")
    assert (detection.focus.view, detection.request.detectors) == ("mistakes", ("msp", "knn"))
    assert [scene.curves.lesson for scene in opened.courses[0].scenes[:4]] == [
        ("leverage", "far-out"),
        ("tails", "cauchy"),
        ("anscombe", "noise"),
        ("overfitting", "200-points"),
    ]


def contents_of(packed):
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        return json.loads(archive.read("contents.json"))


def plain_values(contents):
    """Each record's numbers and texts, without what merely points at another record."""
    found = set()
    for record in contents["objects"]:
        own = {key: value for key, value in record.items() if key not in ("is", "version")}
        texts = (json.dumps(value, sort_keys=True) for value in own.values())
        found |= {text for text in texts if '"object"' not in text and '"member"' not in text}
    return found


@pytest.mark.parametrize(
    "path", sorted(RELEASES.glob("*/*.noisescope")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_saving_an_old_workspace_again_loses_no_record_and_no_value(path):
    packed, roots = path.read_bytes(), {"locations": Locations, "workspace": Workspace}
    read = {key: FORMAT.unpack(packed, "", (key, kind), UNWATCHED) for key, kind in roots.items()}
    old, new = contents_of(packed), contents_of(FORMAT.pack(read, UNWATCHED))
    later = {"judges.collecting", "workspace.course", "workspace.slide"}  # Defaults, and wrappers.
    later |= {"judges.marking", "judges.labelling"} if old["version"] == 1 else set()
    later -= {each["is"] for each in old["objects"]}
    kept = [each for each in new["objects"] if each["is"] not in later]
    assert len(kept) == len(old["objects"])
    as_keys = {text.lower().replace(" ", "-") for text in plain_values(new)}
    lost = plain_values(old) - plain_values(new)
    assert not {text for text in lost if text.lower().replace(" ", "-") not in as_keys}


def classes_under(hint, found):
    if not is_dataclass(hint) or hasattr(hint, "saved_as"):
        for part in get_args(hint):
            classes_under(part, found)
    elif hint not in found:
        found.add(hint)
        for each in saved_fields(hint):
            classes_under(hints_of(hint)[each.name], found)
    return found


def test_every_class_that_can_be_stored_has_a_key_of_its_own():
    assert classes_under(tuple[Workspace, Locations], set()) == RECORDS.keys()
    assert len({record.key for record in RECORDS.values()}) == len(RECORDS)


@dataclass(frozen=True)
class Before:
    remark: str
    view: str


@dataclass(frozen=True)
class After:
    note: str
    view: str
    added: int = 7


def test_migrations_run_in_turn_and_a_forgotten_one_is_refused():
    def read(*migrations):
        later = Format("test", {After: Record("kept", *migrations)}, [])
        return later.unpack(packed, "old", ("root", After), UNWATCHED)

    first = Format("test", {Before: Record("kept")}, [])
    packed = first.pack({"root": Before("Late", "Pairs")}, UNWATCHED)
    assert read(renamed("remark", "note"), converted("note", str.upper)) == After("LATE", "Pairs")
    with pytest.raises(InputError, match="holds “kept: remark”"):
        read()


@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_trained_model_gives_the_same_scores(name):
    answer, sets = ANSWERS["models"][name], (VERSION_1 / "stripes.npz", (VERSION_1 / "noise.npz",))
    request = ood.Request(str(VERSION_1 / name), *sets, detectors=(answer["detector"],))
    assert ood.evaluate(request).best.unfamiliar == pytest.approx(answer["scores"], rel=1e-4)


def test_a_saved_detector_gives_the_same_scores(tmp_path):
    files = []
    for number, pixels in enumerate(np.load(VERSION_1 / "noise.npz")["x"]):
        Image.fromarray(pixels).save(path := tmp_path / f"{number}.png")
        files.append(path)
    detector = ood.load_detector(VERSION_1 / "detector.npz")
    verdicts = detector.check(files, model=str(VERSION_1 / "outlier-exposure.safetensors"))
    assert detector.threshold == ANSWERS["detector"]["threshold"]
    assert [each.score for each in verdicts] == pytest.approx(
        ANSWERS["detector"]["scores"], rel=1e-4
    )


def test_remembered_readings_still_apply_and_a_newer_file_is_left_alone(write, tmp_path):
    table = open_table(write("who,p,q,pick\nann,A,B,0\nann,B,C,1\n"), None, UNWATCHED)
    memory = SavedReadings(
        path := shutil.copy(VERSION_1 / "readings.json", tmp_path / "readings.json")
    )
    proposal = memory.propose(table)
    assert (proposal.remembered, proposal.reading.judge) == (True, "who")
    assert proposal.reading.meanings == {"0": "right", "1": "left"}
    path.write_text(newer := '{"version": 2, "readings": []}')
    memory.remember(table, proposal.reading)
    assert path.read_text() == newer


def test_version_2_keeps_a_screening():
    found = workspace.read(RELEASES / "2" / "screening.noisescope", UNWATCHED)[0].tabs[2].screening
    answer = json.loads((RELEASES / "2" / "screening.json").read_text())
    assert (found.scores.tolist(), found.threshold) == (answer["scores"], answer["threshold"])
    assert (found.mark_of(0), found.at(0.1).threshold) == ("familiar", found.threshold)


def test_version_2_keeps_answers_to_tasks_marks_and_work_that_was_set_aside():
    opened = workspace.read(RELEASES / "2" / "every-record.noisescope", UNWATCHED)[0]
    labelling, marking = (each.ready(UNWATCHED).analysis for each in opened.set_aside)
    labels = labelling.labels
    assert (labels.basis[0], labels.left_wins[0], np.count_nonzero(labels.basis)) == (2, False, 2)
    assert labelling.study.labelling.least_confidence == 0.9
    assert (marking.marks.scale.title, marking.item_join.matched) == ("Mark", 40)
