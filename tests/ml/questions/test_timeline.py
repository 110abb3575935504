import numpy as np

from csassist.ml.questions.timeline import NO_ROW, NOBODY, Moments, Timeline


def test_looking_back_agrees_with_a_plain_search():
    random = np.random.default_rng(0)
    past = Moments(random.choice([NOBODY, -3, 0, 7, 2**62], 60), np.sort(random.integers(20, size=60)))
    asks = Moments(random.choice([NOBODY, -9, -3, 0, 5, 7, 2**62, 2**62 + 1], 200), random.integers(-1, 22, size=200))
    timeline = Timeline(past, np.zeros(60))

    found = zip(timeline.last_of_customer(asks, 5), timeline.last_of_anyone(asks, 5), strict=True)

    for customer, time, (theirs, anyones) in zip(asks.customers, asks.times, found, strict=True):
        before = [row for row in reversed(range(60)) if past.times[row] < time]
        own = [row for row in before if past.customers[row] == customer != NOBODY]
        assert theirs.tolist() == (own + [NO_ROW] * 5)[:5]
        assert anyones.tolist() == (before + [NO_ROW] * 5)[:5]


def test_the_next_thing_of_a_customer_is_never_another_customers():
    timeline = Timeline(Moments(np.array([1, 2, 1]), np.array([10, 20, 30])), np.zeros(3))

    rows = timeline.next_of_customer(Moments(np.array([1, 1, 1, 2]), np.array([10, 11, 31, 21])))

    assert rows.tolist() == [0, 2, NO_ROW, NO_ROW]
