"""Files in which a row is a post: flat tables, and exports from twarc and Zeeschuimer."""

import pytest

import gdmfn
from gdmfn import UserError
from tests.data.files import counts, write_columns, write_lines
from tests.invented import write

FLAT = """Username,Link,Message,Created,Followers,permalink
otter,https://www.Owl.example/ferry/?utm_source=x#top,Is this so?,2001-04-01 10:30,5,https://x.example/a/status/1
owl,http://owl.example/ferry,Otters took the ferry,2001-04-01 10:00,,https://x.example/a/status/2
owl,owl.example/ferry?page=2&fbclid=9,Read on,,,https://x.example/a/status/3
,https://owl.example/bridge,The bridge sings,,,https://x.example/a/status/4
@Otter,,Only my own words,,,https://x.example/a/status/5
otter,,,,,https://x.example/a/status/6
"""


def test_each_link_is_an_article_and_posts_that_lack_a_field_are_kept(tmp_path):
    dataset = gdmfn.load(write(tmp_path / "a.csv", FLAT))
    assert dataset.articles.select("id", "text").rows() == [
        ("owl.example/ferry", "Otters took the ferry"),
        ("owl.example/ferry?page=2", "Read on"),
        ("owl.example/bridge", "The bridge sings"),
        ("post-5", "Only my own words"),
    ]
    assert dataset.connected.tolist() == [True, True, False, True]
    assert dataset.posts["delay"].to_list()[:2] == [1800, 0]
    assert dataset.users.select("id", "followers_count", "url").rows() == [
        ("owl", None, None),
        ("otter", 5, None),
    ]
    assert counts(dataset, "posts") == (5, 0, 1)


LINKS = [f"https://owl.example/{name}" for name in "aabbcc"]


def test_a_title_and_a_label_belong_to_the_link(tmp_path):
    labels = ["Fake", "fake ", "", "real", "real", "fake"]
    table = {"url": LINKS, "user": "uvuvuv", "title": "AABBCC", "text": "pqrstu", "label": labels}
    dataset = gdmfn.load(write_columns(tmp_path / "a.csv", **table))
    assert dataset.articles.select("title", "text", "label").rows() == [
        ("A", None, "Fake"),
        ("B", None, "real"),
        ("C", None, None),
    ]
    assert dataset.posts["text"].to_list() == [*"pqrstu"]


def test_a_body_that_its_posts_repeat_is_the_articles(tmp_path):
    table = {"url": LINKS, "user": "uvuvuv", "title": "AABBCC", "text": "ppqqrr"}
    dataset = gdmfn.load(write_columns(tmp_path / "a.csv", **table))
    assert dataset.articles["text"].to_list() == [*"pqr"]


def test_links_and_users_alone_or_beside_the_articles(tmp_path):
    shares = write_columns(tmp_path / "shares.csv", link=LINKS, author="uvuwxy")
    assert gdmfn.load(shares).texts.to_list() == LINKS[::2]
    articles = write_columns(tmp_path / "a.csv", id=[7, 8], title="AB", url=LINKS[1:3])
    dataset = gdmfn.load(articles, shares)
    assert dataset.articles["id"].to_list() == ["7", "8", "owl.example/c"]
    assert dataset.connected.tolist() == [True, True, False]


def test_articles_and_posts_that_were_joined_into_one_table(tmp_path):
    table = {"article_id": "112", "title": "AAB", "label": "xxy", "user_id": "uvu"}
    dataset = gdmfn.load(write_columns(tmp_path / "a.csv", **table))
    assert (dataset.labels, dataset.posts.height) == ({"x": 1, "y": 1}, 3)


def test_bylines_and_posts_labelled_one_by_one_stay_articles(tmp_path):
    scrape = write_columns(tmp_path / "a.csv", title="ABC", url=LINKS[::2], author="uuv")
    assert gdmfn.load(scrape).posts.is_empty()
    assert gdmfn.load(scrape, columns={"user_id": "author"}).connected.sum() == 2
    table = {"text": "pqrstu", "url": LINKS, "user": "uvuvuv", "label": "xyxyxy"}
    assert gdmfn.load(write_columns(tmp_path / "b.csv", **table)).labels == {"x": 3, "y": 3}


