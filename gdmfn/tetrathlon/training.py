"""Training Tetrathlon, its teachers and the single-task classifiers, all with one loop."""

import hashlib
import re
import shutil
import time
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.special import softmax

from gdmfn.calibration import class_weights, fit_temperature
from gdmfn.devices import fast_precision
from gdmfn.files import replacing
from gdmfn.language.pretrained import open_pretrained
from gdmfn.progress import SILENT, Progress
from gdmfn.tetrathlon.checkpoint import Checkpoint
from gdmfn.tetrathlon.examples import Library
from gdmfn.tetrathlon.lessons import draw_lessons, steps
from gdmfn.tetrathlon.network import AnswerNetwork
from gdmfn.tetrathlon.questions import TASKS
from gdmfn.tetrathlon.recipes import Recipe, Teacher
from gdmfn.tetrathlon.weights import save_network

SECONDS_BETWEEN_CHECKPOINTS = 60
_WARM_UP_SHARE = 0.06


def train_models(
    recipe: Recipe,
    single: bool,
    library: Library,
    out: Path,
    work: Path,
    device: str,
    progress: Progress = SILENT,
) -> None:
    """Save Tetrathlon in `out`, or with `single` a classifier for each task in its subfolders.

    Called again after an interruption, it resumes from what it keeps under `work`.
    """
    work = work / _key(str(out.resolve()))
    recipes = {out / task: recipe.single(task) for task in TASKS} if single else {out: recipe}
    for (folder, one), part in zip(
        recipes.items(), progress.split([1] * len(recipes)), strict=True
    ):
        save_network(_train(one, library, work, device, part), folder, {"recipe": one.model_dump()})
    shutil.rmtree(work, ignore_errors=True)


def _train(
    recipe: Recipe, library: Library, work: Path, device: str, progress: Progress
) -> AnswerNetwork:
    examples = library.examples(recipe.corpora, progress)
    training = examples.filter(part="train")
    network = _new_network(recipe, "--base")
    *teaching, learning = progress.split([1] * len(recipe.teachers) + [1.5])
    taught = [
        _taught(teacher, training, work, device, part)
        for teacher, part in zip(recipe.teachers, teaching, strict=True)
    ]
    _fit(network.to(device), recipe, draw_lessons(recipe, training, taught), work, learning)
    _calibrate(
        network, examples.filter(pl.col("corpus").is_in(list(recipe.draws)), part="validation")
    )
    return network


def _new_network(recipe: Recipe, setting: str) -> AnswerNetwork:
    torch.manual_seed(0)
    tokenizer, encoder = open_pretrained(recipe.base, setting)
    for name, parameter in encoder.named_parameters():
        layer = re.search(r"layers?\.(\d+)\.", name)
        low = layer is not None and int(layer[1]) < recipe.frozen_layers
        # Word vectors stay too: most words never occur in the corpora, and must keep their place.
        parameter.requires_grad = not low and "embeddings" not in name
    return AnswerNetwork(encoder, tokenizer.backend_tokenizer, recipe.task)


def _key(*parts: str) -> str:
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


def _taught(
    teacher: Teacher, training: pl.DataFrame, work: Path, device: str, progress: Progress
) -> pl.DataFrame:
    """The teacher's texts, with its probabilities for each."""
    recipe, task = teacher.recipe, str(teacher.recipe.task)
    texts = pl.concat(
        (rows := training.filter(corpus=name)["text"]).gather(
            np.random.default_rng(0).permutation(len(rows))[:count]
        )
        for name, count in teacher.texts.items()
    )
    lessons = draw_lessons(recipe, training)
    path = work / f"{_key(recipe.model_dump_json(), lessons.write_ndjson(), *texts)}.parquet"
    if not path.exists():
        learning, labelling = progress.split([3, 2])
        network = _new_network(recipe, "--teacher").to(device)
        _fit(network, recipe, lessons, work, learning)
        prompts = network.prompts([task] * len(texts), texts.to_list())
        target = softmax(network.ready(device).read(prompts, labelling), axis=1)
        table = pl.DataFrame({"text": texts, "target": target, "answer": target.argmax(1)})
        with replacing(path) as temporary:
            table.with_columns(task=pl.lit(task)).write_parquet(temporary)
    return pl.read_parquet(path, glob=False)


def _fit(
    network: AnswerNetwork, recipe: Recipe, lessons: pl.DataFrame, work: Path, progress: Progress
) -> None:
    device, precision = torch.device(network.device), fast_precision(network.device)
    prompts = network.prompts(lessons["task"].to_list(), lessons["text"].to_list())
    targets = torch.tensor(lessons["target"].to_numpy(), device=device)
    plan = steps(np.array([len(prompt.tokens) for prompt in prompts]), recipe.batch_size)
    learned = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(learned, fused=True)
    key = _key(recipe.model_dump_json(), lessons.write_ndjson())
    checkpoint = Checkpoint(work / f"{key}.safetensors", network, optimiser)
    name = f"the {recipe.task} classifier" if recipe.task else "Tetrathlon"
    if first := checkpoint.restore():
        progress.announce(f"Resuming {name} at step {first:,} of {len(plan):,}.")

    network.train()
    saved = time.monotonic()
    for step in range(first, len(plan)):
        progress.report(f"Training {name}", step / len(plan))
        # Seeded by the step, so that a resumed training ends exactly as an unbroken one.
        torch.manual_seed(step)
        done = (step + 0.5) / len(plan)
        pace = min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * pace
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=precision == torch.bfloat16):
            logits = torch.cat([network([prompts[row] for row in part])[0] for part in plan[step]])
        torch.nn.functional.cross_entropy(logits, targets[np.concatenate(plan[step])]).backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimiser.step()
        if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(plan):
            checkpoint.save(step + 1)
            saved = time.monotonic()
    network.eval()


def _calibrate(network: AnswerNetwork, validation: pl.DataFrame) -> None:
    """One temperature a task. Sentiment's takes every answer as equally common."""
    for (task,), rows in validation.group_by("task"):
        logits = network.read(network.prompts(rows["task"].to_list(), rows["text"].to_list()))
        answers = rows["answer"].to_numpy()
        weights = class_weights(answers, logits.shape[1])[answers] if task == "sentiment" else None
        network.temperatures[TASKS.index(task)] = fit_temperature(logits, answers, weights)
