"""Training ICS-Assist: a quick lesson, and then the panel's with the ranker that is distilled from it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from csassist.ml.ranking import Ranking
from csassist.ml.scenarios.examples import ScenarioExample
from csassist.ml.scenarios.facts import Facts
from csassist.ml.scenarios.model import ScenarioModel
from csassist.ml.scenarios.reranking import fit_weights, rerank
from csassist.ml.scenarios.retrieval import Retrieval, Shortlists
from csassist.ml.scenarios.sampling import Practice
from csassist.ml.text import TextLesson, learn_text
from csassist.ml.text.doubt import FEW_ROWS, Doubt
from csassist.ml.text.examples import families
from csassist.ml.text.language import choose_encoder
from csassist.ml.text.texts import clean
from csassist.ml.training import Progress, Trained, clearly_worse, silently

if TYPE_CHECKING:
    from csassist.ml.scenarios.ranker import Syllabus

# The classifier's time and memory grow with its labels.
MAX_TAUGHT = 300
# The share of the whole training that is done when the classifier's is.
CLASSIFIER_SHARE = 0.8


@dataclass(frozen=True)
class ScenarioLesson(Trained[ScenarioModel, Ranking]):
    """`beliefs` has a row for each of `held`."""

    beliefs: Shortlists


def learn_scenarios(
    examples: Sequence[ScenarioExample],
    *,
    descriptions: Mapping[str, str],
    facts: Callable[[], Sequence[Facts]],
    encoder: str = "",
    precision: float,
    progress: Progress = silently,
) -> Iterator[ScenarioLesson]:
    """`facts` gives those of each example. Only the second lesson asks for them."""
    counts = Counter(example.label for example in examples if example.validated)
    taught = {key: descriptions[key] for key in _taught(counts, list(descriptions))}
    rows = np.flatnonzero([example.label in taught for example in examples])
    chosen = [examples[row] for row in rows.tolist()]
    so_far = 0.0

    def report(stage: str, done: float) -> None:
        nonlocal so_far
        so_far = CLASSIFIER_SHARE * done
        progress(stage, so_far)

    if not (encoder or examples or len(taught) == len(descriptions)):  # Two descriptions do not show the language.
        encoder = choose_encoder(list(descriptions.values()))
    lessons = learn_text(chosen, descriptions=taught, encoder=encoder, precision=precision, progress=report)
    quick = next(lessons)
    labels, reader = quick.model.labels, quick.model.encoder
    retrieval = Retrieval.fit(chosen, labels, descriptions, reader, lambda _: progress("Reading the scenarios", so_far))
    stage = _Stage.of(quick, retrieval, examples, rows)
    yield stage.lesson(precision)

    if len(counts) > 1:  # Otherwise there is nothing to tell apart.
        for lesson in lessons:
            stage = stage.succeeded_by(_Stage.of(lesson, retrieval, examples, rows))
        progress("Asking the panel about every example", CLASSIFIER_SHARE)
        syllabus = _syllabus(stage, examples, facts(), descriptions, sorted(counts))
        yield _with_ranker(stage, syllabus, families(examples), precision, progress)


@dataclass(frozen=True)
class _Stage:
    """A classifier with retrieval, and their shortlists for the `held` examples."""

    text: TextLesson
    retrieval: Retrieval
    held: np.ndarray
    shortlists: Shortlists
    places: np.ndarray

    @classmethod
    def of(
        cls, text: TextLesson, retrieval: Retrieval, examples: Sequence[ScenarioExample], rows: np.ndarray
    ) -> "_Stage":
        held = rows[text.held]
        shortlists = retrieval.shortlists([examples[row].text for row in held], text.beliefs)
        return cls(text, retrieval, held, shortlists, shortlists.places([examples[row].label for row in held]))

    def succeeded_by(self, later: "_Stage") -> "_Stage":
        """The later one, unless it is clearly worse on the rows that both held back."""
        _, own, its = np.intersect1d(self.held, later.held, return_indices=True)
        new, old = later.shortlists.right(later.places)[its], self.shortlists.right(self.places)[own]
        return self if clearly_worse(new.tolist(), old.tolist()) else later

    def lesson(self, precision: float) -> ScenarioLesson:
        model = ScenarioModel(self.text.model, self.retrieval, Doubt.fit(self.shortlists, self.places, precision))
        settings = self.text.settings | {"min_confidence": round(model.doubt.min_confidence, 3)}
        return ScenarioLesson(model, self.held, model.decide(self.shortlists), settings, self.shortlists)


def _taught(counts: Counter[str], keys: list[str]) -> list[str]:
    """The classifier's scenarios: those with most examples, and two at least. On day one, all of a small catalogue."""
    if counts.total() < FEW_ROWS and len(keys) <= MAX_TAUGHT:
        return keys
    return sorted(keys, key=lambda key: -counts[key])[: np.clip(len(counts), 2, MAX_TAUGHT)]


