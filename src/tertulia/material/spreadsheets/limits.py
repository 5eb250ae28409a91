"""Limits on a spreadsheet."""

from tertulia.errors import InputError

# In a file, with the empty cells that lie between its rows and columns.
CELLS = 12_000_000
COLUMNS = 1_000
TABLES = 200
# A small file may unpack to less: the least, plus so many times its size.
LEAST_INFLATED, INFLATION, MOST_INFLATED = 50_000_000, 100, 600_000_000
# For the process that reads it. A small file gets less, so that a bomb is stopped early.
SECONDS, LEAST_MEMORY, MOST_MEMORY = 180, 500_000_000, 4_000_000_000


def too_large(name: str, limit: str) -> InputError:
    return InputError(
        f"{name} is over the limit of {limit}. Delete the rows and columns that are not needed, "
        "and any stray cell far from the data, or split it."
    )


def check_cells(cells: int, name: str) -> None:
    if cells > CELLS:
        raise too_large(name, f"{CELLS:,} cells")
