from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdmfn
from gdmfn import UserError
from tests.invented import write

CLEAN = """id,text,label
007,"Café prices rose, from $5 to $10, they said",fake
8,Le marché a déjà fermé à cause de la tempête,real
"""
ROWS = [
    ("007", "Café prices rose, from $5 to $10, they said", "fake"),
    ("8", "Le marché a déjà fermé à cause de la tempête", "real"),
]


@pytest.fixture
def load(tmp_path):
    def loader(articles, posts=None):
        paths = [write(tmp_path / "articles.csv", articles)]
        return gdmfn.load(*paths, *([write(tmp_path / "posts.csv", posts)] if posts else []))

    return loader


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode("mac-roman"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n\n"),
        CLEAN.replace("id,text,label", " ID , Text,LABEL "),
        "My export\n,,\n" + CLEAN,
        "sep=;\nid;text;label\n" + "\n".join(map(";".join, ROWS)),
        "id\ttext\tlabel\n" + "\n".join(map("\t".join, ROWS)),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, content):
    assert load(content).articles.select("id", "text", "label").rows() == ROWS


def test_parquet_ids_that_became_numbers_still_match(tmp_path):
    pl.DataFrame({"id": [1, 2], "title": ["a", "b"], "label": [0.0, None]}).write_parquet(
        tmp_path / "a.parquet"
    )
    pl.DataFrame({"article_id": [1.0, 2.0], "user_id": [5, 5]}).write_parquet(
        tmp_path / "p.parquet"
    )
    dataset = gdmfn.load(tmp_path / "a.parquet", tmp_path / "p.parquet")
    assert dataset.labels == {"0": 1}
    assert dataset.connected.all()


def test_csv_ids_that_became_decimals_still_match(load):
    dataset = load("id,text,label\n1,a,1.0\n2,b,\n", "article_id,user_id\n1.0,5\n2.0,5\n")
    assert (dataset.labels, dataset.connected.all()) == ({"1": 1}, True)


def test_a_label_written_as_missing_is_no_class(load):
    assert load("text,label\na,1.0\nb,NA\nc,NaN\nd,1\n").labels == {"1": 2}


def test_stray_quotes_between_tabs_lose_no_rows(load):
    dataset = load('text\tlabel\n"Open\ta\n"Half" said\tb\nshut"\tc\n"a ""b"""\td\n')
    assert dataset.texts.to_list() == ['"Open', '"Half" said', 'shut"', 'a "b"']


def test_labels_are_matched_before_repeated_rows_are_merged(load):
    dataset = load("id,text,label\n1,a,Fake\n1,a, fake \n2,b,Fake\n3,c,\n")
    assert (len(dataset), dataset.labels) == (3, {"Fake": 2})
    assert "Merged" in dataset.notes[0]


def test_rows_without_ids_are_never_merged(load):
    assert load("text\nsame\nsame\n").articles["id"].to_list() == ["1", "2"]
    assert load("id,text\n,same\n,same\n2,other\n").articles["id"].n_unique() == 3


def test_an_id_that_repeats_with_other_content_is_no_id(load):
    assert load("id,text\n7,a\n7,b\n").articles["id"].to_list() == ["1", "2"]
    with pytest.raises(UserError, match="'7' belongs to articles with different content"):
        load("id,text\n7,a\n7,b\n", "article_id,user_id\n7,u\n")


@pytest.mark.parametrize("user", ["", "[deleted]", "NaN", "9.06E+17"])
def test_a_user_who_stands_for_many_links_nothing(load, user):
    dataset = load("id,text\n1,a\n2,b\n", f"article_id,user_id\n1,{user}\n2,{user}\n")
    assert dataset.posts.height == 2
    assert not dataset.connected.any()


def test_posts_without_an_article_are_reported_or_refused(load):
    dataset = load("id,text\n1,a\n", "article_id,user_id\n1,u\n9,u\n")
    assert dataset.notes == ("Skipped posts whose article is missing, such as '9': 1.",)
    with pytest.raises(UserError, match="No post belongs"):
        load("id,text\n1,a\n", "article_id,user_id\n9,u\n")


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25T14:30:00Z",
        "2024-03-25 16:30:00+02:00",
        "2024-03-25 14:30",
        "Mon Mar 25 14:30:00 +0000 2024",
        "Mon, 25 Mar 2024 14:30:00 GMT",
        "25/03/2024 14:30",
        "3/25/24 2:30 PM",
        "25.03.2024 14:30:00",
        "1711377000",
        "1711377000000",
        "45376.6041666667",
    ],
)
def test_times_as_people_write_them(load, written):
    published = load(f'text,published\nx,"{written}"\n').articles["published"][0]
    assert published == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)


def test_an_unreadable_optional_cell_is_reported_and_its_post_kept(load):
    posts = 'article_id,user_id,time,followers_count\n1,u,soon,"1,200"\n1,v\n'
    dataset = load("id,text\n1,a\n", posts)
    assert dataset.users["followers_count"].to_list() == [1200, None]
    assert "'soon'" in dataset.notes[0]


@given(
    st.text(alphabet='ab1,;"\n\r\t \0', max_size=60), st.sampled_from(["", "id,text,published\n"])
)
def test_any_text_gives_a_dataset_or_a_message(tmp_path_factory, body, header):
    try:
        dataset = gdmfn.load(write(tmp_path_factory.mktemp("any") / "a.csv", header + body))
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert dataset.articles["id"].n_unique() == len(dataset) > 0
