"""The pair ranker beside its panel, on pairs of texts: `python -m benchmarks.pair_ranker TRAIN TEST`.

Both files are CSV with `text1`, `text2` and `label` (1 for a match). A tenth of TRAIN is held back to choose every
threshold, the panel's weights and how long the undistilled network learns. The network and its training are the
product's. The product's panel scores scenarios and cannot score two free texts, so this one is made here of the same
materials: wording, the frozen encoder and the fine-tuned encoder.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.sparse import hstack
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors

from csassist.ml.device import best_device
from csassist.ml.runtime import FastNetwork
from csassist.ml.scenarios.network import PairNetwork, Pairs, descend, distilled, pad, pair_loss
from csassist.ml.text import Encoder
from csassist.ml.text.language import choose_encoder
from csassist.ml.text.pupils import reduced_embeddings

# Gives a score for each pair of text numbers.
Scorer = Callable[[np.ndarray], np.ndarray]

VALIDATION_SHARE = 0.1
BATCH = 64
TUNING_BATCH = 32
MAX_TOKENS = 32
DISTILLED_EPOCHS = 3
PLAIN_EPOCHS = (1, 3)


@dataclass(frozen=True)
class Labelled:
    pairs: np.ndarray  # Two text numbers a row.
    labels: np.ndarray


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    encoder: Encoder
    tokens: list[list[int]]
    vectors: np.ndarray

    def tokens_of(self, numbers: np.ndarray) -> list[list[int]]:
        return [self.tokens[number] for number in numbers]


def read(train_file: Path, test_file: Path, encoder: str) -> tuple[Corpus, Labelled, Labelled, Labelled]:
    known, test = pl.read_csv(train_file).sample(fraction=1, shuffle=True, seed=0), pl.read_csv(test_file)
    rows = pl.concat([known, test])
    texts = [text or "" for pair in rows.select("text1", "text2").iter_rows() for text in pair]
    reader = Encoder.shared(encoder or choose_encoder(texts))
    corpus = Corpus(texts, reader, [ids[:MAX_TOKENS] for ids in reader.tokenise(texts)], reader.encode(texts))
    cuts = [round(len(known) * (1 - VALIDATION_SHARE)), len(known)]
    pairs, labels = np.arange(len(texts)).reshape(-1, 2), rows["label"].to_numpy()
    train, validation, tested = map(Labelled, np.split(pairs, cuts), np.split(labels, cuts))
    return corpus, train, validation, tested


def cosine(vectors: np.ndarray) -> Scorer:
    return lambda pairs: (vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1)


def wording(corpus: Corpus, train: Labelled) -> Scorer:
    """Logistic regression on the words that two texts share, and those that only one has."""
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", min_df=2)
    words = vectoriser.fit([corpus.texts[number] for number in train.pairs.flat]).transform(corpus.texts)

    def features(pairs: np.ndarray) -> object:
        left, right = words[pairs[:, 0]], words[pairs[:, 1]]
        return hstack([left.minimum(right), abs(left - right), left.multiply(right).sum(axis=1)])

    model = LogisticRegression(max_iter=300).fit(features(train.pairs), train.labels)
    return lambda pairs: model.decision_function(features(pairs))


def fine_tuned(corpus: Corpus, train: Labelled) -> Scorer:
    """The cosine of an encoder that has learnt from the pairs for one epoch."""
    device, network = best_device(), corpus.encoder.trainable()
    network.to(device).words.requires_grad_(False)
    for part in network.modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0  # One epoch hardly overfits, and dropout is slow on a CPU.
    batches = length_batches(corpus, train.pairs, TUNING_BATCH)

    def loss() -> torch.Tensor:
        rows = batches.pop()
        vectors = network(*pad(corpus.tokens_of(train.pairs[rows].ravel()), device)).float()
        return pair_loss(15 * ((vectors[::2] * vectors[1::2]).sum(dim=1) - 0.75), train.labels[rows])

    descend(network.parameters(), loss, len(batches), 1e-4, lambda _: None)
    return cosine(FastNetwork.compile(network.cpu().eval(), quantise=True)(corpus.tokens))


def panel_of(members: Sequence[Scorer], validation: Labelled) -> Scorer:
    """Its scores are logits."""

    def scores(pairs: np.ndarray) -> np.ndarray:
        return np.column_stack([member(pairs) for member in members])

    blend = LogisticRegression(C=100, max_iter=300).fit(scores(validation.pairs), validation.labels)
    return lambda pairs: blend.decision_function(scores(pairs))


def with_neighbours(corpus: Corpus, train: Labelled, panel: Scorer) -> Labelled:
    """As in the product, the panel also scores hard pairs that nobody labelled: each text with the nearest other."""
    numbers = train.pairs.ravel()
    nearest = NearestNeighbors(n_neighbors=2).fit(corpus.vectors[numbers]).kneighbors(return_distance=False)
    others = np.where(nearest[:, 0] == np.arange(len(numbers)) ^ 1, nearest[:, 1], nearest[:, 0])
    extra = np.column_stack([numbers, numbers[others]])
    targets = [distilled(train.labels, expit(panel(train.pairs))), expit(panel(extra))]
    return Labelled(np.concatenate([train.pairs, extra]), np.concatenate(targets))


def pair_ranker(corpus: Corpus, embeddings: torch.Tensor, train: Labelled, epochs: int) -> Scorer:
    network, random = PairNetwork(embeddings).to(best_device()), np.random.default_rng(0)
    batches = [rows for epoch in range(epochs) for rows in length_batches(corpus, train.pairs, BATCH, seed=epoch)]

    def as_pairs(pairs: np.ndarray, targets: np.ndarray) -> Pairs:
        texts, others = map(corpus.tokens_of, pairs.T)
        return Pairs(texts, others, np.arange(len(pairs))[:, None], targets[:, None])

    def draw() -> Pairs:
        rows = batches.pop()
        return as_pairs(random.permuted(train.pairs[rows], axis=1), train.labels[rows])

    @torch.inference_mode()
    def scores(pairs: np.ndarray) -> np.ndarray:
        parts = [as_pairs(part, np.zeros(len(part))) for part in np.array_split(pairs, 1 + len(pairs) // BATCH)]
        return torch.cat([network.logits(network.features(part)) for part in parts]).cpu().numpy().ravel()

    network.learn(draw, len(batches), lambda _: None)
    return scores


def length_batches(corpus: Corpus, pairs: np.ndarray, size: int, seed: int = 0) -> list[np.ndarray]:
    """Rows of about one length together, in random order."""
    random = np.random.default_rng(seed)
    lengths = np.array([max(map(len, corpus.tokens_of(pair))) for pair in pairs]) + random.uniform(0, 4, len(pairs))
    batches = np.array_split(np.argsort(lengths), 1 + len(pairs) // size)
    return [batches[place] for place in random.permutation(len(batches))]


def best_threshold(scorer: Scorer, validation: Labelled) -> tuple[float, float]:
    """The best accuracy, and the threshold that gave it."""
    scores = scorer(validation.pairs)
    return max(
        (np.mean((scores > cut) == validation.labels), cut) for cut in np.quantile(scores, np.linspace(0, 1, 201))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--encoder", default="", help="a hub name or a folder")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    corpus, train, validation, test = read(arguments.train, arguments.test, arguments.encoder)

    def show(name: str, scorer: Scorer) -> Scorer:
        scores = scorer(test.pairs)
        said = scores > best_threshold(scorer, validation)[1]
        figures = np.mean(said == test.labels), f1_score(test.labels, said), roc_auc_score(test.labels, scores)
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures), flush=True)
        return scorer

    print("| Model | Accuracy | F1 | AUC |\n| --- | --- | --- | --- |")
    members = [
        show("The encoder's plain cosine", cosine(corpus.vectors)),
        show("Wording", wording(corpus, train)),
        show("The fine-tuned encoder", fine_tuned(corpus, train)),
    ]
    panel = show("The panel of those three", panel_of(members, validation))
    embeddings = reduced_embeddings(corpus.encoder, corpus.tokens_of(train.pairs.ravel()))
    plain = [pair_ranker(corpus, embeddings, train, epochs) for epochs in PLAIN_EPOCHS]
    show("The pair ranker, undistilled", max(plain, key=lambda scorer: best_threshold(scorer, validation)))
    taught = with_neighbours(corpus, train, panel)
    show("The pair ranker, distilled", pair_ranker(corpus, embeddings, taught, DISTILLED_EPOCHS))


if __name__ == "__main__":
    main()
