import shutil
from pathlib import Path

import pytest

import gdmfn
from gdmfn import UserError
from gdmfn.data import limits
from tests.invented import write, write_pheme, write_twitter15


@pytest.mark.parametrize("nine_events", [False, True])
@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_pheme_reads_alike_in_both_layouts_however_packed(tmp_path, nine_events, packing):
    path = write_pheme(tmp_path / "pheme", nine_events)
    if packing:
        path = shutil.make_archive(tmp_path / "packed", packing, path)
    dataset = gdmfn.load(path)
    assert dataset.articles.select("id", "text", "label", "group").rows() == [
        ("20", "The moon is up", "non-rumour", "moonfall"),
        ("900000000000000001", "The moon fell", "rumour", "moonfall"),
    ]
    assert dataset.posts.select("user_id", "delay", "is_source").rows() == [
        ("2", 0, True),
        ("1", 0, True),
        ("2", 1800, False),
    ]
    assert dataset.users.select("followers_count", "verified").rows() == [(7, True)] * 2
    assert dataset.notes == ("Merged tweets that a thread holds twice: 1.",)


def test_an_archive_is_known_by_its_content_when_its_name_has_the_wrong_compression(tmp_path):
    packed = Path(shutil.make_archive(tmp_path / "a", "gztar", write_pheme(tmp_path / "pheme")))
    assert len(gdmfn.load(packed.rename(tmp_path / "a.tar.bz2"))) == 2


def test_twitter15_merges_repeated_lines_and_keeps_users_seen_only_as_parents(tmp_path):
    dataset = gdmfn.load(write_twitter15(tmp_path / "twitter15"))
    assert dataset.labels == {"false": 1, "true": 1}
    assert dataset.notes == ("Merged lines that a tree holds twice: 1.",)
    assert dataset.texts[0] == '"otters" run the café 🦦'
    assert sorted(dataset.posts.select("article_id", "user_id", "delay", "is_source").rows()) == [
        ("100", "1", 0, True),
        ("100", "2", 90, False),
        ("100", "3", 0, False),
        ("100", "9", 30, False),
        ("200", "2", 0, True),
    ]


def test_twitter15_and_16_together_keep_one_copy_of_a_shared_thread(tmp_path):
    write_twitter15(tmp_path / "both" / "twitter15")
    write_twitter15(tmp_path / "both" / "twitter16", label="unverified")
    dataset = gdmfn.load(tmp_path / "both")
    assert (dataset.labels, dataset.posts.height) == ({"false": 1, "true": 1}, 5)
    assert "more than one set" in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n\n", "is empty"),
        ("a.csv", b"id,text\n", "no articles"),
        ("a.zip", b"", "is empty"),
        ("a.zip", b"PK not really", "damaged"),
        ("a.tar.xz", b"not an archive", "damaged"),
        ("a.parquet", b"PAR1 not really", "damaged"),
        ("a.pdf", b"%PDF", "not a format"),
        ("a.csv", b"when,verdict\n3,y\n", "no text.*when, verdict"),
        ("a.csv", b"article_id,user_id\n1,2\n", "no table of articles"),
        ("a.csv", b"text,text\nx,y\n", "two columns named 'text'"),
        ("a.csv", b"text,label\nx,y\none, two,z\n", "Line 3 .* 3 cells"),
        ("a.csv", b'text,label\n"open,y\nx,z\n', "Line 2 .* quotation mark"),
        ("a.csv", b"text,published\nx,01/02/2024\n", "day or the month"),
        ("label.txt", b"true:1\n", "source_tweets.txt"),
        ("source_tweets.txt", b"no id here\n", "an id, a tab"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        gdmfn.load(write(tmp_path / name, content))


def test_a_damaged_tweet_is_named(tmp_path):
    write(write_pheme(tmp_path / "p") / "moonfall/non-rumours/20/reactions/5.json", "{cut")
    with pytest.raises(UserError, match=r"5\.json is damaged"):
        gdmfn.load(tmp_path / "p")


@pytest.mark.parametrize("packing", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_cut_short_is_never_read_as_a_smaller_dataset(tmp_path, packing):
    path = Path(shutil.make_archive(tmp_path / "a", packing, write_pheme(tmp_path / "pheme")))
    whole = path.read_bytes()
    used = len(whole.rstrip(b"\0")) if packing == "tar" else len(whole) - 10
    for length in range(512 if packing == "tar" else 64, used, 512 if packing == "tar" else 64):
        with pytest.raises(UserError, match="damaged"):
            gdmfn.load(write(path, whole[:length]))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_FILES"])
@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, packing):
    path = shutil.make_archive(tmp_path / "a", packing, write_pheme(tmp_path / "pheme"))
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UserError, match="too large"):
        gdmfn.load(path)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("pheme.tar.xz", (5802, 49345)),
        ("twitter15.tar.xz", (1490, 480987)),
        ("weibo", (4513, 1663407)),
    ],
)
def test_the_published_counts(real_data, file, counts):
    dataset = gdmfn.load(real_data / file)
    assert (len(dataset), dataset.users.height) == counts
