"""Asks for a figure's size in print, and shows how it will look."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QWidget

from noisescope.app.widgets.controls.basic import button, describe, label
from noisescope.app.widgets.controls.layouts import column, form, row
from noisescope.app.widgets.figures.drawing import Drawing
from noisescope.app.widgets.figures.files import image_of, sized_drawing
from noisescope.app.widgets.theme import Space
from noisescope.engine.errors import InputError


class SizeDialog(QDialog):
    def __init__(self, figure: QWidget, lay_out: Callable[[float, float], Drawing]) -> None:
        super().__init__(figure.window())
        self.setWindowTitle("Save the figure at a size")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._lay_out, self._font = lay_out, figure.font()
        self.wide = self._box("Width", "A journal's column is about 85 mm", 30, 85, 300, " mm")
        self.high = self._box("Height", "With any caption", 20, 65, 300, " mm")
        self.lettering = self._box("Type", "The size of the lettering", 5, 7, 24, " pt")
        self.preview = label(wrap=True)
        self.preview.setFixedSize(480, 340)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.accept_button = button("Save…", "Choose the file", self.accept, "primary")
        fields = ("Width", self.wide), ("Height", self.high), ("Type", self.lettering)
        buttons = row(None, button("Cancel", "Save nothing", self.reject), self.accept_button)
        sizes = row(*(form(each) for each in fields), spacing=Space.WIDE)
        self.setLayout(column(sizes, self.preview, buttons, spacing=Space.CARD, margin=Space.WIDE))
        self._show()

    def _box(
        self, name: str, tip: str, least: float, usual: float, most: float, unit: str
    ) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=1, minimum=least, maximum=most, value=usual, suffix=unit)
        box.setKeyboardTracking(False)
        describe(box, name, tip)
        box.valueChanged.connect(self._show)
        return box

    def drawing(self) -> Drawing:
        sizes = (each.value() for each in (self.wide, self.high, self.lettering))
        return sized_drawing(self._lay_out, self._font, *sizes)

    def _show(self) -> None:
        try:
            drawing = self.drawing()
        except InputError as error:
            self.preview.setText(str(error))
            self.accept_button.setEnabled(False)
            return
        ratio, modes = self.devicePixelRatioF(), Qt.TransformationMode
        picture = QPixmap.fromImage(image_of(replace(drawing, millimetres=None))).scaled(
            self.preview.size() * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            modes.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self.accept_button.setEnabled(True)
