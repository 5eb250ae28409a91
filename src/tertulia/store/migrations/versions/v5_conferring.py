"""New kinds of event, which an earlier release would skip as damaged; and removed text goes."""

import sqlalchemy as sa
from alembic import op

from tertulia.store.erasing import erase_removed

revision = "5"
down_revision = "4"


def upgrade() -> None:
    connection = op.get_bind()
    for room in connection.scalars(sa.text("SELECT id FROM rooms")).all():
        erase_removed(connection, room)
