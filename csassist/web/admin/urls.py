from django.urls import path

from csassist.models import Department, User
from csassist.web.admin import forms, tokens
from csassist.web.editors import Editor

app_name = "admin"

USERS = Editor(app_name, "users", "user", forms.UserForm, User.objects.prefetch_related("teams"), ("username", "name"))
PHONE_QUEUES = Editor(
    app_name,
    "phone_queues",
    "phone queue",
    forms.DepartmentForm,
    Department.objects.prefetch_related("teams"),
    deleting="Its calls are kept, without a department.",
)

urlpatterns = [
    *USERS.urls,
    *PHONE_QUEUES.urls,
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<id:pk>/revoke/", tokens.revoke, name="revoke_token"),
]
