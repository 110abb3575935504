import pytest

from csassist.actions.cases import move_case
from csassist.models import Scenario
from csassist.queries.cases import case_list
from csassist.queries.search import matching_scenarios
from tests.desk import BOB, arrive
from tests.factories import make_queue

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def case():
    arrive("b@x", "Something else", From=BOB, Subject="Hello")
    return arrive("a@x", "Order AB-70042 is late. Återbetalning, please!")


@pytest.mark.parametrize("words", ["LATE order", "ab-70042", "återbet", "ann@example.com", "Lee card", '"late" (*'])
def test_search_finds_a_case_by_all_its_words(case, agent, words):
    assert list(case_list(agent, view="open", words=words)) == [case]


@pytest.mark.parametrize("words", ["late else", "late OR else", "' & | ! :*", "NEAR(a b)", "9" * 40, "²"])
def test_search_has_no_syntax(case, agent, words):
    assert not case_list(agent, view="open", words=words)


def test_search_finds_a_case_by_number_only_for_those_who_may_see_it(case, agent, manager):
    move_case(case.pk, queue=make_queue("Foreign"), by=manager)

    assert case in case_list(manager, view="open", words=f"#{case.pk}")
    assert not case_list(agent, view="open", words=f"#{case.pk}")
    assert not case_list(agent, view="open", words="late")


def test_scenarios_with_the_word_in_their_title_come_first():
    in_text = Scenario.objects.create(key="a", title="A", solution="Gör en återbetalning")
    in_title = Scenario.objects.create(key="b", title="Återbetalning", solution="Pay")
    Scenario.objects.create(key="c", title="Other", solution="Other")

    assert matching_scenarios("återbetalning", 5) == [in_title, in_text]
