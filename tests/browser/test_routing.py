import re

from playwright.sync_api import expect

from benchmarks.browser import wait_until_live
from benchmarks.company import MANAGER, mail_about
from tests.browser.steps import arrive, button, row, slow


def test_mail_reaches_its_teams_open_page_and_not_anothers(site, ana, desk_of):
    mia = desk_of("mia")

    billing = arrive(site, ana)
    roaming = arrive(site, mia, mail_about("Roaming"))
    arrive(site, ana)

    expect(row(ana, billing).locator(".chip")).to_have_text(re.compile(r"Billing >?\d+\s?%"))
    expect(row(ana, billing)).to_contain_text("Accounts")
    expect(row(mia, billing)).to_have_count(0)
    expect(row(ana, roaming)).to_have_count(0)
    assert mia.request.get(f"/cases/{billing}/").status == 404


def test_a_page_goes_live_however_late_its_scripts_come(site, ana):
    with slow(ana, "**/hx-ws.min.js"):
        ana.reload(wait_until="commit")
        ana.wait_for_function("() => window.htmx")

    wait_until_live(ana)
    arrive(site, ana)


def test_all_of_a_burst_of_mail_arrives(site, desk_of):
    mia = desk_of("mia")

    cases = [site.post_mail(mail_about("Roaming")) for _ in range(40)]

    for case in cases:
        expect(row(mia, case)).to_contain_text("Roaming")
    mia.check("#tick-all")
    button(mia.locator(".bulk"), "Close").click()
    expect(mia.locator("#rows")).to_contain_text("All clear")


def test_a_mapping_edit_is_previewed_and_moves_a_case_on_open_pages(site, ana, desk_of):
    mia, manager = desk_of("mia"), desk_of(MANAGER)
    case = arrive(site, ana, mail_about("Contract"))

    manager.goto("/manage/queues/")
    manager.get_by_role("link", name="Mobile", exact=True).click()
    wait_until_live(manager)
    manager.get_by_label("Contract").check()
    expect(manager.get_by_label("Preview")).to_contain_text("Accounts → Mobile")
    expect(row(ana, case)).to_be_visible()
    button(manager, "Publish").click()

    expect(row(mia, case)).to_contain_text("Mobile")
    expect(row(ana, case)).to_have_count(0)


def test_a_manager_starts_a_training_and_sees_its_version(desk_of):
    manager = desk_of(MANAGER)
    manager.goto("/manage/models/")
    wait_until_live(manager)
    family = manager.locator("#family-scenarios")
    expect(family.locator("tbody tr")).to_have_count(1)

    button(family, "Train").click()

    expect(family.locator("progress")).to_be_visible()
    expect(family.locator("tbody tr")).to_have_count(2, timeout=120_000)
    expect(family.locator("tbody tr").first).to_contain_text("%")
    expect(button(family, "Train")).to_be_visible()
