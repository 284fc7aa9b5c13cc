"""How the article speaks. That carries over to a new event better than what it speaks of."""

from gdmfn.data.dataset import Dataset
from gdmfn.views.tetrathlon import TetrathlonView

_OPENING = 400


class Tone(TetrathlonView):
    name = "tone"
    summary = "Tetrathlon's reading of the article's opening, asked whether it is biased"
    plainly = "its tone"
    needs = "text"
    lacking = "no article has any text"
    # As features, one question says as much as all four.
    only_task = "bias"
    cost = 15

    def texts(self, dataset: Dataset) -> list[list[str]]:
        return [[text] if text else [] for text in dataset.texts.str.head(_OPENING)]
