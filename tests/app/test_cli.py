import io
import json

import numpy as np
import pytest

from noisescope.app.main import main
from noisescope.engine.ood import load_detector
from noisescope.engine.ood.data.request import example_request
from support.containers import delimited
from support.crowds import judges_of, labelling
from support.releases import VERSION_1
from support.votes import as_rows

VOTES = "judge,left,right,winner,scene\nann,A,B,left,in\nann,B,C,left,in\nbob,C,A,right,out\nbob,A,B,tie,out\nbob,A,A,left,out\n"


@pytest.fixture
def run(capsys):
    def run(*words):
        return main([*map(str, words)]), *capsys.readouterr()

    return run


@pytest.fixture
def as_json(run):
    def as_json(*words):
        status, out, err = run(*words, "--json")
        assert (status, err) == (0, "")
        return json.loads(out, parse_constant=pytest.fail)

    return as_json


def test_fit(as_json, write):
    x, y = np.arange(6), np.array([1, 3, 5.5, 7, 30, 11])
    path = write("n,a,b\n" + "".join(f"9,{a},{b}\n" for a, b in zip(x, y, strict=True)))
    found = as_json("fit", path, "--x", "a", "--y", "3", "--degree", 2, "--sigma", 2)
    assert (found["points"], found["sigma"]) == (6, {"cauchy": 2, "welsch": 2})
    assert found["fits"]["squared"]["coefficients"] == pytest.approx(np.polyfit(x, y, 2)[::-1])
    losses = {
        "squared": np.square,
        "absolute": np.abs,
        "cauchy": lambda r: np.log(1 + r**2 / 4),
        "welsch": lambda r: 1 - np.exp(-(r**2) / 4),
    }
    for name, loss in losses.items():
        residuals = y - np.polyval(found["fits"][name]["coefficients"][::-1], x)
        assert found["fits"][name]["objective"] == pytest.approx(loss(residuals).sum())


def test_rank(as_json, write):
    found = as_json(
        "rank", write(VOTES), "--truth", write("item,truth\nA,3\nB,2\nC,1\n", "truth.csv")
    )
    assert (found["votes"], found["tau"]) == (4, 1)
    assert [(item["item"], item["group"], item["rank"]) for item in found["items"]] == [
        ("A", 1, 1),
        ("B", 1, 2),
        ("C", 1, 3),
    ]
    assert all(item["low"] < item["score"] < item["high"] for item in found["items"])
    assert all(judge["low"] < judge["quality"] < judge["high"] for judge in found["judges"])
    assert {(j["judge"], j["votes"], j["verdict"]) for j in found["judges"]} == {
        ("ann", 2, "unsure"),
        ("bob", 2, "unsure"),
    }
    assert "4 of 5 rows used" in found["notes"][0]


@pytest.mark.parametrize(
    ("flags", "votes"),
    [
        ("--ties drop", 3),
        ("--leave-out bob", 2),
        ("--where scene=out", 2),
        ("--model crowd-bt --no-prior", 4),
    ],
)
def test_ranks_flags(as_json, write, flags, votes):
    assert as_json("rank", write(VOTES), *flags.split())["votes"] == votes


def test_a_question_names_the_flags_that_answer_it(run, as_json, write):
    path = write("left,right,winner\nA,B,0\nB,C,0\nC,A,1\n")
    status, out, err = run("rank", path, "--json")
    assert (status, out) == (2, "")
    assert "--means '0=…'" in err
    assert (
        as_json("rank", path, "--means", "0=right", "--means", "1=left")["items"][0]["item"] == "C"
    )
    raw = write("1 5 6\n1 6 7\n2 5 7\n")
    assert "--yes" in run("rank", raw)[2]
    assert (
        as_json("rank", raw, "--judge", 1, "--winner", 3, "--loser", 2)["items"][0]["item"] == "7"
    )


def test_ood(run, as_json, tmp_path):
    example = example_request()
    words = (
        "ood",
        example.model,
        "--id",
        example.familiar,
        "--ood",
        *example.unfamiliar,
        "--device",
        "cpu",
    )
    found = as_json(*words, "--detectors", "energy,msp")
    assert (found["device"], found["skipped"]) == ("CPU", [])
    assert [(result["ood_set"], result["detector"]) for result in found["results"]] == [
        ("shoes-and-bags", "energy"),
        ("shoes-and-bags", "msp"),
    ]
    assert set(found["results"][0]) >= {"auroc", "fpr95", "fpr95_id_positive", "aupr", "intervals"}
    assert f"{found['results'][1]['auroc']:.3f}" in run(*words, "--detectors", "msp")[1]

    files = "--export", tmp_path / "scores.csv", "--save-detector", tmp_path / "knn.npz"
    options = "--detectors", "knn", "--set", "knn.k=3", "--tpr", "95", "--size", "28x32"
    (result,) = as_json(*words, *options, *files)["results"]
    assert result["fpr_at_tpr"] == result["fpr95"]
    assert len((tmp_path / "scores.csv").read_text(encoding="utf-8").splitlines()) == 2001
    saved = load_detector(tmp_path / "knn.npz")
    assert (saved.fitted.state["k"], saved.preprocessing.height) == (3, 32)
    for flag, value in (("--set", "knn.k=0"), ("--size", "big"), ("--arguments", "[1]")):
        status, out, err = run(*words, flag, value)
        assert (status, out, "must be" in err) == (2, "", True)


def test_fit_takes_other_losses_and_exports(as_json, write, tmp_path):
    table = write("=x,y\n1,3\n2,5\n3,7\n4,9\n5,50\n")
    found = as_json("fit", table, "--losses", "tukey", "--export", tmp_path / "out.csv")
    assert found["fits"]["tukey"]["coefficients"] == pytest.approx([1, 2])
    header, *rows = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header == "'=x,y,Tukey fit,Tukey residual,Tukey weight,t,Leverage,Flag"
    assert [round(float(row.split(",")[4])) for row in rows] == [1, 1, 1, 1, 0]


