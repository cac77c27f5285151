"""The pages as people use them: in Chromium, with JavaScript off, against a real server."""

import os
import shutil
import warnings

import pytest
from playwright.sync_api import expect, sync_playwright

from catalog.store.db.opening import open_database
from tests.support import ascend
from tests.support.server import serving
from tests.support.snapshots import function, record, snapshot
from tests.support.story import GENERATED, record_story

NO_CHROMIUM = "THE BROWSER TESTS WERE SKIPPED: install Chromium, as `chromium` on the PATH"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE_MS = 60_000
PAGES = [
    "/",
    "/search?q=concat",
    "/op/concat",
    "/op/EmptyLike",
    "/op/attention",
    "/op/Level",
    "/op/npu_level",
    "/projects/wide",
    "/projects/cann/releases/9.0.0",
    "/projects/mindspore/releases/2.7.1",
    "/projects/mindspore/compare?to=2.7.1",
    "/log",
    "/log/2",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    binary = next(filter(None, map(shutil.which, names)), None)
    if binary is None:
        if os.environ.get("CI"):
            pytest.fail(NO_CHROMIUM)
        warnings.warn(NO_CHROMIUM, stacklevel=1)
        pytest.skip(NO_CHROMIUM)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # People's browsers keep pages for Back, which Playwright turns off.
        as_shipped = ["--disable-back-forward-cache", "--disable-field-trial-config"]
        yield playwright.chromium.launch(
            executable_path=binary, args=OFFLINE, ignore_default_args=as_shipped
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The story, some kernels, and an op that grows to 30 parameters over 67 releases."""
    url = f"sqlite:///{tmp_path_factory.mktemp('pages') / 'catalog.db'}"
    names = [f"a_parameter_with_a_rather_long_name_{number}=None" for number in range(30)]
    wide = (
        snapshot(
            f"2.{n}.0.post10", function("wide.attention", ", ".join(names[:n])), project="wide"
        )
        for n in range(67)
    )
    with open_database(url) as database:
        record_story(database)
        record(database, *wide, *ascend.cann(), ascend.op_plugin())
    with serving(url) as base:
        yield base


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site, java_script_enabled=False) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


def test_search_open_an_op_and_read_when_it_gained_a_parameter(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("empty_like")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="EmptyLike").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{GENERATED}.EmptyLike")
    expect(page.locator(".line", has_text="pin_memory")).to_contain_text("since 2.7.1")
    page.get_by_role("combobox", name="Release").select_option("2.7.0")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("heading", name="In 2.7.0")).to_be_visible()
    expect(page.locator("#signature")).not_to_contain_text("pin_memory")


def test_compare_two_releases_and_come_back_by_the_address(page):
    page.goto("/projects/mindspore")
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("combobox", name="From").select_option("2.7.0")
    page.get_by_role("checkbox", name="breaking").check()
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url("**severity=breaking*")
    page.goto(page.url)
    expect(page.get_by_role("heading", level=1)).to_have_text("mindspore 2.7.0 to 2.8.0")
    expect(page.locator(".totals .tag")).to_have_text(["2 breaking"])
    assert "`input_perm`" in page.get_by_role("textbox", name="Markdown").input_value()


@pytest.mark.parametrize(
    ("url", "field"),
    [
        ("/projects/mindspore/compare", "prefix"),
        ("/projects/mindspore/releases/2.7.1", "prefix"),
        ("/log", "op"),
    ],
)
def test_after_back_the_form_shows_the_filters_of_the_results(page, url, field):
    page.goto(url)
    box = page.locator(f"[name={field}]")
    box.fill("concat")
    box.press("Enter")
    page.wait_for_url(f"**{field}=concat*")
    page.go_back(wait_until="commit")
    expect(box).to_have_value("")
    assert page.context.cookies() == []


@pytest.mark.parametrize(
    ("url", "answer"),
    [
        ("/op/EmptyLike", ".pin"),
        ("/projects/mindspore/compare?to=2.7.1&severity=breaking", ".entries li"),
        ("/projects/mindspore/releases/2.7.1", ".columns li"),
        ("/log", "tbody tr"),
    ],
)
def test_on_a_phone_the_answer_is_on_the_first_screen(page, url, answer):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(url)
    expect(page.locator(answer).first).to_be_in_viewport()


def test_a_phone_unfolds_the_filters_on_request(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/projects/mindspore/compare?to=2.7.1")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_role("checkbox", name="breaking").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".folded summary").first).to_have_text("Filters 1 in use")


def test_a_pasted_error_leads_to_the_op_by_keyboard_alone(page):
    page.goto("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.insert_text(
        "EmptyLike.__call__() got an unexpected keyword argument 'pin_memory'"
    )
    page.keyboard.press("Enter")
    expect(page.locator(".explanation")).to_contain_text("mindspore>=2.7.1")
    # The skip link, and from there the search box, the project, the button and the op.
    for key in ["Tab", "Enter", "Tab", "Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{GENERATED}.EmptyLike")


def test_pages_fit_a_phone_and_load_all_that_they_need_from_the_server(page, site):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 320, "height": 2000})
    for url in PAGES:
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320, url
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), url
    assert [url for url in requests if not url.startswith(f"{site}/")] == []
    assert complaints == []


def test_a_wide_grid_opens_on_the_newest_release_with_its_names_in_view(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/op/attention")
    for cell in (".grid thead th:last-child", ".grid tbody th[scope=row]"):
        box = page.locator(cell).first.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360


def test_dark_mode_follows_the_system(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, colour.strip("rgb()").split(",")))

    page.goto("/")
    assert brightness("dark") < 50 < 200 < brightness("light")


def test_a_link_to_the_dtypes_leaves_their_combinations_folded(page):
    page.goto("/projects/cann/ops/Level#dtypes")
    expect(page.locator(".dtypes")).to_be_visible()
    expect(page.locator(".combinations table").first).to_be_hidden()


def test_a_wide_grid_opens_on_the_chosen_release_and_then_scrolls_freely(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/op/attention?release=2.20.0.post10")
    chosen = page.locator(".grid thead [aria-current]")
    page.evaluate("Promise.all(document.getAnimations().map(each => each.finish()))")
    assert 136 < chosen.bounding_box()["x"] < 340
    assert page.evaluate("scrollY") == 0
    page.locator(".from-end").evaluate("each => each.scrollLeft = 0")
    assert chosen.bounding_box()["x"] < 0


def test_choosing_a_project_keeps_a_long_paste(page):
    page.goto("/search")
    error = "AttributeError: module 'mindspore.ops' has no attribute 'imag'"
    page.get_by_role("textbox", name="Traceback").fill(f"step 1\n{error}")
    page.get_by_role("button", name="Explain").click()
    page.get_by_role("combobox", name="Project").select_option("mindspore")
    with page.expect_navigation():
        page.get_by_role("button", name="Explain").click()
    expect(page.locator(".explanation")).to_contain_text("mindspore>=2.8.0")
    expect(page.get_by_role("combobox", name="Project")).to_have_value("mindspore")


def test_search_stays_on_a_phones_screen_with_large_text(page):
    page.set_viewport_size({"width": 320, "height": 700})
    sizes = {"fontSizes": {"standard": 32}}
    page.context.new_cdp_session(page).send("Page.setFontSizes", sizes)
    for url in ("/", "/search?q=concat", "/log"):
        page.goto(url)
        box = page.get_by_role("button", name="Search").bounding_box()
        assert box["height"] > 60 and box["x"] + box["width"] <= 320, url
