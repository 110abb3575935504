"""ICS-Assist: retrieve a few scenarios for what a customer said, then rank them."""

from csassist.ml.scenarios.examples import ScenarioExample
from csassist.ml.scenarios.facts import Facts, PastEvent, facts_about
from csassist.ml.scenarios.learning import learn_scenarios
from csassist.ml.scenarios.model import ScenarioModel

__all__ = ["Facts", "PastEvent", "ScenarioExample", "ScenarioModel", "facts_about", "learn_scenarios"]
