"""Decoders of binary tables. A file meets them first in a worker, so they import little."""

from gdmfn.data import limits
from gdmfn.data.worker import Cap, Maker, Stopped, Table, run_capped
from gdmfn.errors import UserError


def decoded(decode: Maker, name: str, content: bytes, remedy: str) -> list[Table]:
    size = len(content)
    cap = Cap(min(limits.MAX_BYTES, 10**9 + 50 * size), 30 + 3 * size / 1e6)
    try:
        return run_capped(decode, name, content, cap)
    except Stopped as error:
        raise UserError(
            f"{name} is damaged or too large: it could not be read within {cap.memory / 1e9:.1f} "
            f"GB of memory and {cap.seconds:.0f} seconds. {remedy}"
        ) from error
