import pytest

from csassist.actions.imports import import_file
from csassist.connectors.tables import Spelling


@pytest.fixture
def load(db, tmp_path):
    def load(kind, *lines):
        path = tmp_path / kind
        path.write_text("\n".join(lines), encoding="utf-8")
        return import_file(kind, path, Spelling())

    return load
