import pytest

from csassist.ml.text.language import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, choose_encoder


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Printer offline on floor 3, please restart", ENGLISH_ENCODER),
        ("Jag kan inte logga in i appen", MULTILINGUAL_ENCODER),
        ("Was ist in meiner Rechnung falsch?", MULTILINGUAL_ENCODER),
        ("Mijn factuur is niet in orde", MULTILINGUAL_ENCODER),
        ("請求書が届きません", MULTILINGUAL_ENCODER),
    ],
)
def test_the_encoder_suits_the_language(text, expected):
    assert choose_encoder([text]) == expected
