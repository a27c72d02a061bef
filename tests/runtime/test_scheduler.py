import threading

import pytest

from rsttools.runtime.scheduler import BATCH_CHARACTERS, Scheduler


def size(_):
    return BATCH_CHARACTERS // 4


@pytest.mark.parametrize("live", [False, True])
def test_results_come_in_order_and_before_the_inputs_error(live):
    def items():
        yield from range(210)
        raise KeyError

    found = []
    with pytest.raises(KeyError):
        found.extend(Scheduler(3).in_order(list, items(), size, live))
    assert found == list(range(210))


@pytest.mark.parametrize("live", [False, True])
def test_an_idle_thread_takes_an_item_at_once_and_batches_fill_while_it_is_busy(live):
    is_busy, all_are_read = threading.Event(), threading.Event()

    def items():
        yield 0
        is_busy.wait(60)
        yield from range(1, 5)
        all_are_read.set()

    def work(batch):
        is_busy.set()
        all_are_read.wait(60)
        return [batch]

    assert list(Scheduler(1).in_order(work, items(), size, live)) == [[0], [1, 2, 3, 4]]


def test_a_result_is_not_held_back_by_input_that_is_slow_to_come():
    answered = threading.Event()

    def items():
        yield 1
        yield answered.wait(60)

    results = Scheduler(2).in_order(list, items(), size, live=True)
    assert next(results) == 1
    answered.set()
    assert list(results) == [True]


def test_work_is_spread_from_every_thread_of_a_full_pool_and_to_idle_ones():
    scheduler, done = Scheduler(2), []
    batches = len(list(scheduler.in_order(lambda _: [scheduler.spread(done.append, range(50))], range(16), size)))
    assert batches >= 4 and sorted(done) == sorted([*range(50)] * batches)
    both = threading.Barrier(2, timeout=60)
    scheduler.run(lambda: scheduler.spread(lambda _: both.wait(), range(2)))
