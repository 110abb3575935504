"""Keeping what a person has written until it is sent."""

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Sum

from csassist import placeholders
from csassist.errors import Refused
from csassist.models import Case, Draft, Message, Upload, User

# Encoding adds a third, and most mail servers stop at 25 to 35 MB.
MAX_ATTACHED_BYTES = 18 * 2**20
MAX_ATTACHMENTS = 50


@transaction.atomic
def save_draft(case: Case, *, by: User, mode: str, text: str, to: str, cc: str, seen_message: int) -> Draft:
    """A save that arrives after its own text was sent stores nothing, or the sent text would come back."""
    fields = {"text": text, "to": to, "cc": cc, "seen_message": seen_message}
    Case.objects.select_for_update().filter(pk=case.pk).exists()  # Waits for a send that is under way.
    unsaved = Draft(case=case, author=by, mode=mode, **fields)
    if any(_was_sent_as(unsaved, message) for message in case.messages.filter(pk__gt=seen_message, author=by)):
        return unsaved
    return Draft.objects.update_or_create(case=case, author=by, mode=mode, defaults=fields)[0]


def _was_sent_as(draft: Draft, message: Message) -> bool:
    is_note, typed = message.direction == Message.Direction.NOTE, draft.text.strip()
    mode = Draft.Mode.NOTE if is_note else Draft.Mode.FORWARD if message.with_third_party else Draft.Mode.REPLY
    filled = placeholders.fill(typed, agent=draft.author, customer=draft.case.customer, case=draft.case)
    return draft.mode == mode and (message.reply.startswith((typed, filled)) if typed else not message.reply)


@transaction.atomic
def attach_files(draft: Draft, files: "list[UploadedFile[bytes]]") -> None:
    attached = draft.uploads.aggregate(bytes=Sum("size", default=0))["bytes"] + sum(file.size or 0 for file in files)
    if attached > MAX_ATTACHED_BYTES or draft.uploads.count() + len(files) > MAX_ATTACHMENTS:
        raise Refused(
            f"A message can carry {MAX_ATTACHMENTS} files of {MAX_ATTACHED_BYTES // 2**20} MB in all, "
            f"and these come to {attached / 2**20:.0f} MB. Send a link instead."
        )
    for file in files:
        name, content_type = (file.name or "file")[-255:], (file.content_type or "")[:255]
        Upload.objects.create(
            draft=draft, name=name, content_type=content_type, size=file.size or 0, content=file.read()
        )


def remove_upload(upload_id: int, *, by: User) -> None:
    Upload.objects.filter(pk=upload_id, draft__author=by).delete()


def discard_draft(case: Case, *, by: User, mode: str) -> None:
    case.drafts.filter(author=by, mode=mode).delete()
