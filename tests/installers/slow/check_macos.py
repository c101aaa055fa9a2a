"""The macOS zip's structure, and its two scripts as far as Linux can run them.

A recorder stands in for osascript, and another for uv, which is built for Apple silicon.
"""

import os
import plistlib
import shutil
import struct
import subprocess
import urllib.parse
from types import SimpleNamespace

import pytest
from PIL import Image

OSASCRIPT = """#!/bin/sh
printf '%s\\n' "$*" >> "$HOME/dialogs"
case "$*" in
*"choose folder"*) echo "$HOME/clé #1/" ;;
*"Try again"*) echo "$ANSWER" ;;
*Cancel*) [ "$ANSWER" = Remove ] ;;
esac
"""
UV = """#!/bin/sh
printf '%s\\n' "$*" >> "$HOME/uv-calls"
case "$NETWORK $*" in up*|*--mirror*) ;; *) echo "cause: dns error"; exit 2 ;; esac
folder="$NOISESCOPE_RUNTIME/python/$3/bin"
mkdir -p "$folder" && cp "$HOME/../python" "$folder/python3"
"""
PYTHON = """#!/bin/sh
[ "$2" = -c ] || printf '%s\\n' $$ "$NOISESCOPE_RUNTIME" "$NOISESCOPE_WHEELS" "$@"
"""


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(scope="module")
def unpacked(build, scratch):
    archive = build("macos")
    print(f"{archive.stat().st_size / 1e6:.1f} MB")
    subprocess.run(["unzip", "-q", archive, "-d", scratch / "unpacked"], check=True)
    return scratch / "unpacked"


@pytest.fixture
def mac(unpacked, tmp_path):
    home, programs = tmp_path / "Zoë O'Neil", tmp_path / "bin"
    shutil.copytree(unpacked, home / "Applications", ignore=shutil.ignore_patterns("uv"))
    programs.mkdir()
    script(programs / "osascript", OSASCRIPT)
    script(programs / "uname", '#!/bin/sh\necho "${PROCESSOR:-arm64}"')
    script(tmp_path / "python", PYTHON)
    script(home / "Applications/Noisescope.app/Contents/Resources/uv", UV)

    def start(name, *words, **variables):
        usual = {"HOME": str(home), "PATH": f"{programs}:{os.defpath}"}
        command = [home / f"Applications/{name}.app/Contents/MacOS/noisescope", *words]
        with subprocess.Popen(
            command, env=usual | variables, stdout=subprocess.PIPE, text=True
        ) as process:
            said = process.communicate(timeout=20)[0].splitlines()
        return SimpleNamespace(status=process.returncode, pid=str(process.pid), said=said)

    runtime = home / "Library/Application Support/noisescope/runtime"
    return SimpleNamespace(
        home=home, runtime=runtime, start=start, read=lambda name: (home / name).read_text()
    )


def test_each_bundle_names_its_program_and_its_icon(unpacked):
    bundles = sorted(unpacked.iterdir())
    assert [bundle.name for bundle in bundles] == ["Noisescope.app", "Uninstall Noisescope.app"]
    for contents in (bundle / "Contents" for bundle in bundles):
        keys = plistlib.loads((contents / "Info.plist").read_bytes())
        assert (contents / "MacOS" / keys["CFBundleExecutable"]).stat().st_mode & 0o777 == 0o755
        with Image.open(contents / "Resources" / keys["CFBundleIconFile"]) as icon:
            assert icon.convert("RGBA").getpixel((512, 200))[:3] == (0x14, 0x63, 0x9E)


def test_the_application_claims_workspaces_and_carries_uv_for_apple_silicon(unpacked):
    contents = unpacked / "Noisescope.app/Contents"
    keys = plistlib.loads((contents / "Info.plist").read_bytes())
    (kind,) = keys["UTExportedTypeDeclarations"]
    assert kind["UTTypeTagSpecification"]["public.filename-extension"] == ["noisescope"]
    assert keys["CFBundleDocumentTypes"][0]["LSItemContentTypes"] == [kind["UTTypeIdentifier"]]
    uv = contents / "Resources/uv"
    assert struct.unpack("<II", uv.read_bytes()[:8]) == (0xFEEDFACF, 0x0100000C)
    assert uv.stat().st_mode & 0o111 == 0o111


def test_the_launcher_gets_python_once_and_becomes_setup(mac):
    for _ in range(2):
        run = mac.start("Noisescope", "mon été.noisescope", NETWORK="up")
        setup = mac.home / "Applications/Noisescope.app/Contents/Resources/setup.pyz"
        assert run.said == [run.pid, str(mac.runtime), "", "-I", str(setup), "mon été.noisescope"]
    assert len(mac.read("uv-calls").splitlines()) == 1
    next(mac.runtime.glob("python/*/bin/python3")).write_text("#!/bin/sh\nexit 1")
    assert mac.start("Noisescope", NETWORK="up").status == 0
    assert len(mac.read("uv-calls").splitlines()) == 2


def test_without_a_network_it_names_the_cause_and_offers_a_folder(mac):
    assert mac.start("Noisescope", ANSWER="Close").status == 1
    assert "could not get Python" in mac.read("dialogs")
    assert "dns error" in mac.read("dialogs")
    run = mac.start("Noisescope", ANSWER="Use a folder…")
    assert run.said[2] == f"{mac.home}/clé #1/"
    mirror = urllib.parse.urlsplit(mac.read("uv-calls").rpartition("--mirror ")[2].strip())
    assert urllib.parse.unquote(mirror.path) == f"{mac.home}/clé #1/python"


def test_an_intel_mac_is_told(mac):
    assert mac.start("Noisescope", PROCESSOR="x86_64", NETWORK="up").status == 1
    assert "Intel" in mac.read("dialogs")


def test_the_uninstaller_asks_first_and_leaves_the_users_files(mac):
    mac.start("Noisescope", NETWORK="up")
    settings = mac.runtime.with_name("readings.json")
    settings.write_text("{}")
    assert mac.start("Uninstall Noisescope", ANSWER="Cancel").status == 1
    assert mac.runtime.is_dir()
    assert mac.start("Uninstall Noisescope", ANSWER="Remove").status == 0
    assert list(settings.parent.iterdir()) == [settings]
    assert not (mac.home / "Applications/Noisescope.app").exists()
