"""Getting OAuth tokens for IMAP and SMTP from Microsoft and Google."""

from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

import httpx

from csassist.connectors.mail.servers import CONNECT_SECONDS, MAX_QUOTED, PassingFault
from csassist.errors import Refused


@dataclass(frozen=True)
class Provider:
    imap_host: str
    smtp_host: str
    token_url: str
    scope: str
    consent_url: str = ""
    consent_options: dict[str, str] = field(default_factory=dict)


_MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
_MICROSOFT_SERVERS = "outlook.office365.com", "smtp.office365.com", f"{_MICROSOFT}/token"

PROVIDERS = {
    "microsoft": Provider(
        *_MICROSOFT_SERVERS,
        scope="https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access",
        consent_url=f"{_MICROSOFT}/authorize",
        consent_options={"prompt": "select_account"},
    ),
    "microsoft_app": Provider(*_MICROSOFT_SERVERS, scope="https://outlook.office365.com/.default"),
    "google": Provider(
        "imap.gmail.com",
        "smtp.gmail.com",
        "https://oauth2.googleapis.com/token",
        scope="https://mail.google.com/",
        consent_url="https://accounts.google.com/o/oauth2/v2/auth",
        consent_options={"access_type": "offline", "prompt": "consent"},  # Without both, no refresh token comes.
    ),
}


class Revoked(Refused):
    """The code or refresh token will never work again."""


@dataclass(frozen=True, repr=False)
class Tokens:
    access: str
    refresh: str
    seconds: int


@dataclass(frozen=True)
class Application:
    provider: Provider
    tenant: str
    client_id: str
    client_secret: str = field(repr=False)

    def consent_url(self, *, address: str, callback: str, state: str) -> str:
        query = {
            "client_id": self.client_id,
            "response_type": "code",
            "redirect_uri": callback,
            "scope": self.provider.scope,
            "state": state,
            "login_hint": address,
        }
        return f"{self._at_tenant(self.provider.consent_url)}?{urlencode(query | self.provider.consent_options)}"

    def redeem(self, code: str, *, callback: str) -> Tokens:
        return self._ask(grant_type="authorization_code", code=code, redirect_uri=callback)

    def renew(self, refresh_token: str) -> Tokens:
        if self.provider.consent_url:
            return self._ask(grant_type="refresh_token", refresh_token=refresh_token)
        return self._ask(grant_type="client_credentials", scope=self.provider.scope)

    def _at_tenant(self, url: str) -> str:
        return url.format(tenant=quote(self.tenant, safe=""))

    def _ask(self, **grant: str) -> Tokens:
        form = {"client_id": self.client_id, "client_secret": self.client_secret, **grant}
        try:
            response = httpx.post(self._at_tenant(self.provider.token_url), data=form, timeout=CONNECT_SECONDS)
            if response.status_code not in (httpx.codes.BAD_REQUEST, httpx.codes.UNAUTHORIZED):
                answer = response.raise_for_status().json()
                return Tokens(answer["access_token"], answer.get("refresh_token", ""), int(answer["expires_in"]))
            answer = response.json()
            reason = " ".join(f"{answer['error']} {answer.get('error_description', '')}".split())[:MAX_QUOTED]
        except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
            raise PassingFault(f"The provider's sign-in service gave no token: {error}") from error
        if answer["error"] == "invalid_grant":
            raise Revoked(f"The provider has ended the desk's access. An admin must connect it again. ({reason})")
        raise Refused(f"The provider refused the application. Check its client ID, secret and tenant. ({reason})")
