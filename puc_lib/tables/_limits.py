"""How much input is accepted. Everything is held in memory, so more is refused early."""

MAX_BYTES = 500_000_000  # of one file, once unpacked
MAX_ROWS = 1_000_000  # of one file
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000  # of both files, counted before either is parsed
MAX_VALUES = 50_000_000  # rows of both files times features
MIN_ROWS = 10  # each of labelled positives, unlabelled rows and target rows


def check_limit(count: int, limit: int, what: str, remedy: str = "Use a sample.") -> None:
    """Refuse ``count`` things past ``limit``; ``what`` has ``{}`` where the limit is named."""
    if count > limit:
        before, _, after = what.rpartition("{}")
        raise ValueError(f"{before}more than {limit:,}{after}, which is the limit. {remedy}")
