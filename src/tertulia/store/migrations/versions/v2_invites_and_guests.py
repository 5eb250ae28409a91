"""Invites, and the guests who came by them."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "invites",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column(
            "room", sa.String(32), sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("secret", sa.Text, nullable=False, unique=True),
        sa.Column("created", sa.Double, nullable=False),
    )
    op.create_table(
        "guests",
        sa.Column("token_hash", sa.String(64), primary_key=True),
        sa.Column(
            "invite", sa.String(32), sa.ForeignKey("invites.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("human", sa.Text, nullable=False),
    )
