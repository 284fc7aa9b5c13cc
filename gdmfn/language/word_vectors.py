"""Word vectors: read from a file, or trained on sentences or on walks over users."""

import zlib
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gdmfn.errors import UserError
from gdmfn.progress import Progress

# Files list the commonest words first. Google's three million would take 3.6 GB.
MOST_WORDS_READ = 500_000


def vectors_version(path: Path) -> str:
    """Changes when the file does."""
    path = path.expanduser().resolve()
    if not path.is_file():
        raise UserError(f"There is no vectors file {path}. Check the path, or leave it out.")
    return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"


def read_vectors(path: Path) -> tuple[pl.Series, np.ndarray]:
    """word2vec's or GloVe's format, perhaps gzipped. Of a word's cases, the first stands."""
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_packed

    name = str(path.expanduser().resolve())
    try:
        with open_packed(name, "rb") as file:
            has_header = len(file.readline(10**5).split()) == 2
            # Without a header, gensim would take blank lines at the end for words.
            lines = islice(takewhile(bytes.strip, file), MOST_WORDS_READ - 1)
            limit = MOST_WORDS_READ if has_header else 1 + sum(1 for _ in lines)
        found = KeyedVectors.load_word2vec_format(
            name,
            binary=".bin" in path.suffixes,
            no_header=not has_header,
            limit=limit,
            unicode_errors="replace",
        )
        if not found.vectors.size:
            raise ValueError("no numbers")
    except (EOFError, OSError, TypeError, ValueError, zlib.error) as error:
        raise UserError(
            f"{path.name} cannot be read as word vectors. Use word2vec's or GloVe's text format, "
            "or word2vec's binary one with .bin in its name."
        ) from error
    words = pl.Series(found.index_to_key, dtype=pl.String).str.to_lowercase()
    first = words.is_first_distinct() & words.is_not_null()
    return words.filter(first), found.vectors[first.to_numpy()]


def train_vectors(
    sequences: list[list[Any]], progress: Progress, epochs: int, **options: Any
) -> tuple[list[Any], np.ndarray]:
    """The tokens, and a vector for each. `options` are gensim's."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):
        done = 0

        def on_epoch_begin(self, model: Word2Vec) -> None:
            progress.report("Learning embeddings", self.done / epochs)
            self.done += 1

    # With more than one worker the result would depend on thread timing.
    model = Word2Vec(sequences, epochs=epochs, workers=1, seed=0, callbacks=[Reporter()], **options)
    return model.wv.index_to_key, model.wv.vectors
