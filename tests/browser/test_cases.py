import re
from base64 import b64decode

from playwright.sync_api import expect

from benchmarks.company import mail_about
from tests.browser.steps import arrive, button, follow_up, open_case, row, slow

PIXEL = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")


def test_a_snoozed_case_leaves_the_open_list(site, ana):
    case = open_case(ana, arrive(site, ana))

    ana.keyboard.press("s")
    ana.get_by_role("button", name="In an hour").click()

    expect(row(ana, case)).to_have_count(0)
    ana.click("#view-snoozed")
    open_case(ana, case)
    expect(ana.locator(".case-head")).to_contain_text("Snoozed until")


def test_cases_are_merged_and_split_again(site, ana):
    kept, merged = arrive(site, ana), open_case(ana, arrive(site, ana))

    ana.get_by_label("More actions").click()
    button(ana, "Merge into another case…").click()
    ana.get_by_label("Case number").fill(str(kept))
    ana.keyboard.press("Enter")
    expect(ana.locator(f"#thread-{kept} .message")).to_have_count(2)
    expect(row(ana, merged)).to_have_count(0)

    ana.get_by_label("Actions on this message").last.click()
    button(ana, "Split into a new case").click()
    expect(ana.locator(f"#thread-{kept} .message")).to_have_count(1)
    toast = ana.locator(".toast", has_text="is now case").inner_text()
    expect(row(ana, re.search(r"\d+", toast)[0])).to_be_visible()


def test_ticked_cases_are_assigned_together(site, ana, desk_of):
    ben, cases = desk_of("ben"), [arrive(site, ana) for _ in range(2)]
    ben.click("#view-mine")
    for case in cases:
        row(ana, case).get_by_role("checkbox").check()

    button(ana.locator(".bulk"), "Assign").click()
    button(ana.locator("#ask"), "ben").click()

    expect(ana.locator("#toasts")).to_contain_text("Assigned 2 cases")
    expect(ana.locator("#rows :checked")).to_have_count(0)
    for case in cases:
        expect(row(ben, case).locator(".avatar.mine")).to_be_visible()


def test_agents_see_who_else_is_viewing(site, ana, desk_of):
    ben, other, case = desk_of("ben"), arrive(site, ana), open_case(ana, arrive(site, ana))

    open_case(ben, case)
    expect(ana.locator(".case-head")).to_contain_text("ben is viewing")
    expect(ben.locator(".case-head")).to_contain_text("ana is viewing")

    open_case(ben, other)
    expect(ana.locator(".case-head")).not_to_contain_text("viewing")


def test_closing_puts_the_case_away_even_if_its_live_event_comes_first(site, ana):
    open_case(ana, arrive(site, ana))

    with slow(ana, "**/do/close/", answer=True):
        ana.keyboard.press("e")
        expect(button(ana, "Reopen")).to_be_visible()

    expect(ana.locator("#case")).to_contain_text("No case is open")


def test_a_live_event_does_not_undo_a_change_of_view(site, ana):
    with ana.expect_request("**/list/?view=spam&*news"), slow(ana, "**/list/?view=spam") as until_held:
        ana.click("#view-spam")
        until_held()
        ana.dispatch_event("body", "cases")

    expect(ana.locator("#list h2")).to_have_text("Spam")


def test_search_finds_a_case_by_a_word_in_its_mail(site, ana):
    mail = mail_about("Billing")
    case, _ = arrive(site, ana, mail), arrive(site, ana)
    site.post_mail(follow_up(mail, "The invoice lists a xylophone."))

    ana.keyboard.press("/")
    ana.keyboard.type("xylophone")

    expect(ana.locator("#rows > li[id]")).to_have_count(1)
    expect(ana.get_by_label("Search cases")).to_be_focused()
    open_case(ana, case)


def test_hostile_html_is_inert_and_inline_images_show(site, ana):
    markup = "<img src=x onerror=alert(1)>"
    mail = mail_about("Billing", f"invoice charge refund {markup}")
    mail.add_alternative(
        f"""<p onclick="alert(1)">invoice charge refund</p><script>alert(1)</script>{markup}
        <form action="{site.url}/lure"><input name="password"></form><a href="javascript:alert(1)">Pay</a>
        <img src="{site.url}/lure.gif"><div style="background: url({site.url}/lure.png)">Styled</div>
        <img src="cid:logo" alt="Logo">""",
        subtype="html",
    )
    mail.get_payload()[1].add_related(PIXEL, "image", "png", cid="<logo>")
    dialogs, fetched = [], []
    ana.on("dialog", lambda dialog: (dialogs.append(dialog), dialog.dismiss()))
    ana.on("request", lambda request: fetched.append(request.url))

    open_case(ana, arrive(site, ana, mail))
    ana.get_by_text("Show it with its formatting").click()

    frame = ana.frame_locator(".message iframe")
    expect(frame.get_by_alt_text("Logo")).to_have_js_property("naturalWidth", 1)
    expect(frame.locator("script, form, input, [onclick], [onerror], [href^=javascript]")).to_have_count(0)
    expect(ana.locator(".case-head h2")).to_contain_text(markup)
    assert dialogs == []
    assert [url for url in fetched if "lure" in url] == []


def test_a_ticked_step_is_still_ticked_after_a_reload(site, ana, tmp_path):
    (tmp_path / "steps.csv").write_text('scenario,title,solution\nzebra,Zebra crossing,"1. Look left\n2. Look right"')
    site.run("import", "solutions", str(tmp_path / "steps.csv"))
    open_case(ana, arrive(site, ana))
    ana.get_by_label("Search the solutions").fill("zebra")
    button(ana.locator(".found"), "Use this").click()
    chosen = ana.locator(".scenario.chosen")

    with ana.expect_response(lambda response: response.status == 204 and "scenarios" in response.url):
        chosen.get_by_label("Look right").check()
    ana.reload()

    expect(chosen.get_by_label("Look right")).to_be_checked()
    expect(chosen.get_by_label("Look left")).not_to_be_checked()
