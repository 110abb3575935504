from csassist.models import Label, Queue, Role, Team, User

PASSWORD = "a long test password"


def make_user(username, *, role=Role.AGENT, teams=(), **fields):
    user = User(username=username, role=role, **fields)
    user.set_password(PASSWORD)
    user.save()
    user.teams.set(Team.objects.get_or_create(name=name)[0] for name in teams)
    return user


def make_queue(name, *, labels=(), teams=(), **fields):
    queue = Queue.objects.create(name=name, **fields)
    queue.labels.set(Label.objects.get_or_create(name=label)[0] for label in labels)
    queue.teams.set(Team.objects.get_or_create(name=team)[0] for team in teams)
    return queue
