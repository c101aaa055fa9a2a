"""Cards for paths: browse for one, drop it, or type it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QSizePolicy, QWidget

from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import plain_tip
from noisescope.app.widgets.controls.input_card import Commands, InputCard
from noisescope.app.widgets.controls.layouts import column
from noisescope.app.widgets.theme import Space
from noisescope.engine.images.lists import LIST_SUFFIXES
from noisescope.engine.ood.data.request import MODEL_SUFFIXES
from noisescope.engine.ood.model_files.location import file_of, path_of
from noisescope.engine.ood.snapshot import is_of_the_example
from noisescope.engine.ood.training import model_cache


@dataclass(frozen=True)
class Kind:
    """What a card takes. A click asks for a folder or a file, and its menu for the other."""

    files: str
    is_folder: bool = False
    other: str = ""
    typed: str = "a path"


_PATTERNS = " ".join(f"*{suffix}" for suffix in MODEL_SUFFIXES)
WEIGHTS = Kind(f"Models ({_PATTERNS} *.npz config.json);;All files (*)")
MODEL = Kind(WEIGHTS.files, other="Choose a model’s folder…", typed="a hub name or a path")
_SETS = f"Lists of files and NumPy arrays ({' '.join(f'*{each}' for each in LIST_SUFFIXES)} *.npz)"
IMAGES = Kind(_SETS, is_folder=True, other="Choose a list or an .npz…")
TEXT = Kind("All files (*)")
_PLAIN_SUFFIXES = (".safetensors", ".npz")  # Left off a name, for room.


class PathCard(InputCard):
    """`chosen` is sent after the user's own changes, and `changed` after any."""

    changed, chosen = Signal(), Signal()

    def __init__(self, title: str, tip: str, kind: Kind, hint: str) -> None:
        """`hint` shows while it is empty."""
        super().__init__(title, tip, self.browse, lambda paths: self.dropped(paths))
        self.title, self.tip, self._kind, self._hint = title, tip, kind, hint
        self.dropped: Callable[[list[Path]], None] = lambda paths: self.choose(paths[0])
        self.extras: Commands = {}  # For its menu.
        self.text = ""
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tell("")

    @property
    def path(self) -> Path | None:
        return path_of(self.text) if self.text else None

    @property
    def is_example(self) -> bool:
        return self.path is not None and is_of_the_example(self.path)

    def twin(self) -> "PathCard":
        """Another card for the same path."""
        other = PathCard(self.title, self.tip, self._kind, self._hint)
        self.changed.connect(lambda: other.set(self.text))
        other.changed.connect(lambda: self.set(other.text))
        return other

    def set_hint(self, hint: str) -> None:
        self._hint = hint
        if not self.text:
            self.tell("")

    def set(self, given: Path | str | None) -> None:
        if (text := str(given or "")) != self.text:
            self.text = text
            self.tell("")
            self.changed.emit()

    def choose(self, given: Path | str | None) -> None:
        self.set(given)
        self.chosen.emit()

    def tell(self, fact: str) -> None:
        """Until a run has found a fact, it says where the input lies."""
        commands: dict[str, Callable[[], object]] = {}
        if self._kind.other:
            commands[self._kind.other] = partial(self.browse, other=True)
        commands |= {f"Type {self._kind.typed}…": self._type, **self.extras}
        if self.text:
            commands["Remove"] = partial(self.choose, None)
        self.offer(commands)
        if (path := self.path) is None:
            self.show_input("Choose…", self._hint, is_empty=True)
            return
        name, place = path.stem if path.suffix in _PLAIN_SUFFIXES else path.name, path.parent.name
        if self.is_example:
            self.show_input(name, f"Example · {fact}" if fact else "From the example")
        elif model_cache.holds(path):
            self.show_input("Trained here", fact or "Not yet saved")
        elif self._kind is MODEL and file_of(self.text) is None:
            self.show_input(path.name, fact or f"From {place}, on the hub")
        else:
            self.show_input(name or self.text, fact or (f"In {place}" if place else "Not read yet"))
        self.button.setToolTip(plain_tip(f"{self.text}\n{self.fact.text()}\n\n{self.tip}"))

    def browse(self, *, other: bool = False) -> None:
        if path := self.ask(is_folder=self._kind.is_folder != other):
            self.choose(path)

    def ask(self, *, is_folder: bool) -> Path | None:
        start = "" if self.is_example else self.text
        if is_folder:
            return file_dialogs.ask_folder(self, self.title, start)
        return file_dialogs.ask_file(self, self.title, self._kind.files, start)

    def _type(self) -> None:
        question, start = f"Type {self._kind.typed}:", "" if self.is_example else self.text
        text, is_given = QInputDialog.getText(self, self.title, question, text=start)
        if is_given and (text := text.strip().strip('"')):  # Windows' "Copy as path" adds quotes.
            self.choose(text)


class PathCards(QWidget):
    """A card for each set of images, and an empty one while there is none."""

    changed, chosen = Signal(), Signal()

    def __init__(self, title: str, tip: str, hint: str) -> None:
        super().__init__()
        self._make = partial(PathCard, title, tip, IMAGES, hint)
        self.cards: list[PathCard] = []
        self._column = column(spacing=Space.TIGHT)
        self.setLayout(self._column)
        self._append()
        self.first = self.cards[0]

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(card.path for card in self.cards if card.path))

    def set(self, paths: Sequence[Path]) -> None:
        while len(self.cards) < len(paths):
            self._append()
        for number, card in enumerate(self.cards):
            card.set(paths[number] if number < len(paths) else None)
            card.setVisible(card is self.first or bool(card.text))

    def add(self, *paths: Path) -> None:
        self.set([*dict.fromkeys([*self.paths, *paths])])
        self.chosen.emit()

    def _append(self) -> None:
        card = self._make()
        card.dropped = partial(self._replace, card)
        card.extras = {
            "Add another folder…": partial(self._browse, is_folder=True),
            "Add another list or .npz…": partial(self._browse, is_folder=False),
        }
        card.tell("")
        card.changed.connect(self.changed)
        card.chosen.connect(self.add)  # Which closes any gap.
        self._column.addWidget(card)
        if self.cards:
            card.heading.hide()
            # A new button would come last in the whole window.
            self.setTabOrder(self.cards[-1].menu_button, card.button)
            self.setTabOrder(card.button, card.menu_button)
        self.cards.append(card)

    def _replace(self, card: PathCard, paths: list[Path]) -> None:
        card.set(paths[0])
        self.add(*paths)

    def _browse(self, *, is_folder: bool) -> None:
        if path := self.first.ask(is_folder=is_folder):
            self.add(path)
