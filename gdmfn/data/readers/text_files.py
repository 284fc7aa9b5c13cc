"""Text files, an article each, in a folder a class.

<class>/<name>.txt           the text
<class>_titles/<name>.txt    its title, if there is such a folder
"""

import re
from pathlib import PurePosixPath

import polars as pl

from gdmfn.data.assemble import assemble
from gdmfn.data.class_names import classes_named, words_of
from gdmfn.data.dataset import Dataset
from gdmfn.data.sources import SourceFile
from gdmfn.progress import Progress

_PAPERWORK = re.compile(r"(?i)(.*[\W_])?(read_?me|licen[cs]e|copying|citation|requirements)")
_TITLES = re.compile(r"(?i)[ _-]?(titles?|headlines?)$")
_NO_CLASS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation", "part"}
_NO_CLASS |= {"batch", "copy", "unlabelled", "unlabeled", "unsup", "data", "texts", "articles"}


def recognises(file: SourceFile) -> bool:
    return file.suffix == ".txt" and not _PAPERWORK.fullmatch(file.path.stem)


uses = recognises


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    files = [*filter(recognises, files)]
    folders = {file.path.parent for file in files}
    articles: dict[PurePosixPath, dict[str, str]] = {}
    for count, file in enumerate(files):
        if count % 200 == 0:
            progress.report("Reading text files", count / len(files))
        home = _texts_folder(file.path.parent, folders)
        field = "text" if home == file.path.parent else "title"
        articles.setdefault(home / file.path.name, {})[field] = file.text()
    labels = _labels(sorted({path.parent for path in articles}))
    shared = _shared_depth([*labels])
    rows = [
        fields
        | {"id": "/".join((*path.parent.parts[shared:], path.stem)), "label": labels[path.parent]}
        for path, fields in articles.items()
    ]
    return assemble(pl.DataFrame(rows, dict.fromkeys(["id", "title", "text", "label"], pl.String)))


def _texts_folder(folder: PurePosixPath, folders: set[PurePosixPath]) -> PurePosixPath:
    """The folder whose titles this one holds, or else itself."""
    if not _TITLES.search(folder.name):
        return folder
    names = (_TITLES.sub("", folder.name), "text", "texts", "body", "bodies", "articles")
    return next(
        (folder.parent / one for one in names if one and folder.parent / one in folders), folder
    )


def _labels(folders: list[PurePosixPath]) -> dict[PurePosixPath, str | None]:
    """The innermost folder that spells a class; failing that, the names that tell folders apart."""
    shared = _shared_depth(folders)
    places = [
        folder.parts[shared:] if len(folders) > 1 else folder.parts[-1:] for folder in folders
    ]
    labels = []
    for place, named in zip(places, classes_named(places), strict=True):
        telling = [name for name in place if {w.lower() for w in words_of(name)} - _NO_CLASS]
        if named:
            # 'mostly-true' and 'half-true' are two classes, so the whole name counts.
            labels.append(next(n for n in reversed(place) if named.split("-")[-1] in words_of(n)))
        elif len(folders) > 1 and (telling or (place and re.fullmatch(r"\d", place[-1]))):
            labels.append((telling or place)[-1])
        else:
            labels.append("")
    return {folder: label or None for folder, label in zip(folders, labels, strict=True)}


def _shared_depth(folders: list[PurePosixPath]) -> int:
    levels = [*zip(*(folder.parts for folder in folders), strict=False)]
    return next((depth for depth, names in enumerate(levels) if len({*names}) > 1), len(levels))
