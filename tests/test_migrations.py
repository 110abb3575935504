from django.core.management import call_command

from csassist.models import Queue


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", skip_checks=True)


def test_a_new_site_has_a_triage_queue_with_a_team(db):
    assert Queue.triage().teams.exists()
