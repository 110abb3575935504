from django.db.models import Count
from django.urls import path

from csassist.models import Label, Question, Queue, Rule, Scenario, Team
from csassist.web.editors import Editor
from csassist.web.manager import forms, views

app_name = "manager"

EDITORS = [
    Editor(
        app_name,
        "queues",
        "queue",
        forms.QueueForm,
        Queue.objects.prefetch_related("labels", "teams"),
        deleting="Its cases and labels go to triage.",
        moves_cases=True,
    ),
    Editor(
        app_name,
        "labels",
        "label",
        forms.LabelForm,
        Label.objects.select_related("queue").prefetch_related("scenarios").annotate(Count("examples")),
        deleting="Its examples and agents' decisions are deleted too, and its waiting cases go to triage.",
        moves_cases=True,
    ),
    Editor(
        app_name,
        "rules",
        "rule",
        forms.RuleForm,
        Rule.objects.select_related("label", "queue"),
        deleting="Waiting cases that it routed go where the model would send them.",
        moves_cases=True,
    ),
    Editor(
        app_name,
        "teams",
        "team",
        forms.TeamForm,
        Team.objects.prefetch_related("queues", "members"),
        deleting="Its members lose sight of its queues, and their cases there are released.",
    ),
    Editor(
        app_name,
        "scenarios",
        "scenario",
        forms.ScenarioForm,
        Scenario.objects.prefetch_related("labels", "questions"),
        searched=("title", "key", "domain", "description", "solution"),
        deleting="Its conversations and agents' decisions are deleted too.",
    ),
    Editor(
        app_name,
        "questions",
        "call question",
        forms.QuestionForm,
        Question.objects.prefetch_related("scenarios"),
        deleting="Calls that were wrapped up with it lose their question.",
    ),
]

urlpatterns = [
    *(url for editor in EDITORS for url in editor.urls),
    path("hours/", views.hours, name="hours"),
    path("models/", views.models, name="models"),
    path("models/<slug:family>/train/", views.train, name="train"),
    path("models/versions/<id:pk>/use/", views.use_version, name="use_version"),
]
