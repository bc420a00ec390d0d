import pytest

from tests.support.browser import BEARER, chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with watched_page(browser, extra_http_headers=BEARER) as opened:
        yield opened
