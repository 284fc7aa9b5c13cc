import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from gdmfn.training.metrics import score, scores

classes = st.integers(0, 4)


@given(st.lists(st.tuples(classes, classes), min_size=1))
def test_scores_are_scikit_learns(pairs):
    targets, called = np.array(pairs).T
    found = score(targets, called)
    expected = precision_recall_fscore_support(targets, called, average="macro", zero_division=0)
    assert (found.precision, found.recall, found.macro_f1) == pytest.approx(expected[:3])


def test_folds_are_averaged_unless_one_lacks_a_class():
    targets, called = np.array([0, 1, 0, 1, 1, 1, 0]), np.array([[0, 1, 1, 0, 0, 0, 0], [1] * 7])
    averaged = scores(targets, called, np.array([0, 0, 1, 1, 1, 1, -1]))
    pooled = scores(targets, called, np.array([0, 0, 0, 1, 1, 1, -1]))
    assert averaged["accuracy"] == pytest.approx([0.5, 0.625])
    assert pooled["accuracy"] == pytest.approx([2 / 6, 4 / 6])
