"""The package for Debian and Ubuntu."""

import hashlib
from pathlib import Path

from system_packages import QT_LIBRARIES, WINDOW_LIBRARIES

from builders import icons, payload
from builders.project import ROOT, filled, metadata, place
from builders.targets import TARGETS
from builders.tools import require, run

_FILES = {
    "usr/share/applications/noisescope.desktop": "deb/noisescope.desktop",
    "usr/share/mime/packages/noisescope.xml": "deb/noisescope.xml",
}
# Qt's X11 plugin links to these too. Other packages usually bring them, but need not.
_MORE_LIBRARIES = ["libxcb-image0", "libxcb-randr0", "libxcb-render-util0", "libxcb-xkb1"]


def build(work: Path, out: Path) -> Path:
    require("dpkg-deb", "rsvg-convert")
    root, version = work / "root", metadata()["version"]
    payload.gather(TARGETS["deb"], root / "usr/lib/noisescope")
    place(root / "usr/bin/noisescope", filled("deb/noisescope"), executable=True)
    for path, template in _FILES.items():
        place(root / path, filled(template))
    place(root / "usr/share/doc/noisescope/copyright", (ROOT / "LICENSE").read_bytes())
    theme = root / "usr/share/icons/hicolor"
    place(theme / "scalable/apps/noisescope.svg", icons.SVG.read_bytes())
    for side in (48, 256):
        place(theme / f"{side}x{side}/apps/noisescope.png", icons.png(side))

    files = sorted(path for path in root.rglob("*") if path.is_file())
    sums = "".join(
        f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n"
        for path in files
    )
    libraries = [*QT_LIBRARIES.values(), *WINDOW_LIBRARIES.values(), *_MORE_LIBRARIES]
    control = filled(
        "deb/control",
        VERSION=version,
        SIZE=sum(path.stat().st_size for path in files) // 1024,
        LIBRARIES=", ".join(sorted(libraries)),
    )
    place(root / "DEBIAN/control", control)
    place(root / "DEBIAN/md5sums", sums.encode())
    place(root / "DEBIAN/postrm", filled("deb/postrm"), executable=True)
    package = out / f"noisescope_{version}_amd64.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
    return package
