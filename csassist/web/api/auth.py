from django.http import HttpRequest
from ninja import Schema
from ninja.errors import AuthenticationError, HttpError
from ninja.security import HttpBearer

from csassist.models import ApiToken


class Problem(Schema):
    error: str


PROBLEMS = dict.fromkeys((400, 401, 403, 411, 413, 422), Problem)


def require_token(token: str, scope: ApiToken.Scope) -> ApiToken:
    found = ApiToken.objects.filter(digest=ApiToken.digest_of(token)).first()
    if found is None:
        raise AuthenticationError
    if scope not in found.scopes:
        raise HttpError(403, f"This token lacks the scope {scope.value}.")
    return found


class Bearer(HttpBearer):
    def __init__(self, scope: ApiToken.Scope) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> ApiToken:
        return require_token(token, self.scope)
