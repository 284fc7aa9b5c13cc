"""What the article means, as a pretrained sentence model reads it."""

import numpy as np

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import URL, Dataset
from gdmfn.language.identify import ENGLISH, main_language
from gdmfn.language.pretrained import SMALL_ENGLISH, SMALL_MULTILINGUAL
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView
from gdmfn.views.encoding import encoded


class Sentence(DenseView):
    name = "sentence"
    summary = "A pretrained model's reading of the article's opening (one download)"
    plainly = "what it is about"
    needs = "text"
    lacking = "no article has any text"
    depends_on = ("encoder",)
    cost = 12

    def learn(self, dataset: Dataset, progress: Progress) -> Arrays:
        english = main_language(dataset.texts) == ENGLISH
        suited = SMALL_ENGLISH if english else SMALL_MULTILINGUAL
        return {"model": [self.settings.encoder or suited]}

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        texts = dataset.texts.str.replace_all(URL, " ").str.strip_chars().fill_null("")
        vectors = encoded(self, "encoder", state, texts.to_list(), progress)
        return np.where((texts != "").to_numpy()[:, None], vectors, np.nan)
