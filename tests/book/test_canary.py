"""nbval does fail when numbers change."""

import re
import shutil

from tests.book.pages import ROOT, nbval, write_notebook
from tools.chapters import run

DRIFT = """

def zero_one_loss(margins, _exact=zero_one_loss):
    return 1.01 * _exact(margins)
"""

OUTPUTS = [
    "print(f'{value:.2f}')",
    "bk.glue('value', value, '.2f')",
    "# Checks\nbk.pin({'curve': [0.0] * 2000 + [value] + [0.0] * 2000})",
    "bk.table(pd.DataFrame({'a': [0.0] * 100 + [value] + [0.0] * 100}))",
    "bk.claim('key', 'A claim.', 'Paper', bk.above('it', value), evidence='proved',"
    " finding='It holds.', see='it')",
    # The value is in a frame that is not the first one shown, and in no text.
    "bk.interactive(lambda a: ([bk.line([0, 1], [0, a * value], 'PU')], ''), {'a': [0, 1]},"
    " bk.Panel('x', 'y', (0, 1), (0, 1)), alt='A line.', start=[0])",
]


def test_a_drift_of_one_per_cent_in_the_library_fails_a_chapter(tmp_path):
    library = shutil.copytree(ROOT / "puc_lib", tmp_path / "puc_lib")
    with (library / "risks.py").open("a") as source:
        source.write(DRIFT)
    chapter = tmp_path / "risk_derivation.ipynb"
    shutil.copy(ROOT / "notebooks" / chapter.name, chapter)
    result = nbval(chapter, tmp_path, options="--exitfirst")
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout


def test_every_kind_of_output_is_compared(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "notebooks"))
    monkeypatch.setenv("CANARY", "0.50")
    opening = "import os, bookkit as bk, pandas as pd\nvalue = float(os.environ['CANARY'])"
    unchanged = ["value = 0.5", *OUTPUTS]  # the same cells, which must then pass
    path = write_notebook(tmp_path / "outputs.ipynb", "seed = 0", opening, *OUTPUTS, *unchanged)
    run(path, runs=tmp_path / "runs")

    monkeypatch.setenv("CANARY", "0.51")
    failed = re.findall(r"Cell (\d+): (Cell .*)", nbval(path).stdout)
    assert set(failed) == {(str(2 + n), "Cell outputs differ") for n in range(len(OUTPUTS))}
