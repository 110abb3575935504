"""The Celery application, and which worker queue each job goes to."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "csassist.settings")

# Each has workers of its own, so that neither a backlog nor a training can delay a screen-pop.
WORKER_QUEUES = ("interactive", "scoring", "training", "mail")

app = Celery("csassist", include=["workers.models", "workers.mail", "workers.schedule"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_routes={f"{queue}.*": {"queue": queue} for queue in WORKER_QUEUES},
    task_ignore_result=True,
    # A person is waiting while we publish, and the sweeper makes up for a job that is lost.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
