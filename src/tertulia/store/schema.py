"""The tables as they are today. A change here needs a migration and a new `FORMAT_VERSION`."""

import sqlalchemy as sa

FORMAT_VERSION = "5"

metadata = sa.MetaData()

rooms = sa.Table(
    "rooms",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("updated", sa.Double, nullable=False),
    # How often the room's lock has been taken. A write by an earlier holder is refused.
    sa.Column("floor", sa.Integer, nullable=False, server_default="0"),
    # A turn may be open or owed, so a server should check the room if nobody holds its lock.
    sa.Column("owed", sa.Boolean, nullable=False, server_default=sa.false()),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("room", sa.String(32), sa.ForeignKey("rooms.id"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
)

invites = sa.Table(
    "invites",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("room", sa.String(32), sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False),
    sa.Column("secret", sa.Text, nullable=False, unique=True),
    sa.Column("created", sa.Double, nullable=False),
)

guests = sa.Table(
    "guests",
    metadata,
    sa.Column("token_hash", sa.String(64), primary_key=True),
    sa.Column(
        "invite", sa.String(32), sa.ForeignKey("invites.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("human", sa.Text, nullable=False),
)

notes = sa.Table(
    "notes",
    metadata,
    sa.Column("kind", sa.String(32), primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("room", sa.String(32), sa.ForeignKey("rooms.id", ondelete="CASCADE"), index=True),
    sa.Column("body", sa.Text, nullable=False),
)
