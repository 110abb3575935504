import numpy as np
import pytest

from csassist.ml.text import Beliefs
from csassist.ml.text.doubt import Doubt

ROWS = 5000
CONFIDENCES = np.linspace(0.5, 1, ROWS)
ALL_RIGHT = np.zeros(ROWS, dtype=int)


def beliefs(confidences, unfamiliar=False):
    confidences = np.array(confidences)
    return Beliefs(np.column_stack([confidences, 1 - confidences]), np.full(len(confidences), unfamiliar))


HELD = beliefs(CONFIDENCES)


@pytest.mark.parametrize("precision", [0.9, 0.95])
def test_held_back_answers_have_a_little_over_the_precision_asked_for(precision):
    wrong = np.random.default_rng(0).random(ROWS) > CONFIDENCES

    answered = ~Doubt.fit(HELD, wrong.astype(int), 0.5).with_precision(precision).abstains(HELD)

    assert precision + 0.002 <= 1 - wrong[answered].mean() < precision + 0.015


def test_a_near_tie_abstains_even_when_no_held_back_answer_was_wrong():
    assert Doubt.fit(HELD, ALL_RIGHT, 0.95).abstains(beliefs([0.55, 0.9])).tolist() == [True, False]


def test_a_model_that_never_reaches_the_precision_always_abstains():
    assert Doubt.fit(HELD, 1 - ALL_RIGHT, 0.95).abstains(HELD).all()


def test_a_handful_of_wrong_answers_does_not_silence_a_model():
    assert Doubt.fit(beliefs(CONFIDENCES[-3:]), np.ones(3, dtype=int), 0.95).min_confidence == 0.95


def test_an_unfamiliar_text_abstains_however_confident():
    assert Doubt.fit(HELD, ALL_RIGHT, 0.95).abstains(beliefs([1.0], unfamiliar=True)).all()
