import numpy as np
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


def test_only_users_with_the_same_articles_are_one_kind():
    kinds = user_kinds(ENGAGEMENTS)
    assert kinds[2] == kinds[3]
    assert len(set(kinds)) == 4
