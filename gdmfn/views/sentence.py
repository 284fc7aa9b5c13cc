"""What the article means, as a pretrained sentence model reads it."""

import numpy as np

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import URL, Dataset
from gdmfn.devices import choose_device
from gdmfn.language.encoder import embed
from gdmfn.language.pretrained import ModelUnavailable
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView, Unsupported


class Sentence(DenseView):
    name = "sentence"
    summary = "A pretrained model's reading of the article's opening (one download)"
    lacking = "no article has any text"
    depends_on = ("encoder",)
    cost = 12

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        texts = dataset.texts.str.replace_all(URL, " ").str.strip_chars().fill_null("")
        try:
            device = choose_device(self.settings.device)
            vectors = embed(texts.to_list(), self.settings.encoder, device, progress)
        except ModelUnavailable as error:
            raise Unsupported(str(error)) from error
        return np.where((texts != "").to_numpy()[:, None], vectors, np.nan)
