import pytest


@pytest.fixture(autouse=True)
def _site_that_trains(transactional_db, encoder, enqueued, published):
    """The lease is renewed from another thread, which sees only what is committed."""
