"""What the store needs of a database, and how one is brought to the current format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Protocol

import sqlalchemy as sa

from tertulia.errors import TertuliaError
from tertulia.store.schema import FORMAT_VERSION

# A message from one process to the others. It has a `room` and a `kind`, and may be lost.
News = dict[str, Any]
# To read; to write to one room, whose row is then locked; or to write with no other writer at work.
Access = Literal["read", "room", "alone"]


class Database(Protocol):
    # Other machines may use it, and a lock's holder may be replaced while it still runs.
    is_shared: bool
    on_news: Callable[[News], None]

    def open(self) -> sa.Engine: ...

    def begin(self, connection: sa.Connection, access: Access) -> None: ...

    def failure(self, error: Exception) -> TertuliaError: ...

    def scrub(self, engine: sa.Engine) -> None:
        """Leave no copy of what was deleted."""

    def flush(self, engine: sa.Engine) -> None:
        """Drop the copies of overwritten text that are quick to drop."""

    async def lock(self, room: str) -> bool:
        """Tries to take a room's lock without waiting. It is released if the process dies."""

    async def unlock(self, room: str) -> None: ...

    def tell(self, news: News) -> None: ...

    async def listen(self) -> None: ...

    async def close(self) -> None: ...


def upgrade(connection: sa.Connection, name: str) -> None:
    version = None
    if sa.inspect(connection).has_table("alembic_version"):
        version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if version == FORMAT_VERSION:
        return
    if version is not None and version not in map(str, range(1, int(FORMAT_VERSION))):
        raise TertuliaError(
            f"{name} has format {version}, and this Tertulia reads up to {FORMAT_VERSION}. "
            "Update Tertulia; the data is unchanged."
        )
    # Alembic is slow to import and rarely needed.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    migrations = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    command.upgrade(config, FORMAT_VERSION)
