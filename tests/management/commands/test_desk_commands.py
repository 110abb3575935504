import json
import os
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command

from csassist.errors import Refused
from csassist.models import ApiToken, User
from tests.desk import ANN, arrive, letter


def output_of(*arguments):
    call_command(*arguments, stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue().strip()


def test_a_user_made_by_a_script_gets_a_random_password_and_the_only_team(db):
    password = output_of("create_user", "eva", "--role", "Agent")

    assert User.objects.get().check_password(password)
    assert User.objects.get().teams.get().name == "Support"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["AGENT"], "exists already"), (["eva", "--team", "Sales"], "no team"), (["eva", "--password-stdin"], "short")],
)
def test_a_user_who_cannot_be_made_is_refused(agent, monkeypatch, arguments, advice):
    monkeypatch.setattr("sys.stdin", StringIO("abc\n"))

    with pytest.raises(Refused, match=advice):
        output_of("create_user", *arguments, "--role", "admin")
    assert User.objects.get() == agent


def test_a_token_is_printed_and_only_its_digest_stored(db):
    token = output_of("create_token", "phones", "--scope", "calls:write")

    assert ApiToken.objects.get(digest=ApiToken.digest_of(token)).scopes == ["calls:write"]
    assert token not in str(ApiToken.objects.values().get())


def test_export_gives_a_line_for_each_case(desk):
    arrive("a@x")
    arrive("b@x", answers="a@x")

    case = json.loads(output_of("export", "cases"))

    assert (case["customer_email"], case["queue"], case["label"]) == (ANN, "Triage", None)
    assert [message["message_id"] for message in case["messages"]] == ["a@x", "b@x"]


def test_inspect_mail_prints_what_it_can_read_and_names_the_rest(tmp_path):
    (tmp_path / "bad.eml").write_bytes(b"junk")
    (tmp_path / "good.eml").write_bytes(letter("a@x"))

    with pytest.raises(Refused, match=r"bad\.eml"):
        call_command("inspect_mail", tmp_path, stdout=(output := StringIO()))
    assert json.loads(output.getvalue())["from"] == ANN


def test_an_argument_that_is_not_utf_8_is_refused_without_a_traceback(tmp_path):
    site = {"CSASSIST_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "REDIS_URL": "", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "csassist", "create_token", b"caf\xe9"]

    result = subprocess.run(command, env=os.environ | site, capture_output=True, text=True)

    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "not valid UTF-8" in result.stderr
