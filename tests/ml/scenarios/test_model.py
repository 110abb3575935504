import pytest
import torch

from csassist.errors import Refused
from csassist.ml.scenarios import ScenarioExample, ScenarioModel, facts_about, learn_scenarios

PLANS = {plan: facts_about({"plan": plan}, None, []) for plan in ("gold", "basic")}


def lessons(encoder, labels, descriptions):
    examples = [ScenarioExample("cancel it", label) for label in labels]
    facts = [PLANS[label] for label in labels]
    return learn_scenarios(
        examples, descriptions=descriptions, facts=lambda: facts, encoder=str(encoder), precision=0.85
    )


@pytest.fixture(scope="module")
def model(encoder):
    """Every text is the same, so none can be held back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    *_, last = lessons(encoder, [*PLANS] * 20, {plan: plan for plan in PLANS})
    yield last.model
    torch.set_num_threads(threads)


def test_a_loaded_model_answers_as_the_saved_one(model, tmp_path):
    asks = ["cancel it"] * 2, list(PLANS.values())
    model.save(tmp_path)

    answers = ScenarioModel.load(tmp_path).predict(*asks)

    assert answers == model.predict(*asks)
    assert [answer.labels[0] for answer in answers] == list(PLANS)


def test_precision_moves_the_threshold(model):
    assert [model.with_precision(p).predict(["cancel it"])[0].abstained for p in (0.3, 0.99)] == [False, True]


def test_nothing_asked_is_nothing_answered(model):
    assert model.predict([]) == []


def test_descriptions_alone_give_one_lesson(encoder):
    [lesson] = lessons(encoder, [], {"late": "parcel late", "bill": "invoice wrong"})

    assert lesson.model.predict(["my invoice"])[0].labels[0] == "bill"


@pytest.mark.parametrize("descriptions", [{}, {"late": "parcel late"}])
def test_fewer_than_two_scenarios_are_refused(encoder, descriptions):
    with pytest.raises(Refused, match="at least two"):
        next(lessons(encoder, [], descriptions))
