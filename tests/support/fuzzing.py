"""Spoiled inputs for our own parsers. Each must give a result or an InputError."""

import io
import json
import random
import re
import zipfile
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image

from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.ood import load_detector
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking.collecting.lists import read_items, read_judges
from noisescope.engine.ranking.collecting.returns import read_returns
from noisescope.engine.ranking.files.columns import vocabulary
from noisescope.engine.ranking.files.drafts import open_sources
from noisescope.engine.ranking.files.merge import merge
from noisescope.engine.regression import Settings, fit_losses, read_points, uncertainty_of
from noisescope.engine.workspace import file as workspace
from support.collecting import new_study, returned, with_round
from support.releases import RELEASES, VERSION_1

WORKSPACE = VERSION_1 / "every-record.noisescope"
_TABLES = (
    b"judge,left,right,choice\nann,A,B,left\nbob,B,C,tie\nann,C,A,right\n",
    b'sep=;\r\nTitle\r\nx;y;when\r\n"1,5";2.000,5;31/12/2024\r\n2;3;01/02/2024\r\nTotal;5;\r\n',
    b"\tA\tB\tC\nA\t\t2\t1\nB\t0\t\t3\nC\t1\t1\t\n",
    b'[{"winner": "A", "loser": {"name": "B"}, "n": 2}, {"winner": "B", "loser": null}]',
    b'{"model_a": "A", "model_b": "B", "winner": "model_a"}\n{"model_a": "C", "model_b": "A"}\n',
    "x y\n1 2\n3 4e2\n".encode("utf-16"),
)
_BITS = (
    *b", ; | \" ' { } [ ] - . e999 NaN \\ % * ^a$".split(),
    b"\n",
    b"\r",
    b"\t",
    b"\0",
    b"\xff",
    b" ",
)
_CELLS = (
    "A",
    "B",
    "C",
    "a",
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "left",
    "tie",
    "true",
    "",
    "A vs B",
    "1e400",
)
_VALUES = (None, -1, 0, 10**12, 1.5, True, "", "x", "nan", [], [0], {}, {"object": 0})


def _mutated(rng, content):
    content = bytearray(content)
    for _ in range(rng.randint(1, 6)):
        start, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        bit = rng.choice([rng.choice(_BITS), b"", content[other : other + 12], rng.randbytes(1)])
        content[start : start + rng.choice([0, 1, 1, 8])] = bit * rng.choice([1, 1, 1, 50])
    return bytes(content)


def _read_table(path):
    with suppress(InputError):
        read_points(path)
    if files := open_sources([path]).files:
        merge(files)


def table_bytes(rng, folder):
    path = folder / f"table.{rng.choice(['csv', 'txt', 'json', 'xlsx'])}"
    path.write_bytes(_mutated(rng, rng.choice(_TABLES)))
    _read_table(path)


def column_names(rng, folder):
    names = rng.choices([*sorted(vocabulary.HEADER_NAMES), *_CELLS], k=rng.randint(1, 7))
    pools = [rng.sample(_CELLS, rng.randint(1, 4)) for _ in names]
    rows = [names, *([rng.choice(pool) for pool in pools] for _ in range(rng.randint(0, 8)))]
    (folder / "table.csv").write_text("\n".join(map(",".join, rows)))
    _read_table(folder / "table.csv")


def workspaces(rng, folder):
    """The zip is made anew, or its checksums would turn every change away."""
    with zipfile.ZipFile(WORKSPACE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(members["contents.json"])
    one, other = rng.choices(contents["objects"], k=2)
    key = rng.choice([*one])
    one[key] = rng.choice([rng.choice(_VALUES), other.get(key, rng.choice([*other.values()]))])
    members["contents.json"] = json.dumps(contents).encode()
    if rng.random() < 0.3:
        members[name] = _mutated(rng, members[name := rng.choice([*members])])
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    (folder / "spoiled.noisescope").write_bytes(packed.getvalue())
    workspace.read(folder / "spoiled.noisescope", UNWATCHED)


def lists(rng, folder):
    path = folder / f"list.{rng.choice(['csv', 'txt', 'json'])}"
    path.write_bytes(
        _mutated(rng, rng.choice([b"Ash\nElm\nOak\n", b"name,text\nA,x\nB,y\n", *_TABLES]))
    )
    read_judges(path)
    read_items(path)


@cache
def _study():
    return with_round(new_study())


def returned_votes(rng, folder):
    """A page's file, or a filled table."""
    (round_,) = (study := _study()).collecting.rounds
    rows = (f"{j},{a},{b},left,{round_.key}-{n}" for j, a, b, _, n in round_.slots.iter_rows())
    table = "\n".join(["judge,left,right,winner,ticket", *rows])
    (path := folder / "back").write_bytes(
        _mutated(rng, rng.choice([returned(round_, "Ann"), table]).encode())
    )
    returns = read_returns([path], study.collecting)
    if not (returns and returns.answers):
        raise InputError("refused")
    merge(returns.merged_into(study)[0].files)


def formulas(rng, folder):
    usual = "a*exp(-k*x) + c", "top*x/(half + x); half = 2", "y = b0 + b1·ln(x)²", "a*sin(w*x)"
    words = re.findall(r"\w+|\W", rng.choice(usual))
    others = *"( ) ** / - ; = , . 0 1e999 x y e pi sqrt( if [ ' 9^9^9".split(), "", " "
    for _ in range(rng.randint(0, 3)):
        words[rng.randrange(len(words))] = rng.choice([*others, *words])
    settings = Settings(losses=("welsch",), curve="formula", formula="".join(words))
    x, y = range(12), [9, 7, 6, 4, 4, 3, 8, 2, 2, 1, 2, 1]
    uncertainty_of(fit_losses(x, y, settings).by_loss["welsch"])


def image_lists(rng, folder):
    for name in "abc":
        Image.new("L", (4, 4)).save(folder / f"{name}.png")
    usual = b"a.png 0\nb.png 1\nc.png -1\n", b'file,label\n"a.png",cat\nb.png,dog\n'
    (path := folder / "images.txt").write_bytes(_mutated(rng, rng.choice(usual)))
    open_images(path)


def saved_detectors(rng, folder):
    arrays = dict(np.load(RELEASES / rng.choice("12") / "detector.npz"))
    header = json.loads(str(arrays["noisescope_detector"]))
    part = rng.choice([header, header, header["source"], header["preprocessing"], header["state"]])
    part[rng.choice([*part, "other"])] = rng.choice(_VALUES)
    arrays["noisescope_detector"] = np.array(json.dumps(header))
    if rng.random() < 0.3:
        arrays[rng.choice([*arrays])] = rng.choice([np.zeros(0), np.ones((2, 3)), np.array("x")])
    np.savez(path := folder / "detector.npz", **arrays)
    load_detector(path)


FUZZERS = (
    *(table_bytes, column_names, workspaces, lists, returned_votes),
    *(formulas, image_lists, saved_detectors),
)


def opens(fuzzer, seed, folder):
    """False where the input was refused with a message."""
    try:
        fuzzer(random.Random(seed), folder)
    except InputError:
        return False
    except BaseException as error:
        error.add_note(f"From {fuzzer.__name__}, with the seed {seed}")
        raise
    return True
