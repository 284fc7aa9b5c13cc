"""The command that replays a run's layers."""

from typing import Annotated

from typer import Option

from gdmfn.cli.terminal import AsJson, print_json, say

_HEADINGS = {
    "macro_f1": "macro-F1",
    "log_loss": "log-loss",
    "confidence": "confidence",
    "agreement": "agreement",
    "dirichlet_energy": "energy",
    "fixed": "fixed",
    "broken": "broken",
}


def smooth(
    run: str,
    rule: Annotated[str | None, Option(help="paper (the default) or anchored.")] = None,
    coupling: Annotated[float | None, Option(help="λ; by default 0.05.")] = None,
    layers: Annotated[int | None, Option(help="Up to 50; by default 5.")] = None,
    normalise: Annotated[str | None, Option(help="none (the default), row or symmetric.")] = None,
    clamp: Annotated[bool, Option("--clamp", help="Training articles pass on labels.")] = False,
    damp_prolific: Annotated[
        bool, Option("--damp-prolific", help="Users who touch many articles count less.")
    ] = False,
    compatibility: Annotated[
        str | None, Option(metavar="ROW;ROW", help="M, as in 0,1;1,0, which is the default.")
    ] = None,
    own: Annotated[bool, Option("--own", help="Smooth as each fold of the run did.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run the mean-field layers again from a run's layer 0, with other settings."""
    from gdmfn.api import open_run, smooth
    from gdmfn.lab.diagnosis import diagnose

    names = "rule", "coupling", "layers", "normalise", "clamp", "damp_prolific", "compatibility"
    flags = rule, coupling, layers, normalise, clamp or None, damp_prolific or None, compatibility
    given = {name: flag for name, flag in zip(names, flags, strict=True) if flag is not None}
    course = smooth(open_run(run), own=own, **given)
    sentence = diagnose(course, course.layers).sentence
    if as_json:
        return print_json(course.figures() | {"sentence": sentence})
    say("layer" + "".join(f"{heading:>12}" for heading in _HEADINGS.values()))
    for layer, *values in course.table().select("layer", *_HEADINGS).iter_rows():
        cells = (f"{one:12.3f}" if isinstance(one, float) else f"{one:12,}" for one in values)
        say(f"{layer:5}{''.join(cells)}")
    return say(sentence)
