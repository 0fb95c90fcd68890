"""Opens a page in headless Chromium, and fails on any request or console error."""

import shutil
from contextlib import contextmanager
from importlib.util import find_spec

from .command import require


@contextmanager
def chromium():
    require(shutil.which("chromium") and find_spec("playwright"), "needs chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Report:
    def __init__(self, page):
        self.page = page

    def text(self, selector):
        return self.page.inner_text(selector)

    def rows(self, section):
        """The cells of a section's tables."""
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
        return self.page.locator(f"#{section} tbody tr").evaluate_all(cells)

    def fits(self):
        """Whether the page needs no scrolling sideways."""
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def in_sight(self, inner, outer):
        """Whether all of an element shows in a box that scrolls."""
        one, box = inner.bounding_box(), outer.bounding_box()
        sides = (("x", "width"), ("y", "height"))
        return all(box[at] - 1 <= one[at] and one[at] + one[size] <= box[at] + box[size] + 1 for at, size in sides)

    def listed(self):
        """The ids of the questions in the browser, once it has settled."""
        self.page.wait_for_selector("#questions[aria-busy=false]", state="attached")
        return [int(where.rpartition("#")[2]) for where in self.page.locator(".where").all_inner_texts()]

    def filter(self, search=None, **labels):
        for name, label in labels.items():
            self.page.select_option(f"#filter-{name}", label=label)
        if search is not None:
            self.page.fill("#filter-search", search)
        return self.listed()

    def open_question(self, place=0):
        question = self.page.locator(".question").nth(place)
        question.locator("> summary").click()
        question.locator(".facts").first.wait_for()
        return question

    def unfold(self):
        """Opens every fold, and those that come to light in them."""
        while self.page.locator("details:not([open]), details:not(:has(> :nth-child(2)))").count():
            self.page.locator("details").evaluate_all("folds => folds.forEach(fold => { fold.open = true })")


@contextmanager
def opened(browser, path, fragment="", **settings):
    page, requests, errors = browser.new_page(offline=True, **settings), [], []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    try:
        page.goto(path.as_uri() + (f"#{fragment}" if fragment else ""))
        if settings.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]")
        yield Report(page)
    finally:
        page.close()
        assert not errors
    assert {url.partition("#")[0] for url in requests} == {path.as_uri()}
