"""The pages around a model, from a real training to what a manager or an agent sees."""

import polars as pl
import pytest
from django.utils import timezone

from csassist.actions.cases import relabel_case
from csassist.actions.labels import merge_label
from csassist.actions.routing import rescore_waiting_cases
from csassist.actions.upkeep import note_heartbeat
from csassist.models import Conversation, Decision, Drift, Example, Family, Label, Prediction, Scenario, Team
from csassist.pipelines.desk import score_waiting_cases
from csassist.pipelines.drift import watch_for_drift
from csassist.pipelines.explaining import explain_waiting
from csassist.pipelines.serving import serve
from csassist.pipelines.surveys import run_due_surveys
from csassist.pipelines.training import train_here
from csassist.queries.datasets.texts import labelled_mail
from tests.desk import HTMX, fresh
from tests.factories import make_queue, make_user
from tests.learning import add_examples, add_message, teach_mail, teach_scenarios, waiting_case


@pytest.fixture(autouse=True)
def _signed_in(client, manager):
    client.force_login(manager)


@pytest.fixture
def labels():
    return teach_mail()


def train(family=Family.MAIL):
    return train_here(family, quick=True)[0]


def page_of(client, version, **query):
    return client.get(f"/manage/models/versions/{version.pk}/", query)


def test_a_report_finds_mislabelled_rows_and_one_click_settles_each(client, labels):
    wrong = labels["Roaming"]
    add_examples("Roaming", ["invoice charge refund", "parcel courier late"])
    for text in ("refund invoice charge please", "late parcel courier please"):
        Decision.objects.create(family=Family.MAIL, case=waiting_case(text), label=wrong)
    version = train()

    page = page_of(client, version).context
    roaming = next(label for label in page["labels"] if label.choice == wrong)
    assert (roaming.support, roaming.recall) == (25, 21 / 25)
    assert {(each.truth, each.times) for each in page["confusions"]} == {(wrong, 2)}
    assert "invoice" not in str(version.report)
    assert page_of(client, version, label=wrong.pk).context["chosen"] == roaming

    outcomes = {"invoice": "relabel", "parcel": "keep", "refund": "relabel", "late": "remove"}
    for suspect, text, _ in page["reviews"]:
        url, fields = f"/manage/models/suspects/{suspect.pk}/", {"outcome": outcomes.pop(text.split()[0])}
        assert [client.post(url, fields, headers=HTMX).status_code for _ in range(2)] == [200, 409]

    assert outcomes == {}
    assert [(row.text, row.label_id) for row in labelled_mail()][-3:] == [
        ("invoice charge refund", labels["Billing"].pk),
        ("parcel courier late", wrong.pk),
        ("refund invoice charge please", labels["Billing"].pk),
    ]
    assert page_of(client, train()).context["reviews"] == []


def test_a_conversation_with_the_wrong_scenario_can_be_relabelled_too(client):
    scenarios = teach_scenarios()
    turns = [{"speaker": "customer", "text": text} for text in ("invoice", "charge", "refund", "thanks")]
    chat = Conversation.objects.create(external_id="wrong", scenario=scenarios["Roaming"], turns=turns)

    ((suspect, _, _),) = page_of(client, train(Family.SCENARIOS)).context["reviews"]
    client.post(f"/manage/models/suspects/{suspect.pk}/", {"outcome": "relabel"}, headers=HTMX)

    assert fresh(chat).scenario == scenarios["Billing"]


def test_a_suspect_of_a_sensitive_label_is_hidden_and_goes_with_its_example(client, labels):
    add_examples("Roaming", ["invoice charge refund"])
    version = train()
    labels["Roaming"].cleared_teams.add(Team.objects.create(name="Lawyers"))

    assert version.suspects.count() == 1
    assert "invoice charge refund" not in page_of(client, version).text
    Example.objects.all().delete()
    assert not version.suspects.exists()


def test_the_threshold_follows_the_precision_without_a_training(client, labels):
    add_examples("Roaming", [f"{word} invoice" for word in ("the", "my", "an", "that", "this", "your")])
    version, case = train(), waiting_case("hello")
    score_waiting_cases()
    asks = pl.DataFrame({"text": [row.text for row in labelled_mail()]})

    def sure_at(percent):
        client.post("/manage/models/mail/precision/", {"percent": percent})
        served = serve(Family.MAIL)
        assert served.model.doubt.min_confidence == fresh(version).curve[str(percent)]["threshold"]
        return sum(not answer.abstained for answer in served.predict(asks))

    assert sure_at(99) < sure_at(50)
    assert fresh(case).scoring_asked_at
    assert client.post("/manage/models/mail/precision/", {"percent": 100}, headers=HTMX).status_code == 409


