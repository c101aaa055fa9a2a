"""Name the cause of a failed download in plain words."""

import re
from pathlib import Path

# The first that matches uv's output wins. Windows words its errors in the user's language, so
# those are known by their numbers.
_CAUSES = (
    (
        r"no space left|quota exceeded|os error 112\b",
        "The disk is full. Make room on the disk that holds {folder}, then try again.",
    ),
    (
        r"hash mismatch|invalid zip|crc|deflate|zip file",
        "A package arrived damaged, so it was not installed. Try again. If it came from a "
        "folder, copy that folder afresh.",
    ),
    (
        r"certificate|unknownissuer",
        "The download site's certificate was not accepted. Check this computer's date. On a "
        "network with a sign-in page, sign in first.",
    ),
    (
        r"error sending request|failed to fetch|timed out|timeout|dns error|connection|network\b",
        "The download site could not be reached. Check the internet connection, then try again. "
        "Finished downloads are kept.",
    ),
    (
        r"permission denied|read-only file system|os error (5|32)\b",
        "A file in {folder} could not be written. Close any other Noisescope window, then try "
        "again.",
    ),
)
_UNAVAILABLE = "no solution found"
_PACKAGE = re.compile(r"Because (?:there (?:is|are) no versions? of |all versions of )?([\w.=+-]+)")


def is_unavailable(output: str) -> bool:
    """Whether the source answered, but has no fitting build."""
    return _UNAVAILABLE in output.lower()


def cause(output: str, folder: Path, wheels: Path | None) -> str:
    if is_unavailable(output):
        package = found[1] if (found := _PACKAGE.search(output)) else "a package"
        if wheels is not None:
            return f"The folder {wheels} does not hold {package} for this computer."
        return f"There is no build of {package} for this computer, or its system is too old."
    # Before the error, uv lists packages, whose names must not be taken for symptoms.
    error = (
        output[found.start() :] if (found := re.search(r"(?m)^(error|\s*×)", output)) else output
    )
    for pattern, sentence in _CAUSES:
        if re.search(pattern, error, re.IGNORECASE):
            return sentence.format(folder=folder)
    return f"The installation stopped: {last_line(error)}."


def last_line(output: str) -> str:
    lines = output.strip().splitlines()
    return (
        lines[-1].strip().removeprefix("cause: ")[:240].rstrip(".") if lines else "no reason given"
    )
