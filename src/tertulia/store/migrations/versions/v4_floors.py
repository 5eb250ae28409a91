"""What several processes need to share a room."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("rooms", sa.Column("floor", sa.Integer, nullable=False, server_default="0"))
    op.add_column("rooms", sa.Column("owed", sa.Boolean, nullable=False, server_default=sa.false()))
