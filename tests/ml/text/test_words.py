from sklearn.feature_extraction.text import CountVectorizer

from csassist.ml.text.ngrams import BUCKETS, count_ngrams
from csassist.ml.text.words import MAX_WORDS, word_ids, words_of


def test_the_mail_papers_preprocessing():
    assert words_of("<p>Hej! Faktura 12,50 kr är FEL.</p>") == ["hej", "faktura", "0", "kr", "är", "fel"]


def test_the_lstm_reads_something_of_every_text_and_not_too_much():
    assert [len(ids) for ids in word_ids(["?!", "word " * 500])] == [1, MAX_WORDS]


def test_ngrams_are_counted_as_scikit_learn_counts_them():
    texts = ["My card, my CARD is late", "var är mitt kort 請求書", "late"]
    words = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit_transform(texts)
    characters = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts)

    counts = count_ngrams(texts)

    for ours, theirs in ((counts[:, :BUCKETS], words), (counts[:, BUCKETS:], characters)):
        assert (ours @ ours.T).toarray().tolist() == (theirs @ theirs.T).toarray().tolist()
