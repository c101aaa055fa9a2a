"""The few named steps of space and type, and every colour, for light and for dark."""

from dataclasses import asdict, dataclass
from enum import Enum, IntEnum
from string import Template

from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontInfo,
    QFontMetricsF,
    QGuiApplication,
    QPalette,
)
from PySide6.QtWidgets import QApplication

from noisescope.resources import ICONS, STYLE_SHEET


class Space(IntEnum):
    NONE = 0
    HAIR = 2
    TIGHT = 4
    USUAL = 8
    CARD = 12
    WIDE = 16
    PAGE = 20
    ROOM = 40  # Between controls that are seen from afar.


class Type(float, Enum):
    """Sizes of text, as multiples of the usual."""

    SMALL = 0.92
    BODY = 1.0
    MEDIUM = 1.15
    LARGE = 1.35
    HEADLINE = 1.6


@dataclass(frozen=True)
class Theme:
    """`series` has the hues of Okabe and Ito's and Tol's palettes, made for colour-blind readers.

    Each is dark enough, or in the dark theme light enough, to write a curve's name in.
    """

    window: str
    surface: str
    text: str
    muted: str
    border: str
    control: str
    hover: str
    selection: str
    accent: str
    on_accent: str
    ink: str  # Of data points.
    problem: str
    problem_wash: str
    caution: str
    caution_wash: str
    neutral: str
    series: tuple[str, ...]

    def colour(self, tone: str | int) -> QColor:
        """A colour by its field's name, or a series' colour by its number."""
        return QColor(
            self.series[tone % len(self.series)] if isinstance(tone, int) else getattr(self, tone)
        )


LIGHT = Theme(
    window="#f4f5f7",
    surface="#ffffff",
    text="#1d232b",
    muted="#5c6672",
    border="#e0e4e9",
    control="#b7bec7",
    hover="#eceff3",
    selection="#e0eefa",
    accent="#14639e",
    on_accent="#ffffff",
    ink="#3a4350",
    problem="#b8400b",
    problem_wash="#fdf0e8",
    caution="#8a5800",
    caution_wash="#fbf1d7",
    neutral="#7d8793",
    series=(
        "#bf4408",
        "#a8377f",
        "#0a7654",
        "#14639e",
        "#926000",
        "#0c718c",
        "#43349c",
        "#68690f",
        "#882255",
        "#27716a",
        "#8f37b0",
        "#117733",
        "#8c5a3c",
    ),
)
DARK = Theme(
    window="#191c21",
    surface="#22262d",
    text="#e5e8ec",
    muted="#9ea7b3",
    border="#353b44",
    control="#59616d",
    hover="#2c313a",
    selection="#1f3549",
    accent="#5aabe8",
    on_accent="#10161d",
    ink="#c5ccd6",
    problem="#ff9159",
    problem_wash="#38261d",
    caution="#e9b44c",
    caution_wash="#37301c",
    neutral="#7f8894",
    series=(
        "#ff8a3d",
        "#e59bc4",
        "#2fc79b",
        "#56b4e9",
        "#f0c03f",
        "#b3dcf5",
        "#9f95f0",
        "#c9c95a",
        "#f07a9a",
        "#7fd9cf",
        "#d67fd0",
        "#6cc06c",
        "#c99b7c",
    ),
)


def current() -> Theme:
    """The theme in force. The application's palette is the one record of that."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def weight() -> float:
    """How many times their usual size lines, dots and drag handles are."""
    application = QGuiApplication.instance()
    return float((application and application.property("weight")) or 1)


def usual_font() -> QFont:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)


def _legible(size: Type) -> float:
    application = QGuiApplication.instance()
    return max(size.value, float((application and application.property("least_type")) or 0))


def sized(font: QFont, size: Type, *, strong: bool = False) -> QFont:
    made = QFont(font)
    made.setPointSizeF(_legible(size) * font.pointSizeF())
    made.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    return made


def usual_letter() -> tuple[float, float]:
    """The width of an x and the height of a line, at the system's text size."""
    metrics = QFontMetricsF(usual_font())
    return metrics.horizontalAdvance("x"), metrics.lineSpacing()


def apply(
    application: QApplication, theme: Theme, text: float = 1, *, for_a_room: bool = False
) -> None:
    """`text` is a multiple of the usual size. A room gets thicker lines, and no small print."""
    font, lines = usual_font(), text * (1.25 if for_a_room else 1)
    application.setProperty("least_type", Type.BODY.value if for_a_room else Type.SMALL.value)
    font.setPointSizeF(points := round(2 * text * QFontInfo(font).pointSizeF()) / 2)
    sizes = {step.name.lower(): round(_legible(step) * points, 1) for step in Type}
    sizes |= {"knob": round(12 * lines)}
    sizes |= {"overhang": sizes["knob"] // 2 - 1, "track": sizes["knob"] + 6}
    template = Template(STYLE_SHEET.read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(theme) | sizes, icons=ICONS.as_posix())
    application.setProperty("weight", lines)
    if sheet != application.styleSheet():
        application.setStyleSheet("")  # Qt is far slower to change a sheet than to set a first one.
        application.setFont(font)
        application.setPalette(_palette(theme))
        application.setStyleSheet(sheet)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), theme.text),
        ((role.Base, role.AlternateBase), theme.surface),
        ((role.Highlight,), theme.selection),
        ((role.Accent, role.Link), theme.accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.neutral))
    return palette
