"""Copied into an installed environment, where it uses the real window and prints what it saw."""

import json
import os
import sys
import traceback


def examples(window):
    said = []
    for page in window.pages:
        window.session.bring(page)
        next(iter(page.examples().values()))()
        yield
        if page is window.ood:  # It opens on a stored result, which needs no torch.
            page.commands.run()
            yield
        front = window.outliers.curves if page is window.outliers else page
        said.append(front.problem.text or front.headline.text())
        window.grab().save(f"example-{len(said)}.png")
    print(json.dumps(said))


def download(window):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    window.session.bring(window.ood)
    offer, shares = window.ood.torch_offer, []
    yield
    window.grab().save("offer.png")
    said = {"heading": offer.heading.text(), "reason": offer.reason.text()}

    def watch(value):
        if value > 400 and max(shares, default=0) <= 400:
            window.grab().save("offer-busy.png")
        shares.append(value)

    offer.bar.valueChanged.connect(watch)
    QTest.mouseClick(offer.download_button, Qt.MouseButton.LeftButton)
    yield
    window.grab().save("offer-after.png")
    shares = [share for share in shares if share > 0]
    print(
        json.dumps(
            said | {"problem": offer.problem.text(), "shown": offer.isVisible(), "shares": shares}
        )
    )
    yield from examples(window)


def opened(window):
    yield
    print(json.dumps([window.page.title, window.page.headline.text()]))


def save(window):
    from pathlib import Path

    from noisescope.engine.progress import UNWATCHED
    from noisescope.engine.workspace.file import write

    yield
    path = Path("my notes.noisescope").absolute()
    write(window.session.workspace(), path, path, UNWATCHED)


def attach(story):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from noisescope.app.shell.window import Window

    def show(window, shown=Window.show):
        shown(window)
        window.complete()
        steps, timer = story(window), QTimer(window, interval=300)

        def advance():
            try:
                if not window.jobs.busy:
                    next(steps)
            except StopIteration:
                QApplication.exit(0)
            except Exception:
                traceback.print_exc()
                QApplication.exit(9)

        timer.timeout.connect(advance)
        timer.start()

    Window.show = show


if "--setup-inside" in sys.orig_argv and "PROBE" in os.environ:
    attach(globals()[os.environ["PROBE"]])
