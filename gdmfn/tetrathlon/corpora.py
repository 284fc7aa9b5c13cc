"""The labelled corpora: where each is published, and how its files become texts and answers."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from io import StringIO

import polars as pl

from gdmfn.data.sources import SourceFile

Files = dict[str, SourceFile]
# Rows of (text, answer, unit). A unit's texts stay in one part; "test" is the published test part.
Rows = list[tuple[str, str, str]]


@dataclass(frozen=True)
class Corpus:
    task: str
    urls: tuple[str, ...]
    read: Callable[[Files], Rows]
    test_share: float = 0.2


def _lines(file: SourceFile) -> list[str]:
    return [line.strip() for line in file.text().strip().split("\n")]


def _table(file: SourceFile, separator: str = ",") -> pl.DataFrame:
    return pl.read_csv(StringIO(file.text()), separator=separator, infer_schema=False)


def _clickbait(files: Files) -> Rows:
    rows = []
    for answer, name in (("clickbait", "clickbait_data"), ("not clickbait", "non_clickbait_data")):
        packed = files[f"{name}.gz"]
        unpacked = replace(packed, read=partial(gzip.decompress, packed.read()))
        rows += [(line, answer, line) for line in _lines(unpacked)]
    return rows


def _phrasebank(files: Files) -> Rows:
    lines = (line.rpartition("@") for line in _lines(files["Sentences_50Agree.txt"]))
    return [(text, answer, text) for text, _, answer in lines]


def _basil(files: Files) -> Rows:
    """Three outlets cover each story, often with the same quotes, so the story is the unit."""
    rows = []
    for name in (name for name in files if name.endswith("_ann.json")):
        notes = json.loads(files[name].read())["phrase-level-annotations"]
        article = json.loads(files[name.replace("_ann", "")].read())
        biased = {note["id"] for note in notes}
        sentences = [one for paragraph in article["body-paragraphs"] for one in paragraph]
        rows += [
            (text, "biased" if f"p{index}" in biased else "not biased", article["triplet-uuid"])
            for index, text in enumerate(sentences)
        ]
    return rows


def _wikipedia_comments(files: Files) -> Rows:
    tables = [
        _table(files[name]).select("text", "label").drop_nulls() for name in ("gc.csv", "gn.csv")
    ]
    answers = {"0": "not toxic", "1": "toxic"}
    return [(text, answers[label], text) for text, label in pl.concat(tables).rows()]


def _babe(files: Files) -> Rows:
    table = _table(files["final_labels_SG2.csv"], ";").select("text", "label_bias")
    answers = {"Biased": "biased", "Non-biased": "not biased"}
    return [(text, answers[label], text) for text, label in table.rows() if label in answers]


def _newsmtsc(files: Files) -> Rows:
    """Its labels are about people named in a sentence: only sentences where they agree are kept."""
    rows, answers = [], {2: "negative", 4: "neutral", 6: "positive"}
    for name in ("train.jsonl", "devtest_rw.jsonl"):
        for record in map(json.loads, _lines(files[name])):
            text, polarities = (
                record["sentence_normalized"],
                {t["polarity"] for t in record["targets"]},
            )
            if len(polarities) == 1:
                rows.append((text, answers[polarities.pop()], "test" if "test" in name else text))
    return rows


def _tweeteval(files: Files, part: str, answers: tuple[str, ...], unit: str = "") -> Rows:
    pairs = zip(_lines(files[f"{part}_text.txt"]), _lines(files[f"{part}_labels.txt"]), strict=True)
    return [(text, answers[int(label)], unit or text) for text, label in pairs]


def _offensive_tweets(files: Files) -> Rows:
    answers = "not toxic", "toxic"
    return _tweeteval(files, "train", answers) + _tweeteval(files, "val", answers, "test")


def _sentiment_tweets(files: Files) -> Rows:
    return _tweeteval(files, "val", ("negative", "neutral", "positive"))


def _chinese_reviews(files: Files) -> Rows:
    table = _table(files["ChnSentiCorp_htl_all.csv"]).select("review", "label").drop_nulls()
    answers = {"0": "negative", "1": "positive"}
    return [(text, answers[label], text) for text, label in table.rows()]


def _github(repository: str, folder: str, *names: str) -> tuple[str, ...]:
    return tuple(f"https://github.com/{repository}/raw/HEAD/{folder}/{name}" for name in names)


_TWEETEVAL_FILES = "val_text.txt", "val_labels.txt", "train_text.txt", "train_labels.txt"
CORPORA = {
    "clickbait": Corpus(
        "clickbait",
        _github(
            "bhargaviparanjape/clickbait", "dataset", "clickbait_data.gz", "non_clickbait_data.gz"
        ),
        _clickbait,
    ),
    "financial_phrasebank": Corpus(
        "sentiment",
        (
            "https://huggingface.co/datasets/takala/financial_phrasebank/resolve/main/data/"
            "FinancialPhraseBank-v1.0.zip",
        ),
        _phrasebank,
    ),
    "basil": Corpus("bias", ("https://github.com/launchnlp/BASIL/archive/HEAD.zip",), _basil),
    "toxicity": Corpus(
        "toxicity",
        _github("ipavlopoulos/context_toxicity", "data/CAT_LARGE", "gc.csv", "gn.csv"),
        _wikipedia_comments,
    ),
    "babe": Corpus(
        "bias",
        _github(
            "Media-Bias-Group/Neural-Media-Bias-Detection-Using-Distant-Supervision-With-BABE",
            "data",
            "final_labels_SG2.csv",
        ),
        _babe,
    ),
    "newsmtsc": Corpus(
        "sentiment",
        _github(
            "fhamborg/NewsMTSC",
            "NewsSentiment/controller_data/datasets/NewsMTSC-dataset",
            "NewsMTSC-dataset.zip",
        ),
        _newsmtsc,
        test_share=0,
    ),
    "tweeteval_offensive": Corpus(
        "toxicity",
        _github("cardiffnlp/tweeteval", "datasets/offensive", *_TWEETEVAL_FILES),
        _offensive_tweets,
        test_share=0,
    ),
    "tweeteval_sentiment": Corpus(
        "sentiment",
        _github("cardiffnlp/tweeteval", "datasets/sentiment", *_TWEETEVAL_FILES[:2]),
        _sentiment_tweets,
        test_share=0.25,
    ),
    "chnsenticorp": Corpus(
        "sentiment",
        _github(
            "SophonPlus/ChineseNlpCorpus",
            "datasets/ChnSentiCorp_htl_all",
            "ChnSentiCorp_htl_all.csv",
        ),
        _chinese_reviews,
    ),
}
