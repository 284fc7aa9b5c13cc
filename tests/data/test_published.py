import json
import shutil
from datetime import UTC, datetime

import polars as pl
import pytest

import gdmfn
from gdmfn import UserError
from tests.data.published import (
    weibo_post,
    write_checkthat,
    write_clutter,
    write_fakenewsnet,
    write_weibo,
)
from tests.invented import write, write_pheme, write_twitter15

NOON = datetime(2001, 4, 1, 12, tzinfo=UTC)
WRITERS = [write_pheme, write_twitter15, write_weibo, write_fakenewsnet]


def test_weibo_events_posts_and_profiles(tmp_path):
    dataset = gdmfn.load(write_weibo(tmp_path / "rumdect"))
    assert dataset.articles.select("id", "text", "label").rows() == [
        ("100", "月亮掉进了河里", "rumour"),
        ("200", "渡轮五月改时间", "non-rumour"),
    ]
    assert (dataset.platform, dataset.articles["published"][0]) == ("weibo", NOON)
    assert dataset.posts.select("user_id", "delay", "is_source").rows() == [
        ("1", 0, True),
        ("2", 90, False),
        ("2", 0, True),
    ]
    assert dataset.users.row(0) == ("1", "水獭1", 7, 6, 5, 4, None, True, False, None)
    assert dataset.notes == (
        "Twitter.txt was not read: it holds the ids of tweets, but not the tweets.",
    )


def test_weibo_finds_an_original_that_is_not_first_and_drops_half_an_emoji(tmp_path):
    posts = [weibo_post(101, 2, 9, "哦", parent="100"), weibo_post(100, 1, 0, "月亮\ud83d")]
    write(write_weibo(tmp_path / "w") / "Weibo" / "100.json", json.dumps(posts))
    assert gdmfn.load(tmp_path / "w").texts[0] == "月亮"


def test_weibo_events_without_a_label_or_a_file(tmp_path):
    root = write_weibo(tmp_path / "w")
    write(root / "Weibo.txt", "eid:100\tlabel:1\t100\neid:300\tlabel:0\t300\n")
    dataset = gdmfn.load(root)
    assert dataset.articles.select("id", "label").rows() == [("100", "rumour"), ("200", None)]
    assert "Skipped articles" in dataset.notes[1]


def test_fakenewsnet_articles_and_a_post_for_every_share(tmp_path):
    dataset = gdmfn.load(write_fakenewsnet(tmp_path / "f"))
    assert dataset.articles.select("id", "label", "published", "source", "url").rows() == [
        ("PolitiFact_Fake_1", "fake", NOON, "http://owl.example", "http://owl.example/otters"),
        ("PolitiFact_Real_1", "real", None, None, None),
    ]
    assert dataset.texts[1] == "PolitiFact ferry is late"
    assert dataset.posts.select("article_id", "user_id").rows() == [
        *[("PolitiFact_Fake_1", "a1f")] * 3,
        ("PolitiFact_Real_1", "b2e"),
        ("PolitiFact_Fake_1", "b2e"),
    ]
    assert dataset.notes == ("Articles whose text is empty: 1.",)


def test_fakenewsnet_halves_share_users_by_name_and_never_by_number(tmp_path):
    write_fakenewsnet(tmp_path / "f")
    dataset = gdmfn.load(write_fakenewsnet(tmp_path / "f", "BuzzFeed", users=("c3d", "a1f")))
    shared = dataset.posts.group_by("user_id").agg(pl.col("article_id").unique().sort())
    assert dict(shared.rows()) == {
        "a1f": ["BuzzFeed_Fake_1", "BuzzFeed_Real_1", "PolitiFact_Fake_1"],
        "b2e": ["PolitiFact_Fake_1", "PolitiFact_Real_1"],
        "c3d": ["BuzzFeed_Fake_1"],
    }


def test_checkthat_files_alone_and_together(tmp_path):
    training, dev, test = write_checkthat(tmp_path)
    assert gdmfn.load(training).articles["id"].to_list() == ["0a1b2c3d", "12e45678", "b7"]
    assert gdmfn.load(test).articles.select("id", "label").rows() == [(str(10**38 + 1), "True")]
    both = gdmfn.load(training, dev)
    assert both.labels == {"FALSE": 2, "partially false": 1, "TRUE": 1}
    assert both.notes == ("Merged article rows that repeat an id with the same content: 1.",)


def test_checkthat_ids_that_repeat_with_other_content_are_no_ids(tmp_path):
    training, dev, _ = write_checkthat(tmp_path)
    dataset = gdmfn.load(training, write(dev, dev.read_bytes().replace(b"c9", b"b7")))
    assert (len(dataset), dataset.numbered) == (4, True)


def test_a_repeated_row_is_merged_whatever_its_kind_of_space_or_accent(tmp_path):
    training, dev, _ = write_checkthat(tmp_path)
    write(dev, dev.read_bytes().replace("the café".encode(), "the\xa0cafe\u0301".encode()))
    dataset = gdmfn.load(training, dev)
    assert (len(dataset), dataset.numbered) == (4, False)


def test_a_json_id_saved_as_a_decimal_is_the_same_user(tmp_path):
    root = write_weibo(tmp_path / "w")
    write(root / "Weibo" / "200.json", json.dumps([weibo_post(200, 2.0, 0, "渡轮")]))
    assert gdmfn.load(root).connected.all()


def test_our_own_headers_come_before_checkthats(tmp_path):
    table = write(tmp_path / "a.csv", "id,public_id,text,label,our rating\n1,x,a,hoax,5\n")
    assert gdmfn.load(table).articles.select("id", "label").rows() == [("1", "hoax")]