def _syllabus(
    stage: _Stage,
    examples: Sequence[ScenarioExample],
    facts: Sequence[Facts],
    descriptions: Mapping[str, str],
    keys: list[str],
) -> "Syllabus":
    from csassist.ml.scenarios.ranker import Syllabus
    from csassist.ml.text.pupils import reduced_embeddings

    encoder, texts = stage.retrieval.encoder, [clean(example.text) for example in examples]
    described = dict(zip(keys, encoder.tokenise([clean(descriptions[key]) for key in keys]), strict=True))
    contacts = np.array([example.group or f"#{row}" for row, example in enumerate(examples)])
    practice = Practice.of(examples, _ask_panel(stage, examples, contacts), keys)
    tokens = encoder.tokenise(texts)
    return Syllabus(keys, described, reduced_embeddings(encoder, tokens), tokens, facts, contacts, practice)


def _ask_panel(stage: _Stage, examples: Sequence[ScenarioExample], contacts: np.ndarray) -> Shortlists:
    """A row an example. The panel is slow, so it is asked once for a conversation, and not about held-back ones."""
    asked = np.setdiff1d(np.flatnonzero([example.validated for example in examples]), stage.held)
    texts = [examples[row].text for row in asked.tolist()]
    answers = [
        stage.shortlists,
        stage.retrieval.shortlists(texts, replace(stage.text.model, student=None).believe(texts)),
    ]
    place = {contacts[row]: place for place, row in enumerate([*stage.held, *asked])}
    places = [place[contact] for contact in contacts]
    return Shortlists(
        **{name: np.concatenate([vars(some)[name] for some in answers])[places] for name in vars(answers[0])}
    )


def _with_ranker(
    stage: _Stage, syllabus: "Syllabus", family: np.ndarray, precision: float, progress: Progress
) -> ScenarioLesson:
    def reporter(name: str, fit: int) -> Callable[[float], None]:
        return lambda done: progress(name, CLASSIFIER_SHARE + (0.97 - CLASSIFIER_SHARE) * (fit + done) / 3)

    held, shortlists = stage.held, stage.shortlists
    scores = {name: np.zeros(shortlists.keys.shape) for name in ("match", "facts")}
    known = np.isin(shortlists.keys.astype(str), syllabus.keys)
    # Where most families were held back, two rankers each score the half that they did not learn from.
    held_families = np.unique(family[held])
    parts = (
        [held_families]
        if len(held_families) < len(np.unique(family)) / 2
        else [held_families[::2], held_families[1::2]]
    )
    for fit, part in enumerate(filter(len, parts)):
        ranker = syllabus.teach(np.flatnonzero(~np.isin(family, part)), reporter("Testing the ranker", fit))
        places = np.flatnonzero(np.isin(family[held], part))
        texts, facts = [syllabus.texts[row] for row in held[places]], [syllabus.facts[row] for row in held[places]]
        for name, values in ranker.scores(texts, facts, ranker.numbers(shortlists.keys[places])).items():
            scores[name][places] = values

    weights = fit_weights(shortlists, scores, known, stage.places)
    if not (weights.get("match") or (weights.get("facts") and any(syllabus.facts))):
        return stage.lesson(precision)
    lesson = replace(stage, shortlists=rerank(shortlists, scores, known, weights)).lesson(precision)
    ranker = syllabus.teach(np.arange(len(family)), reporter("Teaching the ranker every example", 2))
    settings = lesson.settings | {"ranker": {name: round(weight, 2) for name, weight in weights.items()}}
    return replace(lesson, model=replace(lesson.model, ranker=ranker, weights=weights), settings=settings)
