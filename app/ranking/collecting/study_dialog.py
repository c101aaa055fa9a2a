"""The items, the judges and the question of a study that collects its own votes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import button, describe, label, line_edit, set_state
from noisescope.app.widgets.controls.input_card import InputCard
from noisescope.app.widgets.controls.layouts import column, row, with_the_text
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.theme import Space
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.ranking.collecting.lists import (
    ItemList,
    read_items,
    read_judges,
    spelled_judges,
    typed_judges,
)
from noisescope.engine.ranking.study import Study

_LISTS = "Lists (*.txt *.csv *.tsv *.xlsx *.xls *.ods);;All files (*)"


class StudyDialog(QDialog):
    """Once accepted, `study` is the one that it was given, with what the user has said."""

    def __init__(self, parent: QWidget, lane: Lane, study: Study, *, is_new: bool) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("A new study" if is_new else "Judges and items")
        self.study, self._given, self._lane, self._is_new = study, study, lane, is_new
        self._found: ItemList | None = None
        self._has_voters = not (is_new or study.awaits_votes)
        tip = "A name on each line, or a table with the columns “name” and “text”. Or drop a folder"
        self.items = InputCard("Items" if is_new else "New items", tip, self._browse, self._open)
        self.items.show_input("Choose a list…", "Or drop a list or a folder here", is_empty=True)
        tip = "Each image, PDF or text in it is an item"
        self.folder_button = button("Choose a folder…", tip, self._browse_folder, "quiet")
        self.judges = QPlainTextEdit(spelled_judges(study.collecting.judges), tabChangesFocus=True)
        self.judges.setProperty("role", "field")
        self.judges.setAcceptDrops(False)
        hint = "A name on each line, or just their number"
        self.judges.setPlaceholderText(
            f"{hint}. Empty means those who have voted" if self._has_voters else hint
        )
        describe(self.judges, "Judges", hint)
        self.names_button = button(
            "Open a list…", "Read names from a file", self._browse_names, "quiet"
        )
        self.question = line_edit("Question", "The item that a judge picks is the winner")
        self.question.setText(study.collecting.question)
        self.account = label(role="muted", wrap=True)
        self.account.setAlignment(Qt.AlignmentFlag.AlignTop)
        with_the_text(self, lambda _, line: self.account.setMinimumHeight(4 * line))
        self.accept_button = button(
            "Start" if is_new else "Use these", "Plan with these", self.accept, "primary"
        )
        self.accept_button.setDefault(True)
        cancel = button("Cancel", "Leave everything as it was", self.reject)
        parts = (
            column(self.items, row(self.folder_button, None), spacing=Space.HAIR),
            column(label("QUESTION", "section"), self.question, spacing=Space.TIGHT),
            (
                column(
                    *(label("JUDGES", "section"), (self.judges, 1), row(self.names_button, None)),
                    spacing=Space.TIGHT,
                ),
                1,
            ),
            self.account,
            row(None, cancel, self.accept_button),
        )
        self.setLayout(column(*parts, spacing=Space.CARD, margin=Space.WIDE))
        self.resize(520, 540)
        self.judges.textChanged.connect(self._check)
        self.question.textChanged.connect(self._check)
        self._check()

    def done(self, result: int) -> None:
        self._lane.discard()
        super().done(result)

    def _browse(self) -> None:
        if path := file_dialogs.ask_file(self, "Open a list of items", _LISTS):
            self._open([path])

    def _browse_folder(self) -> None:
        if path := file_dialogs.ask_folder(self, "Open the folder of the items"):
            self._open([path])

    def _browse_names(self) -> None:
        def fill(names: tuple[str, ...]) -> None:
            self.judges.setPlainText("\n".join(names))

        if path := file_dialogs.ask_file(self, "Open a list of judges", _LISTS):
            self._lane.replace(partial(read_judges, path), fill, self._refuse)

    def _open(self, paths: list[Path]) -> None:
        def take(found: ItemList) -> None:
            self._found = found
            self.items.show_input(paths[0].name, counted(len(found.items), "item"))
            self._check()

        if paths[1:]:
            self._refuse(InputError("Drop one list, or the folder that holds the items' files."))
        else:
            self._lane.replace(partial(read_items, paths[0]), take, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self.account.setText(explain(error))
        set_state(self.account, "role", "error")

    def _check(self) -> None:
        found, question = self._found, self.question.text().strip()
        self.accept_button.setEnabled(False)
        try:
            judges = typed_judges(self.judges.toPlainText())
            study = found.added_to(self._given) if found else self._given
        except InputError as error:
            self._refuse(error)
            return
        collecting = replace(study.collecting, question=question, judges=judges)
        self.study = replace(study, collecting=collecting)
        parts = [] if found or not self._is_new else ["Choose the items."]
        if found:
            some = [quoted(item.name, 24) for item in found.items[:3]]
            parts += [f"Items: {listed(some, 3, len(found.items))}.", *found.notes]
        if judges:
            parts.append(f"Judges: {listed([quoted(name, 24) for name in judges], 3)}.")
        elif not self._has_voters:
            parts.append("Name the judges, or say how many there are.")
        if not question:
            parts.append("Write the question.")
        self.account.setText(" ".join(parts))
        set_state(self.account, "role", "muted")
        has_all = question and (judges or self._has_voters) and (found or not self._is_new)
        self.accept_button.setEnabled(bool(has_all))
