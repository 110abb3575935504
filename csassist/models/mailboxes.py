"""A mailbox's row holds only what admins set. What workers learn is in rows of its own, so neither undoes the other."""

from datetime import datetime
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

PORT_RANGE = [MinValueValidator(1), MaxValueValidator(65535)]


def inbox_only() -> list[str]:
    return ["INBOX"]


def this_minute() -> datetime:
    return timezone.now().replace(second=0, microsecond=0)


class Mailbox(models.Model):
    """One of our addresses: where its mail is fetched from, and how replies leave. Its secrets are sealed."""

    class SignIn(models.TextChoices):
        PASSWORD = "password"
        MICROSOFT = "microsoft", "Microsoft 365, as a user"
        MICROSOFT_APP = "microsoft_app", "Microsoft 365, as an application"
        GOOGLE = "google", "Gmail"

    class Security(models.TextChoices):
        TLS = "tls", "TLS"
        STARTTLS = "starttls", "STARTTLS"
        NONE = "none"

    address = models.EmailField(unique=True)
    name = models.CharField("sender name", max_length=200, blank=True)

    sign_in = models.CharField("sign in with", max_length=20, choices=SignIn, default=SignIn.PASSWORD)
    username = models.CharField("user name", max_length=254, blank=True)
    password = models.TextField(blank=True)
    tenant = models.CharField(max_length=253, blank=True)
    client_id = models.CharField("client ID", max_length=254, blank=True)
    client_secret = models.TextField(blank=True)

    imap_host = models.CharField("IMAP server", max_length=253, blank=True)
    imap_port = models.PositiveIntegerField("IMAP port", default=993, validators=PORT_RANGE)
    imap_security = models.CharField("IMAP encryption", max_length=10, choices=Security, default=Security.TLS)
    folders = models.JSONField(default=inbox_only, blank=True)
    sent_folder = models.TextField(blank=True)
    start_at = models.DateTimeField("start date", default=this_minute)
    loads_history = models.BooleanField("load older mail as closed history", default=True)
    marks_read = models.BooleanField("mark fetched mail as read", default=False)
    quiet_hours = models.PositiveSmallIntegerField(
        "business hours without mail before an alert", default=8, validators=[MaxValueValidator(1000)]
    )

    smtp_host = models.CharField("SMTP server", max_length=253, blank=True)
    smtp_port = models.PositiveIntegerField("SMTP port", default=587, validators=PORT_RANGE)
    smtp_security = models.CharField("SMTP encryption", max_length=10, choices=Security, default=Security.STARTTLS)
    smtp_signs_in = models.BooleanField("sign in to send", default=True)
    smtp_username = models.CharField("SMTP user name", max_length=254, blank=True)
    smtp_password = models.TextField("SMTP password", blank=True)
    sends_per_minute = models.PositiveIntegerField(default=30, validators=[MinValueValidator(1)])

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return self.address

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.address, is_new = self.address.lower(), self._state.adding
        super().save(*args, **kwargs)
        if is_new:
            Intake.objects.create(mailbox=self)

    @property
    def login(self) -> str:
        return self.username or self.address

    @property
    def all_folders(self) -> list[str]:
        """Sent is last, so that a reply finds the mail that it answers."""
        return list(filter(None, [*self.folders, self.sent_folder]))

    @property
    def needs_consent(self) -> bool:
        """Whether a person has to sign in at the provider to connect it."""
        return self.sign_in in (self.SignIn.MICROSOFT, self.SignIn.GOOGLE)


class Intake(models.Model):
    """How fetching from a mailbox is going."""

    mailbox = models.OneToOneField(Mailbox, models.CASCADE, primary_key=True, related_name="intake")
    watched_since = models.DateTimeField(default=timezone.now, help_text="Silence counts from here at the earliest.")
    fetched_at = models.DateTimeField(null=True)
    mail_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    failing_since = models.DateTimeField(null=True)
    needs_admin = models.BooleanField(default=False, help_text="The error will not pass by itself.")
    retry_at = models.DateTimeField(default=timezone.now)
    alerted_of = models.CharField(max_length=10, blank=True, help_text="The kind of trouble admins were mailed about.")
    alert_after = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"intake of mailbox {self.pk}"


class Folder(models.Model):
    """How far a folder has been read. Each cursor is a UID up to which all mail of its kind is stored."""

    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="cursors")
    name = models.TextField()
    basis = models.TextField(help_text="The UIDVALIDITY and the settings under which the cursors hold.")
    live_uid = models.BigIntegerField(default=0)
    history_uid = models.BigIntegerField(default=0)
    history_left = models.PositiveIntegerField(null=True, help_text="Null until it has been counted.")
    stuck_uid = models.BigIntegerField(default=0, help_text="The last message that the server would not hand over.")
    stuck_tries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mailbox", "name"], name="one_folder")]

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    """A mailbox's OAuth tokens, sealed."""

    mailbox = models.OneToOneField(Mailbox, models.CASCADE, primary_key=True, related_name="grant")
    refresh_token = models.TextField(blank=True)
    access_token = models.TextField(blank=True)
    expires_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"grant of mailbox {self.pk}"


class MailboxLease(models.Model):
    """Which worker is doing one of a mailbox's jobs. It runs out if the worker dies."""

    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="leases")
    job = models.CharField(max_length=10)
    holder = models.UUIDField(null=True)
    until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mailbox", "job"], name="one_lease")]

    def __str__(self) -> str:
        return self.job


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
