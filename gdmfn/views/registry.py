"""The views by name."""

from pathlib import Path

from gdmfn.errors import UserError
from gdmfn.settings import Settings
from gdmfn.views.base import View
from gdmfn.views.characters import Characters
from gdmfn.views.gnn import Gnn
from gdmfn.views.node2vec import Node2vec
from gdmfn.views.plugins import VARIABLE, plugin_views
from gdmfn.views.profiles import Profiles
from gdmfn.views.robert import Robert
from gdmfn.views.sentence import Sentence
from gdmfn.views.similar import Similar
from gdmfn.views.table import Table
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
_OWN: tuple[type[View], ...] = (Words, Characters, Sentence, Similar, Tone, Users, Profiles, Table)
VIEWS: dict[str, type[View]] = {view.name: view for view in _PAPERS + _OWN}


def all_views() -> dict[str, type[View]]:
    """With those of plug-ins."""
    if taken := VIEWS.keys() & (added := plugin_views()):
        raise UserError(
            f"A plug-in's view is named '{min(taken)}', like one of GDMFN's. Rename it."
        )
    return VIEWS | added


def view_class(name: str) -> type[View]:
    if not (view := VIEWS.get(name) or all_views().get(name)):
        raise UserError(
            f"There is no view '{name}'. Choose from: {', '.join(all_views())}. "
            f"For a view of your own, name its file in {VARIABLE}."
        )
    return view


def view_named(name: str, settings: Settings, cache: Path | None = None) -> View:
    return view_class(name)(settings, cache)
