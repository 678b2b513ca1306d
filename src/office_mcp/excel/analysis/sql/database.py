"""A private SQLite database in memory, in which a caller's query can only read, for a limited time and space."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psutil

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.parsing.dates import looks_like_date
from office_mcp.excel.analysis.sql.statement import REQUIRE_NUMBER, REQUIRE_OPERAND, Statement, quote_name
from office_mcp.excel.cells.text import excerpt, fold_case
from office_mcp.limits import Limit

SqlValue = int | float | str | bytes | None

MOST_MEGABYTES = 500
_LONGEST_VALUE = 1_000_000
_STEPS_BETWEEN_CHECKS = 200
_SECONDS_BETWEEN_MEMORY_CHECKS = 0.02
_FORBIDDEN_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_NO_SUCH_TABLE = "no such table: "
_LEADING_NUMBER = re.compile(r"\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*")
_NARROW_IT = "Join on equal columns, filter earlier, or end the recursion."


def _compare_without_case(one: str, other: str) -> int:
    one, other = fold_case(one), fold_case(other)
    return (one > other) - (one < other)


def _on_text(change: Callable[[str], str]) -> Callable[[SqlValue], SqlValue]:
    return lambda value: change(value) if isinstance(value, str) else value


def _not_a_query() -> OfficeError:
    message = "SQL can only read sheets, tables and sources here, in one SELECT."
    fix = "To change cells, use write_sql, update_rows_where or delete_rows_where."
    return OfficeError(Code.INVALID_ARGUMENT, message, fix=fix)


class _Budget:
    """The time and memory that a query may still take."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._process = psutil.Process()
        self._next_memory_check = time.monotonic()
        self._deadline = time.monotonic() + seconds
        # SQLite's own heap limit holds for the whole process, so reaching it would also fail the journal's writes.
        self._most_bytes = self._process.memory_info().rss + MOST_MEGABYTES * 1024**2

    def overrun(self) -> OfficeError | None:
        now = time.monotonic()
        if now > self._deadline:
            return OfficeError(Code.LIMIT_EXCEEDED, f"The query took over {self._seconds:g} seconds.", fix=_NARROW_IT)
        if now >= self._next_memory_check:
            self._next_memory_check = now + _SECONDS_BETWEEN_MEMORY_CHECKS
            if self._process.memory_info().rss > self._most_bytes:
                return OfficeError(Code.LIMIT_EXCEEDED, f"The query needs over {MOST_MEGABYTES} MB.", fix=_NARROW_IT)
        return None


