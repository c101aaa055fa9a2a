"""Scores as they come. Only they are kept, so that a large folder takes little memory."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import Skipped
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.detectors.confidence import top_class
from noisescope.engine.ood.evaluation.cautions import about_skipped, about_ties, differences
from noisescope.engine.ood.evaluation.results import Scored
from noisescope.engine.ood.screening.reference import Reference
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.ood.screening.sources import Source


class Tally:
    def __init__(
        self, request: Request, path: Path, source: Source, reference: Reference, total: int
    ) -> None:
        self._request, self._path, self._source = request, path, source
        self.reference, self.total = reference, total
        self.count, self.skipped = 0, list[Skipped]()
        self._columns: list[list[NDArray[np.generic]]] = []
        self._facts: list[NDArray[np.generic]] = []
        self._index, self._familiar = reference.saved.familiar, None
        if reference.images is not None and self._index is not None:
            rows, images = self._index.rows, reference.images
            nothing = np.zeros(len(rows), np.int64), np.full(len(rows), np.nan)
            self._familiar = Scored(images.name, rows, *nothing, {}, images=images)
        _ = source.sets[-1].signature  # Taken now, so that it is of the files that are scored.
        if reference.own is not None:
            self.skipped += reference.own[0].skipped
            self._keep(*reference.own)

    def add(self, part: SetOutputs) -> None:
        self.skipped += part.skipped
        if not len(part):
            return
        fitted = self.reference.saved.fitted
        try:
            scores, nearest = fitted.score(part.outputs), np.zeros((len(part), 0), np.int64)
            if self._familiar is not None and self._index is not None:
                nearest = self._index.nearest(part.outputs)
        except ValueError as error:
            label = fitted.detector.label
            raise InputError(f"{label} cannot score these outputs: {error}.") from error
        self._keep(part, scores, nearest)

    def _keep(self, part: SetOutputs, scores: Floats, nearest: Ints) -> None:
        heat = part.outputs.patch_distances
        maps = [] if heat is None else [heat.astype(np.float16)]
        self._columns.append([scores, part.rows, *top_class(part.outputs), nearest, *maps])
        self._facts += [] if part.facts is None else [part.facts]
        self.count += len(part)

    def _about_drift(self) -> list[str]:
        """Another camera or another export is the first thing to rule out."""
        if not self._facts or self.count + len(self.skipped) < self.total:
            return []
        if not (difference := differences(self.reference.facts, np.concatenate(self._facts))):
            return []
        return [
            f"The familiar images and these differ in {difference}. The drift may be that alone."
        ]

    def so_far(self) -> Screening:
        source, reference, saved = self._source, self.reference, self.reference.saved
        columns = [np.concatenate(column) for column in zip(*self._columns, strict=True)]
        order = np.lexsort((columns[1], -columns[0]))
        self._columns = [columns := [column[order] for column in columns]]
        scores, rows, predicted, confidence, nearest, *heat = columns
        images, detector, about = source.sets[-1], saved.fitted.detector, source.description
        skipped = tuple(sorted(self.skipped, key=lambda each: each.file))
        prepared = [f"Images were prepared as {how}."] if (how := source.preprocessing) else []
        late = source.passes.device_warnings if source.passes else []
        drifted = saved.calibration.has_drifted(scores) if saved.calibration else None
        warnings = [*about.warnings, *late, *(self._about_drift() if drifted else ())]
        # Of unread files, those that went unscreened matter more than those not learned from.
        warnings += (*reference.warnings, *about_skipped(skipped), *reference.unread)
        return Screening(
            request=self._request,
            path=self._path,
            model_name=source.name,
            fingerprint=source.fingerprint,
            device=source.passes.device if source.passes else "CPU",
            preprocessing=how,
            classes=saved.classes,
            detector=detector,
            applicable=reference.applicable,
            images=Scored(
                images.name, rows, predicted, confidence, {detector.key: scores}, images=images
            ),
            total=self.total,
            familiar=self._familiar,
            nearest=nearest,
            heat=heat[0] if heat else None,
            calibration=saved.calibration,
            threshold=saved.threshold,
            false_alarms=saved.false_alarms,
            drifted=drifted,
            skipped=skipped,
            notes=(*reference.notes, *about.notes, *prepared),
            warnings=tuple(dict.fromkeys((*warnings, *about_ties({detector.label: scores})))),
            fitted=saved,
        )
