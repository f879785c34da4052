"""Check a published claim against a measurement, and leave the verdict for the ledger.

A claim has one or more parts, each made by `agrees`, `above`, `below` or `identity`. It is
*reproduced* if every part holds, *in part* if at least half do, and otherwise *not reproduced*.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from IPython.display import display
from scipy import stats

from .outputs import format_number

MIME_TYPE = "application/vnd.puc.claim.v1+json"
# Each kind of evidence, as it is shown. "Proved" beside a claim that a proof refutes would mislead.
EVIDENCE = {"real data": "real data", "simulated": "simulated", "proved": "by proof"}
LONGEST_STATEMENT = 120  # characters: with its verdict, under two lines of a desktop page

Interval = tuple[float, float]


@dataclass(frozen=True)
class Part:
    """One comparison. Its numbers are kept as rounded text, which is the same on every CPU."""

    sentence: str
    holds: bool


class Verdict(str):
    """A verdict to assert on. As the last value of a cell it prints nothing more."""

    statement = ""

    def _ipython_display_(self) -> None:
        pass


def summary(values: Any, level: float = 0.95) -> dict[str, Any]:
    """Return a mean with its t interval, as arguments for `agrees`, `above` or `below`."""
    mean = np.mean(values)
    reach = stats.t.ppf((1 + level) / 2, len(values) - 1) * stats.sem(values)
    return {"ours": mean, "interval": (mean - reach, mean + reach), "level": level}


def agrees(
    what: str,
    ours: float,
    published: float,
    *,
    within: float,
    se: float | None = None,
    interval: Interval | None = None,
    published_se: float = 0.0,
    level: float = 0.95,
    fmt: str = ".3f",
) -> Part:
    """Hold if the whole interval of our value less the published one lies inside +-`within`.

    This is a test of equivalence, so noise counts against it. Give our standard error `se`, or our
    `interval` at confidence `level`, or neither for an exact value. `what` is a singular noun
    phrase, such as "the bias of PUc".
    """
    low, high, shown = _estimate(ours, se, interval, level, fmt)
    down, up = np.hypot([ours - low, high - ours], _quantile(level) * published_se)
    gap = ours - published
    if not within > 0:
        raise ValueError(f"The margin of {what!r} must be above zero, not {within}.")
    holds = bool(-within <= gap - down and gap + up <= within)
    theirs = format_number(published, fmt) if published else "zero"
    if published_se:
        theirs += f" (standard error {format_number(published_se, fmt)})"
    relation = f"within {format_number(within, fmt)} of {theirs}"
    return _part(what, shown, relation, holds, nearly=abs(gap) <= within)


def above(
    what: str,
    ours: float,
    bound: float = 0.0,
    *,
    se: float | None = None,
    interval: Interval | None = None,
    published: float | None = None,
    level: float = 0.95,
    fmt: str = ".3f",
) -> Part:
    """Hold if our whole interval lies above `bound`. `published` is shown, and decides nothing."""
    low, _, shown = _estimate(ours, se, interval, level, fmt)
    relation = f"above {format_number(bound, fmt)}{_aside(published, fmt)}"
    return _part(what, shown, relation, low > bound, nearly=ours > bound)


def below(
    what: str,
    ours: float,
    bound: float = 0.0,
    *,
    se: float | None = None,
    interval: Interval | None = None,
    published: float | None = None,
    level: float = 0.95,
    fmt: str = ".3f",
) -> Part:
    """Hold if our whole interval lies below `bound`. `published` is shown, and decides nothing."""
    _, high, shown = _estimate(ours, se, interval, level, fmt)
    relation = f"below {format_number(bound, fmt)}{_aside(published, fmt)}"
    return _part(what, shown, relation, high < bound, nearly=ours < bound)


def identity(what: str, left: Any, right: Any, *, tolerance: float = 1e-9) -> Part:
    """Hold if two numbers or arrays differ nowhere by more than `tolerance`.

    `what` names both, such as "the weighted risk and the target risk".
    """
    gap = float(np.max(np.abs(np.asarray(left, float) - np.asarray(right, float))))
    if not np.isfinite(gap):
        raise ValueError(f"The two sides of {what!r} are not finite.")
    holds = gap <= tolerance
    # A gap at the level of rounding error differs between CPUs, so only its bound is shown.
    size = f"at most {tolerance:g}" if holds else f"{gap:.2g}, which is more than {tolerance:g}"
    return Part(f"{_capital(what)} differ by {size}.", holds)


def claim(
    key: str,
    statement: str,
    where: str,
    *parts: Part,
    evidence: str,
    finding: str,
    see: str,
    readings: str = "",
) -> Verdict:
    """Show a claim as one line that unfolds, and return its computed verdict.

    `key` is unique in the book. `statement` is the claim as one short sentence of plain text, and
    `where` starts with "Paper" or "Slides". `evidence` is "proved", "simulated" or "real data".
    `finding` says in our own words what we found. `see` is the label of the figure, table or
    section that shows it: "fig-gain", or "benchmarks#fig-gain" in another chapter. `readings`
    says how the verdict depends on our reading of the paper: see `comparisons.claim`.
    """
    if not parts or not all(isinstance(part, Part) for part in parts):
        raise TypeError("A claim needs parts made by agrees, above, below or identity.")
    if evidence not in EVIDENCE:
        raise ValueError(f"evidence is one of {list(EVIDENCE)}, not {evidence!r}.")
    if not re.fullmatch(r"(\w+#)?[a-z0-9-]+", see):
        raise ValueError(f"see is a label such as 'fig-gain', not {see!r}.")
    _check_sentences(statement, finding)
    return _show(key, statement, where, judge(parts), finding, evidence, see, parts, readings)


def judge(parts: Sequence[Part]) -> str:
    """Return the verdict on a claim with these parts."""
    share = np.mean([part.holds for part in parts])
    return "reproduced" if share == 1 else "in part" if share >= 0.5 else "not reproduced"


def untestable(key: str, statement: str, where: str, reason: str) -> Verdict:
    """Show a claim that this book cannot test, with the reason."""
    _check_sentences(statement, reason)
    return _show(key, statement, where, "not testable here", reason)


def claim_html(entry: dict[str, Any]) -> str:
    """Lay a stored claim out as a line, with the finding and the parts folded under it."""
    parts = "".join(
        f'<li class="bk-{"holds" if part["holds"] else "fails"}">{escape(part["sentence"])}</li>\n'
        for part in entry["parts"]
    )
    source = escape(f"{entry['where']}. {entry.get('readings', '')}".strip())
    if entry["see"]:
        address = entry["see"].replace("#", ".html#") if "#" in entry["see"] else f"#{entry['see']}"
        source += f' <a href="{address}">See the evidence</a>.'
    kind = EVIDENCE.get(entry["evidence"])
    aside = f' <span class="bk-where">({kind})</span>' if kind else ""
    return (
        f'<details class="bk-claim bk-{entry["verdict"].replace(" ", "-")}" '
        f'id="claim-{entry["key"]}">\n'
        f'<summary><strong class="bk-verdict">{entry["verdict"].capitalize()}:</strong> '
        f"{escape(entry['statement'])}{aside}</summary>\n<p>{escape(entry['finding'])}</p>\n"
        + (f"<ul>\n{parts}</ul>\n" if parts else "")
        + f'<p class="bk-where">{source}</p>\n</details>'
    )


def _show(
    key: str,
    statement: str,
    where: str,
    verdict: str,
    finding: str,
    evidence: str = "",
    see: str = "",
    parts: tuple[Part, ...] = (),
    readings: str = "",
) -> Verdict:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", key):
        raise ValueError(f"A claim's key is lower-case words joined by hyphens, not {key!r}.")
    if not where.lower().startswith(("paper", "slides")):
        raise ValueError(f"where must start with 'Paper' or 'Slides', not {where!r}.")
    entry = {
        "key": key,
        "statement": statement,
        "where": _capital(where),
        "verdict": verdict,
        "finding": finding,
        "evidence": evidence,
        "see": see,
        "parts": [{"sentence": part.sentence, "holds": part.holds} for part in parts],
    }
    if readings:
        entry["readings"] = readings
    lines = [f"{verdict.capitalize()}: {statement}", finding, *(part.sentence for part in parts)]
    text = "\n  ".join(lines)
    display({MIME_TYPE: entry, "text/html": claim_html(entry), "text/plain": text}, raw=True)
    result = Verdict(verdict)
    result.statement = statement
    return result


def _check_sentences(statement: str, finding: str) -> None:
    if len(statement) > LONGEST_STATEMENT:
        raise ValueError(
            f"Shorten this to {LONGEST_STATEMENT} characters, and move the rest to the finding: "
            f"{statement!r} has {len(statement)}."
        )
    if not (statement.endswith(".") and finding.endswith(".")):
        raise ValueError(f"Write {statement!r} and what we found, or why not, as whole sentences.")


def _quantile(level: float) -> float:
    return float(stats.norm.ppf((1 + level) / 2))


def _estimate(
    ours: float, se: float | None, interval: Interval | None, level: float, fmt: str
) -> tuple[float, float, str]:
    """Return the ends of our interval, and the estimate as it is shown."""
    if se is not None and interval is not None:
        raise ValueError("Give se or interval, not both.")
    if se is not None:
        interval = (ours - _quantile(level) * se, ours + _quantile(level) * se)
    low, high = (ours, ours) if interval is None else interval
    if not (np.isfinite([low, high]).all() and low <= ours <= high):
        raise ValueError(f"The estimate {ours} must be finite and inside ({low}, {high}).")
    shown = format_number(ours, fmt)
    if interval is not None:
        ends = f"{format_number(low, fmt)} to {format_number(high, fmt)}"
        shown += f" ({100 * level:.3g}% interval {ends})"
    return low, high, shown


def _aside(published: float | None, fmt: str) -> str:
    return "" if published is None else f". The published value is {format_number(published, fmt)}"


def _part(what: str, ours: str, relation: str, holds: bool, nearly: bool) -> Part:
    """`nearly` says that the estimate meets the rule, whatever its interval does."""
    verb = "is" if holds else "is too uncertain to be called" if nearly else "is not"
    return Part(f"{_capital(what)} is {ours}, which {verb} {relation}.", bool(holds))


def _capital(text: str) -> str:
    """Start a sentence, but leave a name such as nnPU as it is spelt."""
    return text[0].upper() + text[1:] if text and text.split()[0].islower() else text
