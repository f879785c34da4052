"""Spell out the next run, so that it can be pasted."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from puc_lib.tables._reading import listed

SCORES, REPORT = "scores.csv", "report.html"
FLAGS = {"types": "as", "sheets": "sheet"}


def command(options: dict[str, Any], again: bool = False, **changes: Any) -> str:
    """The run with these ``options`` and ``changes``. It is run ``again`` on its own scores.csv.

    It is a line for the shell if the run went from files to files, and else a call in Python.
    """
    options = {k: v for k, v in (options | {"audit": None} | changes).items() if v is not None}
    tables = [options.pop(name) for name in ("train", "target") if name in options]
    if again:  # scores.csv is UTF-8 and has no sheets, whatever the file that it stands for
        for name, own in (("encoding", ["utf-8"]), ("sheets", [])):
            if (given := listed(options.pop(name, []))) and len(tables) > 1:
                options[name] = given[:1] + own
    if "out" not in options or any(isinstance(table, pd.DataFrame) for table in tables):
        words = ["table" if isinstance(t, pd.DataFrame) else repr(str(t)) for t in tables]
        words[-1] = "scores" if again else words[-1].replace("table", "target", len(words) - 1)
        words += [f"{k}={str(v) if k == 'out' else v!r}" for k, v in options.items()]
        return f"\n    score_table({', '.join(words)})\n"
    words = [*map(str, tables[:-1]), str(Path(options["out"], SCORES) if again else tables[-1])]
    for name, value in options.items():
        for each in map("=".join, value.items()) if name == "types" else listed(value):
            flag = "--" + FLAGS.get(name, name).replace("_", "-")
            words += [f"{flag}={each}"] if each.startswith("-") else [flag, each]
    return f"\n    puc score {shlex.join(words)}\n"
