"""What a release stored still opens. Each folder of `stored/` was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

import puc_lib
from puc_lib.benchmark import read_record
from puc_lib.benchmark._attempts import TrialId
from puc_lib.benchmark._checkpoints import Checkpoints

STORED = Path(__file__).parent / "stored"
ERRORS = {
    "0.1.0": [0.12, 0.13, 0.02, 0.15, 0.16, 0.05],
    "0.2.0": [0.03, 0.11, 0.13, 0.06, 0.08, 0.14],
    "0.3.0": [0.08, 0.13, 0.14, 0.16, 0.12, 0.07],
    "0.4.0": [0.07, 0.02, 0.09, 0.12, 0.15, 0.10],
}
CELLS = {
    "0.1.0": "10.0 (4.16)*",
    "0.2.0": "8.0 (2.89)*",
    "0.3.0": "11.3 (1.76)*",
    "0.4.0": "10.3 (2.40)*",
}


def test_the_current_release_has_stored_its_files():
    assert puc_lib.__version__ in ERRORS


@pytest.mark.parametrize("version", ERRORS)
def test_a_record_opens_whole(version):
    old = read_record("toy", STORED / version)
    assert old.meta == json.loads((STORED / version / "toy.json").read_text())
    assert old.frame["error"].tolist() == ERRORS[version]
    assert CELLS[version] in str(old)


@pytest.mark.parametrize("version", ERRORS)
def test_a_checkpoint_opens_whole(version, tmp_path):
    (path,) = (STORED / version).glob("0-*.json")
    header = json.loads(path.read_text())["header"]
    checkpoints = Checkpoints(tmp_path, "toy", header["fingerprint"])
    shutil.copy(path, checkpoints.folder)
    rows = checkpoints.load(TrialId("a", 0, header["seed"]))
    assert rows == read_record("toy", STORED / version).frame.head(2).to_dict("records")
