import pytest
import torch


@pytest.fixture(autouse=True)
def _site_that_trains(transactional_db, encoder, enqueued, published):
    """The lease is renewed from another thread, which sees only what is committed."""


@pytest.fixture(autouse=True)
def _one_thread():
    """Models this small gain nothing from more, and on a busy machine lose much."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
