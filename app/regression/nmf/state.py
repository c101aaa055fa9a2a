"""The state of the page of images: the scene, its factorisations, and the way back."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from noisescope.app.widgets.history import History
from noisescope.engine.jobs import Lane
from noisescope.engine.regression.nmf import Comparison, Damage, ImageScene, Pictures, compare
from noisescope.engine.regression.nmf.lessons import REHEARSED

_REMEMBERED = 6  # Results, so that a lesson's steps and undo return at once.


class ImagesState(QObject):
    """There is no history until the first scene, and no comparison while one is computed."""

    changed = Signal(ImageScene)
    compared = Signal()  # `comparison` is another, or None.
    failed = Signal(Exception)

    def __init__(self, parent: QObject | None, lane: Lane) -> None:
        super().__init__(parent)
        self._lane = lane
        self.history: History[ImageScene] | None = None
        self.comparison: Comparison | None = None
        self._results: dict[ImageScene, Comparison] = {}

    @property
    def scene(self) -> ImageScene:
        assert self.history is not None
        return self.history.current

    @property
    def is_own(self) -> bool:
        """Whether the pictures are the user's own."""
        return self.history is not None and self.scene.pictures.source is not None

    def set_scene(self, scene: ImageScene, gesture: object = None) -> None:
        """Scenes with the same `gesture`, such as one slider's moves, undo as one."""
        if self.history is None:
            self.history = History(scene)
        else:
            self.history.record(scene, gesture)
        self._refresh()

    def open(self, pictures: Pictures) -> None:
        """The settings stay, but for a block that would hide most of each picture."""
        before = self.scene if self.history else ImageScene(pictures)
        block = min(before.damage.block, min(pictures.pixels.shape[1:]) // 2)
        self.set_scene(ImageScene(pictures, replace(before.damage, block=block), before.rank))

    def adjust(self, damage: Damage, rank: int, gesture: object = None) -> None:
        self.set_scene(replace(self.scene, damage=damage, rank=rank), gesture)

    def close_lesson(self) -> None:
        self.set_scene(replace(self.scene, lesson=None))

    def restore(self, scene: ImageScene | None, comparison: Comparison | None) -> None:
        self._lane.discard()
        self.history, self.comparison = None, None
        if comparison is not None:
            self._results[comparison.scene] = comparison
        if scene is not None:
            self.set_scene(scene)

    def step(self, direction: int) -> None:
        if self.history is not None:
            self.history.step(direction)
            self._refresh()

    def _refresh(self) -> None:
        plain = replace(self.scene, lesson=None)
        self._lane.discard()
        self._take(self._results.get(plain) or REHEARSED.get(plain))
        if self.comparison is None:
            self._lane.follow(partial(compare, plain), self._take, self.failed.emit)
        self.changed.emit(self.scene)

    def _take(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        if comparison is not None:
            self._results[comparison.scene] = comparison
            self._results = dict(list(self._results.items())[-_REMEMBERED:])
        self.compared.emit()
