"""The pages that judges vote on, in a real Chromium with no network."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from noisescope.engine.ranking.collecting.dot_clouds import class_study
from noisescope.engine.ranking.collecting.pages import save_pages
from noisescope.engine.ranking.collecting.returns import read_returns
from noisescope.engine.ranking.examples import labelling_answers
from noisescope.engine.ranking.files.contents import Item
from noisescope.engine.tables import Pasted
from support.collecting import ballots_of, new_study, wins, with_round

DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 720}},
}
TEXTS = {
    "Ash": "</script><script>document.title = 'run'</script>",
    "Birch": "<!-- <script> {{page.js}} \\u003c &amp; <img src=x onerror=alert(1)>",
    "Cedar": "שלום 🌳\u2028" + "W" * 300,
    "Elm": "A long essay.\n\n" * 200,
}
_QUIET = "disable-background-networking disable-component-update disable-sync disable-quic".split()


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[f"--{each}" for each in _QUIET]
        )


@pytest.fixture(params=DEVICES)
def visit(request, browser, tmp_path):
    """Opens the first judge's page. A script's error, or any request to a server, fails the test."""
    context, faults = browser.new_context(offline=True, **DEVICES[request.param]), []
    context.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: faults.append(message.text))
    context.clock.install()

    def open_page(study, script=""):
        folder = tmp_path / study.collecting.rounds[0].key
        if not folder.exists():
            save_pages(
                study.collecting.rounds[0], study.collecting.question, ballots_of(study), folder
            )
        page = context.new_page()
        page.add_init_script(script)
        page.goto(min(folder.iterdir()).as_uri())
        return page

    yield open_page
    context.close()
    assert not faults


def choose(page, side):
    page.clock.fast_forward(3000)
    item = page.locator(f"#{side} .item")
    item.tap() if page.viewport_size["width"] < 500 else item.click()


def saved(page, study, tmp_path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my votes").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    assert path.stat().st_size < 1000
    return read_returns([path], study.collecting).merged_into(study)[0]


def fits(page):
    """Nothing makes the page itself scroll, and all that is needed is in sight."""
    for part in ("#left button", "#right button", "#undo", "#question"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    size = page.evaluate(
        "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    )
    return size == [*page.viewport_size.values()]


def test_a_judge_votes_on_any_text_closes_the_page_and_goes_on(visit, tmp_path):
    study = with_round(new_study([Item(*each) for each in TEXTS.items()], ("Ann </title>",)), 6)
    page, names = visit(study), {text: name for name, text in TEXTS.items()}
    for place in range(6):
        if place == 3:
            page.close()
            page = visit(study)
        expect(page.locator("#place")).to_have_text(f"{place + 1} of 6")
        assert fits(page)
        left, right = (names[each.text_content()] for each in page.locator(".item").all())
        choose(page, "right" if left < right else "left")
        page.get_by_role("button", name="Undo").click()
        choose(page, "left" if left < right else "right")
    assert page.title() == "Round 1: Ann </title>"
    after = saved(page, study, tmp_path)
    assert wins(after) == [("Ann </title>", a, b) for a in TEXTS for b in TEXTS if a < b]
    assert after.collecting.rounds[0].votes["seconds"].min() >= 3
    as_text = read_returns([Pasted(page.locator("#as-text").input_value())], after.collecting)
    assert as_text.merged_into(after)[1] == "Those votes were counted already."


def test_pictures_show_whole_and_keys_vote_once_each(visit, tmp_path):
    study = with_round(class_study(), 60)
    page = visit(study)
    assert fits(page)
    for image in page.locator("img").all():
        expect(image).to_be_in_viewport(ratio=1)
        assert image.evaluate("image => image.naturalWidth") == 480
    page.clock.pause_at(2_000_000_000)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")  # At once, as the second half of a double click is.
    page.clock.fast_forward(3000)
    page.keyboard.down("ArrowRight")
    page.clock.fast_forward(3000)
    page.keyboard.down("ArrowRight")  # Held down.
    first = saved(page, study, tmp_path)
    assert first.collecting.rounds[0].votes["outcome"].to_list() == [1, 0]
    page.keyboard.press("Backspace")
    assert saved(page, first, tmp_path).collecting.rounds[0].votes["outcome"].to_list() == [1]


def test_a_prompt_is_shown_and_a_browser_that_cannot_remember_says_so(visit):
    study = with_round(labelling_answers(), 16)
    page = visit(study, "Storage.prototype.setItem = () => { throw new Error('full') }")
    expect(page.locator("#prompt")).to_contain_text("About how much is")
    expect(page.get_by_role("alert")).to_contain_text("will not remember your votes")
    choose(page, "left")
    expect(page.locator("#place")).to_have_text("2 of 2")
    assert fits(page)
