"""What every installer carries: uv, our wheel, the lock files and the setup program."""

import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from builders import icons
from builders.project import INSTALLERS, LOCKS, ROOT, place
from builders.targets import Target
from builders.tools import PIP, run


def gather(target: Target, folder: Path) -> None:
    unpack_uv(folder, target.pip_flags)
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    for lock in ("base.txt", "torch.txt"):
        place(folder / lock, (LOCKS / lock).read_bytes())
    place(folder / "LICENSE.txt", (ROOT / "LICENSE").read_bytes())
    place(folder / "noisescope.png", icons.png(64))
    pack_setup(folder / "setup.pyz")


def pack_setup(path: Path) -> None:
    """As one archive, so that Python never leaves bytecode among the installed files."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("__main__.py", "from noisescope_setup.start import main\n\nmain()\n")
        for source in sorted((INSTALLERS / "noisescope_setup").glob("*.py")):
            archive.write(source, source.relative_to(INSTALLERS))


def unpack_uv(folder: Path, pip_flags: Sequence[str] = ()) -> Path:
    """Take uv and its licences from its makers' wheel. Without flags, it is this machine's."""
    with TemporaryDirectory() as downloads:
        run(*PIP, "download", *pip_flags, "--dest", downloads, "--requirement", LOCKS / "uv.txt")
        with zipfile.ZipFile(next(Path(downloads).glob("uv-*.whl"))) as wheel:
            members = {
                PurePosixPath(name).name: name for name in wheel.namelist() if name[-1] != "/"
            }
            program = "uv.exe" if "uv.exe" in members else "uv"
            place(folder / program, wheel.read(members[program]), executable=True)
            for licence in ("LICENSE-MIT", "LICENSE-APACHE"):
                place(folder / f"uv-{licence}.txt", wheel.read(members[licence]))
    return folder / program
