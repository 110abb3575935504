import pytest

from tests.tiny_encoder import make_tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(make_tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="session")
def other_encoder(tmp_path_factory):
    return str(make_tiny_encoder(tmp_path_factory.mktemp("other_encoder"), seed=1))
