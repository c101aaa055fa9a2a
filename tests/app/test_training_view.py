import json

import pytest
from PySide6.QtWidgets import QFileDialog

from noisescope.app.main import main
from noisescope.engine.ood.lessons import lessons
from support.clipping import clipped
from support.driver import texts
from support.ood import small_sets


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return small_sets(tmp_path_factory.mktemp("sets"))


@pytest.fixture
def tab(window, user, sets):
    tab = user.go_to(window.ood)
    user.drop(sets["garments"], sets["digits"])
    user.click(tab.views.buttons["training"])
    user.choose(tab.training.form.epochs, "1")
    return tab


def train(user, tab, method):
    user.choose(tab.training.form.method, method)
    user.click(tab.training.form.start_button)


def detectors(tab):
    choice = tab.training.card.detector
    return [choice.itemText(number) for number in range(choice.count())]


def assert_fits(window, user):
    for size in ((1024, 768), (1280, 720)):
        window.resize(*size)
        user.settle()
        assert (window.size().toTuple(), clipped(window)) == (size, [])


def test_from_images_alone_to_a_saved_model(window, user, tab, sets, tmp_path, monkeypatch):
    view, form = tab.training, tab.training.form
    user.click(view.methods.cards["likelihood"])
    user.click(form.start_button)
    assert {*detectors(tab)} == {"Gaussian VAE", "Gaussian VAE with regret"}
    assert not view.veil.is_drawn
    train(user, tab, "Small classifier")
    assert {"Gaussian VAE", "MSP", "KNN"} < {*detectors(tab)}
    assert "of the test images right" in tab.caption.text()
    assert (tab.sidebar.model.name.text(), view.veil.is_drawn) == ("Trained here", False)
    train(user, tab, "Outlier Exposure")
    assert "Choose the auxiliary outliers" in tab.problem.text
    user.drop(sets["letters"], on=form.auxiliary)
    user.click(form.start_button)
    assert {"msp", "outlier-exposure", "gaussian"} <= {each.label for each in view.card.plot.series}
    assert [each.label for each in view.progress.chart.chart.series] == ["Classes", "Outliers"]
    assert len({len(result.familiar) for result in tab.state.selection.ranked}) == 1
    assert tab.caption.text().startswith("Accuracy: ")
    assert_fits(window, user)
    user.click(tab.views.buttons["evaluate"])
    assert "MSP after Outlier Exposure" in texts(tab.view.compare.table, "Detector")
    assert_fits(window, user)
    user.click(tab.views.buttons["training"])

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "oe"), ""))
    user.click(view.save_button)
    copy = tab.state.selection.result
    user.click(view.use_button)
    user.drop(sets["training-garments"])
    assert tab.sidebar.model.path == tmp_path / "oe.safetensors"
    assert next(r.auroc for r in tab.state.selection.ranked if r.key == "msp") == copy.auroc


def test_the_loss_shows_live_and_cancel_keeps_what_was_there(qtbot, window, user, tab, sets):
    train(user, tab, "One-class benchmark")
    view, form = tab.training, tab.training.form
    rows = texts(view.one_class.table, "Familiar")
    assert (rows[0], rows[-1], len(rows)) == ("T-shirt", "Mean", 7)
    assert not tab.views.buttons["evaluate"].isVisible()
    assert_fits(window, user)
    headline = tab.headline.text()
    user.choose(form.method, "Small classifier")
    user.choose(form.epochs, "100")
    form.start_button.click()
    chart = view.progress.chart
    qtbot.waitUntil(lambda: window.status.text.text().startswith("Training, about"), timeout=60_000)
    assert chart.isVisible()
    assert 0 < chart.chart.series[0].x[-1] < chart.chart.x.limits[1]
    user.click(window.status.cancel_button)
    assert (tab.notice.text, tab.headline.text()) == ("Cancelled.", headline)
    assert (view.one_class.isVisible(), view.veil.is_drawn) == (True, False)
    user.drop(sets["training-garments"], on=form.images)
    assert (view.veil.is_drawn, tab.sidebar.fit.path) == (True, sets["training-garments"])


def test_the_methods_are_grouped_and_their_times_follow_the_inputs(window, user, tab, sets):
    cards, form = tab.training.methods.cards, tab.training.form
    assert [*sorted(cards, key=lambda key: cards[key].y())][2:4] == ["one-class", "self-supervised"]
    user.click(cards["energy-model"])
    assert cards["energy-model"].estimate.text() == "about 5 s"
    user.drop(sets["training-garments"], on=form.images)
    user.choose(form.epochs, "100")
    assert form.estimate.text() == "On one core: about 2 min"
    assert cards["generated-outliers"].estimate.text().endswith("or more")
    assert_fits(window, user)


def test_a_density_leads_with_its_correction_and_shows_its_paradox(window, user, tab):
    view = tab.training
    train(user, tab, "Flow")
    assert tab.headline.text().startswith("Flow with complexity has AUROC")
    assert (len(view.card.plot.series) > 4, len(view.progress.samples.pixels)) == (True, 24)
    assert [each.label for each in view.progress.chart.chart.series] == ["Bits per dimension"]
    user.choose(view.card.detector, "Flow")
    assert tab.headline.text().endswith("on digits: worse than chance.")
    assert "Bits per dimension: familiar " in tab.caption.text()
    assert_fits(window, user)


def test_a_lessons_images_do_not_stay_for_the_users_own(user, tab, sets):
    plan, form = lessons()["exposure"].steps["digits"], tab.training.form
    tab.sidebar.show_request(plan.request)
    form.show_settings(plan.training)
    assert (form.images.name.text(), form.auxiliary.name.text()) == ("training-garments", "letters")
    user.drop(sets["garments"], on=tab.sidebar.familiar)
    request = tab.sidebar.request()
    assert (request.model, request.fit, request.unfamiliar) == ("", None, ())
    assert form.auxiliary.path is None


def test_the_command_trains_what_ood_then_opens(sets, tmp_path, capsys):
    def run(*words):
        status = main([*map(str, words), "--id", str(sets["garments"]), "--json"])
        output = capsys.readouterr()
        return json.loads(output.out) if status == 0 else output.err

    out, brief = tmp_path / "model", ("--epochs", 1, "--size", 8)
    for method in ("self-supervised", "likelihood", "classifier"):
        trained = run("train", method, "--out", out, "--ood", sets["digits"], *brief)
        found = run("ood", out, "--ood", sets["digits"])
        assert found["results"][0]["detector"] == method.replace("classifier", "msp")
        assert found["results"][0]["auroc"] == trained["results"][0]["auroc"]
        assert any(note.startswith("Scored 60 familiar") for note in found["notes"])
    made = "generated-outliers", "--outliers", "features", "--model", out
    copy = run("train", *made, "--out", tmp_path / "copy", *brief)
    assert copy["notes"][0].startswith("Feature outliers, from model")
    assert copy["accuracy_before"] == trained["accuracy"]
    assert run("train", "one-class", *brief)["means"].keys() == {"self-supervised", "likelihood"}
    assert "no use for --aux" in run("train", "likelihood", "--aux", out, "--out", out)
    assert "with --out" in run("train", "classifier")
