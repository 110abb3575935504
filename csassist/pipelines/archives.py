"""A model version as one zip file in the file store, which every host can reach. Its checksums reveal damage."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage

from csassist.models import ModelVersion
from csassist.pipelines.families import recipe_for
from csassist.pipelines.record import Record


def store(family: str, model: Any, record: Record) -> str:
    """The name of the new archive."""
    with TemporaryDirectory() as scratch, TemporaryFile() as file:
        folder = Path(scratch)
        model.save(folder / "model")
        record.save(folder / "record")
        with ZipFile(file, "w") as archive:
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(folder))
        file.seek(0)
        return default_storage.save(f"models/{family}/{uuid4().hex}.zip", File(file))


def load(version: ModelVersion) -> tuple[Any, Record]:
    with _unpacked(version.archive) as folder:
        return recipe_for(version.family).load(folder / "model"), Record.load(folder / "record")


def discard(name: str) -> None:
    default_storage.delete(name)


@contextmanager
def _unpacked(name: str) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        with default_storage.open(name) as file, ZipFile(file) as archive:
            archive.extractall(scratch)
        yield Path(scratch)
