from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.utils import simple_preprocess

import gdmfn


def words_of(dataset):
    return [simple_preprocess(text or "") for text in dataset.texts]


def new_model():
    return Doc2Vec(dm=0, vector_size=64, min_count=2, epochs=20, workers=1, seed=0)


class Doc2vec(gdmfn.DenseView):
    name = "doc2vec"
    needs = "text"

    def learn(self, dataset, progress):
        """What to keep for later: arrays, and lists of strings. `dataset` has no labels."""
        documents = [TaggedDocument(words, [row]) for row, words in enumerate(words_of(dataset))]
        model = new_model()
        model.build_vocab(documents)
        model.train(documents, total_examples=len(documents), epochs=model.epochs)
        counts = model.wv.expandos["count"]
        return {"words": model.wv.index_to_key, "counts": counts, "weights": model.syn1neg}

    def measure(self, state, dataset, progress):
        """A row of numbers for each article, old or new."""
        model = new_model()
        model.build_vocab_from_freq(dict(zip(state["words"], state["counts"], strict=True)))
        model.syn1neg[[model.wv.key_to_index[word] for word in state["words"]]] = state["weights"]
        return [model.infer_vector(words) for words in words_of(dataset)]
