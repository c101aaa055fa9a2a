"""The three ways to screen a folder, and what comes out of them."""

import csv
import io
import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from noisescope.app.main import main
from noisescope.engine.document import Listing, Paragraph, Thumbnails
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request, evaluate, load_detector, screen
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.inference import passes
from noisescope.engine.ood.reports.screening import export_screening, screening_report
from noisescope.engine.ood.screening import screen as screening
from noisescope.engine.ood.screening.copies import copy_flagged
from noisescope.engine.ood.screening.pictures import heat_map, picture_of, portable, smoothed
from noisescope.engine.ood.torch_backend.forward import Runner
from noisescope.engine.progress import UNWATCHED, Cancelled, Progress
from support.defects import peak_is_on, surface, write_defects
from support.ood import good_and_new, write_example
from support.releases import RELEASES, VERSION_1

MODEL = example_request().model


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return good_and_new(tmp_path_factory.mktemp("Prüfung"))


@pytest.fixture(scope="module")
def found(sets):
    return screen(Request(MODEL, sets[0]), sets[1])


def by_file(verdicts):
    return {each.file: (pytest.approx(each.score, rel=1e-4), each.unfamiliar) for each in verdicts}


def test_strays_come_first_and_a_bad_file_is_named(found, sets):
    assert all("stray" in each.file for each in found.verdicts[:5])
    assert sum("stray" in each.file and each.unfamiliar for each in found.verdicts) == 6
    assert (len(found), found.flagged < 15, found.drifted) == (66, True, False)
    assert [each.file for each in found.skipped] == [str(sets[1] / "broken.jpg")]
    assert (
        found.headline
        == f"{found.flagged} of 66 images look unfamiliar; no sign of drift in the rest"
    )


def test_a_folder_of_another_kind_has_drifted(sets, tmp_path):
    shoes = write_example(tmp_path, "shoes-and-bags", range(30))
    assert screen(Request(MODEL, sets[0]), shoes).headline.endswith("as a whole has drifted")


@pytest.mark.parametrize("key", ["knn", "mahalanobis", "energy", "odin", "patches"])
def test_the_export_the_saved_detector_and_check_share_one_threshold(sets, tmp_path, key):
    found = screen(Request(MODEL, sets[0], detectors=(key,)), sets[1]).at(0.1)
    found.saved_detector().save(tmp_path / "d.npz")
    again = screen(Request(str(tmp_path / "d.npz"), cache=False), sets[1])
    assert (again.threshold, again.false_alarms, again.rate) == (found.threshold, 0.1, found.rate)
    assert by_file(again.verdicts) == by_file(found.verdicts)
    assert again.familiar.file(again.nearest[0, 0]).startswith(str(sets[0]))
    files = [each.file for each in found.verdicts]
    assert by_file(load_detector(tmp_path / "d.npz").check(files)) == by_file(found.verdicts)
    export_screening(found, tmp_path / "list.csv")
    *rows, last = csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines())
    assert [(row["File"], row["Unfamiliar"] == "yes") for row in rows] == [
        (each.file, each.score >= found.threshold) for each in found.verdicts
    ]
    assert last["Skipped"] == "It is damaged, or not an image."


def test_check_keeps_its_other_verdicts_when_a_file_is_bad(found, sets):
    files = [sets[1] / "broken.jpg", sets[1] / "odd" / "stray0.png", sets[1] / "gone.png"]
    with pytest.warns(UserWarning, match="Skipped"):
        broken, stray, gone = found.saved_detector().check(files)
    assert (stray.unfamiliar, stray.skipped, np.isnan(broken.score)) == (True, "", True)
    assert ("damaged" in broken.skipped, "not found" in gone.skipped) == (True, True)


def test_one_folder_alone_is_not_fooled_by_copies_of_a_stray(sets, tmp_path):
    folder = shutil.copytree(sets[0], tmp_path / "mixed")
    for number in range(14):
        shutil.copy(sets[1] / "odd" / "stray0.png", folder / f"stray{number}.png")
    found = screen(Request(MODEL), folder)
    assert all("stray" in each.file for each in found.verdicts[:14])
    assert (found.drifted, "least typical" in found.headline) == (None, True)
    with pytest.raises(InputError, match="needs familiar images"):
        found.saved_detector()


