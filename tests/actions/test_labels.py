import pytest
from django.urls import reverse
from django.utils import timezone

from csassist.actions.cases import relabel_case
from csassist.actions.imports import import_file
from csassist.actions.labels import retire_label, revive_label
from csassist.connectors.tables import Spelling
from csassist.ml.ranking import Ranking
from csassist.models import Label
from csassist.queries.datasets.texts import label_descriptions, labelled_mail
from tests.desk import arrive, fresh, predict
from tests.factories import make_queue


@pytest.fixture
def load(db, tmp_path):
    def load(text):
        (tmp_path / "examples.csv").write_text(f"text,label\n{text}")
        import_file("examples", tmp_path / "examples.csv", Spelling(zone=timezone.get_default_timezone()))

    return load


@pytest.fixture
def labels(load):
    make_queue("Old", labels=["Invoice"], teams=["Support"])
    make_queue("Money", labels=["Bill"], teams=["Support"])
    load("Send my invoice,Invoice\nMy bill is high,Bill")
    return Label.objects.get(name="Invoice"), Label.objects.get(name="Bill")


def test_merging_takes_cases_examples_and_decisions_along(client, labels, load, agent, manager):
    invoice, bill = labels
    routed, decided = predict(arrive("a@x"), "Invoice"), arrive("b@x", "Another")
    relabel_case(decided.pk, label=invoice, by=agent)
    client.force_login(manager)

    client.post(reverse("manager:merge_label", args=[invoice.pk]), {"into": bill.pk})
    load("A later file with the old name,invoice")

    assert {(fresh(case).label, fresh(case).queue) for case in (routed, decided)} == {(bill, bill.queue)}
    assert [row.label_id for row in labelled_mail()] == [bill.pk] * 4


def test_an_older_model_speaks_of_the_merged_label():
    ranking = Ranking(("a", "b", "c"), (0.375, 0.25, 0.25), abstained=False)

    assert ranking.merging({"c": "b"}) == Ranking(("b", "a"), (0.5, 0.375), abstained=False)


def test_a_retired_label_is_not_given_or_learnt_until_it_is_revived(labels, manager):
    invoice, bill = labels
    case = predict(arrive("a@x"), "Invoice")

    retire_label(invoice, by=manager)
    assert (fresh(case).label, fresh(case).queue.is_triage) == (None, True)
    assert [row.label_id for row in labelled_mail()] == list(label_descriptions()) == [bill.pk]

    revive_label(invoice, by=manager)
    assert (fresh(case).label, len(list(labelled_mail()))) == (invoice, 2)
