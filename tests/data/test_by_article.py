import numpy as np
import pandas as pd
import polars as pl
import pytest

from gdmfn import UserError
from gdmfn.data.by_article import ByArticle

IDS = [f"story-{row}" for row in range(30)]
VECTORS = np.random.default_rng(0).standard_normal((30, 3))


@pytest.mark.parametrize("names", [[0, 1, 2], ["a", "b", "c"]])
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("v.csv", lambda frame, path: frame.to_csv(path, index=False)),
        ("v.csv", lambda frame, path: frame.to_csv(path)),
        ("v.csv", lambda frame, path: frame.reset_index().to_csv(path)),
        ("v.csv", lambda frame, path: frame.assign(**{"Unnamed: 0": 1, "ID": 2}).to_csv(path)),
        ("v.csv.gz", lambda frame, path: frame.set_index("id").to_csv(path)),
        ("v.xlsx", lambda frame, path: frame.to_excel(path)),
        ("v.parquet", lambda frame, path: frame.rename(columns=str).to_parquet(path)),
    ],
)
def test_vectors_as_pandas_saves_them_come_without_its_index(tmp_path, names, name, save):
    frame = pd.DataFrame(VECTORS, columns=names).assign(id=IDS)
    save(frame.sample(frac=1, random_state=0), tmp_path / name)
    table = ByArticle.read(tmp_path / name)
    (rows,) = table.rows(pl.Series(IDS))
    assert table.numbers(rows, table.columns) == pytest.approx(VECTORS)


def test_a_bare_array_is_refused(tmp_path):
    np.save(tmp_path / "v.npy", VECTORS)
    with pytest.raises(UserError, match="not a table"):
        ByArticle.read(tmp_path / "v.npy")
