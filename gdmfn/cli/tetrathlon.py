"""The commands that ask, train and score Tetrathlon."""

import re
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gdmfn.cli.terminal import AsJson, print_json, progress_bar, say
from gdmfn.errors import UserError
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    from gdmfn.tetrathlon.examples import Library

cli = typer.Typer(help="Train and score the question-answering model.", no_args_is_help=True)
Corpora = Annotated[
    Path | None, Option(metavar="DIR", help="The corpora. Without it they are fetched, once.")
]
Device = Annotated[str, Option(help="auto, cuda, mps or cpu.")]
Model = Annotated[Path | None, Option(metavar="DIR", help="Your own model, not the shipped one.")]
RecipeName = Annotated[str, Option("--recipe", help="shipped, paper or chinese.")]


def ask(
    text: Annotated[str | None, Argument()] = None,
    file: Annotated[Path | None, Option(help="Ask of each line of this file.")] = None,
    model: Model = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Is a text clickbait, positive or negative, biased, toxic?"""
    from gdmfn.data.sources import SourceFile
    from gdmfn.tetrathlon import asking
    from gdmfn.tetrathlon.questions import TASKS

    if (text is None) == (file is None):
        raise UserError("Give either a text, in quotes, or --file with a text on each line.")
    texts = [text or ""]
    if file:
        content = SourceFile(PurePosixPath(file.name), 0, file.read_bytes).text()
        # Not splitlines, which also breaks at marks that a line may hold.
        texts = re.split(r"\r\n|\r|\n", content)
        texts = texts if texts[-1] else texts[:-1]
    with progress_bar() as progress:
        results = [one.as_dict() for one in asking.ask(texts, model, device, progress)]
    if as_json:
        return print_json(results)
    for asked, result in zip(texts, results, strict=True):
        answers = (
            f"{result[task]['answer']} {min(result[task]['probability'], 0.99):.0%}"
            for task in TASKS
        )
        say(asked if len(asked) <= 100 else f"{asked[:97]}...", f"  {', '.join(answers)}")
        if "note" in result:
            say(f"  {result['note']}")
    return None


@cli.command()
def train(
    corpora: Corpora = None,
    recipe_name: RecipeName = "shipped",
    single: Annotated[bool, Option("--single", help="The four single-task classifiers.")] = False,
    base: Annotated[str | None, Option(help="A Hugging Face name or a folder.")] = None,
    teacher: Annotated[str | None, Option(help="The teachers' base model, or none.")] = None,
    length: Annotated[float, Option(help="Multiplies the examples seen.", min=1e-4)] = 1.0,
    learning_rate: Annotated[float | None, Option(help="3e-5 suits BERT-base.", min=0)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default in the workspace.")] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite the model in --out.")] = False,
    device: Device = "auto",
) -> None:
    """Train a model. If this is stopped, the same command resumes it."""
    from gdmfn.tetrathlon.folders import holds_model, own_models
    from gdmfn.tetrathlon.recipes import recipe_named

    recipe = recipe_named(recipe_name).scaled(length).with_models(base, teacher, learning_rate)
    single = single and not recipe.task
    out = out or own_models() / ("single" if single else recipe_name)
    if holds_model(out) and not replace:
        raise UserError(f"{out} already holds a model. Choose another --out, or add --replace.")
    out.mkdir(parents=True, exist_ok=True)

    from gdmfn.devices import choose_device
    from gdmfn.jobs.runner import turn
    from gdmfn.tetrathlon.training import train_models

    workspace, device = Workspace(), choose_device(device)
    with progress_bar() as progress, turn(workspace, progress):
        work = workspace.root / "checkpoints"
        train_models(recipe, single, _library(corpora), out, work, device, progress)
    say(f"Trained on {device} and saved in {out}.")


@cli.command("eval")
def evaluate(
    corpora: Corpora = None,
    model: Model = None,
    recipe_name: RecipeName = "shipped",
    validation: Annotated[bool, Option("--validation", help="Spare the test parts.")] = False,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Score a model on the test parts of a recipe's corpora, beside TF-IDF."""
    from gdmfn.tetrathlon import evaluation
    from gdmfn.tetrathlon.reader import open_reader
    from gdmfn.tetrathlon.recipes import recipe_named

    recipe, reader = recipe_named(recipe_name), open_reader(model, device)
    with progress_bar() as progress:
        part = "validation" if validation else "test"
        scores = evaluation.evaluate(reader, _library(corpora), recipe.draws, part, progress)
    alarms = {} if recipe.task else evaluation.group_false_alarms(reader)
    if as_json:
        return print_json({"corpora": [*map(asdict, scores)], "group_false_alarms": alarms})
    say(f"{'corpus':22}{'task':11}{'examples':>8}  macro-F1  TF-IDF  calibration error")
    for one in scores:
        say(
            f"{one.corpus:22}{one.task:11}{one.examples:8,}{one.macro_f1:10.3f}"
            f"{one.tfidf_macro_f1:8.3f}{one.calibration_error:19.3f}"
        )
    shares = ", ".join(f"{task} {share:.0%}" for task, share in alarms.items())
    return say(f"False alarms on harmless sentences that name a group: {shares or 'not tried'}")


def _library(corpora: Path | None) -> "Library":
    from gdmfn.tetrathlon.examples import Library

    return Library(corpora) if corpora else Library(Workspace().root / "corpora", fetch=True)
