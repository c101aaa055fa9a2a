"""The first launch's window. It is Tk's, because Qt is what is being downloaded."""

import ctypes
import sys
import time
import tkinter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog, font, ttk

from noisescope_setup.reports import Report, SetupError
from noisescope_setup.runtime import Runtime

# The application's light theme.
_PAPER, _INK, _MUTED, _ACCENT, _PROBLEM = "#f4f5f7", "#1d232b", "#5c6672", "#14639e", "#b8400b"
_TROUGH, _EDGE = "#dde1e6", "#b7bec7"
_WIDTH_IN_LETTERS = 58
_FRAME_SECONDS = 0.03


class _Closed(BaseException):
    """Passes through the work, which stops whatever it has started."""


class SetupWindow:
    def __init__(self, runtime: Runtime, heading: str, reason: str) -> None:
        self._log, self._texts = runtime.log, (heading, reason)
        self._drawn = 0.0
        if sys.platform == "win32":  # Or the window is blurred on a dense screen.
            ctypes.windll.user32.SetProcessDPIAware()
        self._root = root = tkinter.Tk(className="Noisescope")
        root.withdraw()
        root.resizable(width=False, height=False)
        self._answer = tkinter.StringVar(root)
        root.protocol("WM_DELETE_WINDOW", lambda: self._answer.set("close"))
        root.bind("<Escape>", lambda _: self._answer.set("close"))
        root.bind("<Return>", lambda _: self._press_focused())
        self._icon = tkinter.PhotoImage(file=runtime.payload / "noisescope.png")
        root.iconphoto(True, self._icon)
        self._style()

        letter = font.nametofont("TkDefaultFont").measure("0")
        width = _WIDTH_IN_LETTERS * letter
        page = ttk.Frame(root, padding=3 * letter)
        page.pack()
        page.columnconfigure(1, minsize=width)
        ttk.Label(page, image=self._icon).grid(rowspan=3, sticky="n", padx=(0, 2 * letter))
        self._heading = ttk.Label(page, font=self._large)
        self._reason = ttk.Label(page, wraplength=width)
        self._bar = ttk.Progressbar(page, maximum=1)
        self._status = ttk.Label(page, style="Muted.TLabel", wraplength=width)
        row = ttk.Frame(page)
        gaps = {self._heading: 0, self._reason: 1, self._bar: 2, self._status: 1, row: 2}
        for line, (part, gap) in enumerate(gaps.items()):
            part.grid(row=line, column=1, sticky="ew", pady=(gap * letter, 0))
        row.grid(sticky="e")
        self._row, self._gap = row, letter

    def work(self, task: Callable[[Path | None, Report], None]) -> bool:
        """Run `task` until it succeeds or the user gives up. It may be given a folder of wheels."""
        wheels = None
        try:
            while True:
                self._show(*self._texts, {"close": "Cancel"})
                try:
                    task(wheels, self._report)
                    return True
                except SetupError as error:
                    wheels = self._ask_what_next(str(error))
        except _Closed:
            return False
        finally:
            self._root.destroy()

    def tell(self) -> None:
        """Show the heading and its reason as a failure, until the window is closed."""
        self._show(*self._texts, {"close": "Close"}, failed=True)
        self._root.wait_variable(self._answer)
        self._root.destroy()

    def _ask_what_next(self, problem: str) -> Path | None:
        choices = {"again": "Try again", "folder": "Use a folder…", "close": "Close"}
        self._show("Noisescope could not be set up", problem, choices, failed=True)
        while True:
            self._root.wait_variable(self._answer)
            if self._answer.get() == "close":
                raise _Closed
            if self._answer.get() == "again":
                return None
            title = "Choose the folder of Noisescope's packages"
            if name := filedialog.askdirectory(parent=self._root, title=title, mustexist=True):
                return Path(name)

    def _show(
        self, heading: str, reason: str, buttons: dict[str, str], *, failed: bool = False
    ) -> None:
        root = self._root
        root.title(heading)
        self._answer.set("")
        self._heading.configure(text=heading, foreground=_PROBLEM if failed else _INK)
        self._reason.configure(text=reason)
        self._status.configure(text=f"The details are in:\n{self._log}" if failed else "")
        if failed:
            self._bar.grid_remove()
        else:
            self._bar.grid()
        for old in self._row.winfo_children():
            old.destroy()
        for answer, text in buttons.items():
            button = ttk.Button(self._row, text=text, command=partial(self._answer.set, answer))
            button.pack(side="left", padx=(self._gap, 0))
        (self._row.winfo_children()[0] if failed else root).focus_set()
        if root.state() == "withdrawn":
            root.update_idletasks()
            left = (root.winfo_screenwidth() - root.winfo_reqwidth()) // 2
            root.geometry(f"+{left}+{(root.winfo_screenheight() - root.winfo_reqheight()) // 3}")
            root.deiconify()
        root.update()

    def _press_focused(self) -> None:
        if isinstance(focused := self._root.focus_get(), ttk.Button):
            focused.invoke()

    def _report(self, step: str, detail: str, share: float | None) -> None:
        if time.monotonic() - self._drawn < _FRAME_SECONDS:
            return
        self._drawn = time.monotonic()
        self._status.configure(text=f"{step}: {detail}" if detail else f"{step}…")
        if share is None:
            self._bar.configure(mode="indeterminate", value=self._drawn / 2 % 2)
        else:
            self._bar.configure(mode="determinate", value=share)
        self._root.update()
        if self._answer.get() == "close":
            raise _Closed

    def _style(self) -> None:
        self._large = font.nametofont("TkDefaultFont").copy()
        self._large.configure(size=round(1.4 * self._large.cget("size")))
        if sys.platform != "linux":  # Elsewhere Tk draws the system's own controls.
            return
        # Tk's own folder dialog would list the hidden folders first.
        self._root.eval("auto_load ::tk::dialog::file::; set ::tk::dialog::file::showHiddenVar 0")
        style = ttk.Style(self._root)
        style.theme_use("clam")
        flat = {"lightcolor": _PAPER, "darkcolor": _PAPER, "bordercolor": _EDGE}
        style.configure(".", background=_PAPER, foreground=_INK, **flat)
        style.configure("Muted.TLabel", foreground=_MUTED)
        style.configure("TButton", background="white", padding=(12, 4), width=-8)
        style.map("TButton", background=[("active", _TROUGH)], bordercolor=[("focus", _ACCENT)])
        filled = dict.fromkeys(("background", "lightcolor", "darkcolor"), _ACCENT)
        style.configure("TProgressbar", troughcolor=_TROUGH, bordercolor=_TROUGH, **filled)
