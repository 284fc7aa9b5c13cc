import pytest

from gdmfn.tetrathlon.examples import Library
from tests.invented import write_corpora


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return Library(write_corpora(tmp_path_factory.mktemp("corpora")))
