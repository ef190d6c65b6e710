"""What `estimate` returns, as the rows that `estimate --json` prints."""

import math


def as_rows(result):
    names = [name for name, values in result.items() if values.dims == ("window",)]
    names = names[: names.index("flags") + 1]
    rows = result[names].drop_vars("time", errors="ignore").to_dataframe().to_dict("records")
    return [{name: _plain(value) for name, value in row.items()} | {"flags": row["flags"].splitlines()} for row in rows]


def _plain(value):
    return value if isinstance(value, str) else None if math.isnan(value) else round(value, 4)
