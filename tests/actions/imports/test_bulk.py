from types import SimpleNamespace

import polars as pl

from csassist.actions.imports import bulk


def test_batches_settle_at_what_can_be_written_in_their_time(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(bulk, "time", clock)
    rows, written = pl.DataFrame({"n": range(3000)}), []

    for batch in bulk.batches(rows):
        clock.now += batch.height * bulk.BATCH_SECONDS / 200
        written.append(batch)

    assert pl.concat(written).equals(rows)
    assert all(190 < batch.height <= 200 for batch in written[1:-1])
