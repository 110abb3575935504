from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

from kombu import Connection


@contextmanager
def worker_queue(folder):
    folders = {"data_folder_in": folder, "data_folder_out": folder}
    with Connection(transport="csassist.broker:Transport", transport_options=folders) as connection:
        yield connection.SimpleQueue("jobs", no_ack=True)


def test_racing_workers_take_each_job_whole_and_once(tmp_path):
    all_sent = Event()

    def work():
        taken, is_last_look = [], False
        with worker_queue(tmp_path) as jobs:
            while not is_last_look:
                is_last_look = all_sent.is_set()
                with suppress(jobs.Empty):
                    while True:
                        taken.append(jobs.get_nowait().payload)
        return taken

    with ThreadPoolExecutor() as pool, worker_queue(tmp_path) as jobs:
        workers = [pool.submit(work) for _ in range(2)]
        try:
            for number in range(300):
                jobs.put(number)
        finally:
            all_sent.set()

    assert sorted(number for worker in workers for number in worker.result()) == list(range(300))


def test_a_job_that_a_power_cut_emptied_is_passed_over(tmp_path):
    with worker_queue(tmp_path) as jobs:
        jobs.put("lost")
        next(tmp_path.iterdir()).write_bytes(b"")
        jobs.put("kept")

        assert jobs.get_nowait().payload == "kept"
