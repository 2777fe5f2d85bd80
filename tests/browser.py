"""Headless Chromium that can reach nothing but this machine."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def new_page(width=1400):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
        yield browser.new_page(viewport={"width": width, "height": 900})
        browser.close()


@contextmanager
def opened_report(path, width):
    """The briefing in a window this wide. It must stay silent, and ask for no other file."""
    problems = []
    with new_page(width) as page:
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert not problems


def shown(page):
    """The text of the present view, which must fit the window and have all its figures drawn."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.locator(".canvas:visible").count() == page.locator(".canvas:visible:has(svg)").count()
    text = page.inner_text("body")
    assert not re.search(r"\b(None|NaN|nan|undefined|null)\b(?! shown)", text)
    return text


def visit(page, link):
    """Follow a link within the briefing, and return the view's text."""
    page.evaluate("link => new Promise(done => { onhashchange = done; location.hash = link; }).then(() => 0)", link)
    return shown(page)


def render_report(path, width=390):
    """The text of every view of the briefing, as on a phone."""
    with opened_report(path, width) as page:
        links = page.eval_on_selector_all("#results a", "links => links.map(link => link.hash)")
        return "\n".join([shown(page), *(visit(page, link) for link in [*links, "#papers", "#sources"])])
