import json
from contextlib import asynccontextmanager

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.db import connection

from csassist import live
from csassist.actions.configuration import save_setting
from csassist.models import Queue
from csassist.web.sockets import sockets
from tests.factories import make_queue

PATIENCE = 10


@pytest.fixture(autouse=True)
def cookie(transactional_db, client, agent, settings):
    settings.CHANNEL_LAYERS = settings.CHANNEL_LAYERS  # A new layer, for this test's own event loop.
    client.force_login(agent)
    yield f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    connection.close()


@asynccontextmanager
async def connected(cookie, origin="http://localhost"):
    headers = {b"host": b"localhost", b"origin": origin.encode(), b"cookie": cookie.encode()}
    socket = ApplicationCommunicator(sockets, {"type": "websocket", "path": "/live/", "headers": [*headers.items()]})
    await socket.send_input({"type": "websocket.connect"})
    yield socket, (await socket.receive_output(PATIENCE))["type"] == "websocket.accept"
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(PATIENCE)


@async_to_sync
async def is_accepted(*arguments):
    async with connected(*arguments) as (_, accepted):
        return accepted


@async_to_sync
async def first_heard(cookie, deed):
    async with connected(cookie) as (socket, accepted):
        assert accepted
        await sync_to_async(deed)()
        return await socket.receive_output(PATIENCE)


def test_a_socket_needs_a_session_and_our_own_page(cookie):
    assert is_accepted(cookie)
    assert not is_accepted("")
    assert not is_accepted(f"{settings.SESSION_COOKIE_NAME}=unknown-session")
    assert not is_accepted(cookie, "http://evil.example")
    assert not is_accepted(cookie, "null")


def test_a_socket_hears_only_its_users_queues(cookie):
    def publish():
        live.publish("theirs", to=[live.queue(make_queue("Foreign").pk), live.MANAGERS])
        live.publish("ours", to=[live.queue(Queue.triage().pk)])

    assert json.loads(first_heard(cookie, publish)["text"]) == {"events": ["ours"]}


def test_deactivating_a_user_closes_their_socket(cookie, agent, admin):
    agent.is_active = False

    heard = first_heard(cookie, lambda: save_setting(lambda: agent.save() or agent, by=admin))

    assert heard["type"] == "websocket.close"


def test_signing_out_closes_the_socket(cookie, client):
    assert first_heard(cookie, lambda: client.post("/sign-out/"))["type"] == "websocket.close"
