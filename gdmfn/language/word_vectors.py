"""word2vec over any sequences: sentences of words, or walks over users."""

from typing import Any

import numpy as np

from gdmfn.progress import Progress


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
