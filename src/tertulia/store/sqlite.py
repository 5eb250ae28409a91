"""A home's own database: one file, or memory."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout

from tertulia.errors import InputError, TertuliaError
from tertulia.store.database import Access, News, upgrade
from tertulia.store.schema import metadata

_BUSY_SECONDS = 30
_PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON")


class Sqlite:
    is_shared = False

    def __init__(self, path: Path | None) -> None:
        self.on_news: Callable[[News], None] = lambda news: None
        self._path = path
        self._copy: TemporaryDirectory[str] | None = None
        self._is_read_only = False
        self._locks: dict[str, BaseFileLock] = {}

    def open(self) -> sa.Engine:
        path = self._path
        engine = sa.create_engine("sqlite://", creator=self._connect, hide_parameters=True)
        if path is None:
            metadata.create_all(engine)
            return engine
        try:
            if path.exists() and not all(os.access(each, os.W_OK) for each in (path, path.parent)):
                return self._open_copy(path, engine)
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

    def _open_copy(self, path: Path, engine: sa.Engine) -> sa.Engine:
        """Opens a copy of a read-only file, as SQLite writes even to read or to upgrade it."""
        self._copy = TemporaryDirectory(prefix="tertulia-", ignore_cleanup_errors=True)
        for part in (path, path.with_name(f"{path.name}-wal")):
            if part.exists():
                shutil.copyfile(part, Path(self._copy.name, part.name))
        with engine.begin() as connection:
            self.begin(connection, "alone")
            upgrade(connection, str(path))
        self._is_read_only = True
        return engine

    def begin(self, connection: sa.Connection, access: Access) -> None:
        if access != "read" and self._is_read_only:
            raise InputError(
                f"{self._path} is read-only, so its rooms can be listed and exported but not "
                "changed. Copy the home to a folder that you can write to."
            )
        # A transaction that starts by reading cannot wait for its turn to write.
        if access != "read":
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def failure(self, error: Exception) -> TertuliaError:
        return TertuliaError(
            f"Cannot use {self._path}: {getattr(error, 'orig', error)}. "
            "Check the file and the disk, or set TERTULIA_HOME to another folder."
        )

    def scrub(self, engine: sa.Engine) -> None:
        """Removes old copies of deleted text from moved pages and the write-ahead log."""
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

    def flush(self, engine: sa.Engine) -> None:
        with engine.connect() as connection:
            # Another program that is reading must not hold up this one's rooms.
            connection.exec_driver_sql("PRAGMA busy_timeout = 100").close()
            try:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}").close()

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
        """Does nothing: other processes poll the file once a second."""

    async def listen(self) -> None:
        """Does nothing: SQLite has no notifications."""

    async def close(self) -> None:
        """Removes any temporary copy. The engine closes the connection itself."""
        if self._copy:
            self._copy.cleanup()

    def _connect(self) -> sqlite3.Connection:
        path = Path(self._copy.name, self._path.name) if self._copy and self._path else self._path
        connection = sqlite3.connect(
            path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None
        )
        # One damaged record must not stop the rest of a query.
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection
