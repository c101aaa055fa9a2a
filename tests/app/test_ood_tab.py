import numpy as np
import pytest
import torch
from PySide6.QtTest import QTest
from torch import nn

from noisescope.engine.ood.networks.device import choose_device, describe
from support.driver import LEFT, texts


@pytest.fixture
def tab(window, user):
    return user.go_to(window.ood)


@pytest.fixture
def inputs(tmp_path):
    rng = np.random.default_rng(0)
    torch.save(
        nn.Sequential(nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(12, 3)), tmp_path / "mine.pt"
    )
    for name, top in (("dark", 60), ("bright", 256)):
        np.savez(tmp_path / name, x=rng.integers(top, size=(20, 8, 8, 3), dtype=np.uint8))
    return [tmp_path / name for name in ("mine.pt", "dark.npz", "bright.npz")]


def test_the_example_runs_in_one_click(window, user, tab):
    assert window.status.device.text() == f"Device: {describe(choose_device('auto'))}"
    user.click(tab.example_button)
    assert texts(tab.view.table, "Detector") == ["MSP", "Energy", "Mahalanobis"]
    assert texts(tab.view.table, "AUROC") == [
        f"{result.auroc:.3f}" for result in tab.evaluation.results
    ]
    assert tab.headline.text().startswith("To catch 95% of the unfamiliar images, Mahalanobis")
    user.pick_row(tab.view.table, 0)
    assert f"MSP wrongly flags {tab.evaluation.results[0].fpr95:.0%}" in tab.headline.text()


def test_dropped_files_fill_the_form_and_code_waits_for_trust(window, user, inputs):
    tab = window.ood
    for path in inputs:
        user.drop(path)
    assert window.page is tab
    assert tab.evaluation is None
    assert "can run any code" in tab.problem.text
    user.click(tab.problem.remedy_button)
    assert tab.caption.text() == "mine.pt, with dark.npz as familiar and bright.npz as unfamiliar"
    assert "was assumed" in tab.caution.text


def test_bad_input_is_explained_and_the_old_result_keeps_its_name(user, tab, tmp_path):
    user.click(tab.sidebar.run_button)
    assert tab.problem.text.startswith("Choose a model")
    user.click(tab.example_button)
    user.drop(tmp_path, on=tab.sidebar.unfamiliar)
    user.click(tab.sidebar.run_button)
    assert "holds no images" in tab.problem.text
    assert tab.caption.text().startswith("Example")
    user.click(tab.sidebar.more.toggle)
    QTest.keyClicks(tab.sidebar.mean, "half")
    user.click(tab.sidebar.run_button)
    assert "The mean must be numbers" in tab.problem.text


def test_cancel_stops_a_run_while_the_other_tabs_work_on(qtbot, window, user, tab, monkeypatch):
    def endless(request, progress):
        while True:
            progress.report("Running the model", 0.25)
            QTest.qSleep(2)

    monkeypatch.setattr("noisescope.app.ood.tab.evaluate", endless)
    QTest.mouseClick(tab.example_button, LEFT)
    qtbot.waitUntil(window.status.cancel_button.isVisible)
    assert (window.status.text.text(), window.status.bar.value()) == ("Running the model…", 250)
    window.tabs.setCurrentIndex(0)
    QTest.mouseClick(window.outliers.curves.sidebar.tray, LEFT)
    qtbot.waitUntil(lambda: "3 outliers" in window.outliers.curves.headline.text())
    user.click(window.status.cancel_button)
    assert tab.evaluation is None
    assert not window.status.cancel_button.isVisible()
