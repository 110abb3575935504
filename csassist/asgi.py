"""Sockets go to Channels, and requests to Django on a pool of threads.

Under Django's own ASGI handler each request gets a new thread, and with it a new database connection.
"""

import os

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "csassist.settings")
_django = get_wsgi_application()

from channels.routing import ProtocolTypeRouter  # noqa: E402
from django.conf import settings  # noqa: E402
from servestatic import ServeStatic  # noqa: E402

from csassist.web.sockets import sockets  # noqa: E402

REQUEST_THREADS = 12

_with_static = ServeStatic(_django, root=settings.ASSETS / "static", prefix=settings.STATIC_URL, max_age=300)
application = ProtocolTypeRouter({"http": WSGIMiddleware(_with_static, workers=REQUEST_THREADS), "websocket": sockets})
