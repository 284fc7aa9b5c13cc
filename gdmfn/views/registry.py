"""The views by name."""

from pathlib import Path

from gdmfn.errors import UserError
from gdmfn.settings import Settings
from gdmfn.views.base import View
from gdmfn.views.characters import Characters
from gdmfn.views.gnn import Gnn
from gdmfn.views.node2vec import Node2vec
from gdmfn.views.profiles import Profiles
from gdmfn.views.robert import Robert
from gdmfn.views.sentence import Sentence
from gdmfn.views.similar import Similar
from gdmfn.views.tetrathlon import TETRATHLON_VIEWS
from gdmfn.views.tfidf import Tfidf
from gdmfn.views.timeseries import Timeseries
from gdmfn.views.tone import Tone
from gdmfn.views.users import Users
from gdmfn.views.word2vec import Word2vec
from gdmfn.views.words import Words

_PAPERS: tuple[type[View], ...] = (
    Tfidf,
    Word2vec,
    Node2vec,
    Timeseries,
    Gnn,
    *TETRATHLON_VIEWS,
    Robert,
)
_OWN: tuple[type[View], ...] = (Words, Characters, Sentence, Similar, Tone, Users, Profiles)
VIEWS: dict[str, type[View]] = {view.name: view for view in _PAPERS + _OWN}


def view_named(name: str, settings: Settings, cache: Path | None = None) -> View:
    if name not in VIEWS:
        raise UserError(f"There is no view '{name}'. Choose from: {', '.join(VIEWS)}.")
    return VIEWS[name](settings, cache)
