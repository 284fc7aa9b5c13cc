"""What the views on a frozen, pretrained encoder share."""

import numpy as np

from gdmfn.arrays import Arrays
from gdmfn.devices import choose_device
from gdmfn.language.encoder import embed
from gdmfn.language.pretrained import ModelUnavailable
from gdmfn.progress import Progress
from gdmfn.views.base import Unsupported, View


def encoded(
    view: View, setting: str, state: Arrays, texts: list[str], progress: Progress
) -> np.ndarray:
    """A vector for each text, from the model that `state` names and `setting` can replace."""
    device = choose_device(view.settings.device)
    try:
        return embed(texts, state["model"][0], setting, device, view.cache, progress)
    except ModelUnavailable as error:
        raise Unsupported(str(error)) from error