@pytest.mark.parametrize("writer", WRITERS)
def test_other_files_in_an_archive_change_nothing(tmp_path, writer):
    clean = gdmfn.load(root := writer(tmp_path / "set"))
    cluttered = gdmfn.load(shutil.make_archive(tmp_path / "a", "zip", write_clutter(root)))
    assert cluttered.fingerprint == clean.fingerprint
    assert cluttered.notes[-1].startswith("Files that were not read")


@pytest.mark.parametrize("writer", WRITERS)
def test_two_copies_are_merged_and_reported(tmp_path, writer):
    copies = [writer(tmp_path / place / "set") for place in "ab"]
    alone, both = gdmfn.load(copies[0]), gdmfn.load(*copies)
    assert (both.fingerprint, both.labels) == (alone.fingerprint, alone.labels)
    assert both.notes != alone.notes


def test_two_folders_of_one_name_are_both_read(tmp_path):
    weibo = write_weibo(tmp_path / "a" / "w"), write_weibo(tmp_path / "b" / "w", first=300)
    assert gdmfn.load(*weibo).labels == {"non-rumour": 2, "rumour": 2}
    other = write(tmp_path / "b" / "t" / "source_tweets.txt", "300\tan owl votes\n").parent
    assert len(gdmfn.load(write_twitter15(tmp_path / "a" / "t"), other)) == 3


def test_a_pheme_thread_with_both_labels_is_reported(tmp_path):
    event = write_pheme(tmp_path / "p") / "moonfall"
    shutil.copytree(event / "non-rumours" / "20", event / "rumours" / "20")
    assert "both labels" in gdmfn.load(event).notes[-1]


SHARES = "Data/PolitiFact/PolitiFactNewsUser.txt"
PAGE = "Data/PolitiFact/FakeNewsContent/PolitiFact_Fake_1-Webpage.json"


@pytest.mark.parametrize(
    ("writer", "name", "content", "cause"),
    [
        (write_weibo, "Weibo/100.json", '[{"id": 1', r"100\.json is damaged"),
        (write_weibo, "Weibo/100.json", "[]", r"100\.json is damaged"),
        (write_weibo, "Weibo/100.json", '{"id": 1}', r"100\.json is damaged"),
        (write_weibo, "Weibo/100.json", '["月亮"]'.encode("gbk"), "not UTF-8"),
        (write_weibo, "Weibo.txt", "eid:100\tlabel:2\t100", "label:0 or label:1"),
        (write_weibo, "Weibo.txt", "eid:100 label:0\neid:100 label:1", "different content"),
        (write_weibo, "Weibo.txt", "", r"Weibo\.txt is empty"),
        (write_twitter15, "label.txt", "\r\n", r"label\.txt is empty"),
        (write_twitter15, "source_tweets.txt", "\uff11\tan owl", "an id, a tab"),
        (write_weibo, "Weibo", None, "with the Weibo folder"),
        (write_fakenewsnet, SHARES, "0\t1\t1", "article 0, but News.txt lists numbers 1 to 2"),
        (write_fakenewsnet, SHARES, "1\t3\t1", "user 3, but User.txt"),
        (write_fakenewsnet, SHARES, "1\t1\t999999999", "three numbers"),
        (write_fakenewsnet, "Data/PolitiFact/User.txt", None, "needs User.txt"),
        (write_fakenewsnet, PAGE, "[]", r"Webpage\.json is damaged"),
    ],
)
def test_a_damaged_or_missing_part_is_named(tmp_path, writer, name, content, cause):
    part = writer(tmp_path / "set") / name
    part.rename(tmp_path / "removed") if content is None else write(part, content)
    with pytest.raises(UserError, match=cause):
        gdmfn.load(tmp_path / "set")


@pytest.mark.realdata
def test_weibos_original_layout_agrees_with_its_tables(real_data):
    dataset = gdmfn.load(real_data / "weibo" / "raw-layout-sample.tar.xz")
    assert (len(dataset), dataset.posts.height) == (40, 4171)
    ids = dataset.articles["id"].implode()
    articles = pl.read_parquet(real_data / "weibo" / "articles.parquet")
    articles = articles.filter(pl.col("id").is_in(ids)).sort("id")
    posts = pl.scan_parquet(real_data / "weibo" / "posts.parquet")
    posts = (
        posts.filter(pl.col("article_id").is_in(ids))
        .collect()
        .sort("article_id", maintain_order=True)
    )
    trimmed = pl.col("text").str.strip_chars().replace("", None)
    assert dataset.articles.select(articles.columns).equals(articles.with_columns(trimmed))
    timeline = "article_id", "time"
    assert dataset.posts.select(*timeline, "text").equals(posts.select(*timeline, trimmed))
    earliest = posts.sort("time", maintain_order=True).unique("user_id", keep="first")
    profiles = earliest.drop(*timeline, "user_id", "text")
    assert sorted(dataset.users.select(profiles.columns).rows()) == sorted(profiles.rows())


@pytest.mark.realdata
def test_politifacts_published_counts(real_data):
    dataset = gdmfn.load(real_data / "politifact.tar.xz")
    assert dataset.labels == {"fake": 120, "real": 120}
    assert (dataset.engagements.nnz, dataset.users.height) == (32791, 23865)
    assert (dataset.posts.height, dataset.articles["text"].null_count()) == (37259, 2)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("parts", "count"),
    [(["training"], 900), (["dev"], 364), (["test"], 612), (["training", "dev"], 1115)],
)
def test_checkthats_published_counts(real_data, parts, count):
    dataset = gdmfn.load(*(next(real_data.glob(f"checkthat2022/*{part}*")) for part in parts))
    assert (sum(dataset.labels.values()), len(dataset.labels)) == (count, 4)
    assert not dataset.numbered
