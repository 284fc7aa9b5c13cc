"""Named arrays on disk as safetensors, so that nothing stored is ever unpickled."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from gdmfn.files import replacing

# Each value is a NumPy array, a SciPy CSR array or a list of strings.
Arrays = dict[str, Any]
# What `load_arrays` raises for a file that is missing, cut short or garbled.
DAMAGE = FileNotFoundError, SafetensorError, ValueError, KeyError, TypeError


def save_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    flat = _flat(arrays)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        save_file(flat, temporary, {"crc32": _checksum(flat)})


def checksum_of(arrays: Mapping[str, Any]) -> str:
    return _checksum(_flat(arrays))


def _flat(arrays: Mapping[str, Any]) -> dict[str, np.ndarray]:
    flat = {}
    for name, value in arrays.items():
        if isinstance(value, list):
            flat[f"{name}:strings"] = np.frombuffer(json.dumps(value).encode(), np.uint8)
        elif sp.issparse(value):
            for part in ("data", "indices", "indptr", "shape"):
                flat[f"{name}:{part}"] = np.ascontiguousarray(getattr(value, part))
        else:
            flat[f"{name}:dense"] = np.asarray(value, order="C")
    return flat


def load_arrays(path: Path) -> Arrays:
    with safe_open(path, "numpy") as file:
        flat = {key: file.get_tensor(key) for key in file.offset_keys()}
        checksum = (file.metadata() or {}).get("crc32")
    if checksum and checksum != _checksum(flat):
        raise ValueError(f"{path} has changed since it was written")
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
            # SciPy's compiled code would follow an index out of bounds.
            arrays[name].check_format(full_check=True)
    return arrays


def _checksum(flat: Mapping[str, np.ndarray]) -> str:
    total = 0
    for key, value in sorted(flat.items()):
        total = zlib.crc32(value.reshape(-1).view(np.uint8).data, zlib.crc32(key.encode(), total))
    return str(total)


def load_if_whole(path: Path) -> Arrays | None:
    """For what is cached: a missing or damaged file just has to be made again."""
    try:
        return load_arrays(path)
    except DAMAGE:
        return None


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": value for name, value in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name[len(start) :]: value for name, value in arrays.items() if name.startswith(start)}
