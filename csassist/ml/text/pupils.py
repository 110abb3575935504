"""The networks in training. Each learns every fold from the same start, and then revises with all the rows."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from csassist.ml.runtime import FastNetwork
from csassist.ml.text.corpus import Corpus
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.fitting import Course, Loss, Report, train
from csassist.ml.text.networks import WIDTH, TextCnn, TunedEncoder, WordLstm
from csassist.ml.text.texts import Tokens
from csassist.ml.text.words import word_id, word_ids, words_of

SMOOTHING = 0.1
# How hard the tuned encoder's vectors are pulled back to the frozen one's. It also keeps it from overfitting.
ANCHOR = 2.0
# The encoder's course is set for this many weights outside the embedding table. A larger one gets fewer tokens.
USUAL_WEIGHTS = 11e6
REVISION_SHARE = 0.3


class Pupil:
    course: Course

    def __init__(self, corpus: Corpus, module: nn.Module) -> None:
        self.corpus, self.module = corpus, module
        self._weights = [weight for weight in module.parameters() if weight.requires_grad]
        self._start = [weight.detach().clone() for weight in self._weights]
        self._mean = [torch.zeros_like(weight) for weight in self._start]

    def _learn_fold(self, tokens: Tokens, rows: np.ndarray, loss: Loss, report: Report) -> FastNetwork:
        folds = len(self.corpus.folds)
        self._assign(self._start)
        train(self.module, tokens, rows, loss, replace(self.course, tokens=self.course.tokens / folds), report)
        for mean, weight in zip(self._mean, self._weights, strict=True):
            mean += weight.detach().cpu() / folds
        return FastNetwork.compile(self.module, quantise=True)

    def _revise(self, tokens: Tokens, rows: np.ndarray, loss: Loss, report: Report) -> FastNetwork:
        """From the mean of the folds' weights, so that none of their work is lost."""
        self._assign(self._mean)
        course = self.course
        shorter = replace(course, epochs=course.epochs * REVISION_SHARE, tokens=course.tokens * REVISION_SHARE)
        unlearnt = np.setdiff1d(self.corpus.rows, np.concatenate([fold.train for fold in self.corpus.folds]))
        rows = np.concatenate([rows, unlearnt, unlearnt])
        train(self.module, tokens, rows, loss, replace(shorter, body_rate=course.body_rate / 2), report)
        return FastNetwork.compile(self.module, quantise=True)

    @torch.no_grad()
    def _assign(self, values: list[Tensor]) -> None:
        for weight, value in zip(self._weights, values, strict=True):
            weight.copy_(value)


class MemberPupil(Pupil):
    """One that learns from people's labels."""

    tokens: Tokens

    def learn_fold(self, rows: np.ndarray, report: Report) -> FastNetwork:
        return self._learn_fold(self.tokens, rows, self.loss, report)

    def revise(self, report: Report) -> FastNetwork:
        return self._revise(self.tokens, self.corpus.rows, self.loss, report)

    def loss(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        return cross_entropy(outputs, _like(outputs, self.corpus.targets[rows]), label_smoothing=SMOOTHING)


class EncoderPupil(MemberPupil):
    course = Course(epochs=6, tokens=450_000, batch_size=32, hidden_share=0.1, body_rate=2.5e-4)

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, TunedEncoder(corpus.encoder.trainable(), len(corpus.labels)))
        self.tokens = corpus.tokens
        # Hidden tokens do dropout's job for less.
        for part in self.module.modules():
            if isinstance(part, nn.Dropout):
                part.p = 0
        # Larger encoders also diverge at a small one's rate.
        slower = max(1, sum(weight.numel() for weight in self._weights) / USUAL_WEIGHTS)
        self.course = replace(
            self.course, tokens=self.course.tokens / slower, body_rate=self.course.body_rate / slower**0.5
        )

    def loss(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        vectors, scores = outputs.tensor_split([self.corpus.encoder.dimensions], dim=1)
        drift = 1 - (vectors * _like(outputs, self.corpus.texts.vectors[rows])).sum(dim=1).mean()
        return super().loss(scores, rows) + ANCHOR * drift


class LstmPupil(MemberPupil):
    course = Course(epochs=10, tokens=400_000, batch_size=64)

    def __init__(self, corpus: Corpus, token_vectors: Tensor) -> None:
        """A word's embedding starts as the mean of its tokens', which stands in for the paper's GloVe."""
        module = WordLstm(len(corpus.labels))
        words = sorted({word for text in corpus.texts.strings for word in words_of(text)})
        for word, ids in zip(words, corpus.encoder.tokenise(words), strict=True):
            module.words.weight.data[word_id(word)] = token_vectors[ids[1:-1] or ids].mean(dim=0)
        super().__init__(corpus, module)
        self.tokens = word_ids(corpus.texts.strings)


class StudentPupil(Pupil):
    """It learns from the corpus, and from further texts that the panel has `taught` it the probabilities of."""

    course = Course(epochs=8, tokens=4_000_000, batch_size=128)

    def __init__(self, corpus: Corpus, token_vectors: Tensor) -> None:
        module = TextCnn(len(token_vectors), len(corpus.labels))
        module.words.weight.data.copy_(token_vectors)
        super().__init__(corpus, module)
        self._tokens = list(corpus.tokens)
        self._targets = np.eye(len(corpus.labels), dtype=np.float32)[corpus.targets]

    def learn_fold(self, rows: np.ndarray, tokens: Tokens, taught: np.ndarray, report: Report) -> FastNetwork:
        rows = np.concatenate([rows, self._add(tokens, taught)])
        return self._learn_fold(self._tokens, rows, self._loss, report)

    def revise(self, tokens: Tokens, taught: np.ndarray, report: Report) -> FastNetwork:
        self._add(tokens, taught)
        return self._revise(self._tokens, np.arange(len(self._tokens)), self._loss, report)

    def _add(self, tokens: Tokens, taught: np.ndarray) -> np.ndarray:
        self._tokens += tokens
        self._targets = np.concatenate([self._targets, taught], dtype=np.float32)
        return np.arange(len(self._tokens) - len(tokens), len(self._tokens))

    def _loss(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        return cross_entropy(outputs, _like(outputs, self._targets[rows]))


def reduced_embeddings(encoder: Encoder, tokens: Tokens) -> Tensor:
    """The encoder's token embeddings, reduced by PCA along what sets these texts' tokens apart."""
    table = torch.from_numpy(encoder.embedding_table())
    used = table[sorted({token for row in tokens for token in row})]
    axes = torch.linalg.eigh(used.T.cov()).eigenvectors[:, -WIDTH:]
    reduced = (table @ axes - used.mean(dim=0) @ axes) / (2 * (used @ axes).std())
    return nn.functional.pad(reduced, (0, WIDTH - reduced.shape[1]))


def _like(outputs: Tensor, values: np.ndarray) -> Tensor:
    return torch.from_numpy(values).to(outputs.device)
