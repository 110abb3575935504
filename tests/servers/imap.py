"""A real Dovecot on loopback, with all its files in a temporary folder. Any user name has a mailbox."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from imapclient import IMAPClient

from csassist.models import Mailbox
from csassist.sealing import seal
from tests.servers.certificates import write_certificate
from tests.servers.ports import free_port

PASSWORD = "the-mailbox-password"
CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{certificate}
ssl_key = <{certificate}
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {home}/oauth.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/mail/%u
}}
namespace {{
  inbox = yes
  mailbox "Skickat" {{
    special_use = \\Sent
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class ImapServer:
    def __init__(self, oauth):
        """`oauth` is the OAuthServer that it asks about tokens."""
        self._oauth = oauth
        self.port, self.tls_port = free_port(), free_port()

    def __enter__(self):
        dovecot = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        if not dovecot:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Dovecot 2.3 is needed: install dovecot-imapd.")
        # Dovecot will not serve mail as root, and only root may enter root's pytest folders.
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.home = Path(tempfile.mkdtemp(prefix="dovecot-"))
        os.chown(self.home, owner.pw_uid, owner.pw_gid)
        self.certificate = write_certificate(self.home / "certificate.pem")
        (self.home / "oauth.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {self._oauth.url}/introspect\n"
            "active_attribute = active\nactive_value = true\n"
        )
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name, "password": PASSWORD}
        (self.home / "dovecot.conf").write_text(CONFIG.format(**vars(self), **names))
        self._process = subprocess.Popen([dovecot, "-F", "-c", self.home / "dovecot.conf"])
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.02)
        raise RuntimeError("Dovecot did not start. Its reason is in the captured stderr.")

    def __exit__(self, *exception):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    @property
    def settings(self):
        return {"imap_host": "127.0.0.1", "imap_port": self.port, "imap_security": "none"}

    def make_mailbox(self, address="help@desk.example", **fields):
        defaults = self.settings | {"username": uuid4().hex, "password": seal(PASSWORD)}
        return Mailbox.objects.create(address=address, **defaults | fields)

    @contextmanager
    def client(self, mailbox):
        with IMAPClient("127.0.0.1", self.port, ssl=False) as client:
            client.login(mailbox.login, PASSWORD)
            yield client

    def deliver(self, mailbox, *raws, folder="INBOX", at=None):
        with self.client(mailbox) as client:
            for raw in raws:
                client.append(folder, raw, msg_time=at)

    def maildir(self, mailbox):
        return self.home / "mail" / mailbox.login / "Maildir"
