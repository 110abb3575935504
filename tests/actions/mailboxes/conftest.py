import pytest

from tests.servers.imap import ImapServer
from tests.servers.oauth import OAuthServer
from tests.servers.smtp import SmtpServer


@pytest.fixture(scope="session")
def _oauth_server():
    with OAuthServer() as server:
        yield server


@pytest.fixture
def oauth(_oauth_server, monkeypatch):
    _oauth_server.stand_in(monkeypatch)
    _oauth_server.grants, _oauth_server.rotates = [], True
    return _oauth_server


@pytest.fixture(scope="session")
def imap(_oauth_server):
    with ImapServer(_oauth_server) as server:
        yield server


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture(autouse=True)
def _nothing_leaves(enqueued, published):
    pass
