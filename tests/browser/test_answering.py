import pytest
from playwright.sync_api import expect

from benchmarks.company import mail_about, solution_for
from tests.browser.steps import (
    arrive,
    button,
    delivered,
    follow_up,
    open_case,
    reply_box,
    row,
    sender_of,
    slow,
    text_of,
)

FILE = {"name": "kvitto å.txt", "mimeType": "text/plain", "buffer": b"paid in full"}


@pytest.fixture
def mail():
    return mail_about("Billing")


@pytest.fixture
def case(site, ana, mail):
    return open_case(ana, arrive(site, ana, mail))


def test_a_case_is_worked_from_arrival_to_closing_by_keyboard(site, smtp, desk_of):
    sam, mail = desk_of("sam"), mail_about("Delivery")
    case, keys = arrive(site, sam, mail), sam.keyboard

    keys.press("n")
    expect(sam.locator(".case-head")).to_contain_text(f"#{case}")
    keys.press("l")
    keys.type("custo")
    expect(sam.locator("#ask [data-item]:visible")).to_have_text(["Customs"])
    keys.press("Enter")
    expect(sam.locator(".assist .chip.large")).to_have_text("Customs")
    expect(sam.locator("#ask")).to_be_hidden()
    keys.press("1")
    expect(reply_box(sam)).to_have_value(solution_for("Delivery"))
    keys.type(" Sorry!")
    keys.press("Control+Shift+Enter")

    expect(sam.locator("#case")).to_contain_text("No case is open")
    expect(row(sam, case)).to_have_count(0)
    sent = delivered(sam, case, smtp, sender_of(mail))
    assert text_of(sent).strip() == f"{solution_for('Delivery')} Sorry!"
    assert sent["In-Reply-To"] == mail["Message-ID"]
    expect(sam.locator(".case-head")).to_contain_text("Closed")


def test_letters_typed_before_the_note_box_comes_are_not_shortcuts(ana, case):
    with slow(ana, "**/draft/"):
        ana.keyboard.type("isee")
    expect(ana.get_by_role("textbox", name="note")).to_have_value("see")
    ana.keyboard.type(" the ledger")
    ana.keyboard.press("Control+Enter")

    expect(ana.locator(".message.note")).to_contain_text("see the ledger")
    expect(button(ana, "Close")).to_be_visible()


def test_a_reply_is_held_when_the_customer_writes_meanwhile(site, smtp, ana, case, mail):
    reply_box(ana).fill("It is refunded.")
    site.post_mail(follow_up(mail, "Never mind, I found it."))

    button(ana, "Send").click()

    expect(ana.locator(".composer [role=alert]")).to_contain_text("wrote while you were typing")
    expect(ana.locator(".thread")).to_contain_text("Never mind")
    expect(reply_box(ana)).to_have_value("It is refunded.")
    expect(ana.locator(".message.out")).to_have_count(0)
    button(ana, "Send").click()
    expect(ana.locator(".message.out")).to_have_count(1)
    assert "It is refunded." in text_of(delivered(ana, case, smtp, sender_of(mail)))


def test_attachments_go_both_ways_and_a_reply_waits_for_its_files(site, smtp, ana, mail):
    mail.add_attachment(b"%PDF-1.4 bill", maintype="application", subtype="pdf", filename="bill.pdf")
    case = open_case(ana, arrive(site, ana, mail))
    with ana.expect_download() as download:
        ana.get_by_role("link", name="bill.pdf").click()
    assert download.value.path().read_bytes() == b"%PDF-1.4 bill"

    reply_box(ana).fill("Here is the receipt.")
    with slow(ana, "**/draft/files/"):
        ana.get_by_label("Attach files").set_input_files(FILE | {"name": "wrong.txt"})
        expect(button(ana, "Send")).to_be_disabled()
    button(ana, "Remove wrong.txt").click()
    expect(ana.locator(".uploads .chip")).to_have_count(0)
    ana.get_by_label("Attach files").set_input_files(FILE)
    expect(ana.locator(".uploads")).to_contain_text(FILE["name"])
    button(ana, "Send").click()

    expect(ana.locator(".message.out")).to_contain_text(FILE["name"])
    [file] = delivered(ana, case, smtp, sender_of(mail)).iter_attachments()
    assert (file.get_filename(), file.get_payload(decode=True)) == (FILE["name"], FILE["buffer"])


def test_a_forward_reaches_only_the_third_party(smtp, ana, case, mail):
    button(ana, "Forward").click()
    expect(ana.locator(".composer.forward [name=to]")).to_be_focused()
    ana.keyboard.type("ledger@bank.example\nIs this yours?")
    ana.keyboard.press("Control+Enter")

    expect(ana.locator(".message.out")).to_contain_text("Third party")
    forward = text_of(delivered(ana, case, smtp, "ledger@bank.example"))
    assert forward.startswith("Is this yours?")
    assert "> please help invoice" in forward
    assert not [sent for sent in smtp.envelopes if sender_of(mail) in sent.rcpt_tos]


def test_one_reply_answers_the_ticked_cases(site, smtp, ana):
    mails = [mail_about("Billing") for _ in range(2)]
    cases, unticked = [arrive(site, ana, mail) for mail in mails], arrive(site, ana)
    for case in cases:
        row(ana, case).get_by_role("checkbox").check()

    button(ana.locator(".bulk"), "Reply").click()
    ana.locator("#ask textarea").fill("Billing works again.")
    ana.get_by_label("Close the cases").check()
    ana.keyboard.press("Control+Enter")

    expect(ana.locator("#toasts")).to_contain_text("2 cases")
    expect(row(ana, cases[0])).to_have_count(0)
    expect(row(ana, unticked)).to_be_visible()
    for case, mail in zip(cases, mails, strict=True):
        assert "Billing works again." in text_of(delivered(ana, case, smtp, sender_of(mail)))
