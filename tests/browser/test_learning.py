from playwright.sync_api import expect

from benchmarks.company import MANAGER, mail_about
from tests.browser.steps import arrive


def test_a_manager_labels_by_keyboard_and_sets_the_precision(site, desk_of):
    page = desk_of(MANAGER)
    for topic in ("Billing", "Roaming", "Delivery"):
        arrive(site, page, mail_about(topic))
    page.goto("/manage/labelling/")
    shown, last = page.locator("#letter a"), page.locator("#labelling [role=status]")

    first, guess = shown.inner_text(), page.locator("[data-press='2'] span").inner_text()
    page.keyboard.press("2")
    expect(last).to_have_text(f"{first}: {guess}")
    second = shown.inner_text()
    page.keyboard.type("cust")
    page.keyboard.press("Enter")
    expect(last).to_have_text(f"{second}: Customs")
    third = shown.inner_text()
    page.keyboard.press("ArrowRight")
    expect(last).to_have_text(f"{third}: skipped")
    for case in (third, second, first):
        page.keyboard.press("ArrowLeft")
        expect(shown).to_have_text(case)
    expect(last).to_have_count(0)

    page.goto("/manage/models/")
    page.get_by_role("link", name="Precision wanted: 95%").click()
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".tiles")).to_contain_text("not saved yet94%")
    expect(page.locator(".plot circle")).to_contain_text("At 94% it is sure of")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#toasts")).to_contain_text("The threshold follows at once")
    expect(page.get_by_role("slider")).to_have_value("94")
