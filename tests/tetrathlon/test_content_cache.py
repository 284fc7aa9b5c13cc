from itertools import count

import numpy as np
import pytest

from gdmfn.language import content_cache
from gdmfn.language.content_cache import encode_cached
from gdmfn.progress import SILENT, Progress

BAGS = [["x" * (5000 + number)] for number in range(40)]
LENGTHS = [[number] for number in range(40)]


class Encoder:
    def __init__(self, fail_after=None):
        self.seen, self.fail_after = [], fail_after

    def __call__(self, bags):
        if self.fail_after and len(self.seen) >= self.fail_after:
            raise KeyboardInterrupt
        self.seen += bags
        return np.array([[len(text) - 5000] for (text,) in bags])


def test_an_interrupted_encoding_resumes_and_other_datasets_reuse_it(tmp_path):
    first, second, third = Encoder(fail_after=10), Encoder(), Encoder()
    with pytest.raises(KeyboardInterrupt):
        encode_cached(BAGS, first, "model", tmp_path / "one", SILENT)
    assert encode_cached(BAGS, second, "model", tmp_path / "one", SILENT).tolist() == LENGTHS
    assert first.seen + second.seen == BAGS
    assert (
        encode_cached(BAGS[::-1], third, "model", tmp_path / "two", SILENT).tolist()
        == LENGTHS[::-1]
    )
    assert not third.seen
    encode_cached(BAGS, third, "another model", tmp_path / "two", SILENT)
    assert third.seen == BAGS


def test_a_long_wait_is_stated_after_a_short_trial(monkeypatch):
    monkeypatch.setattr(content_cache, "monotonic", count(step=10).__next__)
    encoder, said = Encoder(), []
    listener = Progress(
        lambda update: update.notice and said.append((update.notice, len(encoder.seen)))
    )
    encode_cached(BAGS, encoder, "model", None, listener)
    assert said == [("Encoding 40 texts will take about 3 minutes.", 3)]
