"""The built site, in Chromium: `pytest docs/site/test_site.py`, after `sphinx-build`."""

import doctest
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import partition_ref as pr
from partition_ref.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]
SITE = ROOT / "build/site"
SOURCES = [*sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("proofs_notes/*.md"))]
PAGES = [x.relative_to(ROOT).with_suffix("").as_posix() for x in SOURCES]
LESSONS = [f"docs/{x.stem}" for x in sorted(ROOT.glob("docs/*.ipynb"))]
PHONE = {"width": 390, "height": 800}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    assert (SITE / "index.html").exists(), "build the site first"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser, address):
    """A test fails if a script does, or if a page asks for a missing file or for another host."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(base_url=address, permissions=permissions) as context:
        context.route(re.compile(f"^(?!{re.escape(address)})"), refuse)
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        yield page
    assert faults == []


def copied(tab):
    return tab.evaluate("navigator.clipboard.readText()")


def search(tab, query):
    tab.goto("docs/index.html")
    tab.fill("input[name=q]", query)
    tab.press("input[name=q]", "Enter")
    return tab.locator("ul.search > li")


def to_type(kind, block):
    """What the tests of the docs run."""
    if kind == "console":
        return re.findall(r"^\$ (.*)", block, re.MULTILINE)
    examples = doctest.DocTestParser().get_examples(block)
    return [line for x in examples for line in x.source.splitlines() if line]


def test_the_copy_button_leaves_out_prompts_and_output(tab):
    tab.goto("docs/index.html")
    tab.locator(".highlight-console .copybtn").first.click()
    assert copied(tab).splitlines() == [
        "partition-ref john --p 2 --n 10 --distance 2 --quantity series --digits 30",
        "partition-ref john --p 2 --n 10 --distance 2 --quantity concavity_bound --digits 6",
    ]
    tab.locator(".highlight-sh .copybtn").first.click()
    assert copied(tab) == 'pip install ".[plot]"\npartition-ref demo'


def test_every_example_is_copied_as_it_is_tested(tab):
    texts = """() => {
        const texts = [];
        document.addEventListener("copy", (event) => texts.push(event.target.value));
        const buttons = ":is(.highlight-console, .highlight-pycon) .copybtn";
        for (const button of document.querySelectorAll(buttons)) button.click();
        return texts;
    }"""
    for source, name in zip(SOURCES, PAGES, strict=True):
        text = source.read_text("utf-8")
        blocks = re.findall(r"^```(pycon|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
        tab.goto(f"{name}.html")
        found = [[line for line in x.splitlines() if line] for x in tab.evaluate(texts)]
        assert found == [to_type(*block) for block in blocks], name


def test_a_command_selected_by_hand_has_no_prompt(tab):
    tab.goto("docs/index.html")
    tab.locator(".highlight-console pre").first.click(click_count=3, position={"x": 90, "y": 18})
    tab.keyboard.press("Control+C")
    command = "partition-ref john --p 2 --n 10 --distance 2 --quantity series --digits 30"
    assert copied(tab).strip() == command


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("sample size", "docs/lda.html#the-sample-size"),
        ("noncentral t", "docs/distributions.html"),
        ("chi-squared", "docs/distributions.html"),
        ("Real.decimal", "docs/reference/names/Real-class.html#partition_ref.Real.decimal"),
        ("2.06", "proofs_notes/01-boxes.html#"),
        ("quantile cut", "proofs_notes/02-quantile-cuts.html"),
        ("quantile_cut", "docs/reference/names/quantile_cut.html"),
        ("subside", "proofs_notes/01-boxes.html#"),
        ("ONNX", "docs/models.html"),
    ],
)
def test_the_first_search_result(tab, query, first):
    link = search(tab, query).first.locator("a")
    expect(link).to_have_attribute("href", re.compile(f"^{re.escape(first)}"))


def test_a_clause_leads_to_its_definition(tab):
    expect(search(tab, "2.06").first).to_contain_text("A box (2.06) is a basic box")


def test_a_snippet_spells_out_a_fraction(tab):
    expect(search(tab, "lopsided").first).to_be_visible()
    html = (SITE / "proofs_notes/03-norms.html").read_text("utf-8")
    text = " ".join(tab.evaluate("html => Search.htmlToText(html)", html).split())
    assert "two squares of area 1/4, so the total is 1/2." in text


def test_opening_a_result_leaves_the_code_alone(tab):
    tab.goto("docs/distributions.html")
    before = tab.locator("pre").all_text_contents()
    search(tab, "noncentral t").first.locator("a").click()
    expect(tab.locator("article .highlighted").first).to_be_visible()
    assert tab.locator("pre").all_text_contents() == before
    assert ">>>" in "".join(before)


@pytest.mark.parametrize("name", [*PAGES, *LESSONS])
def test_a_page_on_a_phone(tab, name):
    """Nothing leaves the screen but inside a frame that scrolls, and no LaTeX is left as text."""
    tab.set_viewport_size(PHONE)
    tab.goto(f"{name}.html")
    cut = """async () => {
        for (const x of document.querySelectorAll("details")) x.open = true;
        document.body.offsetWidth;
        await document.fonts.ready;
        return [...document.querySelectorAll("article :is(math, code, img, a)")]
            .filter(x => x.getBoundingClientRect().right > document.documentElement.clientWidth)
            .filter(x => !x.closest("div.formula, .table-wrapper, pre"))
            .map(x => x.textContent);
    }"""
    assert tab.evaluate(cut) == []
    # A formula that did not fit would scroll, and its first part might be read as the whole.
    wide = """() => [...document.querySelectorAll("div.formula")]
        .filter(x => x.scrollWidth > x.clientWidth + 2)
        .map(x => `${x.scrollWidth} px: ${x.textContent}`)"""
    assert tab.evaluate(wide) == []
    tab.evaluate("document.querySelectorAll('pre, code').forEach(x => x.remove())")
    assert re.findall(r".{0,30}(?:\$|\\[A-Za-z]{2}).{0,30}", tab.inner_text("article")) == []


def test_a_picture_opens_at_its_full_size(tab):
    tab.goto("docs/scoreboard.html")
    tab.locator("article img").first.click()
    expect(tab).to_have_url(re.compile(r"scoreboard-\w+\.png$"))


def test_the_api_page_leads_to_a_name_and_on_to_its_types(tab):
    for name in ["Region", "Number"]:
        tab.goto("docs/api.html")
        tab.locator("article a", has_text="quantile_cut(").click()
        tab.locator(".sig a", has_text=name).click()
        expect(tab.locator("h1")).to_contain_text(name)


def test_every_public_name_and_command_has_a_page():
    pages = {x.stem.removesuffix("-class") for x in SITE.glob("docs/reference/**/*.html")}
    names = [*pr.__all__, *(f"john.{x}" for x in pr.john.__all__), *COMMANDS]
    assert set(names) - pages == {"__version__"}


def test_no_page_refers_to_a_file_of_another_host():
    loads = re.compile(r"""(?:src=|<link [^>]*href=|url\(|@import )["']?(?:https?:)?//""")
    files = [*SITE.rglob("*.html"), *SITE.rglob("*.css")]
    assert [x for x in files if loads.search(x.read_text("utf-8"))] == []


def test_a_lesson_has_its_pictures_and_its_notebook(tab):
    tab.goto("docs/lesson-john.html")
    assert tab.locator(".cell_output img").count() > 0
    with tab.expect_download() as download:
        tab.get_by_text("Download the notebook").click()
    assert download.value.path().read_bytes() == (ROOT / "docs/lesson-john.ipynb").read_bytes()
