from benchmarks.text_speed import distinct_texts
from csassist.ml.text.texts import clean


def test_the_benchmarks_copies_are_distinct_and_read_as_their_originals():
    originals = ["Where is my new card?", "I was charged twice", "Help"]

    texts = distinct_texts([*originals, "Help", " "], 100)

    assert len(set(texts)) == len(texts) == 100
    assert {clean(text) for text in texts} == set(originals)
    assert {len(text) for text in texts} == {len(text) for text in originals}
