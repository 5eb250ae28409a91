"""Runs SQL on tables in DuckDB, which can reach nothing else. Only the worker calls it."""

import re
import threading
from collections.abc import Mapping
from decimal import Decimal

import duckdb

_SECONDS = 10
_MOST_STATEMENTS = 5
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 2,
    "memory_limit": "1GB",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}
# Room for the line that says how many rows were left out.
_LAST_LINE = 70


def run_query(sql: str, tables: Mapping[str, str], characters: int) -> str:
    """`tables` has the path of each table's Parquet file."""
    database = duckdb.connect(config=_SETTINGS)
    for name, path in tables.items():
        table = database.read_parquet(path)
        table.select(_widened(table)).create_view(name)
    database.execute("SET allowed_paths = ?", [list(tables.values())])
    database.execute(
        "SET enable_progress_bar = false; SET enable_external_access = false; "
        "SET lock_configuration = true"
    )
    timer = threading.Timer(_SECONDS, database.interrupt)
    timer.start()
    try:
        statements = database.extract_statements(re.sub(r"(;\s*)(?:--[^\n']*\s*)+$", r"\1", sql))
        if not 0 < len(statements) <= _MOST_STATEMENTS or not all(map(_only_reads, statements)):
            cause = "the tables are read-only. Write one SELECT statement."
        else:
            share = characters // len(statements) - 2
            return "\n\n".join(_result(database.sql(each), share) for each in statements)
    except (duckdb.InterruptException, duckdb.OutOfMemoryException, MemoryError):
        return "Error: it ran out of time or memory. Join on a key, or filter the rows first."
    except duckdb.PermissionException:
        cause = "files, addresses and extensions cannot be used."
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\nLINE ")[0].split())[: characters // 2]
    finally:
        timer.cancel()
    # Those that the query names come first, in case the list is cut.
    names = sorted(tables, key=lambda name: name not in sql.lower())
    return "\n".join([f"Error: {cause}", "Tables:", *(_columns(database, name) for name in names)])


def _widened(table: duckdb.DuckDBPyRelation) -> str:
    """A median or a quantile has only as many decimals as its column, so each is given more."""
    columns = []
    for name, kind in zip(table.columns, table.types, strict=True):
        found = re.fullmatch(r"DECIMAL\(38,([1-4])\)", str(kind))
        cast = f"::DECIMAL(38,{int(found[1]) + 2})" if found else ""
        quoted = '"' + name.replace('"', '""') + '"'
        columns.append(f"{quoted}{cast} AS {quoted}")
    return ", ".join(columns)


def _only_reads(statement: duckdb.Statement) -> bool:
    # A PIVOT is carried out as several statements.
    is_pivot = statement.type.name == "MULTI" and re.match(
        r"(?i)[\s(]*(?:pivot|select|with|from)\b", statement.query
    )
    return statement.type.name == "SELECT" or bool(is_pivot)


def _columns(database: duckdb.DuckDBPyConnection, name: str) -> str:
    view = database.view(name)
    columns = (f"{column} {kind}" for column, kind in zip(view.columns, view.types, strict=True))
    return f"{name}({', '.join(columns)})"


def _result(relation: duckdb.DuckDBPyRelation | None, characters: int) -> str:
    if relation is None:
        return "Error: the tables are read-only. Write one SELECT statement."
    # A row takes at least two characters, so no more than these can be shown.
    most = max(characters, 0) // 2 + 1
    first = relation.limit(most).select(_as_text(relation)).fetchall()
    ((rows,),) = relation.count("*").fetchall() if len(first) == most else [(len(first),)]
    lines = [_clipped(" | ".join(relation.columns), characters // 2)]
    room = characters - len(lines[0])
    for row in first:
        line = " | ".join(map(_shown, row)) or "''"
        lines.append(line if len(lines) > 1 else _clipped(line, max(room - _LAST_LINE, room // 2)))
        if (room := room - len(lines[-1]) - 1) < 0:
            break
    if room >= 0:
        return "\n".join(lines if rows else [*lines, "(no rows)"])
    while room < _LAST_LINE and len(lines) > 1:
        room += len(lines.pop()) + 1
    left = rows - len(lines) + 1
    return "\n".join([*lines, f"({left:,} of {rows:,} rows left out. Aggregate or filter.)"])


def _as_text(relation: duckdb.DuckDBPyRelation) -> str:
    """DuckDB writes all but fractions, since Python lacks some of its types."""
    return ", ".join(
        f"#{at}" if kind.id in ("double", "decimal") else f"#{at}::VARCHAR"
        for at, kind in enumerate(relation.types, 1)
    )


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, Decimal):
        return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{value:f}")
    return "NULL" if value is None else str(value).replace("\n", "\\n").replace("|", "\\|")


def _clipped(line: str, most: int) -> str:
    return line if len(line) <= most else f"{line[: max(most - 13, 0)]}… (cut short)"
