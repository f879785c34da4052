"""``puc score`` as a function."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from puc_lib._common.cells import quote
from puc_lib._common.inputs import as_table
from puc_lib._common.samples import NO_OVERLAP
from puc_lib.tables import _advice as advice
from puc_lib.tables import _output as output
from puc_lib.tables._analysis import Run
from puc_lib.tables._commands import command
from puc_lib.tables._earlier import unread_checks
from puc_lib.tables._fitting import Request
from puc_lib.tables._problem import Problem, Source
from puc_lib.tables._report import render_report
from puc_lib.tables._result import ScoredTable

_NO_OVERLAP = (
    "No target row is like any training row. Check that both files use the same units, and leave "
    "out with --ignore any column that only tells them apart."
)


def score_table(
    train: Source,
    target: Source | None = None,
    *,
    label: str,
    out: str | Path | None = None,
    top: int | None = None,
    checked: str | None = None,
    audit: int | None = None,
    group: str | None = None,
    prior: float | None = None,
    target_prior: float | None = None,
    scenario: str | None = None,
    method: str = "auto",
    seed: int = 0,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    missing: Sequence[str | float] = (),
    positive: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | Sequence[str] | None = None,
    sheets: Sequence[str] = (),
    verbose: bool = False,
) -> ScoredTable:
    """Rank a table's rows by their chance of being positive, given a few that are known to be.

    Parameters
    ----------
    train : path or DataFrame
        The labelled positives and the unlabelled rows.
    target : path, DataFrame or None
        The rows to rank. None ranks the unlabelled rows of ``train`` by held-out scores.
    label : str
        The column of ``train`` that marks the positives.
    out : path or None
        A folder for ``scores.csv`` and ``report.html``. None writes nothing.
    top : int or None
        How many rows you mean to look at. The default is 100, or a fifth of a shorter list.
    checked : str or None
        A column, in either table, with yes or no for each row whose truth you have looked up.
        Those rows take no rank, and they correct the chances of the others.
    audit : int or None
        Pick this many rows at random, to count the hits from. ``scores`` gains the column
        ``audit``: how many rows each stands for, and NaN for the others. Check them all, and score
        that table with ``checked``. A table that has an audit keeps it, enlarged to this size.
    group : str or None
        A column of ``train`` whose equal values mark related rows, such as one customer's.
    prior, target_prior : float or None
        The share of positives in the training population, and in the target, if you know it.
    scenario : str or None
        ``"single-sample"``, the default with one table, or ``"case-control"``, that with two.
    method : str
        ``"auto"``, ``"logistic"``, ``"pu"``, ``"puc"``, ``"puc-te"`` or ``"fixed-negative"``.
    seed : int
        The random seed. The same seed gives the same scores.
    ignore, keep : list of str
        Columns to leave out, and columns to use although they look like ids.
    types : dict or None
        How to read some columns, as in ``{"zone": "category"}``. This is the command's ``--as``.
    missing : list
        Codes for a missing value, such as -9999, or ``"depth=-9999"`` for one column.
    positive : str or None
        The label of a positive, if it is not yes, 1 or similar. ``"any"`` takes any entry.
    decimal, date_order : str or None
        ``"point"`` or ``"comma"``, and ``"dmy"`` or ``"mdy"``, where a file does not show it.
    encoding, sheets : str or list of str
        A file's encoding, and a workbook's sheet: one for both files, or one for each.
    verbose : bool
        Print how the tables were read, and show progress on a terminal.

    Returns
    -------
    ScoredTable

    Examples
    --------
    The rows with a size above 0.5 are positive, but only those in the first half are known.

    >>> from puc_lib.tables import score_table
    >>> import numpy as np, pandas as pd
    >>> size = np.random.default_rng(0).normal(size=300)
    >>> table = pd.DataFrame({"size": size, "known": (size > 0.5) & (np.arange(300) < 150)})
    >>> result = score_table(table, label="known", top=20)
    >>> int((result.top_rows["size"] > 0.5).sum()), int(result.top_rows["known"].sum())
    (20, 0)
    """
    train, target = as_table(train), as_table(target)
    # What differs from the defaults, for reading the tables and for spelling out the next run.
    options: dict[str, Any] = dict(locals(), verbose=False)
    usual = score_table.__kwdefaults__ or {}
    options = {k: v for k, v in options.items() if k not in usual or repr(v) != repr(usual[k])}
    request = Request(method, prior, target_prior, scenario, top, seed, audit)
    if out is not None:
        output.check_folder(Path(out))
    quiet = None if verbose else True  # None shows the stages only on a terminal
    with tqdm(desc="reading", bar_format="{desc} [{elapsed}]", leave=False, disable=quiet) as bar:
        problem = Problem(**options)
        _refuse_unread_checks(problem, options)
        if out is not None:
            output.check_nothing_is_lost(problem, options)
        if verbose:
            for note in problem.notes:
                bar.write(f"warning: {note}", sys.stderr)
            marked = problem.y.sum()
            rows = f"{marked:,} labelled positives and {len(problem.y) - marked:,} unlabelled rows"
            rows += f", and {len(problem.target.cells):,} target rows" if problem.target else ""
            bar.write(f"Read {rows}. The columns were read as:\n{problem.describe()}")
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always", UserWarning)
            try:
                run = Run(problem, request, bar.set_description_str)
            except ValueError as error:
                raise ValueError(str(error).replace(NO_OVERLAP, _NO_OVERLAP)) from error
        result = run.result
        others = [str(w.message) for w in raised if issubclass(w.category, UserWarning)]
        others = [text.replace(NO_OVERLAP, _NO_OVERLAP) for text in others]
        result.warnings = list(dict.fromkeys(advice.doubts(run) + others))
        result.next_step = advice.next_step(run, options)
        result._summary = advice.summary(run)

        bar.set_description_str("writing the report")
        result.report = render_report(run)
        if out is not None:
            output.write_results(Path(out), result.scores, result.report)
    given = train if target is None else target
    if isinstance(given, pd.DataFrame):
        own = given.drop(columns=output.replaced_columns(problem))
        result.scores = output.with_results(own, result.scores.loc[:, "score":])
    return result


def _refuse_unread_checks(problem: Problem, options: dict[str, Any]) -> None:
    """Stop if an earlier scores.csv has checks that would be passed over, or become a feature."""
    if not problem.earlier or options.get("checked"):
        return
    table, uses = problem.scored, problem.columns.set_index("column")["read as"]
    taken = [problem.label, *problem.earlier, *(problem.train.header if problem.target else [])]
    spare = [k for k in table.header if k not in taken and "on request" not in uses[k]]
    marked = np.zeros(len(table.cells), bool) if problem.target else problem.y == 1
    for name in unread_checks(table, marked, spare)[-1:]:
        raise ValueError(
            f"Column {quote(name)} of {table.name} looks like your checks. If it is not, leave it "
            f"out with --ignore. If it is, name it with --checked:"
            + command(options, checked=name, audit=options.get("audit")).rstrip()
        )
