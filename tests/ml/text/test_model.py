import json
import shutil
from dataclasses import replace

import pytest

from csassist.errors import Refused
from csassist.ml.ranking import figures
from csassist.ml.text import TextExample, learn_text, load_text_model
from csassist.ml.text.language import ENGLISH_ENCODER
from csassist.ml.text.texts import TEXTS_AT_ONCE

DESCRIPTIONS = {"bill": "Invoices and charges", "roam": "Roaming abroad", "login": "Passwords and signing in"}
PROBLEMS = {
    "bill": ["my invoice is wrong", "the invoice has an extra charge", "there is a double charge on my invoice"],
    "roam": ["roaming does not work", "no roaming data abroad", "what does roaming cost abroad"],
    "login": ["I forgot my password", "reset the password to sign in", "I cannot sign in with my password"],
}
EXAMPLES = [
    TextExample(f"{greeting} {problem}", label)
    for label, problems in PROBLEMS.items()
    for problem in problems
    for greeting in ("Hi,", "Good morning,", "Please help:")
]
NEW_TEXTS = ["Why is this invoice so high?", "Can I use roaming next week?", "My password has expired"]


def quick(examples, **options):
    return next(learn_text(examples, **options))


@pytest.fixture(scope="module")
def trained(encoder):
    return quick(EXAMPLES, descriptions=DESCRIPTIONS, encoder=encoder)


def best(model, texts):
    return [ranking.labels[0] for ranking in model.predict(texts)]


def test_new_texts_on_known_topics_are_labelled_without_abstaining(trained):
    assert best(trained.model, NEW_TEXTS) == ["bill", "roam", "login"]
    assert not any(ranking.abstained for ranking in trained.model.predict(NEW_TEXTS))


def test_held_back_answers_line_up_with_their_examples(trained):
    assert sorted(trained.held) == list(range(len(EXAMPLES)))
    assert figures(trained.answers, [EXAMPLES[row].label for row in trained.held])["accuracy"] == 1


def test_held_back_answers_come_from_fits_that_had_not_seen_them(encoder):
    arbitrary = [TextExample(chr(0x4E00 + row) * 3, "ab"[row % 2]) for row in range(60)]

    trained = quick(arbitrary, descriptions={}, encoder=encoder)

    measured = figures(trained.answers, [arbitrary[row].label for row in trained.held])
    assert measured["accuracy"] < 0.7
    assert measured["routed"] < 0.2


@pytest.mark.parametrize("text", ["", " \n", "?!", "😀", "zebra xylophone"])
def test_a_text_with_nothing_to_go_on_abstains_and_still_lists_guesses(trained, text):
    [ranking] = trained.model.predict([text])

    assert ranking.abstained
    assert sum(ranking.confidences) == pytest.approx(1)


def test_odd_texts_can_be_learnt_and_predicted(encoder):
    odd = ["", "\ud800", "\x00", "👩‍👩‍👧 فاتورة 請求書", "\u202eeciovni", "a" * 1_000_000, "invoice " * 100_000]

    model = quick(EXAMPLES + [TextExample(text, "odd") for text in odd], descriptions={}, encoder=encoder).model

    assert all(0 < ranking.confidences[0] <= 1 for ranking in model.predict(odd))


@pytest.mark.parametrize("repeats", [0, TEXTS_AT_ONCE // 2])
def test_any_number_of_texts_is_answered_in_order(trained, repeats):
    assert best(trained.model, NEW_TEXTS * repeats) == ["bill", "roam", "login"] * repeats


def test_two_labels_with_one_example_each_are_enough(encoder):
    examples = [TextExample("my invoice is wrong", "1"), TextExample("roaming does not work", "2")]

    assert best(quick(examples, descriptions={}, encoder=encoder).model, NEW_TEXTS[:2]) == ["1", "2"]


def test_descriptions_alone_make_a_model(encoder):
    trained = quick([], descriptions=DESCRIPTIONS, encoder=encoder)

    assert best(trained.model, NEW_TEXTS) == ["bill", "roam", "login"]
    assert (len(trained.held), trained.answers) == (0, [])


def test_a_label_without_examples_is_predicted_from_its_description(encoder):
    model = quick(EXAMPLES, descriptions=DESCRIPTIONS | {"post": "Parcel delivery"}, encoder=encoder).model

    assert best(model, ["Hi, my parcel is late", *NEW_TEXTS]) == ["post", "bill", "roam", "login"]


def test_examples_that_cannot_be_split_are_still_learnt(encoder):
    trained = quick([replace(example, group="one") for example in EXAMPLES], descriptions={}, encoder=encoder)

    assert len(trained.held) == 0
    assert best(trained.model, NEW_TEXTS) == ["bill", "roam", "login"]


@pytest.mark.parametrize("examples", [[], EXAMPLES[:3]])
def test_fewer_than_two_labels_are_refused(encoder, examples):
    with pytest.raises(Refused, match="at least two labels"):
        quick(examples, descriptions={}, encoder=encoder)


def test_training_reports_rising_progress_and_prints_nothing(encoder, capfd):
    shares = []

    quick(EXAMPLES, descriptions={}, encoder=encoder, progress=lambda stage, done: shares.append(done))

    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
    assert capfd.readouterr() == ("", "")


def test_settings_can_be_stored_as_json(trained):
    assert json.loads(json.dumps(trained.settings, allow_nan=False)) == trained.settings


def test_a_saved_model_answers_as_before(trained, tmp_path):
    trained.model.save(tmp_path)

    loaded = load_text_model(tmp_path)

    assert loaded.predict(NEW_TEXTS) == trained.model.predict(NEW_TEXTS)
    assert loaded.doubt == trained.model.doubt


def test_a_saved_model_holds_no_words_from_its_examples(trained, tmp_path):
    trained.model.save(tmp_path)

    assert not any(b"invoice" in file.read_bytes() for file in tmp_path.rglob("*.*"))


def test_a_model_loads_with_its_encoder_in_another_folder(trained, encoder, tmp_path):
    trained.model.save(tmp_path / "model")
    moved = str(shutil.copytree(encoder, tmp_path / "moved"))

    assert load_text_model(tmp_path / "model", encoder=moved).encoder.name == moved


def test_a_model_keeps_its_own_encoder_when_the_setting_names_a_different_one(trained, other_encoder, tmp_path):
    trained.model.save(tmp_path)

    assert load_text_model(tmp_path, encoder=other_encoder).encoder is trained.model.encoder


def test_the_real_encoder_knows_paraphrases_and_foreign_topics():
    trained = quick(EXAMPLES, descriptions=DESCRIPTIONS)

    assert trained.settings["encoder"] == ENGLISH_ENCODER
    assert best(trained.model, ["You billed me twice", "Locked out of the account"]) == ["bill", "login"]
    assert trained.model.predict(["A recipe for banana bread"])[0].abstained


def test_templated_examples_do_not_make_paraphrases_unfamiliar():
    templated = [
        TextExample(f"Hello, {problem}. My customer number is {number}.", label)
        for label, problems in PROBLEMS.items()
        for problem in problems
        for number in range(100, 112)
    ]
    model = quick(templated, descriptions=DESCRIPTIONS).model

    beliefs = model.believe(["You billed me twice", "Locked out of the account", "A recipe for banana bread"])

    assert beliefs.unfamiliar.tolist() == [False, False, True]
