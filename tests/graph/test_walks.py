import numpy as np
import pytest
import scipy.sparse as sp

from gdmfn.graph.walks import user_kinds, walk

ENGAGEMENTS = sp.csr_array([[1, 1, 1, 1, 0], [1, 1, 0, 0, 0], [0, 1, 0, 0, 1], [1, 0, 0, 0, 0]])


def test_steps_follow_the_weights_of_the_user_graph():
    weights = (ENGAGEMENTS.T @ ENGAGEMENTS).toarray() * (1 - np.eye(5))
    walks = walk(ENGAGEMENTS, np.arange(5).repeat(5000), 4, np.random.default_rng(0))
    steps = np.zeros((5, 5))
    np.add.at(steps, (walks[:, :-1], walks[:, 1:]), 1)
    assert not steps[weights == 0].any()
    np.testing.assert_allclose(
        steps / steps.sum(1, keepdims=True), weights / weights.sum(1, keepdims=True), atol=0.02
    )


@pytest.mark.parametrize(("p", "q"), [(0.25, 4), (4, 0.25), (5, 1)])
def test_later_steps_are_biased_as_node2vec_defines(p, q):
    weights = (ENGAGEMENTS.T @ ENGAGEMENTS).toarray() * (1 - np.eye(5))
    walks = walk(ENGAGEMENTS, np.zeros(40_000, int), 3, np.random.default_rng(0), p, q)
    # From user 0 to user 1: user 0 is a step back, 2 and 3 are near it, and 4 is not.
    expected = weights[1] * [1 / p, 0, 1, 1, 1 / q]
    third = np.bincount(walks[walks[:, 1] == 1, 2], minlength=5)
    np.testing.assert_allclose(third / third.sum(), expected / expected.sum(), atol=0.015)


def test_only_users_with_the_same_articles_are_one_kind():
    kinds = user_kinds(ENGAGEMENTS)
    assert kinds[2] == kinds[3]
    assert len(set(kinds)) == 4
