"""A home's own database: one file, or memory."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout

from tertulia.errors import TertuliaError
from tertulia.store.database import Access, News, upgrade
from tertulia.store.schema import metadata

_BUSY_SECONDS = 30
_PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON")


class Sqlite:
    is_shared = False

    def __init__(self, path: Path | None) -> None:
        self.on_news: Callable[[News], None] = lambda news: None
        self._path = path
        self._locks: dict[str, BaseFileLock] = {}

    def open(self) -> sa.Engine:
        path = self._path
        engine = sa.create_engine("sqlite://", creator=self._connect, hide_parameters=True)
        if path is None:
            metadata.create_all(engine)
            return engine
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    # It holds invites and profiles, and its folder may be open to others.
                    path.touch(mode=0o600)
                with engine.begin() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                    self.begin(connection, "alone")
                    upgrade(connection, str(path))
        except BaseException:
            engine.dispose()
            raise
        return engine

    def begin(self, connection: sa.Connection, access: Access) -> None:
        # A transaction that starts by reading cannot wait for its turn to write.
        if access != "read":
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def failure(self, error: Exception) -> TertuliaError:
        return TertuliaError(
            f"Cannot use {self._path}: {getattr(error, 'orig', error)}. "
            "Check the file and the disk, or set TERTULIA_HOME to another folder."
        )

    def scrub(self, engine: sa.Engine) -> None:
        """Old copies of deleted text remain in moved pages and in the write-ahead log."""
        if not self._path:
            return
        with engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            is_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if is_blocked:
            raise TertuliaError(
                f"It is deleted, but another program is reading {self._path}, "
                "so traces stay on disk until that program closes it."
            )

    async def lock(self, room: str) -> bool:
        if self._path:
            lock = FileLock(self._path.with_name("locks") / room, blocking=False)
            try:
                lock.acquire()
            except Timeout:
                return False
            except OSError as error:
                raise self.failure(error) from None
            self._locks[room] = lock
        return True

    async def unlock(self, room: str) -> None:
        if lock := self._locks.pop(room, None):
            lock.release()

    def tell(self, news: News) -> None:
        """Other processes on one file look for themselves, once a second."""

    async def listen(self) -> None:
        """There is nothing to hear."""

    async def close(self) -> None:
        """The engine holds its only connection."""

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None
        )
        # One damaged record must not stop the rest of a query.
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection
