"""`noisescope fit` on measurements: intervals, outliers, groups, and what it saves."""

import json
import re

import numpy as np
import pytest

from noisescope.app.main import main
from noisescope.engine.tables import read_table
from support.curves import assay


@pytest.fixture
def fit(capsys):
    def fit(*words):
        assert main(["fit", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return fit


def test_an_assay_has_its_parameters_and_its_wild_wells(fit, write):
    found = fit(write(assay("A")), "--curve", "dose-response", "--read-back", 7)
    welsch = found["fits"]["welsch"]
    assert [each["name"] for each in welsch["parameters"]] == ["bottom", "top", "ec50", "hill"]
    assert welsch["parameters"][2]["low"] < 1e-7 < welsch["parameters"][2]["high"]
    assert welsch["read_back"][0]["low"] < 1e-7 < welsch["read_back"][0]["high"]
    assert [(each["row"], each["label"]) for each in found["outliers"]] == [(27, "A25"), (6, "A4")]
    assert [each["residual"] for each in found["outliers"]] == pytest.approx([6, -4], abs=0.8)


def test_leaving_rows_out_is_deleting_them(fit, write):
    lines = assay("A").splitlines()
    left = fit(write(assay("A")), "--curve", "dose-response", "--leave-out", 6, 27)
    kept = "\n".join(line for row, line in enumerate(lines, 1) if row not in (6, 27))
    assert left["fits"] == fit(write(kept), "--curve", "dose-response")["fits"]
    assert (left["left_out"], left["points"], left["outliers"]) == ([6, 27], 28, [])


def test_each_group_is_fitted_as_if_alone_and_a_thin_one_stops_no_other(fit, write):
    path = write(assay("A", "B") + "C0,C,1e-6,3\nC1,C,1e-5,4\nD0,,1e-5,4\n")
    found = fit(path, "--curve", "dose-response", "--by", "drug")
    first, second, thin = found["groups"]
    assert first["fits"] == fit(write(assay("A")), "--curve", "dose-response")["fits"]
    assert [each["row"] for each in second["outliers"]] == [57, 36]
    assert (thin["group"], "fits" in thin) == ("C", False)
    assert "4 different x values" in thin["problem"]
    assert "1 has no group in “drug” (row 64)" in found["notes"][0]


def test_a_group_that_is_spelled_two_ways_is_warned_of(fit, write):
    notes = fit(write(assay("Ab", "aB.")), "--by", "drug")["notes"]
    assert "“Ab” and “aB.” in “drug” are nearly the same" in notes[0]


def test_further_predictors_follow_x_in_the_order_given(fit, write):
    values = np.random.default_rng(0).normal(size=(12, 3))
    path = write(
        "a,b,c,out\n" + "".join(f"{a},{b},{c},{1 + 2 * a + 3 * b + 4 * c}\n" for a, b, c in values)
    )
    found = fit(path, "--also", "c", "--also", "a")["fits"]["squared"]["parameters"]
    assert {each["name"]: each["value"] for each in found} == pytest.approx(
        {"intercept": 1, "x": 3, "c": 4, "a": 2}
    )
    assert [each["name"] for each in found] == ["intercept", "x", "c", "a"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_export_is_the_whole_table(fit, write, tmp_path, suffix):
    rows = (
        f"00{n};=A{n};{n};{'' if n == 2 else 90 if n == 5 else f'{2 * n},{n % 2}5'}"
        for n in range(9)
    )
    path = write("\n".join(["code;t;x;y", *rows]))
    found = fit(path, "--export", tmp_path / f"out.{suffix}", "--leave-out", 2)
    table = read_table(tmp_path / f"out.{suffix}")
    assert table.text("code").to_list() == [f"00{n}" for n in range(9)]
    assert (table.text("t")[1].lstrip("'"), table.text("y")[1]) == ("=A1", "2.15")
    flags = [flag or "" for flag in table.text("Flag")]
    assert flags == ["left out", "", "not used", "", "", "outlier", "", "", ""]
    line = found["fits"]["welsch"]["coefficients"]
    assert float(table.text("Welsch residual")[5]) == pytest.approx(90 - line[0] - 5 * line[1])
    assert float(table.text("t (new)")[5]) == pytest.approx(found["outliers"][0]["t"])


def test_the_report_names_the_rows_and_keeps_labels_as_text(qapp, fit, write, tmp_path):
    path = write(assay("<b>", "B"))
    found = fit(path, "--curve", "dose-response", "--by", "drug", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;25" in page
    assert "<b>25" not in page
    assert found["groups"][1]["summary"].replace("'", "&#x27;") in page
    assert page.count("<svg") == 7


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--also", "well"], "does not hold numbers"),
        (["--x", "dose", "--y", "effect", "--also", "dose"], "chosen twice"),
        (["--by", "well"], "30 different values in 30 rows"),
        (["--leave-out", "99"], "Row 99 cannot be left out"),
        (["--curve", "peak", "--degree", "2"], "Only a polynomial"),
        (["--curve", "peak", "--formula", "a*x"], "not both"),
        (["--losses", "hinge"], "no loss called hinge"),
    ],
)
def test_flags_that_cannot_be_met_are_explained(capsys, write, words, cause):
    assert main(["fit", str(write(assay("A"))), *words]) == 2
    assert cause in capsys.readouterr().err


def test_a_plate_readers_file_is_read_past_its_bookkeeping(fit, write):
    rows = [line.split(",") for line in assay("A", "B", "C").splitlines()[1:]]
    lines = (f"1,{drug},{n % 3 + 1},{x},{y}\n" for n, (_, drug, x, y) in enumerate(rows))
    path = write("Day,Drug,Replicate,Dose (M),Signal\n" + "".join(lines))
    found = fit(path)
    assert (found["x"], found["y"]) == ("Dose (M)", "Signal")
    assert "differ by" not in str(fit(path, "--by", "Drug")["notes"])


@pytest.mark.parametrize(("names", "shift"), [("ab" * 20, 9), ("ab" * 20, 0), ("abcdefgh", 0)])
def test_groups_are_suggested_only_where_they_differ_at_like_x(fit, write, names, shift):
    lots, noise = np.repeat([*names], 40 // len(names)), np.random.default_rng(0).normal(size=40)
    y = np.arange(40) + noise + shift * (lots == "a")
    notes = fit(write("lot,x,y\n" + "".join(f"{lots[n]},{n},{y[n]}\n" for n in range(40))))["notes"]
    assert notes[0].startswith("The points differ by “lot”") == bool(shift)


def test_replicates_side_by_side_fit_as_they_would_in_rows(fit, write, tmp_path):
    cells = [line.split(",")[2:] for line in assay("A").splitlines()[1:]]
    rows = [[cells[n][0], *(y for _, y in cells[n : n + 3])] for n in range(0, 30, 3)]
    rows[0][1] = cells[0][1] = ""
    wide = write("dose,Rep 1,Rep 2,Rep 3\n" + "".join(",".join(r) + "\n" for r in rows), "w.csv")
    long = write("dose,y\n" + "".join(f"{x},{y}\n" for x, y in cells), "l.csv")
    assert "“Rep 2” and “Rep 3” look like replicates" in fit(wide)["notes"][0]
    words = "--y", 2, "--y", 3, "--y", 4, "--curve", "dose-response"
    found = fit(wide, *words, "--export", tmp_path / "out.csv")
    assert found["fits"] == fit(long, "--curve", "dose-response")["fits"]
    assert [(o["row"], o["label"]) for o in found["outliers"]] == [(10, "Rep 2"), (3, "Rep 2")]
    table = read_table(tmp_path / "out.csv")
    assert table.text("Flag").fill_null("")[:5].to_list() == ["not used", "", "", "", "outlier"]
    assert (table.text("Column")[4], float(table.text("Value")[4])) == ("Rep 2", float(cells[4][1]))


@pytest.mark.parametrize(
    ("doses", "warning"),
    [
        ("vehicle,vehicle,vehicle,1,1,1,2,2,2", "3 rows have “vehicle” in “Dose”"),
        ("0,,,1,,,2,,", "6 rows with a y are not fitted"),
    ],
)
def test_measurements_that_lack_a_dose_are_warned_of(fit, write, doses, warning):
    rows = (f"{dose},{n * n}\n" for n, dose in enumerate(doses.split(",")))
    assert warning in fit(write("Dose,Response\n" + "".join(rows)))["notes"][0]


def test_a_picomolar_ec50_is_printed_with_its_interval(capsys, write):
    path = write(assay("A").replace("e-0", "e-1"))
    assert main(["fit", str(path), "--curve", "dose-response"]) == 0
    assert re.search(r"ec50 +\S+e−1\d \(\S+ to ", capsys.readouterr().out)
