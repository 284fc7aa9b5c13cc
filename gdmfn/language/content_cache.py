"""Long encodings, saved as they go and found again by what was encoded."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import chain, repeat
from pathlib import Path
from time import monotonic

import numpy as np

from gdmfn.errors import UserError
from gdmfn.progress import Progress, duration

_FILE = "encodings.sqlite"
_CHARACTERS_A_CHUNK = 60_000
# A short text costs about this many characters more than its own, for the question.
_OVERHEAD = 50
_WORTH_ANNOUNCING_SECONDS = 15

Bag = Sequence[str]


def encoding_cost(bag: Bag) -> int:
    return sum(len(text) + _OVERHEAD for text in bag)


def encode_cached(
    bags: Sequence[Bag],
    encode: Callable[[list[Bag]], np.ndarray],
    model: str,
    cache: Path | None,
    progress: Progress,
) -> np.ndarray:
    """A row for each bag of texts. `model` identifies `encode`.

    New rows are saved in `cache`, a dataset's folder, so that they go when it does. Rows are also
    looked for in the other datasets' folders.
    """
    keys = [hashlib.sha256(json.dumps([model, bag]).encode()).digest()[:16] for bag in bags]
    found = _look_up(set(keys), cache) if cache else {}
    missing = {key: bag for key, bag in zip(keys, bags, strict=True) if key not in found}
    waiting, costs = list(missing), np.cumsum([0, *map(encoding_cost, missing.values())])
    # One bag warms the model up, and a small chunk then times this computer.
    sizes, done = chain([1, _CHARACTERS_A_CHUNK // 6], repeat(_CHARACTERS_A_CHUNK)), 0
    while done < len(waiting):
        progress.report("Encoding texts", costs[done] / costs[-1])
        end, started = (
            min(np.searchsorted(costs, costs[done] + next(sizes)), len(waiting)),
            monotonic(),
        )
        chunk = waiting[done:end]
        vectors = encode([missing[key] for key in chunk]).astype(np.float16)
        rows = {key: vector.tobytes() for key, vector in zip(chunk, vectors, strict=True)}
        found |= rows
        if cache:
            _save(rows, cache)
        left = (monotonic() - started) * (costs[-1] - costs[end]) / (costs[end] - costs[done])
        if done == 1 and left > _WORTH_ANNOUNCING_SECONDS:
            resumes = " If it is stopped, it goes on from there next time." if cache else ""
            texts = sum(bool(text) for bag in missing.values() for text in bag)
            progress.announce(f"Encoding {texts:,} texts will take {duration(left)}.{resumes}")
        done = end
    return np.stack([np.frombuffer(found[key], np.float16) for key in keys]).astype(np.float32)


def _look_up(keys: set[bytes], cache: Path) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    for path in cache.parent.glob(f"*/{_FILE}"):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as database:
            for key in keys - found.keys():
                query = database.execute("SELECT value FROM encodings WHERE key = ?", [key])
                if row := query.fetchone():
                    found[key] = row[0]
    return found


def _save(rows: dict[bytes, bytes], cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    try:
        try:
            _insert(rows, cache / _FILE)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # the file is damaged, so it is begun afresh
            (cache / _FILE).unlink(missing_ok=True)
            _insert(rows, cache / _FILE)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"Encodings could not be saved in {cache} ({error}). Check the free space and the "
            "permissions, or clear the cache with 'gdmfn remove --cache'."
        ) from error


def _insert(rows: dict[bytes, bytes], path: Path) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS encodings (key BLOB PRIMARY KEY, value)")
        database.executemany("INSERT OR IGNORE INTO encodings VALUES (?, ?)", rows.items())
