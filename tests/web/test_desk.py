import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from csassist.actions.cases import claim_case, move_case
from csassist.models import Draft, Scenario
from tests.connectors.mail.samples import multipart, part
from tests.desk import ANN, HTMX, arrive, fresh, predict, take_in, write
from tests.factories import PASSWORD, make_queue, make_user

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(autouse=True)
def _signed_in(desk, client, agent):
    client.force_login(agent)


def queries_of(client, url):
    client.get(url, headers=HTMX)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url, headers=HTMX).status_code == 200
    return len(queries)


def test_the_queries_of_the_list_and_the_case_do_not_grow_with_the_data(client, agent):
    case, counts = arrive("a@x"), []
    for numbers in (range(1), range(1, 6)):
        for number in numbers:
            queue = make_queue(f"Queue {number}", labels=[f"Label {number}"], teams=["Support"])
            queue.labels.get().scenarios.create(key=number, title="Card", solution="Dear {{customer.name}}")
            user = make_user(f"user{number}", teams=["Support"])
            claim_case(predict(arrive(f"{number}@x", From=f"{number}@example.com"), f"Label {number}").pk, by=user)
            arrive(f"other{number}@x")
            arrive(f"more{number}@x", answers="a@x")
            write(predict(case, f"Label {number}"), user, mode="note")
        counts.append([queries_of(client, url) for url in ("/list/", "/list/?q=card", f"/cases/{case.pk}/")])

    assert counts[0] == counts[1]
    assert max(counts[1][:2]) <= 12


def test_what_a_stranger_wrote_stays_text_on_every_page(client):
    file = part("x", Content_Disposition='attachment; filename="<img src=x onerror=alert(1)>.txt"')
    body = part(f'{SCRIPT} https://example.com/"onmouseover="alert(1) javascript:alert(1)')
    case = take_in(multipart("mixed", body, file, Subject=SCRIPT, From=f'"{SCRIPT}" <{ANN}>'))

    for url in ("/", f"/?q={SCRIPT}", f"/cases/{case.pk}/", f"/customers/{case.customer_id}/"):
        page = client.get(url).text
        assert "&lt;script&gt;" in page
        assert not [live for live in (SCRIPT, "<img src=x", '"onmouseover', 'href="javascript') if live in page]


def test_html_is_shown_inert_in_a_sandbox_with_remote_images_off(client):
    html = f'<p onclick="x()">Hello</p>{SCRIPT}<form><input></form><img src="https://tracker.example/1.gif">'
    message = arrive("a@x", html, Content_Type="text/html").messages.get()

    response = client.get(reverse("agent:message_html", args=[message.pk]))

    assert "Hello" in response.text
    assert not [live for live in ("<script", "onclick", "<form", "<input", "tracker") if live in response.text]
    assert response["Content-Security-Policy"].startswith("sandbox")
    assert response["Content-Security-Policy"].endswith("img-src data:")


@pytest.mark.parametrize("content_type", ["text/html", "image/svg+xml"])
def test_a_file_that_could_hold_script_is_only_downloaded_and_under_a_harmless_name(client, content_type):
    name = "attachment; filename*=utf-8''..%2F..%2Fa%22%0D%0ASet-Cookie:%20x.html"
    file = part(SCRIPT, Content_Type=content_type, Content_Disposition=name)
    message = take_in(multipart("mixed", part("Hello"), file)).messages.get()

    response = client.get(reverse("agent:attachment", args=[message.pk, message.attachments[0]["digest"], 0]))

    assert (response.text, response["Content-Type"]) == (SCRIPT, "application/octet-stream")
    assert response["Content-Disposition"].startswith("attachment")
    assert "../" not in response["Content-Disposition"]


def test_a_held_reply_comes_back_in_the_composer_and_goes_at_the_second_try(client):
    case = arrive("a@x")
    typed = {"mode": "reply", "to": ANN, "text": "On its way", "seen_message": case.messages.get().pk}
    arrive("b@x", answers="a@x")

    held = client.post(f"/cases/{case.pk}/send/", typed, headers=HTMX)

    assert "wrote while you were typing" in held.text
    assert "On its way</textarea>" in held.text
    client.post(f"/cases/{case.pk}/send/", typed | {"seen_message": held.context["draft"].seen_message}, headers=HTMX)
    assert (case.messages.last().reply, Draft.objects.count()) == ("On its way", 0)


def test_a_bulk_action_skips_what_is_not_the_agents_and_says_so(client, colleague, manager):
    free, taken, foreign = cases = [arrive(f"{number}@x") for number in range(3)]
    claim_case(taken.pk, by=colleague)
    move_case(foreign.pk, queue=make_queue("Foreign"), by=manager)

    response = client.post("/cases/do/close/", {"case": [case.pk for case in cases]}, headers=HTMX)

    assert "Closed 1 case. 2 left as before." in response.text
    assert [case for case in cases if fresh(case).status == "closed"] == [free]


@pytest.mark.parametrize("kind", Scenario.Kind.values)
def test_only_an_answer_can_be_put_in_a_reply(client, kind):
    Scenario.objects.create(key="card", title="Card", solution="Dear {{customer.first_name}}", kind=kind)

    page = client.get(f"/cases/{arrive('a@x').pk}/scenarios/?words=card").text

    assert "Dear Ann" in page
    assert ("data-paste" in page) == (kind == "answer")


def test_a_mapping_edit_is_previewed_and_then_moves_a_case(client, manager):
    label, bills = make_queue("Cards", labels=["Card"]).labels.get(), make_queue("Bills")
    case = predict(arrive("a@x"), "Card")
    client.force_login(manager)
    url, form = reverse("manager:labels_edit", args=[label.pk]), {"name": "Card", "queue": bills.pk}

    assert "My card" in client.post(url, form, headers=HTMX).text
    assert fresh(case).queue != bills
    assert "1 waiting case moved" in client.post(url, form, follow=True).text
    assert fresh(case).queue == bills


def test_a_user_signs_out_and_in_again_in_any_letter_case(client):
    client.post("/sign-out/")
    assert client.get("/").status_code == 302

    client.post("/sign-in/", {"username": "AGENT", "password": PASSWORD})

    assert client.get("/").status_code == 200
