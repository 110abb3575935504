"""One real site for the package. It and the browser end with the package, since Playwright's event loop would
otherwise keep Django's ORM from running in later tests, and the site's workers would take their jobs."""

import os
import re

import pytest
from django.conf import settings
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium, sign_in
from benchmarks.company import open_for_business
from benchmarks.scratch_site import scratch_site
from tests.servers.smtp import SmtpServer

PATIENCE_MS = 30_000
# The browser logs these for a refusal or an outage, which the page then deals with.
NETWORK_TROUBLE = re.compile(r"status of 4\d\d|net::ERR_|Failed to fetch|WebSocket|htmx:ws:error")

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on the PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture(scope="package")
def site(browser, smtp, encoder):
    deployment = {"database_url": settings.DATABASE_URL, "redis_url": settings.REDIS_URL}
    with scratch_site(**deployment, CSASSIST_ENCODER=str(encoder)) as site:
        open_for_business(site, smtp_port=smtp.port)
        yield site
        log = site.log.read_text()
        assert "Traceback" not in log, log


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. An error in a script, or a breach of the CSP, fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not NETWORK_TROUBLE.search(message.text):
            errors.append(message.text)

    def new_page(url, **options):
        context = browser.new_context(base_url=url, viewport={"width": 1440, "height": 900}, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def desk_of(site, new_page):
    def desk_of(username):
        page = new_page(site.url)
        sign_in(page, username)
        return page

    return desk_of


@pytest.fixture
def ana(desk_of):
    return desk_of("ana")
