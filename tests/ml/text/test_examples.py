from csassist.ml.text import TextExample, conversation_examples
from csassist.ml.text.examples import split
from csassist.ml.training import CROSS_VALIDATE_BELOW


def chat(*said):
    return [turn for text in said for turn in (("customer", text), ("agent", "I see"))]


def test_a_conversation_gives_what_the_customer_had_said_so_far():
    examples = conversation_examples(chat("Hi", " ", "It is late", "Order 12"), "late", "chat-1", 5.0)

    assert [example.text for example in examples] == ["Hi\nIt is late", "Hi\nIt is late\nOrder 12"]
    assert {(example.label, example.group, example.time) for example in examples} == {("late", "chat-1", 5.0)}


def test_a_conversation_where_the_customer_said_nothing_gives_no_example():
    assert conversation_examples([("agent", "Hello?")], "late", "chat-1") == []


def test_each_conversation_is_held_back_once_though_all_open_alike():
    examples = [
        example
        for length in range(1, 9)
        for example in conversation_examples(chat("Hi", *[f"order {length}"] * length), "late", str(length))
    ]

    assert sorted(examples[row].group for fold in split(examples) for row in fold.held) == list("12345678")


def test_examples_linked_by_group_or_text_stay_on_one_side():
    linked = [TextExample("first", "a", "case"), TextExample("Same  text", "a", "case"), TextExample("same text", "a")]

    folds = split(linked + [TextExample(f"other {row}", "b") for row in range(4)])

    assert [0, 1, 2] in [fold.held.tolist() for fold in folds]


def test_the_latest_examples_are_held_back_when_all_have_a_time():
    [fold] = split([TextExample(str(row), "a", time=row) for row in range(CROSS_VALIDATE_BELOW)])

    assert fold.held.min() > fold.train.max()


def test_times_are_ignored_when_an_example_has_none():
    [fold] = split([TextExample(str(row), "a", time=row or None) for row in range(CROSS_VALIDATE_BELOW)])

    assert fold.held.min() < fold.train.max()
