import pytest

from csassist.errors import Refused
from csassist.models import Example, Label


def test_identical_examples_all_count_and_are_not_added_again(load):
    lines = ["text,label", "Hi,Card", "Hi,Card"]

    assert [load("examples", *lines).added for _ in range(2)] == [2, 0]


def test_labels_match_in_any_letter_case(load):
    Label.objects.create(name="Återköp")

    summary = load("examples", "text,label", "a,återköp", "b,İptal", "c,iptal")

    assert set(Label.objects.values_list("name", flat=True)) == {"Återköp", "İptal"}
    assert "New labels: 1" in str(summary)


def test_subject_and_body_make_one_text(load):
    load("examples", "subject,body,label", "Card,It is lost,Card")

    assert Example.objects.get().text == "Card\nIt is lost"


@pytest.mark.parametrize(
    ("lines", "message"), [(["label,words", "Card,Hi"], "--map"), (["label,text", "Card,"], "row 2: the text is empty")]
)
def test_examples_need_a_text(load, lines, message):
    with pytest.raises(Refused, match=message):
        load("examples", *lines)
