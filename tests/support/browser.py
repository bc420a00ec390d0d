"""Headless Chromium, and the web page as a running command."""

import re
import shutil
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.services import program, until

PATIENCE = 120_000
"""Milliseconds. A solver's first run compiles it."""
TOKEN = "correct-horse-battery"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
_STAY_LOCAL = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    path = shutil.which("chromium-headless-shell") or program("chromium")  # The first opens a page 4 times sooner.
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_STAY_LOCAL)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page that must end without a script error or a breach of its Content-Security-Policy."""
    faults = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


def serving(mill, *arguments, token=TOKEN):
    """`puzzlemill serve` on a free loopback port, once it listens. Its `url` has no closing slash."""
    server = mill.start("serve", "--port", 0, "--jobs", 1, "--token", token, *arguments)

    def address():
        assert server.poll() is None, server.log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+", server.log.read_text())

    server.url = until(address)[0]
    return server


def fetch(url, form=None, **headers):
    """The status and text of a GET, or of a POST of the form. Redirects are not followed."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc)) as connection:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if form else "GET", parts.path, form and urlencode(form), headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def tab_to(target):
    for _ in range(60):
        target.page.keyboard.press("Tab")
        if target.evaluate("(element) => element.matches(':focus-visible')"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def filled_in(page):
    """Waits until no part of the page stands in for a slow query."""
    expect(page.locator("footer")).to_be_attached()
    expect(page.locator(".pending")).to_have_count(0)


def visit(page, url):
    page.goto(url)
    filled_in(page)
