"""The per-user installer for Windows."""

import re
from pathlib import Path

from builders import icons, payload
from builders.project import INSTALLERS, filled, metadata, place
from builders.targets import TARGETS
from builders.tools import require, run


def build(work: Path, out: Path) -> Path:
    require("makensis", "rsvg-convert")
    target, folder, version = TARGETS["windows"], work / "payload", metadata()["version"]
    payload.gather(target, folder)
    place(folder / "noisescope.ico", icons.ico())
    script = filled("windows/noisescope.cmd", PYTHON=target.python_key)
    place(folder / "bin/noisescope.cmd", script.replace(b"\n", b"\r\n"))
    numbers = [*re.findall(r"\d+", version)[:3], "0", "0", "0"][:4]
    installer = out / f"Noisescope-{version}-windows-x64.exe"
    for source, made in (("launcher.nsi", folder / "Noisescope.exe"), ("installer.nsi", installer)):
        names = {
            "VERSION": version,
            "NUMBERS": ".".join(numbers),
            "PYTHON": target.python_key,
            "PAYLOAD": folder,
            "OUT": made,
        }
        defines = [f"-D{name}={value}" for name, value in names.items()]
        run("makensis", "-WX", "-INPUTCHARSET", "UTF8", *defines, INSTALLERS / "windows" / source)
    return installer
