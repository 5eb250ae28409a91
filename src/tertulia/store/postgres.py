"""A database that several machines share. Its own locks and notifications do all coordination.

A process holds its rooms' locks as advisory locks of one session. The server ends that session when
the process dies, or when it has been silent for a few seconds, as a frozen one is.
"""

import asyncio
import hashlib
import json
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict

from tertulia.errors import InputError, LockLost, TertuliaError
from tertulia.store.database import Access, News, upgrade

_CHANNEL = "tertulia"
_HEARTBEAT_SECONDS, _SILENCE_MS = 1.0, 5000
# A process that freezes in a transaction holds up the others for this long.
_IDLE_TRANSACTION_MS = 3000
_DEFAULTS = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "application_name": "tertulia"}
_MOST_WAITING_NEWS, _NEWS_BYTES = 10_000, 7900
_Session = psycopg.AsyncConnection[tuple[Any, ...]]


class Postgres:
    is_shared = True

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url.replace("postgresql+psycopg:", "postgresql:", 1))
        except psycopg.Error:
            # Its own message may quote the password.
            raise InputError(
                "TERTULIA_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE."
            ) from None
        self.on_news: Callable[[News], None] = lambda news: None
        self._parameters: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8"}
        self._self = secrets.token_hex(8)
        self._session: _Session | None = None
        self._connecting = asyncio.Lock()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._outbox: deque[str] = deque(maxlen=_MOST_WAITING_NEWS)
        self._has_news = asyncio.Event()

    def open(self) -> sa.Engine:
        engine = sa.create_engine(
            "postgresql+psycopg://", creator=self._connect, hide_parameters=True
        )
        try:
            with engine.begin() as connection:
                self.begin(connection, "alone")
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
                if (connection.dialect.server_version_info or ()) < (14,):
                    raise TertuliaError("Tertulia needs PostgreSQL 14 or later.")
                upgrade(connection, "The PostgreSQL database")
        except BaseException:
            engine.dispose()
            raise
        return engine

    def begin(self, connection: sa.Connection, access: Access) -> None:
        if access == "alone":
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key(_CHANNEL)})")

    def failure(self, error: Exception) -> TertuliaError:
        cause = getattr(error, "orig", error)
        message = f"Cannot use the PostgreSQL database: {str(cause).partition(chr(10))[0]}."
        # The class 53 is a full disk and the like, which each retry would pay to meet again.
        is_passing = not (getattr(cause, "sqlstate", None) or "").startswith("53") and (
            isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)
            or getattr(error, "connection_invalidated", False)
        )
        kind = LockLost if is_passing else TertuliaError
        return kind(f"{message} Check the server and TERTULIA_DATABASE_URL, and try again.")

    def scrub(self, engine: sa.Engine) -> None:
        """Does nothing: deleted rows go with the server's own vacuum, logs and backups."""

    def flush(self, engine: sa.Engine) -> None:
        """Does nothing, for the same reason as `scrub`."""

    async def lock(self, room: str) -> bool:
        try:
            return bool(await self._ask(f"SELECT pg_try_advisory_lock({_key(room)})"))
        except asyncio.CancelledError:
            await self.unlock(room)
            raise

    async def unlock(self, room: str) -> None:
        # A session that has ended holds nothing.
        with suppress(TertuliaError):
            await self._ask(f"SELECT pg_advisory_unlock({_key(room)})")

    def tell(self, news: News) -> None:
        if len(text := json.dumps(news | {"from": self._self})) < _NEWS_BYTES:
            self._outbox.append(text)
            self._has_news.set()
            self._start_once("beat", self._heartbeat)

    async def listen(self) -> None:
        self._start_once("listen", self._listen)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        if self._session:
            await self._session.close()

    def _connect(self) -> psycopg.Connection[tuple[Any, ...]]:
        connection = psycopg.connect(**self._parameters)
        connection.execute(f"SET idle_in_transaction_session_timeout = {_IDLE_TRANSACTION_MS}")
        connection.commit()
        return connection

    def _start_once(self, name: str, work: Callable[[], Any]) -> None:
        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(work())

    async def _ask(self, statement: str, *values: object) -> object:
        """Runs a statement shielded, as one cut short may or may not have taken its lock."""
        self._start_once("beat", self._heartbeat)
        asking = asyncio.create_task(self._execute(statement, values))
        asking.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(asking)

    async def _execute(self, statement: str, values: tuple[object, ...]) -> object:
        try:
            async with self._connecting:
                if not self._session or self._session.closed:
                    self._session = await _Session.connect(**self._parameters, autocommit=True)
                    await self._session.execute(f"SET idle_session_timeout = {_SILENCE_MS}")
                cursor = await self._session.execute(statement, values or None)
                return (await cursor.fetchall())[0][0]
        except psycopg.Error as error:
            raise self.failure(error) from None

    async def _heartbeat(self) -> None:
        """Sends the news, or an empty heartbeat to show that this process is alive."""
        notify = f"SELECT count(pg_notify('{_CHANNEL}', each)) FROM unnest(%s::text[]) AS each"
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_news.wait(), _HEARTBEAT_SECONDS)
            self._has_news.clear()
            batch = [self._outbox.popleft() for _ in range(len(self._outbox))]
            try:
                await self._ask(notify, batch)
            except TertuliaError:
                await asyncio.sleep(_HEARTBEAT_SECONDS)

    async def _listen(self) -> None:
        while True:
            with suppress(psycopg.Error):
                async with await _Session.connect(**self._parameters, autocommit=True) as session:
                    await session.execute(f"LISTEN {_CHANNEL}")
                    async for notice in session.notifies():
                        with suppress(ValueError, LookupError, TypeError):
                            if (news := json.loads(notice.payload))["from"] != self._self:
                                self.on_news(news)
            await asyncio.sleep(_HEARTBEAT_SECONDS)


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
