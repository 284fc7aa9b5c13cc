"""Views from researchers' own code: installed packages, and those that GDMFN_PLUGINS names.

No setting or stored file can name one, so nothing that is uploaded or handed over is ever run.
"""

import hashlib
import inspect
import os
import re
import sys
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from gdmfn.data.by_article import content_hash
from gdmfn.errors import UserError
from gdmfn.views.base import View

VARIABLE, ENTRY_POINTS = "GDMFN_PLUGINS", "gdmfn.views"
# The hash of each view's code, taken as it was imported.
_code: dict[type[View], str] = {}


def plugin_views() -> dict[str, type[View]]:
    named = filter(None, os.environ.get(VARIABLE, "").split(os.pathsep))
    return {view.name: view for source in (*_installed(), *named) for view in _views_in(source)}


def plugin_version(view: type[View]) -> str:
    """Changes with the plug-in's package and its `files`. Empty for a view of GDMFN's own."""
    return _code[view] + "".join(content_hash(Path(f)) for f in view.files) if view in _code else ""


@cache
def _installed() -> list[str]:
    return [point.module for point in entry_points(group=ENTRY_POINTS)]


@cache
def _views_in(source: str) -> list[type[View]]:
    """`source` is a module's name or a Python file."""
    try:
        module = _from_file(Path(source)) if source.endswith(".py") else import_module(source)
    except Exception as error:
        raise UserError(f"The plug-in {source} failed to load: {error!r}.") from error
    views = [
        one
        for _, one in inspect.getmembers(module, inspect.isclass)
        if issubclass(one, View)
        and not one.__module__.startswith("gdmfn.")
        and hasattr(one, "name")
    ]
    if not views:
        raise UserError(f"The plug-in {source} has no subclass of gdmfn.DenseView with a name.")
    for view in views:
        if inspect.isabstract(view) or not re.fullmatch(r"[a-z][a-z0-9_-]*", view.name):
            raise UserError(
                f"The view '{view.name}' of {source} needs a `measure` method, and a name of "
                "lower-case letters, digits and hyphens."
            )
        _code[view] = _hash_of_package(sys.modules[view.__module__.partition(".")[0]])
    return views


def _from_file(path: Path) -> ModuleType:
    name = f"gdmfn_plugin_{path.stem.replace('.', '_')}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path := path.expanduser().resolve())
    # From the source, since cached bytecode can miss an edit within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _hash_of_package(package: ModuleType) -> str:
    folders = [Path(folder) for folder in getattr(package, "__path__", [])]
    files = [file for folder in folders for file in sorted(folder.rglob("*")) if file.is_file()]
    own = [file for file in files if file.suffix != ".pyc"] or [Path(str(package.__file__))]
    return hashlib.sha256("".join(map(content_hash, own)).encode()).hexdigest()
