import numpy as np
import pytest

from csassist.ml.text.doubt import Doubt

ROWS = 5000
CONFIDENCES = np.linspace(0.5, 1, ROWS)
PROBABILITIES = np.column_stack([CONFIDENCES, 1 - CONFIDENCES])
FAMILIAR = np.full(ROWS, 0.9)
ALL_RIGHT = np.zeros(ROWS, dtype=int)


@pytest.mark.parametrize("precision", [0.9, 0.95])
def test_held_back_answers_have_the_precision_asked_for(precision):
    wrong = np.random.default_rng(0).random(ROWS) > CONFIDENCES

    answered = ~Doubt.fit(PROBABILITIES, FAMILIAR, wrong.astype(int), precision).abstains(PROBABILITIES, FAMILIAR)

    assert precision <= 1 - wrong[answered].mean() < precision + 0.01


def test_a_near_tie_abstains_even_when_no_held_back_answer_was_wrong():
    doubt = Doubt.fit(PROBABILITIES, FAMILIAR, ALL_RIGHT, 0.95)

    assert doubt.abstains(np.array([[0.55, 0.45], [0.9, 0.1]]), FAMILIAR[:2]).tolist() == [True, False]


def test_a_model_that_never_reaches_the_precision_always_abstains():
    assert Doubt.fit(PROBABILITIES, FAMILIAR, 1 - ALL_RIGHT, 0.95).abstains(PROBABILITIES, FAMILIAR).all()


def test_a_handful_of_wrong_answers_does_not_silence_a_model():
    doubt = Doubt.fit(PROBABILITIES[-3:], FAMILIAR[:3], np.ones(3, dtype=int), 0.95)

    assert doubt.min_confidence == 0.95


def test_an_unfamiliar_text_abstains_however_confident():
    doubt = Doubt.fit(PROBABILITIES, FAMILIAR, ALL_RIGHT, 0.95)

    assert doubt.abstains(np.array([[1.0, 0.0]] * 2), np.array([0.3, 0.7])).tolist() == [True, False]
