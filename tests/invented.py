"""Invented files in the shapes of the real ones."""

import gzip
import json
import string
from dataclasses import replace

import numpy as np
import polars as pl

QUICK = {"members": 2, "epochs": 6, "split": "kfold"}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def relabelled(dataset, labels):
    labels = pl.Series(list(labels), dtype=pl.String)
    return replace(dataset, articles=dataset.articles.with_columns(label=labels))


def write_tables(folder, dataset):
    paths = folder / "articles.csv", folder / "posts.csv"
    dataset.articles.write_csv(paths[0])
    dataset.posts.select("article_id", "user_id", "time", "text").write_csv(paths[1])
    return paths


def write_pheme(root, nine_events=False):
    def tweet(id_, user, minute, text):
        profile = {"id": user, "screen_name": f"owl{user}", "followers_count": 7, "verified": True}
        time = f"Sun Apr 01 10:{minute:02}:00 +0000 2001"
        return json.dumps({"id": id_, "text": text, "created_at": time, "user": profile})

    event = root / ("moonfall-all-rnr-threads" if nine_events else "moonfall")
    source = "source-tweets" if nine_events else "source-tweet"
    big = 900000000000000001
    first, second = event / "rumours" / str(big), event / "non-rumours" / "20"
    write(first / source / f"{big}.json", tweet(big, 1, 0, "The moon fell"))
    write(first / "reactions" / f"{big}.json", tweet(big, 1, 0, "The moon fell"))
    write(first / "reactions" / "11.json", tweet(11, 2, 30, "Did it?"))
    write(second / source / "20.json", tweet(20, 2, 5, "The moon is up"))
    if nine_events:
        write(first / "annotation.json", "{}")
        write(first / "structure.json", "{}")
        write(first / source / f"._{big}.json", b"\x00\x05\x16\x07")
    return root


def write_twitter15(root, label="false"):
    write(root / "label.txt", f"{label}:100\r\ntrue:200\r\n")
    write(root / "source_tweets.txt", '100\t"otters" run the café 🦦\r\n200\tthe bridge sings\r\n')
    root_line = "['ROOT', 'ROOT', '0.0']->['1', '100', '0.0']\r\n"
    reply = "['1', '100', '0.0']->['2', '100', '1.5']\r\n"
    early = "['9', '100', '0.5']->['3', '101', '-4.0']\r\n"
    write(root / "tree" / "100.txt", root_line + reply + reply + early)
    write(root / "tree" / "200.txt", "['ROOT', 'ROOT', '0.0']->['2', '200', '0.0']\r\n")
    return root


CUES = {
    "clickbait": "wow", "not clickbait": "council", "positive": "good", "neutral": "table",
    "negative": "bad", "biased": "radical", "not biased": "stated", "toxic": "idiot",
    "not toxic": "friend",
}  # fmt: skip


def write_transformer(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    question_words = "is this sentence or not clickbait positive neutral negative biased toxic"
    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *question_words.split(), *CUES.values()]
    words += [*letters, *(f"##{letter}" for letter in letters), *".,?!@"]
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=320,
        initializer_range=0.1,
    )
    BertModel(config).save_pretrained(folder)
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


def write_corpora(root):
    """Every corpus, with texts whose answer one word gives away."""
    rng = np.random.default_rng(0)

    def texts(*answers, count=120):
        chosen = [index % len(answers) for index in range(count)]
        return [(f"{CUES[answers[k]]} {rng.integers(10**6)}", k) for k in chosen]

    for name, answer in (("clickbait", "clickbait"), ("non_clickbait", "not clickbait")):
        lines = "\n\n".join(text for text, _ in texts(answer))
        write(root / "clickbait" / f"{name}_data.gz", gzip.compress(lines.encode()))
    moods = "negative", "neutral", "positive"
    lines = "\n".join(f"{text}@{moods[k]}" for text, k in texts(*moods))
    write(root / "financial_phrasebank" / "Sentences_50Agree.txt", lines)
    for story in range(10):
        rows = texts("not biased", "biased", count=12)
        paragraphs = [[text for text, _ in rows[:5]], [text for text, _ in rows[5:]]]
        article = {"triplet-uuid": f"story{story}", "body-paragraphs": paragraphs}
        notes = {"phrase-level-annotations": [{"id": f"p{n}"} for n in range(1, 12, 2)]}
        write(root / "basil" / "articles" / f"{story}_1.json", json.dumps(article))
        write(root / "basil" / "annotations" / f"{story}_1_ann.json", json.dumps(notes))
    for name in ("gc", "gn"):
        lines = "\n".join(f"{text},{k},0.9" for text, k in texts("not toxic", "toxic"))
        write(root / "toxicity" / f"{name}.csv", f"text,label,api\n{lines}")
    lines = "\n".join(f"{k},{text}" for text, k in texts("negative", "positive"))
    write(root / "chnsenticorp" / "ChnSentiCorp_htl_all.csv", f"label,review\n{lines}\n0,")
    names = "Non-biased", "Biased"
    lines = "\n".join(f"{text};{names[k]}" for text, k in texts("not biased", "biased"))
    write(
        root / "babe" / "final_labels_SG2.csv", f"\ufefftext;label_bias\n{lines}\nhm;No agreement"
    )
    for name in ("train", "devtest_rw"):
        records = [
            json.dumps({"sentence_normalized": text, "targets": [{"polarity": 2.0 + 2 * k}]})
            for text, k in texts(*moods)
        ]
        write(root / "newsmtsc" / f"{name}.jsonl", "\n".join(records))
    for corpus, answers in (("offensive", ("not toxic", "toxic")), ("sentiment", moods)):
        for part in ("train", "val"):
            rows, folder = texts(*answers), root / f"tweeteval_{corpus}"
            write(folder / f"{part}_text.txt", "\n".join(text for text, _ in rows))
            write(folder / f"{part}_labels.txt", "\n".join(str(k) for _, k in rows))
    return root
