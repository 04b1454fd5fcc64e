"""Tables that already have columns and types: DataFrames and Parquet files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from herdlib.errors import HerdError
from herdlib.tables.limits import MAX_BYTES, check_bytes, check_shape
from herdlib.tables.table import HeaderTest, Table, table_from_grid, table_from_records

if TYPE_CHECKING:
    import pandas


def read_frame(frame: "pandas.DataFrame", is_header: HeaderTest) -> Table:
    """Rows are numbered from 0, as `iloc` counts them. A named index is a column."""
    name = "The DataFrame"
    check_shape(name, *frame.shape, cells=frame.size)
    named = [
        level for level in frame.index.names if level is not None and level not in frame.columns
    ]
    if named:
        frame = frame.reset_index(named)
    columns = [_cells(frame.iloc[:, position]) for position in range(frame.shape[1])]
    rows = enumerate(zip(*columns, strict=True))
    return table_from_grid(name, [(-1, tuple(frame.columns)), *rows], is_header)


def _cells(column: "pandas.Series[Any]") -> list[Any]:
    # An array keeps a float32's short spelling, which a list would lose.
    values = column.array if str(column.dtype).lower() == "float32" else column.tolist()
    return [
        None if gap else value if type(value) in (str, int) else _plain(value)
        for value, gap in zip(values, column.isna().tolist(), strict=True)
    ]


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or (hasattr(value, "ndim") and value.ndim):
        return [_plain(item) for item in value]
    if hasattr(value, "dtype"):
        return float(str(value)) if value.dtype.kind == "f" else value.item()
    return value


def read_parquet(name: str, data: bytes) -> Table:
    import pyarrow

    try:
        return table_from_records(
            name, ((f"row {n}", r) for n, r in enumerate(_records(name, data), 1))
        )
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise HerdError(f"{name} is a damaged Parquet file. Write or download it again.") from None


def _records(name: str, data: bytes) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
    facts = file.metadata
    groups = [facts.row_group(group) for group in range(facts.num_row_groups)]
    values = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
    check_shape(name, facts.num_rows, facts.num_columns, values)
    stated_bytes = sum(group.total_byte_size for group in groups)
    check_bytes(name, stated_bytes, "unpacks to")
    # The stated size counts a repeated text once, so measure too, in batches that must fit.
    unpacked = 0
    for batch in file.iter_batches(batch_size=min(1024, MAX_BYTES // max(stated_bytes, 1))):
        records = batch.to_pylist()
        # Not batch.nbytes, which also counts each category of a categorical column once.
        unpacked += sum(len(str(value)) for record in records for value in record.values())
        check_bytes(name, unpacked, "unpacks to")
        yield from records
