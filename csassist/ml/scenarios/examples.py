"""What the scenario model learns from."""

from dataclasses import dataclass

from csassist.ml.text import TextExample


@dataclass(frozen=True)
class ScenarioExample(TextExample):
    """`passed_over` are scenarios that the agent had before them, and `searched` says that they looked this one up."""

    passed_over: tuple[str, ...] = ()
    searched: bool = False
