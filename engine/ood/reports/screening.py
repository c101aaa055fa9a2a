"""A screening, as a document for a reader who has never seen the application, and as tables."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from noisescope.engine.chart import Axis, Chart, Series, floats
from noisescope.engine.document import (
    Block,
    Charts,
    Document,
    Facts,
    Field,
    Finding,
    Heading,
    Listing,
    Paragraph,
    Points,
    Thumbnail,
    Thumbnails,
    first_of,
    maker,
    shortened,
    today,
)
from noisescope.engine.ood.screening.calibration import spelled
from noisescope.engine.ood.screening.files import name_in
from noisescope.engine.ood.screening.pictures import TILE_ASPECT, histograms, thumbnail_of
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.phrases import counted, figure, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.tables.writing import Sheet, write_sheets

_MOST_LISTED, _MOST_SKIPPED = 100, 30
_MOST_SHOWN, _ACROSS = 12, 4
_METHOD = (
    "Each image was given a score that is higher the less it resembles the familiar ones. Those "
    "were scored too, each as if it were new, and the threshold lets all but the chosen share of "
    "them pass (conformal prediction). The interval is where the true share lies in 95 of 100 such "
    "screenings. A flag says that an image is unusual, and not that it is wrong; an image that "
    "passes may still be. Drift means that the folder's scores as a whole lie above the familiar "
    "ones'. A change that leaves the scores alone, such as another mix of classes, is not seen."
)
_METHOD_ALONE = (
    "Each image was given a score that is higher the less it resembles the rest of the folder, and "
    "the chosen share with the highest scores was flagged. That share is flagged in any folder, so "
    "the order is the finding, and not the count. Strays that resemble one another, or are many, "
    "may be missed."
)


def screening_report(screening: Screening) -> Document:
    screening.require_verdicts()
    skipped = first_of([*map(str, screening.skipped)], _MOST_SKIPPED, "were skipped")
    blocks: list[Block] = [
        Finding(f"{screening.headline}."),
        *(Finding(warning, warns=True) for warning in screening.warnings),
        Paragraph(screening.caption),
        *map(Paragraph, _about_marks(screening)),
        Charts([_scores(screening)]),
        *_flagged(screening),
        Heading("Images used and left out"),
        Points([*screening.notes, *skipped]),
        Heading("The method and its limits"),
        Paragraph(_METHOD_ALONE if screening.is_alone else _METHOD),
        Heading("To get the same result again"),
        Facts(_provenance(screening)),
    ]
    kind = "the least typical" if screening.is_alone else "unfamiliar"
    title = f"Which images in {quoted(screening.images.name)} are {kind}?"
    return Document(title, f"{shortened(screening.model_name)} · {today()}", blocks)


def export_screening(screening: Screening, path: Path, progress: Progress = UNWATCHED) -> None:
    """Every image, the most unfamiliar first, and then those that were skipped."""
    screening.require_verdicts()
    header = ["File", "Score", "Unfamiliar", "Marked as", "Nearest familiar image", "Skipped"]
    notes = (
        screening.headline,
        screening.caption,
        *_about_marks(screening),
        *screening.warnings,
        *screening.notes,
    )
    sheets = {
        "Images": Sheet(header, _rows(screening)),
        "Notes": Sheet(["Notes"], ([note] for note in notes)),
        "Inputs": Sheet(["Input", "Detail"], _provenance(screening)),
    }
    write_sheets(path, sheets, progress)


def _about_marks(screening: Screening) -> Iterator[str]:
    """The headline counts by the threshold alone."""
    flagged, chosen = screening.flagged, screening.chosen
    added = sum(place >= flagged for place in chosen)
    if (cleared := flagged + added - len(chosen)) or added:
        yield (
            f"Marks made by eye clear {cleared:,} of the flagged and add {added:,}, which makes "
            f"{counted(len(chosen), 'unfamiliar image')}."
        )


def _rows(screening: Screening) -> Iterator[list[Any]]:
    familiar, flagged = screening.familiar, screening.flagged
    for place, score in enumerate(screening.scores.tolist()):
        nearest = familiar.file(screening.nearest[place, 0]) if familiar else ""
        verdict = "yes" if place < flagged else "no"
        yield [screening.images.file(place), score, verdict, screening.mark_of(place), nearest, ""]
    for each in screening.skipped:
        yield [each.file, "", "", "", "", each.reason]


def _flagged(screening: Screening) -> Iterator[Block]:
    flagged, familiar = screening.flagged, screening.familiar
    marked = (n for n in range(flagged, len(screening)) if screening.marks and screening.mark_of(n))
    if not (places := [*range(flagged), *marked]):
        return
    yield Heading("The flagged and the marked images" if places[flagged:] else "The flagged images")
    yield from _thumbnails(screening, places)
    columns: dict[Field, Callable[[int], str]] = {
        Field("File", 40): lambda place: shortened(screening.name(place))
    }
    if any(map(screening.mark_of, places)):
        columns[Field("Marked as", 16)] = screening.mark_of
    if screening.heat is not None:
        columns[Field("Worst patch", 30)] = lambda place: "{:.0%} across, {:.0%} down".format(
            *screening.peak_of(place)
        )
    if familiar is not None:
        title = "Nearest other image" if screening.is_alone else "Nearest familiar image"
        columns[Field(title, 36)] = lambda place: shortened(
            name_in(familiar, screening.nearest[place, 0])
        )
    columns[Field("Score", 12, numeric=True)] = lambda place: figure(screening.scores[place])
    rows = [[cell(place) for cell in columns.values()] for place in places[:_MOST_LISTED]]
    yield Listing([*columns], rows)
    if more := len(places) - len(rows):
        yield Paragraph(f"The exported list has {counted(more, 'more image')}.", quiet=True)


def _thumbnails(screening: Screening, places: list[int]) -> Iterator[Block]:
    """Of the first that were not cleared by eye, as far as their files or copies are at hand."""
    first = [place for place in places if screening.mark_of(place) != "familiar"][:_MOST_SHOWN]
    shown = [
        Thumbnail(jpeg, shortened(screening.name(place), 44))
        for place in first
        if (jpeg := thumbnail_of(screening, place))
    ]
    if shown:
        others = "nearest others" if screening.is_alone else "nearest familiar images"
        beside = f" Any small pictures beside one are its {others}." if screening.familiar else ""
        ring = " The ring marks the worst patch." if screening.heat is not None else ""
        yield Paragraph(f"The most unfamiliar come first.{beside}{ring}", quiet=True)
    for start in range(0, len(shown), _ACROSS):
        yield Thumbnails(shown[start : start + _ACROSS], _ACROSS, TILE_ASPECT)


def _scores(screening: Screening) -> Chart:
    bins = histograms(screening)
    top, place = (
        1.1 * max(bins.familiar.max(), bins.unfamiliar.max()),
        bins.place_of(screening.threshold),
    )
    series = [
        Series("Screened", bins.centres, bins.unfamiliar, "bars", 4, opacity=0.6),
        Series("Threshold", floats(place, place), floats(0, top), "solid", "text", 1.5),
    ]
    if screening.calibration is not None and not screening.is_alone:
        series.insert(
            0, Series("Familiar", bins.centres, bins.familiar, "bars", "neutral", opacity=0.6)
        )
    return Chart(
        f"{screening.detector.label}: the scores",
        Axis("Higher is more unfamiliar", bins.limits, "log" if bins.is_log else "number"),
        Axis("Share of set", (0, top), "share"),
        tuple(series),
    )


def _provenance(screening: Screening) -> list[tuple[str, str]]:
    request, rate = screening.request, screening.false_alarms
    facts = {
        "Model or detector": request.model,
        "Model's fingerprint": screening.fingerprint,
        "Architecture": request.architecture,
        "Weights": request.weights,
        "Variant": request.variant,
        "Familiar images": request.fit or request.familiar,
        "Screened images": screening.path,
        "Preprocessing": screening.preprocessing,
        "Detector": f"{screening.detector.label}. {screening.detector.summary}",
        "Share flagged" if screening.is_alone else "False alarms": rate and spelled(rate),
        "Threshold": repr(screening.threshold),
        "Ran on": screening.device,
        "Version": maker(),
    }
    return [(label, str(value)) for label, value in facts.items() if value]
