"""The manual's commands, flags, JSON keys and Python, against the real thing."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from noisescope.app.cli.commands import COMMANDS, parser_of
from noisescope.app.main import main
from noisescope.engine import ood
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.request import example_request
from support.releases import VERSION_1

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
MANUAL = PAGES["command-line.md"]
SECTIONS = dict(part.split("\n", 1) for part in MANUAL.split("\n## "))
NAMES = "|".join(COMMANDS)
LINES = [
    line
    for page in PAGES.values()
    for line in re.findall(rf"(?:^noisescope |`|run\.py )((?:{NAMES}) [^`\n]+)", page, re.MULTILINE)
]
HUB_MODEL = "timm/resnet18.a1_in1k"


@pytest.fixture
def files(tmp_path, monkeypatch, write):
    """Small ones, with the names that the manual uses."""
    monkeypatch.chdir(tmp_path)
    pairs = [(1, 2), (2, 3), (1, 3), (3, 2)] * 3
    write("year,calls\n50,4\n51,5\n52,5\n53,7\n54,60\n55,9\n", "points.csv")
    wells = [(2.0**k, 100 / (1 + 2.0 ** (5 - k)) + k % 3 + n, n) for k in range(11) for n in (0, 1)]
    wells[9] = 16, 90, 1
    write(
        "dose,response,plate\n" + "".join(f"{x},{y},{'AB'[n]}\n" for x, y, n in wells), "assay.csv"
    )
    write("judge,winner,loser\n" + "".join(f"{a + b},{a},{b}\n" for a, b in pairs), "votes.csv")
    write("Ann\nBen\n", "names.txt")
    write("item,truth\n1,3\n2,2\n3,1\n", "truth.csv")
    write("".join(f"{a + b} {a} {b}\n" for a, b in pairs), "raw.txt")
    write("left,right,winner\nA,B,0\nB,C,0\nC,A,1\n", "clicks.csv")
    rng = np.random.default_rng(0)
    np.savez("outputs.npz", logits_id=rng.normal(size=(9, 3)), logits_other=rng.normal(size=(9, 3)))
    for folder, count in (("photos", 24), ("textures", 4)):
        Path(folder).mkdir()
        for number in range(count):
            picture = Image.fromarray(rng.integers(256, size=(28, 28), dtype=np.uint8))
            picture.save(f"{folder}/{number}.png")
    picture.save("new.png")


def run(line, *more):
    """The example's model stands in for the one that would be downloaded."""
    words = [example_request().model if word == HUB_MODEL else word for word in shlex.split(line)]
    assert main([*words, *more]) == 0


def keys_in(value):
    """Except the detectors that cannot apply, which another page lists."""
    if isinstance(value, list):
        return {key for each in value for key in keys_in(each)}
    if not isinstance(value, dict):
        return set()
    return set(value) | keys_in([each for key, each in value.items() if key != "unavailable"])


def test_every_command_is_accepted():
    assert {line.split()[0] for line in LINES} == set(COMMANDS)
    for name, *words in map(shlex.split, LINES):
        parser_of(name).parse_intermixed_args(words)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_and_the_help_have_the_same_flags(name):
    def flags(text):
        return set(re.findall(r"--[a-z][a-z-]*", text))

    shared = SECTIONS["ood" if name in ("screen", "train") else "Reading a table"]
    shared = "" if name in ("ood", "doctor") else shared
    real = {flag for action in parser_of(name)._actions for flag in action.option_strings}
    assert flags(SECTIONS[name]) <= real
    assert real - {"-h", "--help", "--json"} <= flags(SECTIONS[name] + shared)


@pytest.mark.parametrize(
    "line", [line for line in LINES if re.match(r"(fit|rank|plan|ood \S+npz) (?!.*--report)", line)]
)
def test_a_command_that_needs_no_model_gives_only_documented_keys(files, capsys, line):
    run(line, "--json")
    documented = set(re.findall(r"`(\w+)`", SECTIONS[line.split()[0]]))
    assert keys_in(json.loads(capsys.readouterr().out)) <= documented


@pytest.mark.parametrize(
    "page", [ROOT / "docs/command-line.md", VERSION_1 / "python-api.md"], ids=["today", "released"]
)
def test_the_python_runs(files, page):
    run(next(line for line in LINES if "--save-detector" in line))
    snippets = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet.replace(f'"{HUB_MODEL}"', repr(example_request().model)), {})


def test_what_the_release_promised_of_a_saved_detector_in_prose(files):
    model = shutil.copy(example_request().model, "moved.safetensors")
    run(f"ood {HUB_MODEL} --id photos --ood textures --detectors energy --save-detector best.npz")
    detector = ood.load_detector("best.npz")
    assert detector.check(["new.png"], model=model, weights=None, trust=True) == detector.check(
        ["new.png"]
    )
    logits = np.array([[0.0, 1, 2, 3, 4, 5]])
    assert detector.score(logits, None) == pytest.approx(-np.log(np.exp(logits).sum()))
    assert np.isfinite(detector.threshold)
    with pytest.raises(InputError):
        ood.load_detector("outputs.npz")
