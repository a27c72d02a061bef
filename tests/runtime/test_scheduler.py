import threading

import pytest

from rsttools.runtime.scheduler import BATCH_CHARACTERS, Arrivals, Scheduler


def size(_):
    return BATCH_CHARACTERS // 4


def test_results_come_in_order_and_before_the_inputs_error():
    def items():
        yield from range(21)
        raise KeyError

    found = []
    with pytest.raises(KeyError):
        found.extend(Scheduler(3).in_order(lambda batch: [(n, len(batch)) for n in batch], items(), size))
    assert found == [*((n, 4) for n in range(20)), (20, 1)]


def test_a_result_is_not_held_back_by_input_that_is_slow_to_come():
    answered = threading.Event()

    def items():
        yield 1
        yield answered.wait(60)

    results = Scheduler(2).in_order(list, Arrivals(items(), size), size)
    assert next(results) == 1
    answered.set()
    assert list(results) == [True]


def test_work_is_spread_from_every_thread_of_a_full_pool_and_to_idle_ones():
    scheduler, done = Scheduler(2), []
    spread = scheduler.in_order(lambda batch: [scheduler.spread(done.append, range(50))], range(16), size)
    assert len(list(spread)) == 4 and sorted(done) == sorted([*range(50)] * 4)
    both = threading.Barrier(2, timeout=60)
    scheduler.run(lambda: scheduler.spread(lambda _: both.wait(), range(2)))