def test_a_folder_too_large_to_learn_from_is_still_screened_whole(sets, monkeypatch):
    monkeypatch.setattr(screening, "MOST_FAMILIAR", 40)
    found = screen(Request(MODEL), sets[1])
    assert (len(found), len(found.skipped), found.is_complete) == (66, 1, True)
    assert all("stray" in each.file for each in found.verdicts[:4])


def test_too_few_familiar_images_are_said_plainly_and_copies_do_not_count(sets, tmp_path):
    with pytest.raises(
        InputError, match=r"at least 199 familiar images, and there are 120\. .* 0\.83%"
    ):
        screen(Request(MODEL, sets[0]), sets[1], 0.005)
    for prefix in "abc":
        write_example(tmp_path, "garments", range(9), prefix)
    with pytest.raises(InputError, match="there are 9"):
        screen(Request(MODEL, tmp_path), sets[1], 0.05)
    found = screen(Request(MODEL, tmp_path), sets[1])
    assert (found.false_alarms, "at least 19" in found.warnings[0]) == (0.1, True)
    with pytest.raises(InputError, match="at least 99"):
        export_screening(found.at(0.01), tmp_path / "list.csv")


def test_a_file_in_both_sets_is_never_its_own_neighbour(sets):
    found = screen(Request(MODEL, sets[1]), sets[1] / "odd")
    assert (found.flagged, len(found.familiar.rows)) == (6, 60)


def test_results_come_in_parts_and_a_cancelled_run_resumes(found, sets, tmp_path, monkeypatch):
    monkeypatch.setenv("NOISESCOPE_CACHE", str(tmp_path))
    monkeypatch.setattr(passes, "_SECONDS_A_PART", -1)
    rows, run = Runner.rows, []
    monkeypatch.setattr(Runner, "rows", lambda me, some, *a: run.extend(some) or rows(me, some, *a))
    request, progress, seen = Request(MODEL, sets[0], batch_size=20), Progress(), []
    with pytest.raises(Cancelled):
        screen(
            request, sets[1], None, progress, lambda part: (seen.append(part), progress.cancel())
        )
    assert (len(seen[0]), seen[0].headline.endswith(" so far, with 47 to go")) == (20, True)
    with pytest.raises(InputError, match="not been screened yet"):
        export_screening(seen[0], tmp_path / "list.csv")
    with pytest.raises(InputError, match="not been screened yet"):
        copy_flagged(seen[0], tmp_path / "out")
    run.clear()
    assert by_file(screen(request, sets[1]).verdicts) == by_file(found.verdicts)
    assert len(run) == 46


