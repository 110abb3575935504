import pytest

from csassist.ml.text import Encoder
from csassist.ml.text.language import ENGLISH_ENCODER
from csassist.ml.tone import ToneModel


@pytest.fixture(scope="module")
def model():
    return ToneModel.fit(Encoder.shared(ENGLISH_ENCODER).encode)


def test_one_angry_sentence_marks_a_mail_and_bad_news_does_not(model):
    problem = "Hello,\nMy boiler has broken down and we have no heating. Could you send someone soon?"

    assert model.predict([problem, f"{problem} Honestly, your conduct is disgraceful and I am enraged."]) == [
        False,
        True,
    ]


def test_a_mail_with_no_sentence_is_not_angry(model):
    assert model.predict(["", "!!!", "OK"]) == [False] * 3
