"""What a saved run may hold. It is a zip of these members and no others:

about.json                    an `About`
dataset/<table>.parquet       the articles, posts and users
dataset/layout.safetensors    if one was made
run/<name>                    the files of the run's folder, but for its manifest
"""

import re
from collections.abc import Collection
from pathlib import PureWindowsPath
from typing import Any

from pydantic import BaseModel, Field

from gdmfn.arrays import Arrays
from gdmfn.errors import UserError
from gdmfn.language.pretrained import (
    BERT_ENGLISH,
    BERT_MULTILINGUAL,
    SMALL_ENGLISH,
    SMALL_MULTILINGUAL,
)
from gdmfn.tetrathlon.folders import fingerprint
from gdmfn.workspace.store import TABLES

SUFFIX = ".gdmfn"
ABOUT, LAYOUT = "about.json", "dataset/layout.safetensors"
TABLE_MEMBERS = {table: f"dataset/{table}.parquet" for table in TABLES}
# Ends the note that stands for a setting which named a file. Stored runs are known by it.
NOT_INCLUDED = ", which is not included."

MOST_FILES = 64
MOST_BYTES = 4 * 10**9  # unpacked; and again for the text in the tables
MOST_JSON_BYTES = 20 * 10**6
MOST_ROWS = 20 * 10**6

# Windows takes the names that are ruled out, but for the manifest's, to be devices.
_RUN_MEMBER = re.compile(
    r"run/(?!(manifest|con|prn|aux|nul|com\d|lpt\d)\.)[a-z0-9_-]{1,64}\.(safetensors|parquet|json)"
)
_SETTINGS_THAT_LOAD = ["encoder", "robert_encoder", "vectors", "tetrathlon", "single_task"]
_SETTINGS_THAT_LOAD += ["table", "probabilities"]
_STANDARD_ENCODERS = SMALL_ENGLISH, SMALL_MULTILINGUAL, BERT_ENGLISH, BERT_MULTILINGUAL


class DatasetFacts(BaseModel):
    """What the tables do not say. The account of the import names the author's files, and stays."""

    platform: str | None
    invented: bool
    numbered: bool
    test_articles: int = Field(ge=0)
    look_out_for: str | None


class About(BaseModel):
    format: int
    run_id: str = Field(pattern=r"^[0-9a-f]{12}$")
    run_name: str
    run: dict[str, Any]
    dataset_name: str
    dataset: DatasetFacts


def is_member(name: str) -> bool:
    return name in (ABOUT, LAYOUT, *TABLE_MEMBERS.values()) or bool(_RUN_MEMBER.fullmatch(name))


def check_size(amounts: Collection[int], most: int, what: str) -> None:
    if sum(amounts) > most:
        raise UserError(f"A saved run may hold {most:,} {what}, and this one has more.")


def without_own_models(summary: dict[str, Any]) -> dict[str, Any]:
    """Settings that name a file or a hub model become notes, which nothing loads."""
    settings = summary["settings"]
    chosen = {key: settings[key] for key in _SETTINGS_THAT_LOAD if settings.get(key)}
    notes = [
        f"It was trained with {key} set to '{PureWindowsPath(value).name}'{NOT_INCLUDED}"
        for key, value in chosen.items()
    ]
    return summary | {
        "settings": settings | dict.fromkeys(chosen),
        "notes": [*summary["notes"], *notes],
    }


def names_own_encoder(model: Arrays) -> bool:
    """Such a model does not travel: it would load a folder or a download that nobody here chose."""
    named = (value for key, value in model.items() if re.fullmatch("views/.*/model", key))
    # Tetrathlon's views keep a hash of its weights, where a plug-in might keep an array.
    hashes = (value for key, value in model.items() if re.fullmatch("views/.*/weights", key))
    return any(
        not isinstance(one, list) or one[0] not in _STANDARD_ENCODERS for one in named
    ) or any(isinstance(one, list) and one != [fingerprint()] for one in hashes)
