from csassist.models import Team, User
from csassist.web.manager.forms import TeamForm


def test_saving_a_team_unchanged_keeps_members_who_cannot_sign_in(db):
    team, imported = Team.objects.get(), User(username="imported", is_active=False)
    imported.set_unusable_password()
    imported.save()
    team.members.add(imported)
    shown = TeamForm(instance=team)
    ticked = [str(box.data["value"]) for box in shown["members"] if box.data["selected"]]

    TeamForm({"name": team.name, "members": ticked}, instance=team).save()

    assert list(team.members.all()) == [imported]
