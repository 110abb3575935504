import numpy as np
import pytest
from scipy.special import expit

from csassist.ml.insights.groups import similar_groups, telling_words
from csassist.ml.insights.report import report, suspects
from csassist.ml.insights.shares import Share
from csassist.ml.insights.usefulness import most_useful
from csassist.ml.insights.words import driving_words
from csassist.ml.ranking import Ranking


def test_a_report_counts_answers_by_label_and_confidence():
    answers = [Ranking((label,), (chance,), False) for label, chance in [("a", 1.0), ("a", 0.9), ("b", 0.5)]]
    truth = ["a", "b", "c"]

    found = report(answers, truth)

    assert found["labels"]["a"]["bins"][-1] == [1, 1, 1.9]
    assert found["labels"]["c"] == {"support": 1, "bins": [[0, 0, 0]] * 10}
    assert found["confusions"] == [["b", "a", 1], ["c", "b", 1]]
    assert suspects(answers, truth) == [1]


@pytest.mark.parametrize(
    ("now", "then", "is_clear"),
    [
        (Share(0.5, 100), Share(0.1, 500), True),
        (Share(1.0, 10), Share(0.0, 500), False),
        (Share(0.25, 40), Share(0.1, 500), False),
        (Share(0.15, 100_000), Share(0.1, 100_000), False),
    ],
)
def test_a_share_is_clearly_higher_only_by_much_and_on_enough_cases(now, then, is_clear):
    assert now.clearly_above(then) == is_clear


def test_driving_words_are_found_even_when_the_model_stays_nearly_certain():
    def probability(texts):
        return expit([9 + 3 * ("Refund" in text) + ("late" in text) - 2 * ("thanks" in text) for text in texts])

    assert driving_words("Refund my late order, thanks. Refund!", probability) == ["refund", "late"]
    assert driving_words("", probability) == []


def test_useful_texts_are_uncertain_new_and_unlike_each_other():
    texts = ["parcel is late", "parcel is late again", "wrong invoice total", "roaming abroad", "forgot password"]

    order = most_useful(texts, [0.3, 0.3, 0.3, 0.3, 1.0], ["roaming abroad"], count=2)

    assert sorted(texts[place].split()[0] for place in order) == ["parcel", "wrong"]


def test_groups_need_three_and_are_named_by_what_sets_them_apart():
    vectors = np.eye(3)[[0, 1, 0, 1, 0, 2]]

    assert [sorted(rows) for rows in similar_groups(vectors)] == [[0, 2, 4]]
    assert telling_words([["hello recycle it", "hello recycle Ann"]], ["hello bill"]) == [["recycle", "hello"]]
