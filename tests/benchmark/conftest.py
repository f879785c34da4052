import pytest

from puc_lib.benchmark._runner import run
from tests.benchmark.toys import ROOT, TOY, contents, started


@pytest.fixture(scope="session")
def _toy_dir(tmp_path_factory):
    """One folder for the session, since joblib's workers keep their first environment."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("toy")
        patch.setenv("TOY_DIR", str(folder))
        patch.syspath_prepend(ROOT)
        yield folder


@pytest.fixture
def control(_toy_dir):
    """The folder that steers the toy trial, empty."""
    for path in _toy_dir.iterdir():
        path.unlink()
    return _toy_dir


@pytest.fixture
def unbroken(control, tmp_path):
    """The files that a serial run of the toy leaves, when nothing goes wrong."""
    run(TOY, out=tmp_path / "unbroken", progress=False)
    started(control)
    return contents(tmp_path / "unbroken")
