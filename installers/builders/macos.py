"""The application for macOS, and its uninstaller, in a zip."""

import plistlib
import zipfile
from pathlib import Path

from builders import icons, payload
from builders.project import filled, metadata, place
from builders.targets import OLDEST_MACOS, TARGETS
from builders.tools import require

_IDENTIFIER = "app.noisescope"
_WORKSPACE = f"{_IDENTIFIER}.workspace"
_FILE_KINDS = {
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Noisescope workspace",
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "noisescope.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_WORKSPACE],
        },
        {
            "CFBundleTypeName": "Table",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": ["public.delimited-values-text", "public.spreadsheet"],
        },
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _WORKSPACE,
            "UTTypeDescription": "Noisescope workspace",
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": ["noisescope"]},
        }
    ],
}


def build(work: Path, out: Path) -> Path:
    require("rsvg-convert")
    target, root, version = TARGETS["macos"], work / "root", metadata()["version"]
    launcher = filled("macos/launcher", PYTHON=target.python_key)
    contents = _bundle(
        root, "Noisescope", launcher, {"CFBundleIdentifier": _IDENTIFIER, **_FILE_KINDS}
    )
    payload.gather(target, contents / "Resources")
    # The Trash would take the application but leave its downloads, which are many times larger.
    keys = {"CFBundleIdentifier": f"{_IDENTIFIER}.uninstall", "LSUIElement": True}
    _bundle(root, "Uninstall Noisescope", filled("macos/uninstaller"), keys)

    path = out / f"Noisescope-{version}-macos-arm64.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for member in sorted(root.rglob("*")):
            archive.write(member, member.relative_to(root))
    return path


def _bundle(root: Path, name: str, script: bytes, keys: dict[str, object]) -> Path:
    contents, version = root / f"{name}.app" / "Contents", metadata()["version"]
    common = {
        "CFBundleName": name,
        "CFBundleExecutable": "noisescope",
        "CFBundleIconFile": "noisescope.icns",
        "CFBundleInfoDictionaryVersion": "6.0",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": version,
        "CFBundleVersion": version,
        "LSMinimumSystemVersion": f"{OLDEST_MACOS}.0",
        # A script has no architecture of its own, and macOS would ask for Rosetta.
        "LSArchitecturePriority": ["arm64"],
        "NSHighResolutionCapable": True,
    }
    place(contents / "Info.plist", plistlib.dumps(common | keys))
    place(contents / "MacOS/noisescope", script, executable=True)
    place(contents / "Resources/noisescope.icns", icons.icns())
    return contents
