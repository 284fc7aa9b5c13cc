import numpy as np
import polars as pl
import pytest
from scipy.spatial import KDTree

from gdmfn.data.assemble import assemble
from gdmfn.graph.layout import lay_out
from gdmfn.graph.links import Links
from gdmfn.progress import SILENT
from gdmfn.settings import GraphChoice


def positions_of(dataset):
    return lay_out(dataset, Links.of(dataset, GraphChoice()), SILENT).positions


def test_the_layout_is_fixed_and_keeps_communities_together(demo):
    positions = positions_of(demo)
    assert np.array_equal(positions, positions_of(demo.without_labels()))
    distances, nearest = KDTree(positions).query(positions, 2)
    towns = demo.articles["group"].to_numpy()
    assert (towns == towns[nearest[:, 1]]).mean() > 0.9
    assert distances[:, 1].min() > 0.01


@pytest.mark.parametrize(
    ("size", "users"), [(1, []), (40, []), (2, ["u", "u"]), (600, ["hub"] * 600)]
)
def test_every_article_has_a_place_of_its_own_in_any_graph(size, users):
    ids = [str(number) for number in range(size)]
    posts = pl.DataFrame({"article_id": ids[: len(users)], "user_id": users})
    positions = positions_of(assemble(pl.DataFrame({"id": ids, "text": ids}), posts))
    assert len(np.unique(positions, axis=0)) == size
    assert np.abs(positions).max() <= 1
