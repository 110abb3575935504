"""What workers find out with the models, for pages to show. Each points at its texts, and goes when they go."""

from django.db import models

from csassist.models.catalogue import Label, Scenario
from csassist.models.learning import Conversation, Decision, Example

Taught = Example | Conversation | Decision


class Suspect(models.Model):
    """Something that a version learnt from, and confidently disagreed with while it was held back."""

    version = models.ForeignKey("ModelVersion", models.CASCADE, related_name="suspects")
    example = models.ForeignKey(Example, models.CASCADE, null=True, related_name="suspects")
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="suspects")
    decision = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="suspects")
    guess_id = models.BigIntegerField(help_text="The label or scenario that the model would give it.")
    confidence = models.FloatField()
    is_settled = models.BooleanField(default=False, help_text="A manager has looked, so no version asks again.")

    def __str__(self) -> str:
        return f"suspect {self.pk}"

    @property
    def source(self) -> Taught:
        source = self.example or self.conversation or self.decision
        assert source
        return source

    @property
    def given(self) -> Label | Scenario | None:
        return getattr(self.source, "label", None) or getattr(self.source, "scenario", None)


class Drift(models.Model):
    """How recent cases depart from what a version met in training."""

    version = models.OneToOneField("ModelVersion", models.CASCADE, primary_key=True, related_name="drift")
    findings = models.JSONField(help_text="Sentences for a manager.")

    def __str__(self) -> str:
        return f"drift of version {self.pk}"


class Explanation(models.Model):
    prediction = models.OneToOneField("Prediction", models.CASCADE, primary_key=True, related_name="explanation")
    words = models.JSONField(null=True, help_text="The most telling first. Null until a worker has looked.")
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"explanation of prediction {self.pk}"


class Candidate(models.Model):
    """A case on the labelling page."""

    case = models.OneToOneField("Case", models.CASCADE, primary_key=True, related_name="candidate")
    place = models.PositiveIntegerField(default=0, help_text="The most useful comes first.")
    ranking = models.JSONField(default=list, help_text="As a prediction's.")
    seen_at = models.DateTimeField(null=True, help_text="When it was labelled or skipped.")
    seen_by = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"candidate {self.pk}"


class Gap(models.Model):
    """Similar cases that found no scenario."""

    words = models.JSONField(help_text="What sets them apart from other cases.")
    is_dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return ", ".join(self.words)


class GapCase(models.Model):
    case = models.OneToOneField("Case", models.CASCADE, primary_key=True, related_name="in_gap")
    gap = models.ForeignKey(Gap, models.CASCADE, related_name="members")
    place = models.PositiveIntegerField(help_text="The most typical comes first.")

    class Meta:
        ordering = ["place"]

    def __str__(self) -> str:
        return f"case {self.pk} in gap {self.gap_id}"


class Survey(models.Model):
    """A look through the stored mail, which the training worker makes between trainings."""

    class Kind(models.TextChoices):
        CANDIDATES = "candidates"
        GAPS = "gaps"

    kind = models.CharField(max_length=10, choices=Kind, primary_key=True)
    asked_at = models.DateTimeField(null=True, help_text="Set while it is owed.")
    done_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.kind
