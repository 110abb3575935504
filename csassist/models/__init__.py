from csassist.models.audit import AuditEntry
from csassist.models.calls import Call, Department
from csassist.models.cases import Case, Draft, Upload, Viewing
from csassist.models.catalogue import Label, Question, Queue, Rule, Scenario
from csassist.models.customers import Contact, Customer, Event
from csassist.models.learning import Conversation, Decision, Example, Family, ModelVersion, Prediction, Training
from csassist.models.mailboxes import Folder, Grant, Intake, Mailbox, MailboxLease, SetAside
from csassist.models.messages import DeletedMail, Message, Original, ThreadLink
from csassist.models.people import ApiToken, Role, Team, User
from csassist.models.site import Heartbeat, Site

__all__ = [
    "ApiToken",
    "AuditEntry",
    "Call",
    "Case",
    "Contact",
    "Conversation",
    "Customer",
    "Decision",
    "DeletedMail",
    "Department",
    "Draft",
    "Event",
    "Example",
    "Family",
    "Folder",
    "Grant",
    "Heartbeat",
    "Intake",
    "Label",
    "Mailbox",
    "MailboxLease",
    "Message",
    "ModelVersion",
    "Original",
    "Prediction",
    "Question",
    "Queue",
    "Role",
    "Rule",
    "Scenario",
    "SetAside",
    "Site",
    "Team",
    "ThreadLink",
    "Training",
    "Upload",
    "User",
    "Viewing",
]
