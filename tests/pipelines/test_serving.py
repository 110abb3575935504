import polars as pl
import pytest

from csassist.actions.training import put_in_service
from csassist.errors import Refused
from csassist.models import Family
from csassist.pipelines.serving import serve
from csassist.pipelines.training import train_here
from tests.learning import damage, teach_mail


@pytest.fixture
def labels():
    return teach_mail()


@pytest.fixture
def first(labels):
    return train_here(Family.MAIL)[0]


def test_a_model_is_loaded_once(first):
    assert serve(Family.MAIL).model is serve(Family.MAIL).model


def test_a_new_version_and_a_rollback_are_noticed(first, manager):
    serve(Family.MAIL)
    (second,) = train_here(Family.MAIL)
    assert serve(Family.MAIL).version == second

    put_in_service(first.pk, by=manager)
    assert serve(Family.MAIL).version == first


def test_the_last_good_version_serves_when_an_archive_is_damaged(first, caplog):
    damage(train_here(Family.MAIL)[0])

    assert serve(Family.MAIL).version == serve(Family.MAIL).version == first
    assert caplog.text.count("Could not load mail version 2") == 1


def test_with_no_good_version_the_refusal_names_the_archive(first):
    damage(first)

    with pytest.raises(Refused, match=first.archive):
        serve(Family.MAIL)


def test_a_deleted_label_is_dropped_and_abstains_only_where_it_was_best(first, labels):
    gone = str(labels["Billing"].pk)
    labels["Billing"].delete()

    billing, roaming = serve(Family.MAIL).predict(pl.DataFrame({"text": ["hello invoice", "hello abroad"]}))

    assert (billing.abstained, roaming.abstained) == (True, False)
    assert gone not in billing.labels + roaming.labels
