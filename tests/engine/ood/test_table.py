"""The table of detectors by sets, lists of files, and tuning."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from noisescope.app.main import main
from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.ood import Request, evaluate
from noisescope.engine.ood.evaluation.splitting import every_nth
from noisescope.engine.ood.reports.table import ResultTable, far_by_name
from support.ood import write_example

SETS = {"a|b_1": 1, "c": 2, "far noise": 3}


def outputs(path, gain):
    """The largest logit is the first, and lower in each set by a known step."""
    rng = np.random.default_rng(gain)
    tops = {name: rng.normal(20 - gain * gap / 2, 1, 80) for name, gap in {"id": 0, **SETS}.items()}
    np.savez(
        path, **{f"logits_{k}": np.column_stack([v, rng.normal(size=80)]) for k, v in tops.items()}
    )
    truth = np.arange(160) >= 80
    return [100 * roc_auc_score(truth, -np.append(tops["id"], tops[name])) for name in SETS]


def test_two_models_by_near_and_far_sets(tmp_path):
    weak, strong = (outputs(tmp_path / f"m{gain}.npz", gain) for gain in (1, 2))
    both = [evaluate(Request(str(tmp_path / f"m{n}.npz"), detectors=("maxlogit",))) for n in (1, 2)]
    table = ResultTable.of(both, far_by_name(both[0]), ("auroc",))
    cells = [[f"{v:.1f}" for v in (a, b, (a + b) / 2, c)] for a, b, c in (weak, strong)]
    assert table.markdown().splitlines()[:4] == [
        r"| Detector | Model | Near: a\|b\_1 | Near: c | Near: Mean | Far: far noise |",
        "| :-- | :-- | --: | --: | --: | --: |",
        f"| MaxLogit | m1 | {' | '.join(cells[0])} |",
        f"| MaxLogit | m2 | **{'** | **'.join(cells[1])}** |",
    ]
    assert table.latex().splitlines()[1:8] == [
        r"\begin{tabular}{llrrrr}",
        r"\toprule",
        r" &  & \multicolumn{3}{c}{Near} & \multicolumn{1}{c}{Far} \\",
        r"\cmidrule(lr){3-5} \cmidrule(lr){6-6}",
        r"Detector & Model & a\textbar{}b\_1 & c & Mean & far noise \\",
        r"\midrule",
        rf"MaxLogit & m1 & {' & '.join(cells[0])} \\",
    ]
    assert (
        f"{np.mean(weak):.1f}% for m1 (MaxLogit) and {np.mean(strong):.1f}% for" in table.sentence
    )


def test_the_command_line_compares_and_writes_the_table(tmp_path, capsys):
    _, strong = (outputs(tmp_path / f"m{gain}.npz", gain) for gain in (1, 2))
    words = [tmp_path / "m1.npz", "--compare", tmp_path / "m2.npz", "--table", tmp_path / "t.md"]
    assert main(["ood", *map(str, words), "--far", "c", "--detectors", "maxlogit", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["compared"][0]["auroc"] == pytest.approx(
        strong[1] / 100
    )
    assert (tmp_path / "t.md").read_text().startswith("| Detector | Model | Far: c |")


def test_settings_are_tuned_on_images_that_are_not_scored(tmp_path):
    """The strays lie beside a few fit images, so only a large k notices them."""
    rng = np.random.default_rng(0)
    fit, familiar, other = (rng.normal(0, 0.1, (n, 4)) + np.eye(4)[0] for n in (100, 100, 100))
    fit[:10] += np.eye(4)[1]
    other += np.eye(4)[1]
    np.savez(tmp_path / "o.npz", features_fit=fit, features_id=familiar, features_other=other)
    request = Request(str(tmp_path / "o.npz"), detectors=("knn",), tune=True)
    tuned, plain = evaluate(request), evaluate(replace(request, tune=False))
    assert (tuned.tuned, tuned.best.auroc, plain.best.auroc < 0.9) == ({"knn.k": 20}, 1, True)
    for scored in (tuned.familiar, tuned.unfamiliar["other"]):
        assert scored.rows.tolist() == np.flatnonzero(~every_nth(100, None, 5)).tolist()
    assert evaluate(replace(request, settings={"knn.k": 2})).fitted["knn"].state["k"] == 2


@pytest.mark.parametrize(
    "text",
    [
        "set/a 0.png 3\nset/a 1.png 10\n",
        '\ufefffile,label\r\n"set\\a 0.png",3\r\n\r\nset/a 1.png,10\r\n',
        ",path,size,class\n0,set/a 0.png,5,3\n1,set/a 1.png,6,10\n",
        "file,label\nset/a 0.png,3.0\nset/a 1.png,10.0\n",
        "3;set/a 0.png\n10;set/a 1.png\n",
        "# test\nset/a 0.png\t3\nset/a 1.png\t10",
    ],
)
def test_a_list_of_files_serves_as_a_folder_in_openoods_layout(write, tmp_path, text):
    folder = write_example(tmp_path / "data" / "images_classic" / "set", "garments", range(2), "a ")
    images = open_images(write(text, "data/benchmark_imglist/set/test.txt"))
    assert images.files == (str(folder / "a 0.png"), str(folder / "a 1.png"))
    assert [images.classes[label] for label in images.labels] == ["3", "10"]


def test_a_list_with_a_missing_file_or_none(folders, write, tmp_path):
    names = [f"{file} -1" for file in sorted(folders.unfamiliar[0].iterdir())]
    listed = write("\n".join([*names, "gone.png -1", "Total: 120"]), "shoes.txt")
    found, whole = (
        evaluate(replace(folders, unfamiliar=(p,), detectors=("msp",)))
        for p in (listed, *folders.unfamiliar)
    )
    assert (found.best.auroc, len(found.skipped)) == (whole.best.auroc, 2)
    with pytest.raises(InputError, match=r"such as x\.png, were not found"):
        open_images(write("x.png 1\n", "lost.txt"))
    with pytest.raises(InputError, match="lists no images"):
        open_images(write("a,b\n1,2\n"))
