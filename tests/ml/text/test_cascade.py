import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from csassist.ml.text import Beliefs, TextExample, distilling, learn_text, load_text_model, seating
from csassist.ml.text.corpus import Corpus
from csassist.ml.text.learning import FEWEST_ROWS_FOR_CASCADE
from csassist.ml.text.members import MEMBERS
from csassist.ml.text.student import TOLERATED_LOSS, UNUSUAL_SHARE, Gate
from csassist.ml.training import silently

TOPICS = {"bill": "invoice", "roam": "roaming", "login": "password"}
FILLERS = ["my", "bad", "is", "no", "why", "the", "new", "old", "a", "hi", "so"]
EXAMPLES = [
    TextExample(f"{before} {word} {after}", label)
    for label, word in TOPICS.items()
    for before in FILLERS
    for after in FILLERS
]
NEW_TEXTS = [f"so {word} is bad" for word in TOPICS.values()]


@pytest.fixture(scope="module")
def training(encoder, other_encoder):
    """With a seat for every member, so that each is revised, saved and run."""
    shares = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distilling, "ENOUGH_HELD_ROWS", 100)
        patch.setattr(seating, "WORTHWHILE", -np.inf)
        patch.setattr("csassist.ml.text.corpus.choose_encoder", lambda texts: encoder)
        patch.setattr("csassist.ml.text.learning.LARGER_ENCODERS", {encoder: other_encoder})
        lessons = list(learn_text(EXAMPLES, descriptions={}, progress=lambda stage, done: shares.append(done)))
    return lessons, shares


@pytest.fixture(scope="module")
def cascade(training):
    return training[0][1]


@pytest.fixture(scope="module")
def saved(cascade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cascade")
    cascade.model.save(folder)
    return folder


def test_the_cascade_follows_the_quick_model_with_rising_progress(training):
    lessons, shares = training

    assert [lesson.settings["kind"] for lesson in lessons] == ["quick", "cascade"]
    assert np.diff(shares).min() > -1e-9
    assert 0.9 < shares[-1] <= 1


def test_too_few_examples_to_validate_a_cascade_give_only_the_quick_model(encoder):
    lessons = learn_text(EXAMPLES[: FEWEST_ROWS_FOR_CASCADE - 1], descriptions={}, encoder=encoder)

    assert [lesson.settings["kind"] for lesson in lessons] == ["quick"]


def test_settings_compare_every_part(cascade):
    settings = json.loads(json.dumps(cascade.settings, allow_nan=False))

    assert settings["accuracy"].keys() == {*MEMBERS, *seating.SLOWER, "panel", "student", "cascade"}
    assert min(settings["accuracy"][part] for part in ("lstm", "student", "cascade")) > 0.95
    assert 0 < settings["handed_on"] < 0.2


def test_the_student_answers_clear_texts_and_the_panel_odd_ones(cascade):
    model, texts = cascade.model, [example.text for example in EXAMPLES] + ["zzz qqq xxx"]

    whole, panels = model.believe(texts), replace(model, student=None).believe(texts)

    by_panel = np.isclose(whole.probabilities, panels.probabilities, rtol=1e-3, atol=0).all(axis=1)
    assert by_panel[-1]
    assert by_panel.mean() < 0.5
    assert [ranking.labels[0] for ranking in model.predict(NEW_TEXTS)] == list(TOPICS)


@pytest.mark.parametrize("text", ["", "?!", "\ud800", "😀"])
def test_a_text_without_words_abstains(cascade, text):
    assert cascade.model.predict([text])[0].abstained


def test_a_saved_cascade_answers_as_before_and_holds_no_words(cascade, saved):
    texts = [*NEW_TEXTS, "zzz qqq xxx", "invoice " * 500]

    assert load_text_model(saved).predict(texts) == cascade.model.predict(texts)
    assert not any(b"invoice" in file.read_bytes() for file in saved.rglob("*.*"))


def test_the_tuned_encoder_shares_the_frozen_ones_embeddings(saved):
    members = load_text_model(saved).panel.members

    assert members.tuned.weights["body.words.weight"] is members.encoder.network.weights["body.words.weight"]


def test_a_cpu_serves_without_the_training_libraries(saved):
    script = (
        "import sys, pathlib; from csassist.ml.text import load_text_model;"
        "load_text_model(pathlib.Path(sys.argv[1])).predict(['zzz qqq']);"
        "print(*sys.modules.keys() & {'torch', 'transformers', 'sklearn'})"
    )
    command = ["env", "CUDA_VISIBLE_DEVICES=", sys.executable, "-c", script, saved]

    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == []


def test_only_a_member_that_adds_something_earns_a_seat(encoder):
    corpus, random = Corpus.read(EXAMPLES, {}, encoder, silently), np.random.default_rng(0)
    truth = np.eye(3)[corpus.targets[corpus.held]]
    quick = {name: 0.1 * (truth + random.normal(size=truth.shape)) for name in MEMBERS}
    slower = {"tuned": 3 * truth + random.normal(size=truth.shape), "lstm": np.zeros_like(truth)}

    assert seating.Audition(corpus, quick | slower, quick).earned() == {"tuned"}


@pytest.mark.parametrize(
    ("wrong_below", "unfamiliar", "handed_on"), [(0.5, 0, UNUSUAL_SHARE), (0.7, 0, 0.43), (0.5, 0.05, 0.2)]
)
def test_the_gate_hands_on_little_more_than_it_must(wrong_below, unfamiliar, handed_on):
    confidences = np.linspace(0.501, 1, 5000)
    right = confidences > wrong_below
    first = np.where(right, confidences, 1 - confidences)
    student = np.column_stack([first, 1 - first])
    panel = Beliefs(np.tile([1.0, 0.0], (5000, 1)), np.arange(5000) < unfamiliar * 5000)
    scores = np.random.default_rng(0).random((5000, 2))

    passed = Gate.fit(scores, student, panel, np.zeros(5000, dtype=int)).hands_on(scores, student)

    assert (~right & ~passed).mean() <= TOLERATED_LOSS
    assert passed.mean() == pytest.approx(handed_on, abs=0.02)
