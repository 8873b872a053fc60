"""The pages in a real browser."""

import shutil

import pytest

from pitchcast.pipeline import run
from support.pages import HOSTILE
from support.runs import NO_REPORT, SMALL

OPEN_ALL = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
CUT_OFF = """[document.documentElement, ...document.querySelectorAll(innerWidth < 500
    ? '.scroll:has(.plain)' : '.scroll:has(.board)')]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.ariaLabel || box.tagName)"""
LIGHTNESS = """['backgroundColor', 'color'].map((property, place) => Number(getComputedStyle(
    [document.documentElement, document.body][place])[property].match(/\\d+/g)[1]))"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not path:
        pytest.skip("needs chromium or google-chrome on the path")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a run's page, and fails if that asks for anything else or logs anything."""
    pages, events = [], []

    def call(folder, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        address = (folder / "report.html").as_uri()
        own = (address, "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or events.append(asked.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(address)
        return page

    yield call
    for page in pages:
        page.close()
    assert events == []


@pytest.fixture(scope="module")
def experiment(league, tmp_path_factory):
    variants = {"both": {}, "one": {"base_learners.naive_bayes": None}}
    config = SMALL | {"title": HOSTILE[0], "stages": [*NO_REPORT, "report"], "variants": variants}
    return run(config, matches=league, out=tmp_path_factory.mktemp("experiment"))


@pytest.mark.parametrize("name", ["result", "experiment"])
def test_a_page_leads_with_its_answer_and_fits_any_screen_in_any_light(visit, request, name):
    result = request.getfixturevalue(name)
    page = visit(result.folder)
    answer = next(each for each in result.highlights if isinstance(each, str))
    assert page.locator("header .answer").inner_text() == answer
    assert page.locator("script").count() == 1
    page.evaluate(OPEN_ALL)
    figures = page.evaluate("[...document.images].map(i => [i.src.slice(0, 14), i.naturalWidth])")
    assert {(kind, width > 500) for kind, width in figures} == {("data:image/svg", True)}
    for width in (390, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(CUT_OFF) == []
            paper, ink = page.evaluate(LIGHTNESS)
            assert (paper - ink) * (1 if scheme == "light" else -1) > 200


def test_the_table_of_a_league_with_usual_names_fits_a_phone(visit, folder):
    page = visit(folder, viewport={"width": 390, "height": 800})
    names = page.locator(".board tbody th")
    names.evaluate_all("cells => cells.forEach(cell => cell.firstChild.data = 'Bournemouth')")
    assert page.locator(".scroll:has(.board)").evaluate("box => box.scrollWidth == box.clientWidth")


def test_the_keyboard_sorts_the_table_and_opens_a_fixture(visit, result):
    page = visit(result.folder)
    season = result.tables["season"]

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    def column(selector):
        cells = page.locator(f".sortable tbody {selector}")
        return cells.evaluate_all("cells => cells.map(cell => cell.dataset.sort)")

    assert column(".place") == [str(place) for place in range(1, 11)]
    tab_to("th.bad button")
    for reverse in (True, False):
        page.keyboard.press("Enter")
        expected = sorted(season["p_relegation"], reverse=reverse)
        assert list(map(float, column(".bad"))) == pytest.approx(expected, abs=1e-6)
    assert page.locator("th.bad").get_attribute("aria-sort") == "ascending"

    scores = page.get_by_text("Likely scores").first
    tab_to(".fixture > summary")
    assert not scores.is_visible()
    page.keyboard.press("Space")
    assert scores.is_visible()


def test_without_scripts_the_forecast_is_whole_and_names_are_text(visit, result):
    page = visit(result.folder, java_script_enabled=False)
    assert page.title() == "Premier League 2018/19 · Forecasts"
    names = page.locator(".sortable tbody th").all_inner_texts()
    assert sorted(names) == sorted(result.tables["season"]["team"])
    assert set(HOSTILE) <= set(names)
    sides = [page.locator(f".fixture b.{side}").all_text_contents() for side in ("home", "away")]
    fixtures = result.tables["forecast"]
    assert sides == [fixtures["home_team"].tolist(), fixtures["away_team"].tolist()]
    assert page.locator(".chart").count() == 3
    assert page.locator(".trend").count() == 10
    assert page.locator("main > section").last.locator("details[open]").count() == 0
