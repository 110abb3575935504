from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from kombu import Connection

from csassist.broker import Transport


@pytest.fixture
def connect(tmp_path):
    options = {"data_folder_in": tmp_path, "data_folder_out": tmp_path, "control_folder": tmp_path / "control"}
    broker = Connection("filesystem://localhost", transport=Transport, transport_options=options)
    return lambda: broker.clone().SimpleQueue(tmp_path.name)  # Kombu remembers a queue's name for the whole process.


def drain(queue):
    jobs = []
    with suppress(queue.Empty):
        while True:
            jobs.append(queue.get_nowait().payload)
    return jobs


def test_racing_workers_get_every_job_whole_and_once(connect):
    sender, workers = connect(), [connect(), connect()]
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(lambda: [sender.put([number, "x" * 50_000]) for number in range(300)])
        jobs = []
        while not sending.done():
            jobs += [job for found in pool.map(drain, workers) for job in found]

    assert sorted(number for number, _ in jobs + drain(workers[0])) == list(range(300))


def test_a_job_that_is_already_waiting_is_not_queued_twice(connect):
    queue = connect()
    for job in ("score", "send", "score"):
        queue.put(job)

    assert sorted(drain(queue)) == ["score", "send"]


def test_a_damaged_job_is_dropped(connect, tmp_path):
    queue = connect()
    (tmp_path / f"cut.{tmp_path.name}.msg").touch()
    queue.put("score")

    assert drain(queue) + drain(queue) == ["score"]
