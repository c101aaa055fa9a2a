"""The menu bar. Its commands go to the tab in front."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from noisescope.app.shell.appearance import THEMES, Appearance
from noisescope.app.shell.help.about import About
from noisescope.app.shell.help.doctor import Doctor
from noisescope.app.shell.help.manual import Manual
from noisescope.app.shell.lecture.mode import Lecture
from noisescope.app.shell.lecture.scenes_dialog import ScenesDialog
from noisescope.app.shell.routing import Router
from noisescope.app.shell.status import StatusBar
from noisescope.app.shell.workspace.file import WorkspaceFile
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls.basic import add_command, menu_text
from noisescope.app.widgets.figures.menu import FigureMenu, copy_figure, save_figure
from noisescope.app.widgets.page.tab import Tab
from noisescope.app.widgets.preferences import Preferences
from noisescope.engine.jobs import Lane
from noisescope.engine.workspace.contents import SavedScene

_Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Shell:
    """What the commands act on."""

    session: Session
    file: WorkspaceFile
    router: Router
    lecture: Lecture
    appearance: Appearance
    preferences: Preferences
    status: StatusBar
    doctor_lane: Lane


class Menus(QObject):
    def __init__(self, window: QWidget, menus: Sequence[QMenu], shell: Shell) -> None:
        super().__init__(window)
        self._window, self._shell, self._session = window, shell, shell.session
        self._manual: Manual | None = None
        self._doctor: Doctor | None = None
        file, edit, view, examples, lecture, manual = menus
        self._fill_file(file)
        self._fill_edit(edit)
        self._fill_view(view)
        self._fill_examples(examples)
        self._fill_lecture(lecture)
        self._fill_help(manual)
        for page in self._session.pages:
            page.history_changed.connect(self._enable)
        for signal in (self._session.tabs.changed, self._shell.lecture.changed):
            signal.connect(self._enable)
        self._enable()

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], *keys: _Key | str) -> QAction:
        action = add_command(menu, text, act)
        if keys:
            bindings = (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
                for key in keys
            )
            action.setShortcuts([*{k.toString(): k for each in bindings for k in each}.values()])
            self._window.addAction(action)  # So that it works while the menu bar is hidden.
        return action

    def _fill_file(self, menu: QMenu) -> None:
        file = self._shell.file
        self._add(menu, "&New workspace", file.start_anew, _Key.New)
        self._add(menu, "&Open…", lambda: self._session.page.browse(), _Key.Open)
        self._add(menu, "Open a &workspace…", file.browse, "Ctrl+Shift+O")
        self._add(menu, "Open the &version before the last save", file.open_backup)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.recent.setToolTipsVisible(True)
        menu.addSeparator()
        self._add(menu, "&Save the workspace", file.save, _Key.Save)
        self._add(menu, "Save it &as…", file.save_as, _Key.SaveAs, "Ctrl+Shift+S")
        menu.addMenu(FigureMenu("Save a fi&gure", menu, lambda: self._session.page, save_figure))
        menu.addSeparator()
        leave = self._add(menu, "&Quit", self._window.close, _Key.Quit, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = self._shell.preferences.recent
        for path in paths:
            name = menu_text(f"{path.name} ({path.parent.name})")
            self._add(self.recent, name, partial(self._open_recent, path))
        if not paths:
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _open_recent(self, path: Path) -> None:
        self._shell.router.open([path], dropped=False)

    def _fill_edit(self, menu: QMenu) -> None:
        self._undo = self._add(
            menu, "&Undo", lambda: self._session.page.step_history(-1), _Key.Undo
        )
        self._redo = self._add(menu, "&Redo", lambda: self._session.page.step_history(1), _Key.Redo)
        menu.addSeparator()
        menu.addMenu(FigureMenu("Copy a fi&gure", menu, lambda: self._session.page, copy_figure))
        self._add(menu, "&Paste a table", self._shell.router.paste, _Key.Paste)
        self._add(menu, "&Cancel the running work", self._escape, "Esc")

    def _escape(self) -> None:
        if self._shell.status.is_busy:
            self._shell.status.cancel()
        else:
            self._shell.lecture.set_on(False)
            self._session.tabs.uncover()

    def _fill_view(self, menu: QMenu) -> None:
        appearance = self._shell.appearance
        for number, page in enumerate(self._session.pages, 1):
            self._add(menu, page.title, partial(self._session.bring, page), f"Ctrl+{number}")
        self._add(menu, "&Next view", lambda: self._session.page.step_view(1), "F6")
        self._add(menu, "&Previous view", lambda: self._session.page.step_view(-1), "Shift+F6")
        menu.addSeparator()
        self._add(menu, "Larger &text", partial(appearance.step_size, 1), _Key.ZoomIn, "Ctrl+=")
        self._add(menu, "S&maller text", partial(appearance.step_size, -1), _Key.ZoomOut)
        self._add(menu, "&Usual text", partial(appearance.step_size, 0), "Ctrl+0")
        menu.addSeparator()
        themes = QActionGroup(menu)
        chosen = appearance.chosen if appearance.chosen in THEMES else ""
        for key, text in {"": "Colours of the &system", "light": "&Light", "dark": "&Dark"}.items():
            action = themes.addAction(self._add(menu, text, partial(appearance.choose, key)))
            action.setCheckable(True)
            action.setChecked(key == chosen)

    def _fill_examples(self, menu: QMenu) -> None:
        self._add(menu, "&All the lessons", self._session.tabs.lessons_asked.emit, "Ctrl+L")
        for page in self._session.pages:
            submenu = menu.addMenu(page.title)
            lessons = {f"Lesson: {title}": start for title, start in page.lesson_openers().items()}
            for title, start in (page.examples() | lessons).items():
                self._add(submenu, title, partial(self._start_example, page, start))

    def _start_example(self, page: Tab, start: Callable[[], None]) -> None:
        self._session.bring(page)
        start()

    def _fill_lecture(self, menu: QMenu) -> None:
        lecture = self._shell.lecture
        # Clickers send F5 or Shift+F5 to start.
        self._add(
            menu,
            "&Lecture mode",
            lambda: lecture.set_on(not lecture.is_on),
            "F5",
            "Shift+F5",
            "F11",
        )
        self._steps = (
            self._add(menu, "&Next slide", partial(lecture.step, 1), "PgDown"),
            self._add(menu, "&Previous slide", partial(lecture.step, -1), "PgUp"),
        )
        menu.addSeparator()
        self._add(menu, "&Keep this scene…", self._keep_scene, "Ctrl+K")
        self._arrange = self._add(menu, "&Arrange the scenes…", self._arrange_scenes)
        self.scenes = menu.addMenu("&Go to a scene")
        self._session.scenes_changed.connect(self._list_scenes)
        self._list_scenes()

    def _keep_scene(self) -> None:
        session = self._session
        snapshot, usual = session.page.snapshot(), f"{session.page.title} {len(session.scenes) + 1}"
        title, given = QInputDialog.getText(
            self._window, "Keep this scene", "Its title:", text=usual
        )
        if given:
            session.set_scenes([*session.scenes, SavedScene(title.strip() or usual, snapshot)])
            self._shell.status.mention(
                f"Kept as scene {len(session.scenes)}. It is saved with the workspace."
            )

    def _arrange_scenes(self) -> None:
        session = self._session
        dialog = ScenesDialog(self._window, session.scenes)
        dialog.accepted.connect(lambda: session.set_scenes(dialog.scenes))
        dialog.open()

    def _list_scenes(self) -> None:
        lecture, has_scenes = self._shell.lecture, bool(self._session.scenes)
        self.scenes.clear()
        for slide in lecture.slides() if has_scenes else ():
            self._add(self.scenes, menu_text(slide.title), partial(lecture.show, slide))
        self.scenes.setEnabled(has_scenes)
        self._arrange.setEnabled(has_scenes)

    def _fill_help(self, menu: QMenu) -> None:
        self._add(
            menu,
            "&Manual",
            lambda: self._show_manual(self._session.page.manual_page),
            _Key.HelpContents,
            "F1",
        )
        self._add(menu, "&Glossary", partial(self._show_manual, "glossary"))
        self._add(menu, "&Keys", partial(self._show_manual, "lecturing", "keys"))
        self._add(menu, "&Check this computer…", self._check_computer)
        about = self._add(menu, "&About Noisescope", lambda: About(self._window).open())
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _check_computer(self) -> None:
        self._doctor = self._doctor or Doctor(self._window, self._shell.doctor_lane)
        self._doctor.check()

    def _show_manual(self, page: str, heading: str = "") -> None:
        self._manual = self._manual or Manual(self._window)
        self._manual.show()
        self._manual.show_page(page, heading)
        self._manual.activateWindow()

    def _enable(self) -> None:
        history = self._session.page.history
        self._undo.setEnabled(history is not None and history.can_undo)
        self._redo.setEnabled(history is not None and history.can_redo)
        for action in self._steps:  # Otherwise these keys scroll the tables.
            action.setEnabled(self._shell.lecture.is_on)
