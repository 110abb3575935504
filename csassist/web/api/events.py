from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema
from pydantic import ConfigDict

from csassist.actions.customers import record_event
from csassist.models import ApiToken
from csassist.web.api.auth import PROBLEMS, Bearer

router = Router(tags=["events"])

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


class Track(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    userId: Name
    event: Name
    properties: dict[str, Any] = {}
    timestamp: datetime | None = None
    messageId: Name | None = None


@router.post("/track", auth=Bearer(ApiToken.Scope.EVENTS), response={200: dict, **PROBLEMS})
def post_event(request: HttpRequest, track: Track) -> dict[str, bool]:
    """Take in one journey event, in the shape of Segment's `track`. One sent again with its `messageId` counts once."""
    at = track.timestamp or timezone.now()
    at = at if timezone.is_aware(at) else timezone.make_aware(at)
    record_event(track.userId, track.event, at=at, properties=track.properties, message_id=track.messageId)
    return {"success": True}
