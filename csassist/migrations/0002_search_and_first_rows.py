from typing import Any

from django.db import migrations

# SQLite drops these triggers when a migration rebuilds the message table, so such a migration must create them again.
SQLITE_SEARCH = [
    """CREATE VIRTUAL TABLE csassist_search USING fts5(
        subject, sender_name, sender_email, text,
        content='csassist_message', content_rowid='id', tokenize='unicode61 remove_diacritics 0')""",
    """CREATE TRIGGER csassist_search_add AFTER INSERT ON csassist_message BEGIN
        INSERT INTO csassist_search (rowid, subject, sender_name, sender_email, text)
        VALUES (new.id, new.subject, new.sender_name, new.sender_email, new.text);
    END""",
    """CREATE TRIGGER csassist_search_remove AFTER DELETE ON csassist_message BEGIN
        INSERT INTO csassist_search (csassist_search, rowid, subject, sender_name, sender_email, text)
        VALUES ('delete', old.id, old.subject, old.sender_name, old.sender_email, old.text);
    END""",
]
# Punctuation becomes space, so that addresses and order numbers split into the same words as on SQLite.
# The text is cut because a tsvector holds at most 1 MB.
POSTGRESQL_SEARCH = [
    """ALTER TABLE csassist_message ADD COLUMN search tsvector GENERATED ALWAYS AS (to_tsvector('simple',
        regexp_replace(left(subject || ' ' || sender_name || ' ' || sender_email || ' ' || text, 100000),
        '[[:punct:]]', ' ', 'g'))) STORED""",
    "CREATE INDEX message_search ON csassist_message USING gin (search)",
]


def add_search(apps: Any, schema_editor: Any) -> None:
    for statement in SQLITE_SEARCH if schema_editor.connection.vendor == "sqlite" else POSTGRESQL_SEARCH:
        schema_editor.execute(statement)


def add_first_rows(apps: Any, schema_editor: Any) -> None:
    apps.get_model("csassist", "Site").objects.create()
    triage = apps.get_model("csassist", "Queue").objects.create(name="Triage", is_triage=True)
    apps.get_model("csassist", "Team").objects.create(name="Support").queues.add(triage)


class Migration(migrations.Migration):
    dependencies = [("csassist", "0001_initial")]
    operations = [migrations.RunPython(add_search), migrations.RunPython(add_first_rows)]