class Database:
    """The tables of one query. Every method translates SQLite's errors."""

    def __init__(self, statement: Statement, seconds: float) -> None:
        if statement.words[:1] not in (["select"], ["with"], ["values"]):
            raise _not_a_query()
        self._statement, self._seconds = statement, seconds
        self._columns: dict[str, list[str]] = {}
        self._failure: OfficeError | None = None
        self.columns_read: set[tuple[str, str]] = set()
        """By table and column, once the query has been prepared. SQLite leaves out those of USING and NATURAL."""
        self._connection = connection = sqlite3.connect(":memory:", isolation_level=None, cached_statements=0)
        # A large sort would otherwise put the user's data in a temporary file.
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1_000)
        connection.create_collation("unicode_nocase", _compare_without_case)
        connection.create_function("lower", 1, _on_text(str.lower), deterministic=True)
        connection.create_function("upper", 1, _on_text(str.upper), deterministic=True)
        connection.create_function(REQUIRE_NUMBER, 1, self._require_number)
        connection.create_function(REQUIRE_OPERAND, 1, self._require_operand, deterministic=True)

    def close(self) -> None:
        self._connection.close()

    def _require_number(self, value: SqlValue) -> SqlValue:
        if isinstance(value, str):
            fix = "Convert the column with parse_numbers, or leave such rows out with WHERE typeof(column) <> 'text'."
            message = "A sum or an average met a value that is not a number."
            self._failure = OfficeError(Code.INVALID_OPERATION, message, quote=excerpt(value), fix=fix)
            raise self._failure
        return value

    def _require_operand(self, value: SqlValue) -> SqlValue:
        """SQLite would calculate with a text's leading digits alone: a date's year, or a time's hour."""
        if not isinstance(value, str) or _LEADING_NUMBER.fullmatch(value):
            return value
        if _LEADING_NUMBER.match(value) or looks_like_date(value):
            message = "Arithmetic met a date, a time, or text that is only partly a number."
            fix = (
                "Use julianday(a) - julianday(b) for the days between, or date(a, '+30 days') to add days. Convert"
                " text with parse_dates or parse_numbers, or take its leading digits with CAST(a AS REAL)."
            )
            self._failure = OfficeError(Code.INVALID_ARGUMENT, message, quote=excerpt(value), fix=fix)
            raise self._failure
        return value

    def _authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        # Counting the rows of a common table expression is a read without a column.
        if action == sqlite3.SQLITE_READ and (first in self._columns or not second):
            self.columns_read.add((first or "", second or ""))
            return sqlite3.SQLITE_OK
        if action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_FUNCTION and second not in _FORBIDDEN_FUNCTIONS:
            return sqlite3.SQLITE_OK
        self._failure = _not_a_query()
        return sqlite3.SQLITE_DENY

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeError) as error:
            columns = {table: names[:60] for table, names in self._columns.items()}
            raise self._failure or OfficeError(
                Code.INVALID_ARGUMENT,
                "SQLite refused the query.",
                quote={"problem": str(error), "tables": columns},
                fix="Correct the query. Names with spaces go in double quotes, and text in single ones.",
            ) from error

    @contextmanager
    def _restricted(self) -> Iterator[None]:
        budget = _Budget(self._seconds)

        def must_stop() -> bool:
            self._failure = self._failure or budget.overrun()
            return self._failure is not None

        self._connection.set_authorizer(self._authorize)
        self._connection.set_progress_handler(must_stop, _STEPS_BETWEEN_CHECKS)
        try:
            with self._translating_errors():
                yield
        finally:
            self._connection.set_authorizer(None)
            self._connection.set_progress_handler(None, 0)

    def missing_table(self) -> str | None:
        """Prepare the query without running it. Returns a table that it names and the database lacks."""
        with self._restricted():
            try:
                self._connection.execute(f"EXPLAIN {self._statement.text}").close()
            except sqlite3.OperationalError as error:
                name = str(error).removeprefix(_NO_SUCH_TABLE)
                if name == str(error) or name in self._columns:
                    raise
                return name
        return None

    def create_table(self, table: str, types: dict[str, str], beyond_ascii: Sequence[str] = ()) -> None:
        """Make or replace a table. Text compares without case, and more slowly in the columns `beyond_ascii`."""
        self._columns[table] = list(types)
        columns = ", ".join(
            f"{quote_name(name)} {declared} COLLATE {'unicode_nocase' if name in beyond_ascii else 'NOCASE'}"
            for name, declared in types.items()
        )
        with self._translating_errors():
            self._connection.execute(f"DROP TABLE IF EXISTS {quote_name(table)}")
            self._connection.execute(f"CREATE TABLE {quote_name(table)} ({columns})")

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[SqlValue]]) -> None:
        """Each row starts with its rowid."""
        names, marks = ", ".join(["_rowid_", *map(quote_name, columns)]), ", ".join("?" * (len(columns) + 1))
        with self._translating_errors():
            self._connection.execute("BEGIN")
            self._connection.executemany(f"INSERT INTO {quote_name(table)} ({names}) VALUES ({marks})", rows)
            self._connection.execute("COMMIT")

    def result_columns(self) -> list[tuple[str, str]]:
        """The name of each, and the declared type of the column that it passes on unchanged, if any."""
        with self._translating_errors():
            self._connection.execute(f"CREATE VIEW `[result]` AS {self._statement.text}")
            described = self._connection.execute("PRAGMA table_info(`[result]`)").fetchall()
        return [(name.replace("`", ""), declared) for _, name, declared, *_ in described]

    def run(self) -> list[tuple[Any, ...]]:
        rows: list[tuple[Any, ...]] = []
        with self._restricted():
            cursor = self._connection.execute(self._statement.with_spreadsheet_arithmetic())
            while batch := cursor.fetchmany(1_000):
                rows += batch
                Limit.CELLS.enforce(len(rows) * len(batch[0]))
        return rows
