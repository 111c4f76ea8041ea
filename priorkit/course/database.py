"""Plain SQL on nbgrader's gradebook.

nbgrader reaches it through SQLAlchemy, which takes longer to import than a class takes to store.
So a SQLite file, which nearly every course has, is opened directly.
"""

import datetime as dt
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from priorkit.errors import PriorkitError

_LIST = re.compile(r"(?<=\bIN ):(\w+)", re.IGNORECASE)
_EPOCH = dt.datetime(1970, 1, 1)


class GradebookError(PriorkitError):
    pass


class Database:
    """Parameters are written `:name`. After `IN`, one stands for a whole list."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._error: type[Exception] = sqlite3.Error

    def rows(self, statement: str, **parameters: Any) -> list[Any]:
        def spread(found: re.Match[str]) -> str:
            items = {f"{found[1]}_{at}": each for at, each in enumerate(parameters.pop(found[1]))}
            parameters.update(items)
            return f"({', '.join(f':{name}' for name in items) or 'NULL'})"

        statement = _LIST.sub(spread, statement)
        with self._explained():
            return self._fetch(statement, parameters)

    def run(self, statement: str, rows: Sequence[Mapping[str, Any]] = ({},)) -> None:
        """Once for each of `rows`, in the transaction that `commit` ends."""
        if rows:
            with self._explained():
                self._change(statement, [{k: _stored(v) for k, v in e.items()} for e in rows])

    def commit(self) -> None:
        with self._explained():
            self._connection.commit()

    def rollback(self) -> None:
        with self._explained():
            self._connection.rollback()

    def has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE name = :name", name=name))

    def _fetch(self, statement: str, parameters: Mapping[str, Any]) -> list[Any]:
        return list(self._connection.execute(statement, parameters))

    def _change(self, statement: str, rows: list[dict[str, Any]]) -> None:
        if len(rows) == 1:  # It may be no INSERT, UPDATE or DELETE, which executemany needs.
            self._connection.execute(statement, rows[0])
        else:
            self._connection.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._error as error:
            cause = getattr(error, "orig", error)
            raise GradebookError(f"The gradebook failed: {cause}.") from error


class NbgraderDatabase(Database):
    """The same through an open `Gradebook`, for any database that nbgrader can use."""

    def __init__(self, gradebook: Any) -> None:
        import sqlalchemy

        super().__init__(gradebook.db)
        self._sqlalchemy, self._error = sqlalchemy, sqlalchemy.exc.DatabaseError

    def has_table(self, name: str) -> bool:
        return bool(self._sqlalchemy.inspect(self._connection.connection()).has_table(name))

    def _fetch(self, statement: str, parameters: Mapping[str, Any]) -> list[Any]:
        found = self._connection.execute(self._sqlalchemy.text(statement), parameters)
        return list(map(tuple, found))

    def _change(self, statement: str, rows: list[dict[str, Any]]) -> None:
        self._connection.execute(self._sqlalchemy.text(statement), rows)


def sqlite_file(url: str) -> Path | None:
    """The file of a SQLite gradebook that has been made, unless its address has options."""
    found = re.fullmatch(r"sqlite:///([^?%]+)", url)
    path = Path(found[1]) if found else None
    return path if path and path.is_file() and path.stat().st_size else None


@contextmanager
def open_sqlite(path: Path) -> Iterator[Database]:
    try:
        connection = sqlite3.connect(path, check_same_thread=False)
    except sqlite3.Error as error:
        raise GradebookError(f"The gradebook failed: {error}.") from error
    with closing(connection):
        yield Database(connection)


def as_time(value: Any) -> dt.datetime | None:
    """SQLite gives a time as text."""
    return dt.datetime.fromisoformat(value) if isinstance(value, str) else value


def as_duration(value: Any) -> dt.timedelta | None:
    """Where a database has no durations, SQLAlchemy stores the time that long after 1970."""
    time = as_time(value)
    return time - _EPOCH if isinstance(time, dt.datetime) else time


def _stored(value: Any) -> Any:
    """A time in the form that SQLAlchemy writes, and that every database reads."""
    return value.isoformat(" ", "microseconds") if isinstance(value, dt.datetime) else value
