import numpy as np
import pytest

import gdmfn
from tests.audit.planted import kinds
from tests.invented import relabelled

pytestmark = pytest.mark.realdata


@pytest.mark.parametrize(
    ("path", "known"),
    [
        ("weibo/articles.parquet", "time"),
        ("twitter15.tar.xz", "id"),
        ("politifact.tar.xz", "id"),
        ("checkthat2022", "duplicates"),
    ],
)
def test_the_known_leak_is_found_and_shuffled_labels_have_none(real_data, path, known):
    dataset = gdmfn.load(real_data / path)
    assert known in kinds(dataset)
    shuffled = np.random.default_rng(0).permutation(dataset.articles["label"].to_list())
    assert set(kinds(relabelled(dataset, shuffled))) == {"duplicates"}
