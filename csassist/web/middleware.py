from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from csassist.errors import Refused

Handler = Callable[[HttpRequest], HttpResponse]


def known_host(get_response: Handler) -> Handler:
    """Say how to mend the commonest first-day mistake, which Django answers with a bare 400."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            if request.path != "/healthz":  # Load balancers probe by IP address.
                request.get_host()
        except DisallowedHost:
            advice = "csassist does not know this host name. Set CSASSIST_URL to the address that people open."
            return HttpResponseBadRequest(advice, content_type="text/plain")
        return get_response(request)

    return middleware


class Refusals(MiddlewareMixin):
    """Show the person why an action was refused, and leave their page as it is."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refused):
            return None
        if "HX-Request" in request.headers:
            return render(request, "parts/toast.html", {"text": exception, "tone": "error"}, status=409)
        messages.error(request, str(exception))
        back = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(back, {request.get_host()})
        return redirect(back if is_ours and request.method == "POST" else resolve_url("agent:desk"))
