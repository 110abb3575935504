"""One network being trained, an epoch at a time."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel

from csassist.ml.device import best_device
from csassist.ml.questions.features import History
from csassist.ml.questions.network import Network
from csassist.ml.questions.timeline import Moments, Timeline
from csassist.ml.questions.traces import Traces

LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.05
PREDICTION_BATCH = 256


class Learner:
    def __init__(self, calls: Moments, answers: np.ndarray, events: Timeline, *, tokens: int, questions: int) -> None:
        self.calls, self.answers = calls, answers
        self.traces = Traces.fit(calls, answers, events, tokens=tokens, questions=questions)
        self.history = History(events, Timeline(calls, answers), self.traces)
        self.device = best_device()
        self.random = np.random.default_rng(0)
        self.network = Network(self.traces).to(self.device)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
        )

    def train_epoch(self) -> Network:
        """The mean of the epoch's weights. It settles like a decayed learning rate, with no end fixed in advance."""
        mean = AveragedModel(self.network, multi_avg_fn=torch.optim.swa_utils.get_swa_multi_avg_fn())
        size = int(np.clip(len(self.calls) // 100, 32, 512))
        for rows in np.array_split(self.random.permutation(len(self.calls)), -(-len(self.calls) // size)):
            logits = self.network(self.history.batch(self.calls[rows], self.device, gaps=self.random))
            loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(self.answers[rows]).to(self.device))
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            mean.update_parameters(self.network)
        return mean.module.eval()


def logits_of(
    network: Network, history: History, asks: Moments, gaps: np.random.Generator | None = None
) -> Iterator[np.ndarray]:
    device = network.output.weight.device
    for start in range(0, len(asks), PREDICTION_BATCH):
        with torch.inference_mode():
            logits = network(history.batch(asks[start : start + PREDICTION_BATCH], device, gaps))
        yield logits.cpu().numpy()
