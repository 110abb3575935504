import numpy as np
import pytest
from scipy.special import softmax

from csassist.ml.text.blend import UNSEEN_SHARE, Blend


def test_weights_undo_overconfidence_and_ignore_a_member_that_guesses():
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(3000, 4))
    targets = random.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    scores = {"loud": 2 * logits, "guessing": random.normal(size=logits.shape)}

    blend = Blend.fit(scores, targets, {"loud": 1, "guessing": 1}, unseen=np.zeros(4, dtype=bool))

    assert blend.weights == pytest.approx({"loud": 0.5, "guessing": 0}, abs=0.05)


def test_a_label_without_examples_gets_a_head_start_that_costs_the_others_little():
    targets = np.arange(100) % 2
    scores = {"member": 4 * np.eye(3)[targets]}

    blend = Blend.fit(scores, targets, {"member": 1}, unseen=np.array([False, False, True]))

    assert (blend.head_starts > 0).tolist() == [False, False, True]
    assert blend.probabilities(scores)[:, 2].mean() <= UNSEEN_SHARE
