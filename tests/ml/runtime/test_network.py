import shutil

import numpy as np
import pytest
import torch

from csassist.ml.device import gains_from_int8, has_gpu
from csassist.ml.runtime import FastNetwork


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.table = torch.nn.Embedding(4000, 256)
        self.convolution = torch.nn.Conv1d(256, 256, 3, padding=1)
        self.wide = torch.nn.Linear(256, 512)
        self.head = torch.nn.Linear(512, 5)

    def forward(self, ids, mask):
        states = self.convolution((self.table(ids) * mask[..., None]).transpose(1, 2)).transpose(1, 2)
        return self.head((self.wide(states).relu() * mask[..., None]).amax(dim=1))


@pytest.fixture(scope="module")
def module():
    torch.manual_seed(0)
    return Network()


@pytest.fixture(scope="module")
def tokens():
    random = np.random.default_rng(0)
    return [random.integers(4000, size=length).tolist() for length in [*random.integers(1, 60, size=80), 700]]


@pytest.mark.parametrize(("quantise", "tolerance"), [(False, 1e-4), (True, 0.03)])
def test_each_row_gets_what_torch_gives_it_alone(module, tokens, quantise, tolerance):
    with torch.no_grad():
        alone = [module(torch.tensor([ids]), torch.ones(1, len(ids), dtype=torch.bool))[0] for ids in tokens]

    results = FastNetwork.compile(module, quantise=quantise)(tokens)

    assert results == pytest.approx(np.array(alone), abs=0.03 if has_gpu() else tolerance)
    assert module.training


def test_a_loaded_network_answers_the_same_and_outlives_its_files(module, tokens, tmp_path):
    network = FastNetwork.compile(module, quantise=True)
    network.save(tmp_path / "network")

    loaded = FastNetwork.load(tmp_path / "network", Network)
    shutil.rmtree(tmp_path / "network")

    assert np.array_equal(loaded(tokens), network(tokens))


def test_no_rows_and_empty_rows(module):
    network = FastNetwork.compile(module, quantise=False)

    assert network([]).shape == (0, 5)
    assert network([[]])[0] == pytest.approx(module.head.bias.detach().numpy(), abs=1e-3)


@pytest.mark.skipif(has_gpu() or not gains_from_int8(), reason="int8 is not used on this machine")
def test_in_int8_a_row_does_not_depend_on_its_neighbours(module, tokens):
    network = FastNetwork.compile(module, quantise=True)

    alone = np.concatenate([network([ids]) for ids in tokens])

    assert np.median(np.abs(network(tokens) - alone)) < 1e-6
    assert np.median(np.abs(FastNetwork.compile(module, quantise=False)(tokens) - alone)) > 1e-4
