"""Tetrathlon beside a plain transformers loop, on a dataset's posts; and the wait for one article.

python -m benchmarks.tetrathlon_speed PATH [POSTS [DEVICE]]
"""

import sys
import time

import numpy as np
import torch
from transformers import PreTrainedTokenizerFast

import gdmfn
from gdmfn.devices import fast_precision
from gdmfn.tetrathlon.evidence import evidence
from gdmfn.tetrathlon.folders import SHIPPED
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS, prepare
from gdmfn.tetrathlon.reader import Reader, open_reader
from gdmfn.tetrathlon.weights import load_network


@torch.inference_mode()
def plain_loop(texts: list[str], device: str) -> tuple[np.ndarray, float]:
    """The same weights in float32, in batches of 32, in file order. Loading is not timed."""
    network = load_network(SHIPPED).to(device)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(SHIPPED / "tokenizer.json"), pad_token="[PAD]"
    )
    answers, start = [], time.perf_counter()
    for question in QUESTIONS.values():
        asked = tokenizer(question.text)
        spans = [question.span(answer) for answer in question.answers]
        firsts = [asked.char_to_token(begin) for begin, _ in spans]
        lasts = [asked.char_to_token(end - 1) for _, end in spans]
        for at in range(0, len(texts), 32):
            part = [prepare(text) or " " for text in texts[at : at + 32]]
            batch = tokenizer(
                [question.text] * len(part),
                part,
                padding=True,
                return_token_type_ids=True,
                return_tensors="pt",
            )
            logits = network.head(network.encoder(**batch.to(device)).last_hidden_state)
            answers += (logits[:, firsts, 0] + logits[:, lasts, 1]).argmax(1).tolist()
    return np.reshape(answers, (len(TASKS), -1)).T, time.perf_counter() - start


def compare(texts: list[str], device: str) -> None:
    gdmfn.ask(texts[:32], device=device)
    start = time.perf_counter()
    results = gdmfn.ask(texts, device=device)
    seconds = time.perf_counter() - start
    ours = [[QUESTIONS[t].answers.index(one[t]["answer"]) for t in TASKS] for one in results]
    theirs, plain_seconds = plain_loop(texts, device)
    print(
        f"{len(texts):,} posts, four questions each, in {fast_precision(device)}: "
        f"{len(texts) / seconds:.0f} a second against {len(texts) / plain_seconds:.0f}, "
        f"{plain_seconds / seconds:.1f} times; {np.mean(theirs == ours):.2%} of answers the same"
    )


def time_article(reader: Reader, name: str, text: str, replies: list[str]) -> None:
    """All that the Article page asks of the model when it opens."""
    start = time.perf_counter()
    evidence(reader, reader.read([text])[0], "bias")
    reader.read(replies)
    print(f"{name}: {time.perf_counter() - start:.2f} s")


def main(path: str, count: str = "3000", device: str = "cpu") -> None:
    dataset = gdmfn.load(path)
    posts = dataset.posts.drop_nulls("text")
    compare(posts["text"].head(int(count)).to_list(), device)
    reader = open_reader(device=device)
    threads = posts.group_by("article_id").agg("text").sort("article_id")["text"].to_list()
    threads.sort(key=len)
    for name, thread in (("median", threads[len(threads) // 2]), ("longest", threads[-1][:101])):
        time_article(reader, f"{name} thread, {len(thread)} posts", thread[0], thread[1:])
    time_article(reader, "30 sentences", "\n".join(dataset.texts.head(30)), [])


if __name__ == "__main__":
    main(*sys.argv[1:])
