"""Which detectors to run, each with its settings under it."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls.basic import button, check_box, plain_tip
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, form, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood.data.request import Value
from noisescope.engine.ood.detectors import DETECTORS, ONE_PASS, OPENOOD, SETTINGS


class DetectorFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes, self.choices, layout = {}, dict[str, Choice](), column(spacing=Space.TIGHT)
        tip = "Choose the settings that are at their defaults on a fifth of each set, unscored"
        self.tune = check_box("Tune the settings", tip, lambda _: self.changed.emit())
        tip = "OpenOOD’s settings: keep 10% of the features for ASH-S, and 15% for SCALE"
        self.openood_button = button("As in OpenOOD", tip, self._use_openood, "quiet")
        layout.addWidget(self.tune)
        layout.addLayout(row(self.openood_button, None))
        for key, detector in DETECTORS.items():
            self.boxes[key] = check_box(
                detector.label, detector.summary, lambda _: self.changed.emit()
            )
            layout.addWidget(self.boxes[key])
            fields = []
            for setting in detector.settings:
                name = f"{detector.label}: {setting.label}"
                choice = Choice(name, name, ((each, _spelled(each)) for each in setting.offered))
                choice.chosen.connect(self.changed)
                self.choices[f"{key}.{setting.key}"] = choice
                fields.append((setting.label, choice))
            if fields:
                layout.addLayout(row(Space.CARD, form(*fields)))
        self.setLayout(layout)
        self.show_choices(None)

    @property
    def detectors(self) -> tuple[str, ...]:
        return tuple(key for key, box in self.boxes.items() if box.isChecked())

    @property
    def settings(self) -> dict[str, Value]:
        return {name: choice.value for name, choice in self.choices.items()}

    def show_choices(
        self, detectors: tuple[str, ...] | None, settings: Mapping[str, Value] | None = None
    ) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in (detectors or ONE_PASS))
        for name, choice in self.choices.items():
            choice.select((settings or {}).get(name, SETTINGS[name].default))

    def _use_openood(self) -> None:
        for name, value in OPENOOD.items():
            self.choices[name].select(value)
        self.changed.emit()

    def grey_out(self, obstacles: Mapping[str, str]) -> None:
        for key, box in self.boxes.items():
            box.setEnabled(key not in obstacles)
            reason = f"Cannot be used: {obstacles[key]}." if key in obstacles else ""
            box.setToolTip(plain_tip(reason or DETECTORS[key].summary))


def _spelled(value: Value) -> str:
    return value.capitalize().replace("wolf", "Wolf") if isinstance(value, str) else f"{value:g}"
