import os
import time

import polars as pl
import pytest

from gdmfn.data.worker import Cap, Stopped, Table, run_capped

ROOMY = Cap(memory=10**10, seconds=60)


def misbehave(how, content):
    if how == "crashes":
        os._exit(1)
    if how == "is faulty":
        raise KeyError(how)
    if how == "hangs":
        time.sleep(600)
    return [Table({"pid": os.getpid()}, [pl.Series("*", [content.decode()])])]


@pytest.mark.parametrize(
    ("how", "cap"),
    [("crashes", ROOMY), ("hangs", Cap(10**10, seconds=0.1)), ("hangs", Cap(10**6, seconds=900))],
)
def test_a_worker_is_stopped_at_its_cap_and_the_next_one_works(how, cap):
    with pytest.raises(Stopped):
        run_capped(misbehave, how, b"", cap)
    ((about, (column,)),) = run_capped(misbehave, "works", b"owl", ROOMY)
    assert (column.name, column.to_list()) == ("*", ["owl"])
    assert about["pid"] != os.getpid()


def test_a_fault_of_ours_is_not_blamed_on_the_file():
    with pytest.raises(RuntimeError, match="KeyError: 'is faulty'"):
        run_capped(misbehave, "is faulty", b"", ROOMY)
