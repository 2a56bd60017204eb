import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import CHROMIUM, Visitor, serving


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("There is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def server():
    with serving() as process:
        yield process


@pytest.fixture
def arrive(browser, server):
    """Makes visitors. None of them may meet an error, or make a request to another host."""
    visitors, logged = [], len(server.log())

    def make(address=server.address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield make
    for one in visitors:
        one.context.close()
        assert not one.errors
        assert not [url for url in one.requests if not url.startswith((one.address, "data:", "blob:"))]
    assert "Traceback" not in server.log()[logged:], server.log()[logged:]


@pytest.fixture
def visitor(arrive):
    return arrive().open()
