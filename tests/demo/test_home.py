import os

import pytest
from django.core.management import call_command

from csassist import datadir
from csassist.demo import home
from csassist.errors import Refused


def test_moving_in_leaves_the_real_site_behind(monkeypatch, tmp_path):
    real = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "CSASSIST_URL", "CSASSIST_SECRET_KEY"], "real")
    monkeypatch.setattr(os, "environ", real | {"CSASSIST_DATA_DIR": str(tmp_path), "CSASSIST_ENCODER": "mine"})
    home.move_in()
    expected = {"CSASSIST_DATA_DIR": str(tmp_path / "demo"), "CSASSIST_DEMO": "1", "CSASSIST_ENCODER": "mine"}
    assert os.environ == expected


def test_the_default_home_is_inside_the_default_data_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    home.move_in()
    assert os.environ["CSASSIST_DATA_DIR"].startswith(str(tmp_path))
    assert os.environ["CSASSIST_DATA_DIR"].endswith("csassist/demo")


def test_clearing_out_removes_an_earlier_demo(tmp_path):
    home.clear_out(datadir.prepare(tmp_path))
    (tmp_path / "database" / "site.sqlite3").touch()
    (tmp_path / home.READY).touch()
    home.clear_out(tmp_path)
    assert not list((tmp_path / "database").iterdir())
    assert not (tmp_path / home.READY).exists()


def test_a_real_site_in_a_folder_called_demo_is_left_alone(tmp_path):
    database = datadir.prepare(tmp_path) / "database" / "site.sqlite3"
    database.write_text("real")
    with pytest.raises(Refused, match="not a demo"):
        home.clear_out(tmp_path)
    assert database.read_text() == "real"


def test_the_command_refuses_a_site_that_it_has_not_moved_into():
    with pytest.raises(Refused, match="apart from the real site"):
        call_command("demo")