def test_tables_go_to_standard_output_and_notes_to_standard_error(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"winner,loser\nA\x1b[2J,B\n")))
    status, out, err = run("rank", "-")
    assert status == 0
    assert "A?[2J" in out
    assert "1 of 1 rows used" in err


@pytest.mark.parametrize(
    "words",
    ["fit gone.csv", "rank gone.csv", "ood gone.pt --id a --ood b", "rank x --winner 1", "fit ."],
)
def test_bad_input_gives_one_line_and_status_2(run, words):
    status, out, err = run(*words.split(), "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit in/a.csv --export in/a.csv", "is one of the inputs"),
        ("rank in --kept-votes in/a.csv", "is one of the inputs"),
        ("ood in/b.npz --save-detector in/b.npz", "is one of the inputs"),
        ("ood net.pt --id in/b.npz --save-detector in/b.npz", "is one of the inputs"),
        ("ood net.pt --report a.xlsx --export a.xlsx", "named for two outputs"),
        ("ood net.pt --export a.txt", "must end in .xlsx or .csv"),
        ("ood net.pt --weights better.pt", "--weights is for"),
        ('ood net.pt --arguments {"width":2}', "--arguments is for"),
        ("ood timm/resnet18 --arch resnet50", "names its own"),
        ("ood in/b.npz --size 32", "--size is for images"),
        ("train classifier --id in --out net --arch resnet18", "no use for --arch"),
        ("train likelihood --id in --out net --mean 0.5", "no use for --mean"),
    ],
)
def test_what_would_be_lost_or_ignored_is_refused_first(
    run, write, tmp_path, monkeypatch, words, message
):
    files = [write(VOTES, name) for name in ("in/a.csv", "in/b.npz")]
    monkeypatch.chdir(tmp_path)
    status, _, err = run(*words.split())
    assert (status, message in err) == (2, True)
    assert [file.read_text(encoding="utf-8") for file in files] == [VOTES, VOTES]


def test_rank_gives_the_point_estimate_only_when_asked_and_warns_of_thin_data(as_json, write):
    path = write(delimited(as_rows(labelling(0, 300, judges_of(10, 1)).votes)))
    default = as_json("rank", path)
    assert not default["point_estimate"]
    assert "too thin" not in " ".join(default["notes"])
    assert 0.6 < default["agreement"] < 0.8
    assert all(judge["measured"] and judge["sides_checked"] for judge in default["judges"])
    for flags in (["--point-estimate"], ["--start", "random"], ["--updates", "alternating"]):
        found = as_json("rank", path, *flags)
        assert found["point_estimate"]
        assert "too thin for a point estimate" in " ".join(found["notes"])
        assert found["judges"] == default["judges"]
        assert found["items"] != default["items"]


def test_rank_counts_repeated_rows_once_when_asked(as_json, write):
    path = write(VOTES + "ann,A,B,left,in\n")
    kept, once = as_json("rank", path), as_json("rank", path, "--count-once")
    assert (kept["votes"], once["votes"]) == (5, 4)
    assert "add --count-once" in " ".join(kept["notes"])


def test_a_workspace_is_audited_as_it_was_saved(run, as_json, tmp_path):
    saved = VERSION_1 / "audit.noisescope"
    found = as_json("rank", saved, "--kept-votes", tmp_path / "kept.csv")
    assert (found["model"], found["comparisons"]) == ("crowd-bt", 187)
    judges = {each["judge"]: each for each in found["judges"]}
    assert {n: (j["decision"], j["note"]) for n, j in judges.items() if j["note"]} == {
        "Albatross": ("leave-out", "Clicked at random."),
        "Cuckoo": ("retrain", "Misread “better”"),
        "Finch": (None, "=ask"),
    }
    assert [name for name, judge in judges.items() if judge["left_out"]] == ["Albatross"]
    assert [name for name, judge in judges.items() if judge["trusted"]] == ["Ibis"]
    assert "Cuckoo" not in (tmp_path / "kept.csv").read_text()  # It was saved with codes on.
    assert "Retrain: Misread “better”" in run("rank", saved)[1]
    for more in (["--model", "gbtl"], ["--leave-out", "Ibis"], ["--judge", "1"], [saved]):
        status, out, err = run("rank", saved, *more)
        assert (status, out) == (2, "")
        assert "A workspace is audited" in err


def test_rank_gives_labels_and_kappas_and_saves_the_sure_ones(capsys, write, tmp_path):
    rows = as_rows(labelling(0, 150, judges_of(5)).votes)
    votes, saved = str(write(delimited(rows))), tmp_path / "pairs.jsonl"
    flags = ["--tasks", "--reference", "Judge 0", "--labels", str(saved), "--confidence", "0.9"]
    assert main(["rank", votes, *flags, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    sure = [task["confidence"] for task in found["tasks"]]
    assert (len(sure), sure) == (150, sorted(sure))
    chosen = {json.loads(line)["chosen"] for line in saved.read_text("utf-8").splitlines()}
    assert chosen == {task["winner"] for task in found["tasks"] if task["confidence"] >= 0.9}
    assert sorted(found["kappa"]) == [f"Judge {n}" for n in range(1, 5)]
    for wrong, said in (
        (["--labels", "a.txt"], "must end in"),
        (["--tasks", "--confidence", "80"], "from 0.5 to 1"),
        (["--reference", "Nobody"], "No judge is called"),
        (["--labels", votes], "votes"),
    ):
        assert main(["rank", votes, *wrong]) == 2
        assert said in capsys.readouterr().err.replace("table.csv", "votes")
