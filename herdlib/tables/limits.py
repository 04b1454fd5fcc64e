"""How large a table may be. Each limit is checked before the work that it guards."""

from herdlib.errors import HerdError

MAX_BYTES = 200_000_000
MAX_ROWS = 1_048_576  # Excel's own limit, so that a sheet padded with empty rows still loads
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000


def check_bytes(name: str, count: int, verb: str = "is") -> None:
    if count > MAX_BYTES:
        raise HerdError(
            f"{name} {verb} more than the limit of {MAX_BYTES // 1_000_000} MB. "
            "Split it, or remove the columns that you do not need."
        )


def check_shape(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS:
        excess = f"{MAX_ROWS:,} rows"
    elif columns > MAX_COLUMNS:
        excess = f"{MAX_COLUMNS:,} columns"
    elif cells > MAX_CELLS:
        excess = f"{MAX_CELLS:,} cells"
    else:
        return
    raise HerdError(
        f"{name} has more than the limit of {excess}. Keep only the part that you need."
    )
