"""The call-questions model: fit, predict, save and load."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import torch
from scipy.special import log_softmax, softmax

from csassist.errors import Refused
from csassist.ml.calibration import fit_temperature
from csassist.ml.device import best_device
from csassist.ml.files import load_parts, save_parts
from csassist.ml.questions.features import History
from csassist.ml.questions.learner import Learner, logits_of
from csassist.ml.questions.network import Network
from csassist.ml.questions.timeline import Moments, Timeline
from csassist.ml.questions.traces import Traces
from csassist.ml.questions.vocabulary import Field, Vocabulary
from csassist.ml.ranking import Ranking, rank
from csassist.ml.training import Progress, Trained, make_folds, silently

MAX_EPOCHS = 12
NEAR_FLAT = 1.2


@dataclass(frozen=True)
class QuestionModel:
    questions: list[str]
    vocabulary: Vocabulary
    traces: Traces
    network: Network
    temperature: float

    @classmethod
    def fit(cls, calls: pl.DataFrame, events: pl.DataFrame, *, progress: Progress = silently) -> Trained[Self, Ranking]:
        questions = sorted(calls["question"].unique())
        if len(questions) < 2:
            raise Refused("Wrap up calls with at least two different questions, then train again.")
        order = np.argsort(calls["time"].to_numpy(), kind="stable")
        moments, answers = _wrap_ups(calls, questions)
        folds = make_folds(np.arange(len(moments)), moments.times)
        torch.manual_seed(0)
        vocabulary = Vocabulary.fit(events.filter(pl.col("time") < max(moments.times[f.train].max() for f in folds)))
        timeline = Timeline(Moments.of(events), vocabulary.encode(events))
        sizes = {"tokens": vocabulary.size, "questions": len(questions)}
        learners = [Learner(moments[f.train], answers[f.train], timeline, **sizes) for f in folds]
        past = Timeline(moments, answers)
        held = np.concatenate([f.held for f in folds])
        best = np.inf
        for epoch in range(1, MAX_EPOCHS + 1):
            progress("Choosing how long to train", 0.6 * epoch / MAX_EPOCHS)
            networks = [learner.train_epoch() for learner in learners]
            logits = np.concatenate(
                [
                    part
                    for n, l, f in zip(networks, learners, folds, strict=True)
                    for part in logits_of(n, replace(l.history, calls=past), moments[f.held], np.random.default_rng(0))
                ]
            )
            loss = -log_softmax(logits, axis=1)[np.arange(len(held)), answers[held]].mean()
            if loss >= best:
                break
            best, epochs, chosen, temperature = loss, epoch, networks, fit_temperature(logits, answers[held])
        rankings = [
            r
            for n, l, f in zip(chosen, learners, folds, strict=True)
            for r in cls(questions, vocabulary, l.traces, n, temperature)._rank(moments[f.held], timeline, past)
        ]
        vocabulary = Vocabulary.fit(events)
        timeline = Timeline(Moments.of(events), vocabulary.encode(events))
        learner = Learner(moments, answers, timeline, tokens=vocabulary.size, questions=len(questions))
        for _ in range(epochs):
            network = learner.train_epoch()
        model = cls(questions, vocabulary, learner.traces, network, temperature)
        return Trained(model, order[held], rankings, {"epochs": epochs, "temperature": round(temperature, 3)})

    def predict(self, asks: pl.DataFrame, events: pl.DataFrame, calls: pl.DataFrame) -> list[Ranking]:
        timeline = Timeline(Moments.of(events), self.vocabulary.encode(events))
        return self._rank(Moments.of(asks), timeline, Timeline(*_wrap_ups(calls, self.questions)))

    def _rank(self, asks: Moments, events: Timeline, calls: Timeline) -> list[Ranking]:
        rankings = []
        for logits in logits_of(self.network, History(events, calls, self.traces), asks):
            chances = softmax(logits / self.temperature, axis=1)
            rankings += rank(chances, self.questions, chances.max(axis=1) < NEAR_FLAT / len(self.questions))
        return rankings

    def save(self, folder: Path) -> None:
        config = {"questions": self.questions, "temperature": self.temperature, **asdict(self.vocabulary)}
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        save_parts(folder, config, weights | asdict(self.traces))

    @classmethod
    def load(cls, folder: Path) -> Self:
        config, weights = load_parts(folder)
        traces = Traces(weights.pop("prior"), weights.pop("topics"), weights.pop("type_weights"))
        network = Network(traces)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        vocabulary = Vocabulary([Field(**field) for field in config["fields"]])
        return cls(config["questions"], vocabulary, traces, network.to(best_device()).eval(), config["temperature"])


def _wrap_ups(calls: pl.DataFrame, questions: list[str]) -> tuple[Moments, np.ndarray]:
    known = calls.with_columns(pl.col("question").cast(pl.Enum(questions), strict=False)).drop_nulls("question")
    known = known.sort("time", maintain_order=True)
    return Moments.of(known), known["question"].to_physical().to_numpy().astype(np.int64)
