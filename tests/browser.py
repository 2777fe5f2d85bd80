"""Headless Chromium that can reach nothing but this machine."""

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


def render_report(path, width=390):
    """Open the report as on a phone, check that it is self-contained and fits, and return its text."""
    problems = []
    with new_page(width) as page:
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(path.as_uri())
        assert not problems
        assert page.evaluate("document.images.length > 3 && [...document.images].every(i => i.naturalWidth && i.alt)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page.inner_text("body")
