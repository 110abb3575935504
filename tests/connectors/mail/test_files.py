import pytest

from csassist.connectors.mail import files
from csassist.connectors.mail.files import mail_files
from csassist.connectors.mail.parse import read_mail
from csassist.errors import Refused
from tests.connectors.mail.samples import mail

SEPARATOR = b"From ann@example.com Mon Jun  3 10:15:00 2024\n"


def write_mails(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(mail(name))


def texts(path):
    return [read_mail(raw).text for _, raw in mail_files(path)]


def test_one_file_is_given_as_it_is(tmp_path):
    write_mails(tmp_path, "a.eml")

    assert list(mail_files(tmp_path / "a.eml")) == [(str(tmp_path / "a.eml"), mail("a.eml"))]


def test_an_mbox_is_split_and_unescaped(tmp_path):
    path = tmp_path / "Inbox"
    path.write_bytes(SEPARATOR + mail(">From here\n\nFrom there\n\n") + SEPARATOR + mail("Second"))

    assert texts(path) == ["From here\n\nFrom there", "Second"]
    assert [where for where, _ in mail_files(path)] == [f"{path}, message 1", f"{path}, message 2"]


def test_an_oversized_message_is_cut_short_and_the_next_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MOST_BYTES", 200)
    path = tmp_path / "Inbox"
    path.write_bytes(SEPARATOR + mail("line\n" * 1000) + SEPARATOR + mail())

    (_, first), (_, second) = mail_files(path)

    assert 200 <= len(first) < 400
    assert second == mail()


def test_a_maildir_gives_its_subfolders_but_not_unfinished_mail(tmp_path):
    write_mails(tmp_path, "cur/1", "new/2", "tmp/3", ".Sent/cur/4", "dovecot-uidlist")

    assert texts(tmp_path) == [".Sent/cur/4", "cur/1", "new/2"]


def test_a_folder_gives_its_eml_files_in_order(tmp_path):
    write_mails(tmp_path, "b.EML", "a.eml", "._a.eml", "notes.txt", "older/c.eml")

    assert texts(tmp_path) == ["a.eml", "b.EML", "older/c.eml"]


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(Refused, match="gone: No such file"):
        texts(tmp_path / "gone")


def test_a_folder_without_mail_is_refused(tmp_path):
    with pytest.raises(Refused, match="holds no mail"):
        texts(tmp_path)
