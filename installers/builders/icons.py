"""The icon in each system's format. Both containers are a short table followed by PNG files."""

import struct
import subprocess

from builders.project import ROOT

SVG = ROOT / "resources" / "icons" / "noisescope.svg"
_ICO_SIDES = (16, 24, 32, 48, 64, 96, 256)
_ICNS_SIDES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def png(side: int, margin: int = 0) -> bytes:
    inner = side - 2 * margin
    sizes = {"width": inner, "height": inner, "page-width": side, "page-height": side}
    flags = [f"--{name}={size}" for name, size in (sizes | {"left": margin, "top": margin}).items()]
    return subprocess.check_output(["rsvg-convert", *flags, SVG])


def ico() -> bytes:
    pictures = {side: png(side) for side in _ICO_SIDES}
    table, offset = struct.pack("<HHH", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for side, picture in pictures.items():
        table += struct.pack("<BBBBHHII", side % 256, side % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return table + b"".join(pictures.values())


def icns() -> bytes:
    def block(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    # macOS icons leave a tenth of the side empty all round.
    pictures = (block(kind, png(side, side // 10)) for kind, side in _ICNS_SIDES.items())
    return block(b"icns", b"".join(pictures))
