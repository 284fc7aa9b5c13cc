import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdmfn
from gdmfn import UserError
from tests.data.files import TEXTS, counts, write_columns, write_csv, write_lines, write_workbook
from tests.invented import write

BIG = 906_000_000_000_000_001


def saved(folder, suffix, **columns):
    path, table = folder / f"table.{suffix}", pl.DataFrame(columns)
    if suffix == "xlsx":
        return write_workbook(path, One=[table.columns, *table.rows()])
    if suffix == "jsonl":
        return write_lines(path, table.to_dicts())
    getattr(table, f"write_{suffix}")(path)
    return path


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("rounded", [float(BIG), "9.06E+17", "9,06E+17", str(BIG - 1)])
def test_rounded_ids_merge_neither_users_nor_articles(tmp_path, suffix, rounded):
    dataset = gdmfn.load(saved(tmp_path, suffix, id=[rounded] * 3, text=["a", "a", "b"]))
    assert len(dataset) == 3 and "rounded" in dataset.notes[0]
    links = ["http://owl.example/a", "http://owl.example/b"]
    dataset = gdmfn.load(saved(tmp_path, suffix, user_id=[rounded] * 2, url=links, text=["a", "b"]))
    assert (dataset.posts.height, dataset.connected.any()) == (2, False)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_long_ids_that_were_kept_as_text_are_exact(tmp_path, suffix):
    ids = [str(BIG - 1), str(BIG - 1), str(BIG)]
    links = [f"http://owl.example/{name}" for name in "abc"]
    dataset = gdmfn.load(saved(tmp_path, suffix, user_id=ids, url=links, text=[*"abc"]))
    assert dataset.posts["user_id"].to_list() == ids


def test_posts_are_never_given_to_one_of_two_articles_with_a_rounded_id(tmp_path):
    articles = write(tmp_path / "a.csv", "id,text\n9.06E+17,a\n9.06E+17,b\n5,c\n")
    posts = write(
        tmp_path / "p.csv", "id,article_id,user_id\n1E+18,9.06E+17,u\n2E+18,5,u\n2E+18,5,u"
    )
    dataset = gdmfn.load(articles, posts)
    assert (len(dataset), dataset.posts["article_id"].to_list()) == (3, ["5", "5"])
    assert counts(dataset, "posts") == (2, 0, 1)
    with pytest.raises(UserError, match="rounded by a spreadsheet"):
        gdmfn.load(articles, write(posts, "article_id,user_id\n9.06E+17,u\n"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_languages_line_breaks_prices_and_long_cells_arrive_whole(tmp_path, suffix):
    texts = [*TEXTS, "=1+1", "خبر عاجل", "word " * (6000 if suffix == "xlsx" else 200_000) + "end"]
    assert gdmfn.load(saved(tmp_path, suffix, content=texts)).texts.to_list() == texts


@pytest.mark.parametrize(
    ("body", "titles", "found"),
    [
        ("We use cookies to improve your visit.", [""] * 3, True),
        ("Diese Seite gibt es leider nicht.", "abcde", True),
        ("We use cookies to improve your visit.", "ab", False),
        ("Otters took over the ferry.", "aaaaaa", False),
    ],
)
def test_a_body_that_many_articles_share_is_pointed_out(tmp_path, body, titles, found):
    path = write_columns(
        tmp_path / "a.csv", title=[*titles, "z"], text=[body] * len(titles) + ["z"]
    )
    dataset = gdmfn.load(path)
    assert len(dataset) == len(titles) + 1
    assert any(f"{len(titles)} articles" in n and body in n for n in dataset.notes) == found


def test_a_header_that_comes_again_is_no_article(tmp_path):
    dataset = gdmfn.load(write(tmp_path / "a.csv", "text,label\na,x\ntext,label\ntext,y\n"))
    assert (dataset.labels, counts(dataset, "articles")) == ({"x": 1, "y": 1}, (2, 0, 1))


CELL = st.sampled_from(["", "1", "2", "3", "9.06E+17"])


@given(
    st.lists(st.tuples(CELL, st.sampled_from(["", "a"])), max_size=5),
    st.lists(st.tuples(CELL, CELL), max_size=8),
)
def test_every_row_is_accounted_for(tmp_path_factory, articles, posts):
    folder = tmp_path_factory.mktemp("rows")
    articles = [("0", "z", "x"), *((id_, id_ and text, "y") for id_, text in articles)]
    articles = [*{row[0]: row for row in articles}.values()] * 2
    posts = [("", "0", "u"), *((*row, "u") for row in posts)]
    write_csv(folder / "a.csv", [("id", "text", "label"), *articles])
    write_csv(folder / "p.csv", [("id", "article_id", "user_id"), *posts])
    for labels in ({}, {"x": "z"}):
        dataset = gdmfn.load(folder, labels=labels)
        for table, rows in (("articles", articles), ("posts", posts)):
            assert sum(counts(dataset, table)) == len(rows)
            assert counts(dataset, table)[0] == getattr(dataset, table).height


def test_wide_digits_are_read_and_a_year_that_python_lacks_is_not(tmp_path):
    wide = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789"}
    dates, shares = ["2001-04-13".translate(wide), "0000-01-01"], ["12".translate(wide), "3"]
    path = write_columns(tmp_path / "a.csv", text="ab", published=dates, shares=shares)
    rows = gdmfn.load(path).articles.select(pl.col("published").dt.day(), "shares").rows()
    assert rows == [(13, 12), (None, 3)]


def test_a_tweet_whose_text_is_no_text_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"a\.jsonl is damaged"):
        gdmfn.load(write_lines(tmp_path / "a.jsonl", [{"__twarc": {}, "id": 1, "text": {"a": 1}}]))
