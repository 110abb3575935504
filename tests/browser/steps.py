"""What people do and see at the desk."""

from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks.company import mail_about


def row(page, case):
    return page.locator(f"#row-{case}")


def reply_box(page):
    return page.locator(".composer textarea")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def arrive(site, page, mail=None):
    """Post a mail, by default about billing, and wait until the page lists it."""
    case = site.post_mail(mail or mail_about("Billing"))
    expect(row(page, case)).to_be_visible()
    return case


def open_case(page, case):
    row(page, case).locator("a").click()
    expect(page.locator(f"[data-case='{case}']")).to_be_visible()
    return case


def follow_up(mail, text):
    answer = mail_about("Billing", mail["Subject"], **{"From": mail["From"], "In-Reply-To": mail["Message-ID"]})
    answer.set_content(text)
    return answer


def delivered(page, case, smtp, address):
    """The one mail that the SMTP server took for an address, once the case shows that it has left."""
    page.goto(f"/cases/{case}/")
    expect(page.locator(".message .chip.success")).to_have_text("Sent")
    [mail] = [mail for mail in smtp.messages if address in mail["To"]]
    return mail


def sender_of(mail):
    return mail["From"].addresses[0].addr_spec


def text_of(mail):
    return mail.get_body(["plain"]).get_content()


@contextmanager
def slow(page, url, *, answer=False):
    """Hold the next request to a URL, or else its answer, from a call of the yielded function to the block's end."""
    held = []
    page.route(url, lambda route: held.append((route, route.fetch() if answer else None)), times=1)

    def until_held():
        while not held:
            page.wait_for_timeout(10)

    yield until_held
    until_held()
    route, response = held[0]
    route.fulfill(response=response or route.fetch())
