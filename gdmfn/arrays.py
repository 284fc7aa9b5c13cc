"""Named arrays on disk as safetensors, so that nothing stored is ever unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from gdmfn.files import replacing

# Each value is a NumPy array, a SciPy CSR array or a list of strings.
Arrays = dict[str, Any]


def save_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    flat = {}
    for name, value in arrays.items():
        if isinstance(value, list):
            flat[f"{name}:strings"] = np.frombuffer(json.dumps(value).encode(), np.uint8)
        elif sp.issparse(value):
            for part in ("data", "indices", "indptr", "shape"):
                flat[f"{name}:{part}"] = np.ascontiguousarray(getattr(value, part))
        else:
            flat[f"{name}:dense"] = np.asarray(value, order="C")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        save_file(flat, temporary)


def load_arrays(path: Path) -> Arrays:
    flat = load_file(path)
    arrays: Arrays = {}
    for key, value in sorted(flat.items()):
        name, kind = key.rsplit(":", 1)
        if kind == "dense":
            arrays[name] = value
        elif kind == "strings":
            arrays[name] = json.loads(value.tobytes())
        elif kind == "data":
            parts = value, flat[f"{name}:indices"], flat[f"{name}:indptr"]
            arrays[name] = sp.csr_array(parts, shape=tuple(flat[f"{name}:shape"]))
    return arrays


def load_if_whole(path: Path) -> Arrays | None:
    """For what is cached: a missing or damaged file just has to be made again."""
    try:
        return load_arrays(path)
    except (FileNotFoundError, SafetensorError):
        return None


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": value for name, value in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name[len(start) :]: value for name, value in arrays.items() if name.startswith(start)}
