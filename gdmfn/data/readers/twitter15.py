"""Twitter15 and Twitter16 (Ma, Gao and Wong 2017).

label.txt            label:id
source_tweets.txt    id<tab>text
tree/<id>.txt        ['user', 'tweet', 'minutes']->['user', 'tweet', 'minutes']
"""

from collections import defaultdict

import polars as pl

from gdmfn.data import limits
from gdmfn.data.account import Account
from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import Dataset
from gdmfn.data.readers.lines import lines_of, matched
from gdmfn.data.readers.tweets import TWEET_ADDRESS
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_LABEL = r"^(?<label>[^:]+):\s*(?<id>[0-9]+)$"
_SOURCE = r"^(?<id>[0-9]+)(?:\s+(?<text>.*))?$"
_NODE = r"\['(?<user_id>[^']*)',\s*'(?<tweet>[^']*)',\s*'(?<minutes>-?[\d.]+)'\]"
_ROOT = r"(?i)^\['root'"
_EDGE = r"^(?<parent>\[.*\])\s*->\s*(?<child>\[.*\])$"


def recognises(file: SourceFile) -> bool:
    return file.path.name in ("label.txt", "source_tweets.txt")


def uses(file: SourceFile) -> bool:
    return recognises(file) or (file.path.parent.name == "tree" and file.path.suffix == ".txt")


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    folders = sorted({file.path.parent for file in files if recognises(file)})
    limits.check_count("The import", len(folders), limits.MAX_TABLES, "tables")
    inside = defaultdict(list)
    for file in filter(uses, files):
        inside[file.path.parent].append(file)
    articles, posts, account = [], [], Account()
    for index, folder in enumerate(folders):
        progress.report("Reading reply trees", index / len(folders))
        origin = pl.lit(index).alias("origin")
        articles.append(_articles(inside[folder]).with_columns(origin))
        posts.append(_posts(inside[folder / "tree"], account).with_columns(origin))
    all_articles, all_posts = pl.concat(articles), pl.concat(posts)
    if len(folders) > 1:
        names = " and ".join(folder.name for folder in folders)
        account.notes.append(f"Read {names} as one dataset.")
        # The sets overlap, and do not always agree: the first one's copy of a thread stands.
        first = pl.col("origin") == pl.col("origin").first().over("id")
        all_articles = all_articles.filter(first)
        repeats = sum(map(len, articles)) - all_articles.height
        account.merged("articles", "threads in more than one set, as the first has them", repeats)
        kept = all_articles.select("origin", article_id="id")
        all_posts = all_posts.join(kept, ["origin", "article_id"], "semi", maintain_order="left")
        account.merged("posts", "the posts of those", sum(map(len, posts)) - all_posts.height)
    return assemble(all_articles, all_posts, "twitter", account)


def _articles(files: list[SourceFile]) -> pl.DataFrame:
    beside = {file.path.name: file for file in files}
    if "source_tweets.txt" not in beside:
        raise UserError("label.txt needs source_tweets.txt beside it. Import their whole folder.")
    texts = matched(lines_of([beside["source_tweets.txt"]]), _SOURCE, "an id, a tab and the text")
    label_files = [beside["label.txt"]] if "label.txt" in beside else []
    labels = matched(lines_of(label_files), _LABEL, "label:id")
    # An id that both files repeat makes a row for every pair.
    copies = texts["id"].value_counts().join(labels["id"].value_counts(), "id")
    pairs = int((copies["count"].cast(pl.Int64) * copies["count_right"]).sum())
    limits.check_shape("label.txt", pairs, 4, sum(file.size for file in files))
    return (
        texts.select("id", "text")
        .join(
            labels.select("id", "label"), "id", "full", coalesce=True, maintain_order="left_right"
        )
        .with_columns(url=pl.format(TWEET_ADDRESS, "id"))
    )


def _posts(trees: list[SourceFile], account: Account) -> pl.DataFrame:
    expected = "['user', 'tweet', 'minutes']->['user', 'tweet', 'minutes']"
    edges = matched(lines_of(trees), _EDGE, expected)
    account.merged("posts", "lines that a tree holds twice", len(edges) - edges.n_unique())
    # Some users appear only as a parent.
    nodes = (
        edges.select(
            "file",
            node=pl.concat_list("child", "parent"),
            is_source=pl.col("parent").str.contains(_ROOT),
        )
        .explode("node")
        .filter(~pl.col("node").str.contains(_ROOT))
        .group_by("file", "node", maintain_order=True)
        .agg(pl.col("is_source").any())
    )
    return matched(nodes.rename({"node": "line"}), _NODE, expected).select(
        "user_id",
        "is_source",
        article_id=pl.col("file").str.strip_suffix(".txt"),
        delay=pl.col("minutes").cast(pl.Float64, strict=False) * 60,
    )
