from datetime import timedelta

import numpy as np
import pytest

from csassist.ml.scenarios import PastEvent, ScenarioExample, facts_about
from csassist.ml.scenarios.reranking import fit_weights, rerank
from csassist.ml.scenarios.retrieval import Shortlists
from csassist.ml.scenarios.sampling import SEARCH_WEIGHT, Practice


def shortlists(rows, **probabilities):
    keys = np.array([list(probabilities)] * rows, dtype=object)
    return Shortlists(np.array([list(probabilities.values())] * rows), np.zeros(rows, dtype=bool), keys)


def order(days, status):
    return PastEvent(timedelta(days=days), "order", {"status": status})


def test_only_the_newest_event_of_a_kind_counts():
    delivered = facts_about({}, None, [order(1, "delivered")])

    assert facts_about({}, None, [order(1, "delivered"), order(3, "shipped")]) == delivered
    assert facts_about({}, None, [order(1, "shipped")]) != delivered
    assert not facts_about({}, None, [])


@pytest.mark.parametrize(
    ("one", "other", "same"), [(70, "99.5", True), (70, 700, False), (2, 3, False), ("nan", "1e999", True)]
)
def test_like_amounts_are_one_fact(one, other, same):
    assert (facts_about({"spend": one}, None, []) == facts_about({"spend": other}, None, [])) == same


def test_hard_negatives_are_those_passed_over_and_then_the_panels_likeliest():
    example = ScenarioExample("text", "a", passed_over=("d", "deleted"))

    practice = Practice.of([example], shortlists(1, a=0.6, b=0.1, c=0.3), ["a", "b", "c", "d"])

    assert practice.candidates[0, :4].tolist() == [0, 3, 2, 1]
    assert practice.panel(np.array([0]), np.array([[0, 3, 2]])).tolist() == [[0.6, 0, 0.3]]


def test_rare_scenarios_and_searches_are_drawn_more_often():
    examples = [ScenarioExample("", "a", searched=number == 1) for number in range(16)] + [ScenarioExample("", "b")]
    practice = Practice.of(examples, shortlists(17, a=0.5, b=0.5), ["a", "b"])

    rows, _ = practice.draw(np.arange(17), 50_000, np.random.default_rng(0))

    drawn = np.bincount(rows)
    assert drawn[[1, 16]] / drawn[0] == pytest.approx([SEARCH_WEIGHT, 4], rel=0.1)


def test_a_scenario_without_examples_keeps_its_probability():
    scores, known = {"match": np.array([[0.0, np.log(3), -9]])}, np.array([[True, True, False]])

    ranked = rerank(shortlists(1, a=0.2, b=0.2, new=0.6), scores, known, {"retrieval": 1, "match": 1})

    assert ranked.probabilities[0] == pytest.approx([0.1, 0.3, 0.6])


def test_a_ranker_that_misleads_changes_no_answer():
    held, known = shortlists(50, a=0.6, b=0.4), np.ones((50, 2), dtype=bool)
    scores = {"match": np.array([[-5.0, 5]] * 50), "facts": np.zeros((50, 2))}

    weights = fit_weights(held, scores, known, np.zeros(50, dtype=int))

    assert weights["match"] == 0
    assert not rerank(held, scores, known, weights).probabilities.argmax(axis=1).any()
