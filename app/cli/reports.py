"""What the subcommands that write a report share."""

import importlib
from pathlib import Path

from noisescope.engine.document import Document
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress


def is_document(path: Path | None) -> bool:
    """A report to be read, rather than its tables."""
    return path is not None and path.suffix.lower() in (".html", ".pdf")


def check_report(path: Path | None) -> None:
    """Before the work, which may be long."""
    if is_document(path):
        require_qt()
    elif path is not None and path.suffix.lower() != ".xlsx":
        raise InputError(f"The report {path.name} must end in .html, .pdf or .xlsx.")


def require_qt() -> None:
    try:
        importlib.import_module("noisescope.app.report.saving")
    except ImportError as error:
        raise InputError(
            f"Reports need Qt, which cannot be loaded: {first_line(error)}. Install that library, "
            "or ask for an .xlsx."
        ) from error


def write_report(document: Document, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document

    save_document(document, path, progress)
