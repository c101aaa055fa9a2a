"""Documents to files."""

import sys
from functools import cache
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from noisescope.app.report.pdf import pdf
from noisescope.app.report.web_page import web_page
from noisescope.engine.document import Document
from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.reports.feedback import Feedback
from noisescope.engine.storage import file_stems, save

_FORMATS = {".pdf": pdf, ".html": web_page}


def save_document(document: Document, path: Path, progress: Progress = UNWATCHED) -> None:
    if (setter := _FORMATS.get(path.suffix.lower())) is None:
        raise InputError(f"{path.name} must end in {' or '.join(_FORMATS)}.")
    if setter is pdf and QGuiApplication.instance() is None:
        _start_qt()
    save(path, setter(document, progress))


def save_feedback(feedback: Feedback, folder: Path, progress: Progress = UNWATCHED) -> None:
    """A PDF for each judge, in a new or empty folder, lest they be mixed up with older ones."""
    try:
        is_taken = folder.exists() and any(folder.iterdir())
    except OSError as error:
        raise InputError(f"The sheets cannot go in {folder.name}: {error.strerror}.") from error
    if is_taken:
        raise InputError(f"The folder {folder.name} is not empty. Choose a new one for the sheets.")
    stems = file_stems("Feedback", feedback.names)
    # In the order of the files' names, or their times would tell whose code is whose.
    for done, judge in enumerate(sorted(range(len(stems)), key=stems.__getitem__)):
        progress.report("Writing the feedback sheets", done / len(stems))
        save_document(feedback.sheet(judge), folder / f"{stems[judge]}.pdf")


@cache  # Which also keeps the application alive.
def _start_qt() -> QGuiApplication:
    """Without a window or a display. Only on Linux does "offscreen" find the system's fonts."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication(["noisescope", *platform])
