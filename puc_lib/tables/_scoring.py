"""``puc score`` as a function."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from puc_lib._common.inputs import as_table
from puc_lib._common.samples import NO_OVERLAP
from puc_lib.tables import _advice as advice
from puc_lib.tables import _output as output
from puc_lib.tables._analysis import Run
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._folder import Folder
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
    """Rank a table's rows, given a few that are known to be positive, and count them by an audit.

    With ``out``, fill in the column ``found`` of ``checks.xlsx``, and make the same call again.

    Parameters
    ----------
    train : path or DataFrame
        The labelled positives and the unlabelled rows.
    target : path, DataFrame or None
        The rows to rank. None ranks the unlabelled rows of ``train`` by held-out scores.
    label : str
        The column of ``train`` that marks the positives.
    out : path or None
        A folder for ``checks.xlsx``, ``scores.csv`` and ``report.html``. None writes nothing.
    top : int or None
        How many rows you mean to look at. The default is 100, or a fifth of a shorter list.
    checked : str or None
        A column, in either table, with yes or no for each row whose truth you have looked up.
        It is for answers that are in the table itself, and not on a check sheet.
    audit : int or None
        How many rows to pick at random, to count the hits from. With ``out`` the default is 100, or
        half of a short list, and 0 picks none. ``scores`` gains the column ``audit``: how many rows
        each stands for, and NaN for the others. Without ``out``, add a column with their answers,
        and score that table with ``checked``. An earlier audit is kept, and enlarged to this size.
    group : str or None
        A column of ``train`` whose equal values mark related rows, such as one customer's.
    prior, target_prior : float or None
        The share of positives in the training population, and in the target, if you know it.
    scenario : str or None
        ``"single-sample"``, the default, or ``"case-control"``.
    method : str
        ``"auto"``, ``"logistic"``, ``"pu"``, ``"puc"``, ``"puc-te"`` or ``"fixed-negative"``.
    seed : int
        The random seed. The same seed gives the same scores.
    ignore, keep : list of str
        Columns to leave out, and columns to use although they look like ids or come after
        ``score`` and ``rank``.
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
    if out is None:
        audit = audit or 0
    request = Request(method, prior, target_prior, scenario or "single-sample", top, seed, audit)
    train = as_table(train)
    target = as_table(target)
    quiet = None if verbose else True  # None shows the stages only on a terminal
    with tqdm(desc="reading", bar_format="{desc} [{elapsed}]", leave=False, disable=quiet) as bar:
        problem = Problem(
            train,
            target,
            label,
            checked=checked,
            group=group,
            ignore=ignore,
            keep=keep,
            types=types,
            missing=missing,
            positive=positive,
            decimal=decimal,
            date_order=date_order,
            encoding=encoding,
            sheets=sheets,
        )
        folder = None if out is None else Folder(Path(out), problem)
        answers = Answers(problem, folder)
        if verbose:
            for note in problem.notes:
                bar.write(f"note: {note}", sys.stderr)
            bar.write(problem.describe())

        bar.set_description_str("fitting the model")
        fits, doubts = _fit(problem, answers, request)
        bar.set_description_str("writing the report")
        if folder is None:
            run = Run(problem, answers, fits, request)
            result = _in_words(run, doubts, None)
        else:
            with folder.lock():
                folder.read()  # the user, or another run, may have saved something meanwhile
                run = Run(problem, Answers(problem, folder), fits, request)
                sheets_to_fill = output.add_sheet(folder, problem, run.answers, run.listing)
                result = _in_words(run, doubts, sheets_to_fill)
                kept = folder.write(output.as_csv(result.scores), result.report)
                result._summary = "\n".join([result._summary, *kept])

    # scores.csv has each cell as it was written, and the caller gets its type as well.
    given = train if target is None else target
    if not isinstance(given, pd.DataFrame):
        given = output.as_written(problem.scored, problem.scored.values.infer_objects())
    result.scores = output.with_results(given, problem, run.listing)
    return result


def _fit(problem: Problem, answers: Answers, request: Request) -> tuple[Fits, list[str]]:
    """The models, and their warnings in the command's terms."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        try:
            fits = Fits(problem, answers.training, request)
        except ValueError as error:
            raise ValueError(str(error).replace(NO_OVERLAP, _NO_OVERLAP)) from error
    texts = [str(each.message) for each in raised if issubclass(each.category, UserWarning)]
    return fits, [text for text in texts if text != NO_OVERLAP]  # _advice has its own words


def _in_words(run: Run, doubts: list[str], sheets_to_fill: list[str] | None) -> ScoredTable:
    """The run's result, with its warnings, its summary and its report."""
    result = run.result
    result.warnings = list(dict.fromkeys(advice.doubts(run) + doubts))
    result.next_step = advice.next_step(run, sheets_to_fill)
    result._summary = advice.summary(run)
    result.report = render_report(run)
    return result
