"""Short texts share the encoder's passes, and none of them can tell."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import rsttools
from rsttools.runtime.execution.readers import Batcher
from tests.neural.test_hardware import small_encoder
from tests.support import ROOT


def test_texts_end_to_end_are_encoded_as_each_is_alone(tiny_roberta):
    encoder, lengths = small_encoder(tiny_roberta, mixed_layer=1, tuned_layers=0), [3, 9, 1]
    ids = torch.randint(4, 20, (1, sum(lengths)))
    torch.testing.assert_close(encoder(ids, lengths), torch.cat(list(map(encoder, ids.split(lengths, 1))), 1))


def test_what_waits_during_one_batch_makes_the_next_up_to_its_size():
    batches, may_end = [], threading.Event()

    def run(rows):
        batches.append(len(rows))
        may_end.wait()
        return [sum(row) for row in rows]

    batcher = Batcher(run, len, 3)
    with ThreadPoolExecutor(5) as callers:
        results = [callers.submit(batcher.run, [[0]])]
        while not batches:
            pass
        results += [callers.submit(batcher.run, [[number, 1]]) for number in range(4)]
        while len(batcher._waiting) < 4:
            pass
        may_end.set()
    assert [result.result() for result in results] == [[0], [1], [2], [3], [4]] and batches == [1, 3, 1]


@pytest.mark.slow
def test_a_records_result_depends_on_no_other_record():
    texts = rsttools.read(ROOT / "examples/tutorial/corpus")
    records = [sentence for text in texts for sentence in text.text.split(". ")]
    pipeline = rsttools.load("en-fast", device="cpu", threads=2)
    alone = [pipeline.parse(record, id=str(number)) for number, record in enumerate(records, 1)]
    assert len(alone) > 30 and list(pipeline.parse_many(records)) == alone
