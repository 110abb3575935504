from django.urls import reverse

from csassist.models import Scenario
from csassist.queries.assist import steps
from tests.desk import arrive


def test_a_tick_is_kept_with_its_step_when_others_are_added(client, agent):
    case, scenario = arrive("a@x"), Scenario.objects.create(key="lost", title="Lost card", solution="")
    url, [_, block] = reverse("agent:case_scenarios", args=[case.pk]), steps(scenario, "1. Ask\n\n2. Block", case)
    client.force_login(agent)

    client.post(url, {"step": block.key, "done": "on"})
    assert [step.is_done for step in steps(scenario, "1. Greet\n2. Ask\n3. Block", case)] == [False, False, True]

    client.post(url, {"step": block.key})
    assert not case.ticks.exists()
