"""The systems that installers are built for."""

from dataclasses import dataclass

# What uv fetches on Windows and macOS. The uv in locks/uv.txt must know this release.
PYTHON = "3.13.18"
OLDEST_MACOS = 14
_OLDEST_GLIBC = 36  # 2.36, Debian 12's.


@dataclass(frozen=True)
class Target:
    triple: str
    wheel_tags: tuple[str, ...]
    python_key: str | None  # None where the system's own Python is used.
    python_versions: tuple[str, ...]

    @property
    def pip_flags(self) -> list[str]:
        return ["--only-binary=:all:", *(f"--platform={tag}" for tag in self.wheel_tags)]


_MINOR = PYTHON.rpartition(".")[0]
TARGETS = {
    "deb": Target(
        f"x86_64-manylinux_2_{_OLDEST_GLIBC}",
        (
            *(f"manylinux_2_{minor}_x86_64" for minor in range(_OLDEST_GLIBC, 4, -1)),
            "manylinux2014_x86_64",
        ),
        None,
        ("3.11", "3.12", "3.13", "3.14"),
    ),
    "windows": Target(
        "x86_64-pc-windows-msvc", ("win_amd64",), f"cpython-{PYTHON}-windows-x86_64-none", (_MINOR,)
    ),
    "macos": Target(
        "aarch64-apple-darwin",
        (f"macosx_{OLDEST_MACOS}_0_arm64",),
        f"cpython-{PYTHON}-macos-aarch64-none",
        (_MINOR,),
    ),
}
