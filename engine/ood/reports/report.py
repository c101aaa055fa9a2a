"""An evaluation, for a reader who has never seen the application."""

from collections.abc import Iterator, Sequence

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
    first_of,
    maker,
    shortened,
    today,
)
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.ood.evaluation.pictures import Histograms
from noisescope.engine.ood.evaluation.results import Evaluation, Result
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.reports.tones import tone_of
from noisescope.engine.phrases import counted, figure, listed, quoted

_MOST_CURVES = 4
_MOST_SKIPPED = 30
_FIELDS = (
    Field("Detector", 22),
    Field("FPR95 as a bar", 20, scale=Scale(0, 1, ((0, "0"), (1, "100%"), (0.5, "50%")))),
    Field("FPR95", 19, numeric=True),
    Field("AUROC", 21, numeric=True),
    Field("FPR95, ID positive", 19, numeric=True),
)
_READING = (
    "FPR95 is the share of familiar images wrongly flagged when 95% of the unfamiliar are caught: "
    "lower is better. AUROC is the chance that an unfamiliar image scores above a familiar one: 1 "
    "is perfect, and 0.5 is guessing. The last column is the share of unfamiliar images let "
    "through when 95% of the familiar are. In brackets are 95% intervals."
)
_METHOD = (
    "A detector gives each image a score that should be higher the less the image resembles those "
    "that the model knows. Each was tried at every threshold, on the familiar and unfamiliar "
    "images named here. The figures hold for images like these: another kind of unfamiliar image "
    "can be much easier or harder to notice, and a detector may be reacting to how the sets were "
    "photographed or saved. The intervals allow for the number of images, but not for training "
    "the model again. Where unfamiliar images are rare, even a small share of false alarms can "
    "outnumber the real ones."
)


def ood_report(evaluation: Evaluation) -> Document:
    """No image is read."""
    skipped = [*map(str, evaluation.skipped)]
    detectors = {result.detector.label: result.detector.summary for result in evaluation.results}
    blocks = [
        *_finding(evaluation),
        *(block for name in evaluation.unfamiliar for block in _set(evaluation, name)),
        Heading("The detectors"),
        Facts([*detectors.items()]),
        Heading("Images used and left out"),
        Points([*evaluation.notes, *first_of(skipped, _MOST_SKIPPED, "were skipped")]),
        Heading("The method and its limits"),
        Paragraph(_METHOD),
        Heading("To get the same result again"),
        Facts(provenance(evaluation)),
    ]
    subtitle = f"{shortened(evaluation.model_name)} · {today()}"
    return Document("Does the model notice unfamiliar images?", subtitle, blocks)


def _finding(evaluation: Evaluation) -> Iterator[Block]:
    several = len(evaluation.unfamiliar) > 1
    for name in evaluation.unfamiliar:
        sentence = evaluation.ranked(name)[0].sentence
        yield Finding(f"{shortened(name)}: {sentence}" if several else sentence)
    for warning in evaluation.warnings:
        yield Finding(warning, warns=True)
    sets = [f"{len(s.rows):,} of {quoted(name)}" for name, s in evaluation.unfamiliar.items()]
    tried = len(evaluation.ranked(evaluation.best.ood_set))
    text = (
        "An image model gives an answer even for an image unlike any that it was trained on. This "
        f"report tests whether such images can be noticed. It tries {counted(tried, 'detector')} "
        f"on {len(evaluation.familiar.rows):,} familiar images ({quoted(evaluation.familiar.name)})"
        f" and on unfamiliar ones: {listed(sets)}."
    )
    if tried > 1:
        text += " The finding is for the best of them, and so is a little optimistic."
    yield Paragraph(text)


def _set(evaluation: Evaluation, name: str) -> Iterator[Block]:
    ranked = evaluation.ranked(name)
    threshold = Threshold.passing(ranked[0])
    yield Heading(f"Against {quoted(name)}")
    yield Charts([_curves(ranked[:_MOST_CURVES]), _scores(threshold)])
    yield Paragraph(
        f"In use, {ranked[0].detector.label} could flag scores from {figure(threshold.value)} up, "
        f"which lets 95% of the familiar images pass. {threshold.counts} Suppose that 1 image in "
        f"100 is unfamiliar. {threshold.at_rarity(0.01)}"
    )
    yield Listing(_FIELDS, [_row(result) for result in ranked])
    if name == evaluation.best.ood_set:
        yield Paragraph(_READING, quiet=True)


def _row(result: Result) -> list[str | Mark]:
    fpr, figures = result.figures["fpr95"], result.figures
    return [
        result.detector.label,
        Mark(fpr.value, fpr.low, fpr.high),
        fpr.spelled(as_share=True),
        figures["auroc"].spelled(as_share=False),
        figures["fpr95_id_positive"].spelled(as_share=True),
    ]


def _curves(results: Sequence[Result]) -> Chart:
    ends = floats(0, 1)
    series = [Series("", ends, ends, "solid", "control", 1)]
    for result in results:
        roc, tone = result.roc, tone_of(result.key)
        place = [roc.reaching(0.95)]
        series += [
            Series(result.detector.label, roc.fpr, roc.tpr, "line", tone, 1.8),
            Series("", roc.fpr[place], roc.tpr[place], "dots", tone, 7),
        ]
    return Chart(
        "The leading detectors; dots mark FPR95",
        Axis("Familiar wrongly flagged", (0, 1), "share"),
        Axis("Unfamiliar caught", (0, 1), "share"),
        tuple(series),
    )


def _scores(threshold: Threshold) -> Chart:
    bins = Histograms.of(threshold.result)
    top = 1.1 * max(bins.familiar.max(), bins.unfamiliar.max())
    place = bins.place_of(threshold.value)
    return Chart(
        f"{threshold.result.detector.label}: the scores",
        Axis("Higher is more unfamiliar", bins.limits, "log" if bins.is_log else "number"),
        Axis("Share of set", (0, top), "share"),
        (
            Series("Familiar", bins.centres, bins.familiar, "bars", "neutral", opacity=0.6),
            Series("Unfamiliar", bins.centres, bins.unfamiliar, "bars", 4, opacity=0.45),
            Series("", bins.centres, bins.unfamiliar, "solid", 4, 1.2),
            Series("Threshold", floats(place, place), floats(0, top), "solid", "text", 1.5),
        ),
    )


def provenance(evaluation: Evaluation) -> list[tuple[str, str]]:
    request = evaluation.request
    settings = (
        f"{key}.{name} = {value}"
        for key, fitted in evaluation.fitted.items()
        for name, value in fitted.detector.chosen(evaluation.tuned or request.settings).items()
    )
    facts = {
        "Model": request.model,
        "Model's fingerprint": evaluation.fingerprint,
        "Architecture": request.architecture,
        "Weights": request.weights,
        "Variant": request.variant,
        "Arguments": ", ".join(f"{key} = {value}" for key, value in request.arguments.items()),
        "Familiar images": request.familiar,
        "Unfamiliar images": "\n".join(map(str, request.unfamiliar)),
        "Images to fit on": request.fit,
        "Class names": request.labels,
        "Preprocessing": evaluation.preprocessing,
        "Detectors' settings": ", ".join(settings),
        "Ran on": evaluation.device,
        "Version": maker(),
    }
    return [(label, str(value)) for label, value in facts.items() if value]