def test_a_model_from_descriptions_alone_has_pages_that_say_what_to_do(client):
    Label.objects.bulk_create([Label(name="Billing"), Label(name="Roaming")])

    assert "No examples could test this version" in page_of(client, train()).text
    assert "There is no curve" in client.get("/manage/models/mail/precision/").text


def test_why_shows_the_words_once_a_worker_has_found_them(client, labels):
    train()
    case = waiting_case("good morning about my invoice")
    score_waiting_cases()

    assert "No worker is running to find" in client.post(f"/cases/{case.pk}/why/", headers=HTMX).text
    note_heartbeat("scoring")
    assert "Looking for the words" in client.get(f"/cases/{case.pk}/news/").text
    explain_waiting()

    assert "Billing from:</span><mark>invoice</mark>" in client.get(f"/cases/{case.pk}/news/").text


def test_drift_is_told_in_plain_words_until_a_new_version_serves(client, labels):
    version = train()

    def arrive(count, label, *, abstained=False):
        for _ in range(count):
            case, ranking = waiting_case("hello", at=timezone.now()), [[labels[label].pk, 0.9]]
            yield Prediction.objects.create(
                family=Family.MAIL, version=version, case=case, ranking=ranking, abstained=abstained
            )

    def findings():
        watch_for_drift()
        drift = client.get("/manage/models/").context["families"][0].drift
        return drift.findings if drift else []

    usual = [prediction for label in labels for prediction in arrive(12, label)]
    assert findings() == []

    list(arrive(120, "Billing", abstained=True))
    for prediction in usual:
        Decision.objects.create(family=Family.MAIL, case=prediction.case, label=labels["Roaming"])
    told = " ".join(findings())

    assert "It was unsure of 77% of 156 recent cases" in told
    assert "agents corrected it in 67% of 36 recent cases" in told
    assert "“Billing” was its first guess for 85% of 156 recent cases, against 33% in testing." in told
    assert "Recent cases differ" in client.get("/me/notices/").text
    train()
    assert "Recent cases differ" not in client.get("/me/notices/").text


def test_a_later_sensitive_message_guards_the_case_until_a_person_lifts_it(labels):
    make_queue("Law", teams=["Lawyers"])
    labels["Billing"].cleared_teams.set(Team.objects.filter(name="Lawyers"))
    train()
    case = waiting_case("hello parcel")

    def guard():
        rescore_waiting_cases()
        score_waiting_cases()
        return fresh(case).guarded_as

    assert guard() is None
    add_message(case, "about my invoice", at=timezone.now())
    assert guard() == labels["Billing"]
    relabel_case(case.pk, label=labels["Roaming"], by=make_user("lawyer", teams=["Lawyers"]))
    assert guard() is None


def test_merging_labels_is_not_drift(labels, manager):
    version = train()
    for label in [*labels.values()] * 40:
        case = waiting_case("hello", at=timezone.now())
        version.predictions.create(family=Family.MAIL, case=case, ranking=[[label.pk, 0.9]], abstained=False)
        Decision.objects.create(family=Family.MAIL, case=case, label=label)

    merge_label(labels["Roaming"], into=labels["Billing"], by=manager)
    watch_for_drift()

    assert not Drift.objects.exists()


def test_cases_without_a_scenario_become_a_gap_to_write_or_dismiss(client):
    teach_scenarios()
    train(Family.SCENARIOS)
    text, now = "zzz jjj xxx", timezone.now()
    *strays, decided = (waiting_case(text, subject="Zzz", at=now) for _ in range(4))
    waiting_case("hello invoice", at=now)
    score_waiting_cases()
    Decision.objects.create(family=Family.SCENARIOS, case=decided, scenario=Scenario.objects.first())

    def gaps():
        client.post("/manage/gaps/", headers=HTMX)
        run_due_surveys()
        return client.get("/manage/gaps/").context["gaps"]

    ((gap, cases),) = gaps()
    assert (set(cases), set(gap.words)) == (set(strays), set(text.split()))
    draft = client.get("/manage/scenarios/new/", {"like": cases[0].pk}).context["form"].initial
    assert (draft["title"], draft["description"]) == ("Zzz", text)

    client.post(f"/manage/gaps/{gap.pk}/dismiss/", headers=HTMX)
    assert gaps() == []
