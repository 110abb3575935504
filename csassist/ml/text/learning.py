"""Training a text model: the quick one first, and then the cascade."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from csassist.ml.text.blend import Blend
from csassist.ml.text.corpus import Corpus
from csassist.ml.text.examples import TextExample
from csassist.ml.text.familiarity import min_similarity
from csassist.ml.text.language import LARGER_ENCODERS
from csassist.ml.text.lessons import TextLesson
from csassist.ml.text.members import MEMBERS, Member
from csassist.ml.text.panel import Members, Panel, join, similarities
from csassist.ml.text.texts import batches
from csassist.ml.training import Progress, silently

# With fewer held-back rows, one of them is far more than the accuracy that a cascade may lose.
FEWEST_ROWS_FOR_CASCADE = 300
QUICK_SHARE = 0.15


def learn_text(
    examples: Sequence[TextExample],
    *,
    descriptions: Mapping[str, str],
    encoder: str = "",
    precision: float = 0.95,
    progress: Progress = silently,
) -> Iterator[TextLesson]:
    """Learn every label that has an example or a description. The cascade is begun only when it is asked for.

    `encoder` is a hub name or a folder, by default one that suits the language. `precision` is the share of
    answers that should be right when the model does not abstain.
    """
    corpus = Corpus.read(examples, descriptions, encoder, _between(0, QUICK_SHARE / 2, progress))

    tried, parts = [], [dict.fromkeys(MEMBERS, np.empty((0, len(corpus.labels))))]
    for done, fold in enumerate(corpus.folds):
        progress("Testing on held-back examples", QUICK_SHARE * (0.5 + 0.3 * done / len(corpus.folds)))
        tried.append(_fit_members(corpus, fold.train))
        for batch in batches(len(fold.held)):
            texts = corpus.texts.take(fold.held[batch])
            parts.append({name: member.scores(texts) for name, member in tried[-1].items()})
    scores = join(parts)
    usual = {name: kind.usual_weight for name, kind in MEMBERS.items()}
    blend = Blend.fit(scores, corpus.targets[corpus.held], usual, corpus.unseen)

    progress("Learning from every example", QUICK_SHARE * 0.8)
    members = Members(corpus.encoder, _fit_members(corpus, corpus.rows))
    panel = Panel(members, blend, min_similarity(similarities(scores), len(corpus.labels)))
    yield TextLesson.of(corpus, panel, None, scores, precision)

    if len(corpus.held) >= FEWEST_ROWS_FOR_CASCADE:
        from csassist.ml.text.distilling import learn_cascade  # Only this part needs torch.

        # A site that names its encoder may have no way to fetch another.
        larger = "" if encoder else LARGER_ENCODERS.get(corpus.encoder.name, "")
        report = _between(QUICK_SHARE, 0.97, progress)
        yield learn_cascade(corpus, members, tried, scores, larger=larger, precision=precision, progress=report)


def _fit_members(corpus: Corpus, rows: np.ndarray) -> dict[str, Member]:
    texts = corpus.texts.take(rows)
    return {name: kind.fit(texts, corpus.targets[rows]) for name, kind in MEMBERS.items()}


def _between(start: float, end: float, progress: Progress) -> Progress:
    return lambda stage, done: progress(stage, start + (end - start) * done)
