import csv
import io
from datetime import timedelta

from django.core.management import call_command

from csassist.ml.scenarios import learning
from csassist.ml.text import Encoder
from csassist.models import Call, Conversation, Customer, Decision, Family, Scenario
from csassist.pipelines import desk, serving
from csassist.pipelines.training import train_here
from csassist.queries.datasets import scenarios
from tests.learning import OPENINGS, START, add_event, teach_scenarios, waiting_case

HOUR = timedelta(hours=1)
VOUCHER = "xmas voucher 2000 qwx"


def answer(text):
    return serving.serve(Family.SCENARIOS).predict(scenarios.frame([scenarios.Ask(text, None, None, None)]))[0]


def best(text):
    """The key of the scenario that is recommended, if any is."""
    ranking = answer(text)
    return None if ranking.abstained else Scenario.objects.get(pk=ranking.labels[0]).key


def predicted(path, content):
    path.write_text(content)
    call_command("predict", "scenarios", path, stdout=(output := io.StringIO()))
    return list(csv.DictReader(io.StringIO(output.getvalue())))


def customer_with_order(name, status):
    """Whatever the order was at the start, it is the opposite an hour later."""
    customer = Customer.objects.create(external_id=name)
    add_event(customer, START - HOUR, status=status)
    add_event(customer, START + HOUR, status={"shipped": "delivered", "delivered": "shipped"}[status])
    return customer


def test_orders_separate_two_scenarios_that_have_the_same_text(tmp_path, agent):
    by_status = {
        status: Scenario.objects.create(key=status, title="Where is my order") for status in ("shipped", "delivered")
    }
    for number, opening in enumerate(OPENINGS * 3):
        for status, scenario in by_status.items():
            Conversation.objects.create(
                external_id=f"{status}{number}",
                scenario=scenario,
                turns=[{"speaker": "customer", "text": f"{opening} my order"}],
                customer=customer_with_order(f"{status}{number}", status),
                started_at=START,
            )
    quick, full = train_here(Family.SCENARIOS)
    assert (quick.figures["accuracy"], full.figures["accuracy"]) == (0.5, 1)

    for status, scenario in by_status.items():
        customer = customer_with_order(status, status)
        case = waiting_case("hello my order", customer=customer)
        call = Call.objects.create(call_id=status, started_at=START, notes="hello my order", customer=customer)
        desk.score_waiting_cases()
        desk.suggest_for_call(call.pk)
        assert [contact.predictions.get().ranking[0][0] for contact in (case, call)] == [scenario.pk] * 2

    asks = f"text,customer_id,agent,started_at\nmy order,shipped,Agent,{START}\nmy order,shipped,,\nmy order,who,,\n"
    then, now, stranger = predicted(tmp_path / "asks.csv", asks)
    assert (then["label_1"], now["label_1"], stranger["abstained"]) == ("shipped", "delivered", "true")


def test_new_and_changed_scenarios_are_recommended_without_training(tmp_path, monkeypatch):
    teach_scenarios()
    train_here(Family.SCENARIOS, quick=True)
    assert best(VOUCHER) is None

    voucher = Scenario.objects.create(key="voucher", title=VOUCHER)
    assert [best(VOUCHER), best("hello parcel"), best("")] == ["voucher", "delivery", None]

    voucher.title = "jazz quiz 77"
    voucher.save()
    assert best("jazz quiz 77") == "voucher"

    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts, *rest: encoded.extend(texts) or encode(self, texts))
    (tmp_path / "new.csv").write_text("scenario,title,solution\nbilling,1999 zzz,Help.\nroaming,Roaming,Help.\n")
    call_command("import", "solutions", tmp_path / "new.csv", stdout=io.StringIO())
    assert best("1999 zzz") == best("hello invoice") == "billing"
    assert set(encoded) == {"1999 zzz", "hello invoice"}

    voucher.delete()
    assert str(voucher.pk) not in answer("jazz quiz 77").labels


def test_the_classifier_has_only_scenarios_with_examples_and_the_others_are_still_found():
    Scenario.objects.bulk_create(Scenario(key=word, title=word) for word in (VOUCHER, "jazz quiz 77", "1999 zzz"))
    taught = teach_scenarios()

    train_here(Family.SCENARIOS, quick=True)

    assert set(serving.serve(Family.SCENARIOS).model.classifier.labels) == {str(one.pk) for one in taught.values()}
    assert [best(VOUCHER), best("hello abroad")] == [VOUCHER, "roaming"]


def test_scenarios_beyond_the_classifiers_room_are_still_found(monkeypatch):
    monkeypatch.setattr(learning, "MAX_TAUGHT", 2)
    teach_scenarios()

    train_here(Family.SCENARIOS)

    assert len(serving.serve(Family.SCENARIOS).model.classifier.labels) == 2
    assert [best("Delivery"), best("hello abroad")] == ["delivery", "roaming"]


def test_agents_choices_change_the_next_version():
    taught = teach_scenarios()
    train_here(Family.SCENARIOS, quick=True)
    assert best("hello courier damaged") == "delivery"
    for opening in OPENINGS:
        case = waiting_case(f"{opening} courier damaged")
        desk.score_waiting_cases()
        Decision.objects.create(family=Family.SCENARIOS, case=case, scenario=taught["Billing"], how="searched")

    train_here(Family.SCENARIOS)

    assert answer("hello courier damaged").labels[0] == str(taught["Billing"].pk)
    assert all(choice.searched for choice in scenarios.choices())
    assert taught["Delivery"].pk in next(scenarios.choices()).passed_over