def test_accounts_and_their_own_addresses_are_no_text(tmp_path):
    own = [f"https://x.example/owl/posts/{number}" for number in range(3)]
    with pytest.raises(UserError, match="no text"):
        gdmfn.load(write_columns(tmp_path / "a.csv", account_id="112", url=own))


def v2(id_, user, text, retweets=None):
    tweet = {"id": id_, "author_id": user, "text": text, "created_at": "2001-04-01T10:00:00.000Z"}
    references = {"referenced_tweets": [{"type": "retweeted", "id": retweets}]} if retweets else {}
    return tweet | references | {"public_metrics": {"retweet_count": 9}}


ORIGINAL = v2("1", "a", "Otters &amp; owls take the ferry")
OWL = {"id": "b", "username": "owl", "public_metrics": {"following_count": 3}}
TWEETS = [
    v2("2", "b", "RT @a: Otters…", "1"),
    v2("3", "b", "Mine"),
    v2("5", "c", "RT @d: Go…", "4"),
]


@pytest.mark.parametrize("flattened", [False, True])
def test_twarc_gives_retweets_their_full_original(tmp_path, flattened):
    lines = [{"data": TWEETS, "includes": {"tweets": [ORIGINAL], "users": [OWL]}}]
    lines += [{"data": TWEETS[1:2], "includes": {"users": [OWL]}}, {"meta": {"result_count": 0}}]
    if flattened:
        first = TWEETS[0] | {"referenced_tweets": [ORIGINAL | {"type": "retweeted"}]}
        lines = [one | {"__twarc": {}, "author": OWL} for one in (first, *TWEETS[1:], TWEETS[1])]
    dataset = gdmfn.load(write_lines(tmp_path / "a.jsonl", lines))
    assert dataset.articles.select("id", "text", "shares").rows() == [
        ("3", "Mine", 9),
        ("1", "Otters & owls take the ferry", 9),
        ("4", "Go…", None),
    ]
    assert dataset.posts.select("article_id", "user_id", "is_source").rows() == [
        ("3", "b", True),
        ("1", "a", True),
        ("1", "b", False),
        ("4", "c", False),
    ]
    assert dataset.users.select("screen_name", "friends_count").row(0) == ("owl", 3)
    assert (dataset.platform, counts(dataset, "posts")) == ("twitter", (4, 1, 0))


def test_zeeschuimer_with_a_retweet_a_long_post_and_a_deleted_one(tmp_path):
    def post(id_, user, **legacy):
        author = {"rest_id": user, "core": {"screen_name": user}, "legacy": {"followers_count": 7}}
        return {"rest_id": id_, "legacy": legacy, "core": {"user_results": {"result": author}}}

    long = post("1", "a", full_text="Cut…")
    long["note_tweet"] = {"note_tweet_results": {"result": {"text": "Cut no more"}}}
    retweet = post("2", "b", full_text="RT", retweeted_status_result={"result": {"tweet": long}})
    posts = [post("3", "b", full_text="月亮"), retweet, {"__typename": "TweetTombstone"}]
    lines = [{"source_platform": "twitter.com", "data": one} for one in posts]
    dataset = gdmfn.load(write_lines(tmp_path / "a.ndjson", lines))
    as_a_list = gdmfn.load(write_lines(tmp_path / "a.json", [lines]))
    assert as_a_list.fingerprint == dataset.fingerprint
    assert (dataset.texts.to_list(), dataset.connected.all()) == (["月亮", "Cut no more"], True)
    assert dataset.users.select("screen_name", "followers_count").row(0) == ("b", 7)
    assert counts(dataset, "posts") == (3, 0, 1)


def test_zeeschuimer_from_another_site_is_a_table(tmp_path):
    lines = [
        {"source_platform": "tiktok.com", "source_url": "https://feed.example/", "data": data}
        for data in ({"desc": "Otters on the ferry"}, {"desc": "An owl votes"})
    ]
    dataset = gdmfn.load(write_lines(tmp_path / "a.ndjson", lines))
    assert dataset.columns_read == {"a.ndjson": {"text": "data.desc"}}


def test_a_damaged_export_is_named(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [{"__twarc": {}, "data": [{"text": "no id"}]}])
    with pytest.raises(UserError, match=r"a\.jsonl is damaged"):
        gdmfn.load(path)
