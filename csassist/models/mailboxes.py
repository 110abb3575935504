from django.db import models
from django.utils import timezone


class Mailbox(models.Model):
    """One of our addresses: where its mail is fetched from, and how replies leave."""

    address = models.EmailField(unique=True)
    name = models.CharField("sender name", max_length=200, blank=True)
    sends_per_minute = models.PositiveIntegerField(default=30)
    smtp_host = models.CharField(max_length=253, blank=True)
    smtp_port = models.PositiveIntegerField(default=587)
    smtp_security = models.CharField(max_length=10, default="starttls")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.address


class Folder(models.Model):
    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="folders")

    def __str__(self) -> str:
        return str(self.pk)


class SetAside(models.Model):
    """A message that intake could not read, kept where staff see it."""

    digest = models.CharField(max_length=64, unique=True)
    origin = models.TextField()
    reason = models.TextField()
    raw = models.BinaryField(help_text="For an oversized message, only its start.")
    is_dismissed = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.origin
