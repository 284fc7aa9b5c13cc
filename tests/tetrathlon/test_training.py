import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch

import gdmfn
from gdmfn import UserError
from gdmfn.language.pretrained import open_pretrained
from gdmfn.progress import Progress
from gdmfn.tetrathlon import training
from gdmfn.tetrathlon.corpora import CORPORA
from gdmfn.tetrathlon.examples import Library
from gdmfn.tetrathlon.folders import fingerprint
from gdmfn.tetrathlon.lessons import draw_lessons
from gdmfn.tetrathlon.network import AnswerNetwork
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS
from gdmfn.tetrathlon.recipes import RECIPES
from gdmfn.tetrathlon.weights import load_network, save_network
from tests.invented import CUES, QUICK


def new_network(tiny_model):
    tokenizer, encoder = open_pretrained(tiny_model, "--base")
    return AnswerNetwork(encoder, tokenizer.backend_tokenizer).eval()


def test_every_corpus_gives_each_text_its_answer_and_one_part(library):
    examples = library.examples(CORPORA)
    for task, text, answer in examples.select("task", "text", "answer").rows():
        assert text.split()[0] == CUES[QUESTIONS[task].answers[answer]]
    assert examples.select("corpus", "part").n_unique() == 3 * len(CORPORA)
    assert examples.select("text", "part").n_unique() == examples["text"].n_unique()
    assert all(count % 12 == 0 for count in examples.filter(corpus="basil")["part"].unique_counts())


def test_the_papers_recipe_draws_every_task_and_answer_equally(library):
    recipe = RECIPES["paper"]
    rare = library.examples(recipe.draws).filter(part="train")[::3]
    lessons = draw_lessons(recipe, rare)
    for (task,), rows in lessons.group_by("task"):
        count = len(QUESTIONS[task].answers)
        assert rows["target"].to_numpy().sum(0)[:count] == pytest.approx(6400 / count, abs=1)


def test_an_answers_score_is_its_span_of_the_question(tiny_model):
    network, question = new_network(tiny_model), QUESTIONS["clickbait"]
    pair = open_pretrained(tiny_model, "--base")[0](question.text, "wow", return_tensors="pt")
    assert pair.tokens()[4:8] == ["clickbait", "or", "not", "clickbait"]
    start, end = network.head(network.encoder(**pair).last_hidden_state)[0].T.tolist()
    prompts = network.prompts(["clickbait", "bias"], ["wow", "a longer text pads the first"])
    expected = [start[4] + end[4], start[6] + end[7], -1e4]
    assert network.read(prompts)[0] == pytest.approx(expected, abs=1e-4)


def test_eight_bit_weights_give_nearly_the_same_logits(tiny_model, tmp_path):
    network = new_network(tiny_model)
    save_network(network, tmp_path, {})
    prompts = network.prompts(TASKS, ["wow good radical idiot"] * 4)
    difference = np.abs(load_network(tmp_path).read(prompts) - network.read(prompts)).max()
    assert 0 < difference < 0.05


@pytest.mark.parametrize("kind", [[], ["--single"]])
def test_train_then_eval_and_use_as_a_view(command, library, tiny_model, tmp_path, demo, kind):
    shared = ["--corpora", library.folder, "--recipe", "paper"]
    train = ["tetrathlon", "train", *shared, *kind, "--base", tiny_model, "--out", tmp_path / "m"]
    assert command(*train, "--length", 0.6, "--learning-rate", 0.003)[0] == 0
    report = json.loads(
        command("tetrathlon", "eval", *shared, "--model", tmp_path / "m", "--json")[1]
    )
    assert min(corpus["macro_f1"] for corpus in report["corpora"]) > 0.9
    assert "already holds a model" in command(*train)[2]

    ending, setting = ("single", "single_task") if kind else ("multi", "tetrathlon")
    views = [f"article-{ending}", f"post-{ending}"]
    run = gdmfn.train(
        demo, views=views, posts_per_article=2, **{setting: str(tmp_path / "m")}, **QUICK
    )
    assert run.summary.views == views
    assert (run.predict(demo)["prediction"] == run.table()["prediction"]).mean() > 0.98


def test_a_resumed_training_ends_exactly_as_an_unbroken_one(
    library, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    recipe = RECIPES["shipped"].scaled(0.005).with_models(tiny_model, tiny_model, None)
    updates = []

    def train(name, listener):
        training.train_models(
            recipe, False, library, tmp_path / name, tmp_path / "work", "cpu", Progress(listener)
        )

    def interrupt(update):
        if update.stage == "Training Tetrathlon" and update.fraction > 0.8:
            raise KeyboardInterrupt

    train("unbroken", None)
    with pytest.raises(KeyboardInterrupt):
        train("resumed", interrupt)
    train("resumed", updates.append)
    assert any(update.stage.startswith("Resuming Tetrathlon") for update in updates)
    assert not any("classifier" in update.stage for update in updates)
    assert fingerprint(tmp_path / "resumed") == fingerprint(tmp_path / "unbroken")


def test_a_base_model_out_of_reach_is_named_with_the_remedy(command, library):
    code, _, error = command(
        "tetrathlon", "train", "--corpora", library.folder, "--base", "some/model"
    )
    assert code == 2
    assert "some/model could not be downloaded" in error
    assert "--base to a folder" in error


def test_corpora_are_fetched_from_their_sources(library, tmp_path, monkeypatch):
    shutil.make_archive(tmp_path / "HEAD", "zip", library.folder / "basil")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, file in (("basil", "HEAD.zip"), ("babe", "absent.csv")):
        url = f"http://127.0.0.1:{server.server_port}/{file}"
        monkeypatch.setitem(CORPORA, name, replace(CORPORA[name], urls=(url,)))
    fetching = Library(tmp_path / "fetched", fetch=True)
    try:
        assert fetching.examples(["basil"]).equals(library.examples(["basil"]))
        with pytest.raises(UserError, match="babe could not be fetched"):
            fetching.examples(["babe"])
    finally:
        server.shutdown()
        server.server_close()


@pytest.mark.cuda
def test_training_on_cuda_gives_weights_that_load_on_the_cpu(library, tiny_model, tmp_path):
    recipe = RECIPES["paper"].scaled(0.6).with_models(tiny_model, None, 0.003)
    training.train_models(recipe, False, library, tmp_path / "m", tmp_path / "work", "cuda")
    assert torch.cuda.max_memory_allocated() > 0
    assert (
        gdmfn.ask("idiot 5", model=tmp_path / "m", device="cpu")[0]["toxicity"]["answer"] == "toxic"
    )
