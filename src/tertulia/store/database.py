"""Opens the SQLite file and brings it to the current format."""

import sqlite3
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from tertulia.errors import TertuliaError
from tertulia.store.schema import FORMAT_VERSION, metadata

_BUSY_SECONDS = 30
_PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON")


def open_database(path: Path | None) -> sa.Engine:
    engine = sa.create_engine("sqlite://", creator=lambda: _connect(path), hide_parameters=True)

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A transaction that starts by reading cannot wait for its turn to write.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    if path is None:
        metadata.create_all(engine)
        return engine
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                # It holds invites and profiles, and its folder may be open to others.
                path.touch(mode=0o600)
            run_bare(engine, "PRAGMA journal_mode = WAL")
            with engine.begin() as connection:
                _upgrade(connection, path)
    except BaseException:
        engine.dispose()
        raise
    return engine


def run_bare(engine: sa.Engine, statement: str) -> tuple[object, ...]:
    """Run a statement that SQLite refuses inside a transaction, and give its first row."""
    connection = engine.raw_connection()
    try:
        cursor = connection.cursor()
        cursor.execute(statement)
        return tuple(cursor.fetchone() or ())
    finally:
        connection.close()


def _connect(path: Path | None) -> sqlite3.Connection:
    connection = sqlite3.connect(path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None)
    # One damaged record must not stop the rest of a query.
    connection.text_factory = lambda data: data.decode("utf-8", "replace")
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _upgrade(connection: sa.Connection, path: Path) -> None:
    version = None
    if sa.inspect(connection).has_table("alembic_version"):
        version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if version == FORMAT_VERSION:
        return
    if version is not None and version not in map(str, range(1, int(FORMAT_VERSION))):
        raise TertuliaError(
            f"{path} has format {version}, and this Tertulia reads up to {FORMAT_VERSION}. "
            "Update Tertulia; the file is unchanged."
        )
    # Alembic is slow to import and rarely needed.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    migrations = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    command.upgrade(config, FORMAT_VERSION)
