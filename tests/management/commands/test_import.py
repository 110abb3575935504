import pytest
from django.core.management import CommandError, call_command

from csassist.errors import Refused
from csassist.models import Case, Customer, Event

MAIL = "From: ann@example.com\nTo: help@example.org\nSubject: Card\nMessage-ID: <1@example.com>\n\nIt is lost.\n"


@pytest.fixture
def file(db, tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return file


def test_options_reach_the_reader_and_the_summary_goes_to_stderr(file, capsys, settings):
    settings.TIME_ZONE = "Europe/Stockholm"
    path = file("events.csv", "Account,time,event_type\n1,03/04/2026 12:00,login\n")

    call_command("import", "events", path, "--map", "Account=customer_id", "--date-order", "dmy")

    assert Event.objects.get().time.isoformat() == "2026-04-03T10:00:00+00:00"
    assert capsys.readouterr() == ("", f"{path}: events added: 1; already there: 0. New customers: 1.\n")


@pytest.mark.parametrize("option", ["--map=id", "--time-zone=Mars", "--encoding=hex"])
def test_a_misspelt_option_is_explained(file, option):
    with pytest.raises(CommandError, match=r"such as|as in"):
        call_command("import", "customers", file("good.csv", "customer_id\n1\n"), option)


def test_one_bad_file_keeps_the_others_out(file):
    with pytest.raises(Refused, match=r"bad\.csv, row 1"):
        call_command("import", "customers", file("good.csv", "customer_id\n1\n"), file("bad.csv", "name\nAnn\n"))

    assert not Customer.objects.exists()


def test_a_wrong_path_keeps_the_other_mail_out(file, tmp_path):
    with pytest.raises(Refused, match="No such file"):
        call_command("import", "mail", file("good.eml", MAIL), str(tmp_path / "none.eml"))

    assert not Case.objects.exists()


def test_unreadable_mail_is_named_each_time_and_the_rest_is_routed(file):
    paths = file("empty.eml", ""), file("good.eml", MAIL)

    for _ in range(2):
        with pytest.raises(Refused, match=r"(?s)set aside.*empty\.eml"):
            call_command("import", "mail", *paths)

    assert Case.objects.get().queue.is_triage


def test_history_is_stored_closed(file):
    call_command("import", "mail", file("good.eml", MAIL), "--history")

    assert Case.objects.get().status == Case.Status.CLOSED
