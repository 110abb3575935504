"""Starting and ending a site. Each test has an embedded site of its own."""

import signal

import pytest
from playwright.sync_api import expect

from benchmarks.company import PASSWORD
from benchmarks.scratch_site import scratch_site
from tests.browser.steps import button


def test_the_printed_link_sets_up_the_first_admin_once(new_page):
    with scratch_site() as site:
        site.start(web_only=True)
        assert site.process.stdout.readline() == f"csassist is at {site.url}/\n"
        link, page = site.process.stdout.readline().split()[-1], new_page(site.url)

        page.goto(link)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Create and sign in").click()

        expect(page.get_by_role("link", name="Admin", exact=True)).to_be_visible()
        assert site.http.get(link).status_code == 404


@pytest.mark.parametrize(("ending", "status"), [("SIGTERM", 0), ("SIGINT", 0), ("SIGKILL", -signal.SIGKILL)])
def test_however_serve_ends_it_leaves_no_children(ending, status):
    with scratch_site() as site:
        site.start()

        site.process.send_signal(signal.Signals[ending])

        site.wait_for_every_process()
        assert site.process.returncode == status
        assert "Traceback" not in site.log.read_text()