def test_copies_follow_the_marks_and_replace_nothing(found, sets, tmp_path):
    before = sorted(sets[1].rglob("*"))
    marked = found.marked(0, "familiar").marked(65, "unfamiliar")
    (tmp_path / "odd").mkdir()
    (taken := tmp_path / found.name(1)).write_text("mine")
    for _ in range(2):
        assert copy_flagged(marked, tmp_path) == found.flagged
    names = {each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*.png")}
    expected = {found.name(place) for place in (*range(1, found.flagged), 65)}
    assert names == expected | {found.name(1).replace(".png", " (2).png")}
    assert (taken.read_text(), sorted(sets[1].rglob("*"))) == ("mine", before)
    with pytest.raises(InputError, match="outside new"):
        copy_flagged(found, sets[1] / "flagged")


def test_a_workspace_shows_and_copies_files_only_while_they_are_the_screened_ones(sets, tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    for file in (sets[1] / "odd").iterdir():
        Image.open(file).resize((90, 60)).save(folder / file.name)
    same, changed = (portable(screen(Request(MODEL, sets[0]), folder), UNWATCHED) for _ in "ab")
    assert picture_of(same.images, 0, 900, None).size == (90, 60)
    assert copy_flagged(same, tmp_path / "out") == same.flagged > 0
    write_example(folder, "garments", range(6), "stray")
    assert picture_of(changed.images, 0, 900, None).size == (28, 28)
    with pytest.raises(InputError, match="inbox has changed"):
        copy_flagged(changed, tmp_path / "out")


def test_drift_that_may_be_only_another_export_says_so(sets, tmp_path):
    for file in write_example(tmp_path / "png", "shoes-and-bags", range(30)).iterdir():
        Image.open(file).resize((90, 90)).save(tmp_path / "png" / f"{file.stem}.jpg")
        file.unlink()
    (warning,) = screen(Request(MODEL, sets[0]), tmp_path / "png").warnings
    assert "size (about 28 pixels against 90) and format (PNG against JPEG)" in warning


def test_a_listed_file_beside_the_lists_folder_keeps_its_whole_path(sets, tmp_path):
    inside = write_example(tmp_path / "in", "garments", range(200, 202))
    beside = write_example(tmp_path / "inbox", "patterns", [0]) / "0.png"
    (inside / "list.txt").write_text(f"200.png\n201.png\n{beside}\n")
    found = screen(Request(MODEL, sets[0]), inside / "list.txt")
    assert {*map(found.name, range(3))} == {"200.png", "201.png", beside.as_posix()}


def test_the_report_counts_the_marks_and_has_no_empty_column(found):
    def parts(screening, kind):
        return [each for each in screening_report(screening).blocks if isinstance(each, kind)]

    assert "Marked as" not in [each.title for each in parts(found, Listing)[0].fields]
    marked = found.marked(0, "familiar").marked(1, "familiar").marked(65, "unfamiliar")
    said = f"clear 2 of the flagged and add 1, which makes {found.flagged - 1} unfamiliar images."
    assert parts(marked, Paragraph)[1].text.endswith(said)


def test_the_report_shows_the_flagged_images_that_are_at_hand_and_not_cleared(sets, tmp_path):
    def shown(screening):
        rows = (b for b in screening_report(screening).blocks if isinstance(b, Thumbnails))
        return {each.caption: each.jpeg for row in rows for each in row.images}

    found = screen(Request(MODEL, sets[0]), shutil.copytree(sets[1], tmp_path / "new"))
    names, kept = [*map(found.name, range(found.flagged))], portable(found, UNWATCHED)
    assert [*shown(found.marked(0, "familiar"))] == names[1:]
    pictured = Image.open(io.BytesIO(shown(found)[names[0]])).crop((0, 0, 240, 240))
    pictured = np.asarray(pictured.convert("L").resize((28, 28), Image.Resampling.NEAREST), float)
    assert abs(pictured - np.asarray(Image.open(tmp_path / "new" / names[0]))).mean() < 3
    shutil.rmtree(tmp_path / "new")
    assert (shown(found), [*shown(kept)]) == ({}, names)


def test_the_outline_of_few_scores_keeps_their_mass_and_place():
    shares = np.bincount([14, 18, 20, 22, 26], minlength=44) / 5
    outline = smoothed(shares, 5)
    assert (outline.sum(), outline.argmax(), outline[19] > 0.05) == (pytest.approx(1), 20, True)


def test_a_detector_of_any_name_says_where_its_lost_model_may_go(sets, tmp_path):
    (tmp_path / "models").mkdir()
    model = Path(shutil.copy(MODEL, tmp_path / "models"))
    screen(Request(str(model), sets[0]), sets[1]).saved_detector().save(tmp_path / "week")
    lost = model.rename(tmp_path / "lost")
    with pytest.raises(InputError, match="back, or beside the detector's file"):
        screen(Request(str(tmp_path / "week")), sets[1])
    lost.rename(tmp_path / model.name)
    assert len(screen(Request(str(tmp_path / "week")), sets[1])) == 66


def test_exported_embeddings_need_no_model_on_the_command_line(tmp_path, capsys):
    rows = np.random.default_rng(0).normal(1, 0.1, (40, 8))
    rows[7] *= np.tile([1, -1], 4)
    np.savez(tmp_path / "rows", embeddings=rows)
    assert main(["screen", "--images", str(tmp_path / "rows.npz"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["images"][0]["file"].endswith("[7]")


def test_exported_embeddings_are_scored_as_scikit_learn_scores_them(tmp_path):
    good, new = np.random.default_rng(0).normal(1, 1, (2, 64, 8))
    np.savez(tmp_path / "good", embeddings=good)
    np.savez(tmp_path / "new", embeddings=new, files=[f"{n}.jpg" for n in range(64)])
    found = screen(Request(str(tmp_path / "good.npz"), tmp_path / "good.npz"), tmp_path / "new.npz")
    search = NearestNeighbors(n_neighbors=4).fit(normalize(good))
    distances, places = search.kneighbors(normalize(new))
    order = np.argsort(-distances[:, -1])
    assert found.scores == pytest.approx(distances[order, -1], abs=1e-6)
    assert [Path(each.file).name for each in found.verdicts] == [f"{n}.jpg" for n in order]
    assert np.array_equal(found.nearest, places[order, :3])
    assert found.threshold == pytest.approx(np.sort(search.kneighbors()[0][:, -1])[61], abs=1e-6)
    assert found.applicable == ("mahalanobis", "knn")
    found.saved_detector().save(tmp_path / "d.npz")
    assert screen(Request(str(tmp_path / "d.npz")), tmp_path / "new.npz").scores == pytest.approx(
        found.scores
    )
    (tmp_path / "later").mkdir()  # A file of the same name is another set all the same.
    np.savez(later := tmp_path / "later" / "good.npz", embeddings=new)
    assert screen(found.request, later).scores == pytest.approx(found.scores)
    np.savez(tmp_path / "other", embeddings=new[:, :5])
    with pytest.raises(InputError, match="8 features an image, and not 5"):
        screen(Request(str(tmp_path / "d.npz")), tmp_path / "other.npz")


def test_patches_find_small_defects_and_point_at_them(resnet18, tmp_path):
    masks = write_defects(tmp_path, partial(surface, "cloth"), 6, 4, 4)
    found = screen(Request(resnet18, tmp_path / "good", detectors=("patches",)), tmp_path / "new")
    assert {found.name(place) for place in range(4)} == masks.keys()
    assert all(peak_is_on(found.heat[n], masks[found.name(n)]) for n in range(4))
    redness = np.subtract(*np.asarray(heat_map(found, 0, 224), int).T[::2]).T
    assert redness[masks[found.name(0)]].mean() > np.median(redness) + 50


def test_patches_are_evaluated_on_images_outside_their_bank(sets):
    request = Request(MODEL, sets[0], (sets[1] / "odd",), detectors=("patches", "msp"))
    patches, _ = evaluate(request).results
    assert (len(patches.familiar), patches.auroc > 0.95) == (60, True)


def test_a_released_detector_screens_with_the_verdicts_that_it_gave():
    answer = json.loads((VERSION_1 / "answers.json").read_text())["detector"]
    request = Request(str(VERSION_1 / "detector.npz"))  # Its model is found beside it.
    found = screen(request, VERSION_1 / "noise.npz")
    assert found.scores == pytest.approx(sorted(answer["scores"], reverse=True), rel=1e-4)
    assert (found.threshold, found.rate, found.drifted) == (answer["threshold"], None, None)
    with pytest.raises(InputError, match="threshold is fixed"):
        screen(request, VERSION_1 / "noise.npz", 0.1)
    with pytest.raises(InputError, match="brings its own"):
        screen(replace(request, size=9), VERSION_1 / "noise.npz")


def test_a_detector_of_version_2_keeps_its_scores_and_its_rate(tmp_path):
    answer = json.loads((RELEASES / "2" / "screening.json").read_text())
    shutil.copy(VERSION_1 / "classifier.safetensors", tmp_path)
    detector = shutil.copy(RELEASES / "2" / "detector.npz", tmp_path)
    found = screen(Request(str(detector)), VERSION_1 / "noise.npz")
    assert found.scores == pytest.approx(answer["scores"], rel=1e-4)
    assert (found.threshold, found.false_alarms) == (answer["threshold"], 0.1)


def test_the_command_line(found, sets, tmp_path, capsys):
    def run(*words):
        status = main(["screen", *map(str, words), "--images", str(sets[1]), "--json"])
        said = capsys.readouterr()
        return json.loads(said.out) if status == 0 else said.err

    files = "--save-detector", tmp_path / "d.npz", "--report", tmp_path / "r.xlsx"
    first = run(MODEL, "--fit", sets[0], "--false-alarms", "5%", "--copy", tmp_path / "out", *files)
    assert (first["detector"], first["threshold"]) == ("knn", found.threshold)
    assert [(e["file"], e["score"], e["unfamiliar"]) for e in first["images"]] == [
        (each.file, each.score, each.unfamiliar) for each in found.verdicts
    ]
    assert len([*(tmp_path / "out").rglob("*.png")]) == first["unfamiliar"]
    assert first["skipped"][0]["file"].endswith("broken.jpg")
    assert run(tmp_path / "d.npz", "--false-alarms", 0.2)["threshold"] == found.at(0.2).threshold
    assert "brings its own" in run(tmp_path / "d.npz", "--fit", sets[0])
    assert "takes one detector" in run(MODEL, "--detectors", "knn,msp")
    assert "0.05 is 5%" in run(MODEL, "--false-alarms", 5)
    assert "with --fit" in run(MODEL, *files)
