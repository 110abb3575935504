"""Nothing typed is lost, whatever else happens on the page."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import wait_until_live
from benchmarks.company import mail_about
from tests.browser.steps import arrive, button, follow_up, open_case, reply_box, row, slow


@pytest.mark.parametrize("box", [".composer textarea", ".composer [name=cc]", ".find input"])
def test_a_live_update_keeps_focus_caret_and_ticks(site, ana, box):
    mail = mail_about("Billing")
    case = open_case(ana, arrive(site, ana, mail))
    row(ana, case).get_by_role("checkbox").check()
    ana.click(box)
    ana.keyboard.type("roamg")
    ana.keyboard.press("ArrowLeft")

    site.post_mail(follow_up(mail, "One more thing about the invoice."))
    arrive(site, ana)
    expect(ana.locator(".thread")).to_contain_text("One more thing")
    ana.keyboard.type("in")

    expect(ana.locator(box)).to_be_focused()
    expect(ana.locator(box)).to_have_value("roaming")
    expect(ana.locator("#rows li:has(:checked)")).to_have_id(f"row-{case}")


def test_a_searched_solution_goes_below_the_draft(site, ana):
    open_case(ana, arrive(site, ana))
    reply_box(ana).fill("Dear Chris,")
    button(ana, "Internal note").click()
    expect(ana.locator(".composer.note")).to_be_visible()

    ana.get_by_label("Search the solutions").fill("roaming")
    button(ana.locator(".found"), "Put in reply").click()

    expect(reply_box(ana)).to_have_value("Dear Chris,\n\nWe have looked into your roaming matter and put it right.")
    expect(ana.locator(".scenario.chosen").first).to_contain_text("Roaming")


def test_a_draft_survives_switching_case_and_reloading(site, ana):
    other, case = arrive(site, ana), open_case(ana, arrive(site, ana))

    reply_box(ana).fill("Half a")
    open_case(ana, other)
    expect(reply_box(ana)).to_have_value("")
    open_case(ana, case)
    expect(reply_box(ana)).to_have_value("Half a")

    reply_box(ana).fill("Half a thought")
    expect(ana.locator("[data-saved]")).to_have_text("Draft saved")
    ana.reload()
    expect(reply_box(ana)).to_have_value("Half a thought")


def test_leaving_the_page_with_a_save_under_way_asks_first(site, ana):
    open_case(ana, arrive(site, ana))

    with slow(ana, "**/draft/"):
        reply_box(ana).press_sequentially("Not yet")
        with ana.expect_event("dialog") as asked:
            ana.evaluate("setTimeout(() => location.reload())")
        asked.value.dismiss()

    assert asked.value.type == "beforeunload"
    expect(ana.locator("[data-saved]")).to_have_text("Draft saved")


def test_a_slow_save_cannot_bring_back_a_discarded_draft(site, ana):
    open_case(ana, arrive(site, ana))
    ana.on("dialog", lambda dialog: dialog.accept())

    with slow(ana, "**/draft/") as until_held:
        reply_box(ana).fill("Rash words")
        until_held()
        button(ana, "Discard the draft").click()

    expect(reply_box(ana)).to_have_value("")
    ana.reload()
    expect(reply_box(ana)).to_have_value("")


def test_the_page_catches_up_and_saves_its_draft_after_a_restart(site, ana):
    open_case(ana, arrive(site, ana))

    site.stop()
    try:
        expect(ana.locator("#offline")).to_be_visible()
        reply_box(ana).fill("Typed in the outage")
        expect(ana.locator("[data-saved]")).to_have_text("Not saved")
    finally:
        site.start()

    arrive(site, ana)
    expect(ana.locator("#offline")).to_be_hidden()
    expect(ana.locator("[data-saved]")).to_have_text("Draft saved")
    ana.reload()
    wait_until_live(ana)
    expect(reply_box(ana)).to_have_value("Typed in the outage")
