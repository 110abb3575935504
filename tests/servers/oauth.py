"""An OAuth provider on loopback. Each refresh token works once, and mail servers can ask it about access tokens."""

import json
import secrets
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from csassist.connectors.mail.oauth import PROVIDERS

CLIENT_SECRET = "the-client-secret"
CODE = "the-consent-code"


class OAuthServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.user = ""  # Whose mailbox the tokens open.
        self.rotates = True
        self.grants = []
        self.access_tokens, self.refresh_tokens = set(), set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def stand_in(self, monkeypatch):
        for name, provider in PROVIDERS.items():
            urls = {"token_url": f"{self.url}/token", "consent_url": provider.consent_url and f"{self.url}/consent"}
            monkeypatch.setitem(
                PROVIDERS, name, replace(provider, imap_host="127.0.0.1", smtp_host="127.0.0.1", **urls)
            )

    def accepts(self, token):
        return token in self.access_tokens

    def introspect(self, form):
        return 200, {"active": str(self.accepts(form["token"])).lower(), "email": self.user}

    def token(self, form):
        self.grants.append(grant := form["grant_type"])
        if form["client_secret"] != CLIENT_SECRET:
            return 401, {"error": "invalid_client"}
        is_good = form.get("code") == CODE or form.get("refresh_token") in self.refresh_tokens
        if grant != "client_credentials" and not is_good:
            return 400, {"error": "invalid_grant"}
        answer = {"access_token": secrets.token_hex(), "expires_in": 3600}
        self.access_tokens.add(answer["access_token"])
        if grant == "authorization_code" or (grant == "refresh_token" and self.rotates):
            answer["refresh_token"] = secrets.token_hex()
            self.refresh_tokens = {answer["refresh_token"]}
        return 200, answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = (self.server.token if self.path == "/token" else self.server.introspect)(form)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
