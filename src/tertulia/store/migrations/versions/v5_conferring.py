"""New kinds of event. An earlier release would skip them as damaged, so it must refuse the home."""

revision = "5"
down_revision = "4"


def upgrade() -> None:
    """The tables stay as they are."""
