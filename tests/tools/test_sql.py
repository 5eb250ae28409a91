import pytest

from tertulia.room.documents import named_tables
from tertulia.tools.sql import query
from tests.material.spreadsheets.files import read


@pytest.fixture(scope="module")
def tables():
    first = read("City,Order,Amount\nRome,a,0.10\nRome,b,0.20\nOslo,a,5.00")[0]
    return [table for _, table in named_tables([first, read("n,m\n7,8", "old/sales.csv")[0]])]


@pytest.mark.parametrize(
    ("sql", "result"),
    [
        (
            "SELECT sum(amount) AS s, avg(amount) a FROM sales WHERE city = 'Rome';",
            "s | a\n0.30 | 0.15",
        ),
        ("```sql\nSELECT n, n FROM sales_2\n```", "n | n\n7 | 7"),
        ("SELECT order_ FROM sales WHERE false", "order_\n(no rows)"),
        ("SELECT city FROM sales ORDER BY amount DESC", "city\nOslo\nRome\nRome"),
        ("SELECT quantile_cont(amount, 0.125) q FROM sales", "q\n0.125"),
        ("SELECT 1 a; SELECT NULL b; -- done", "a\n1\n\nb\nNULL"),
        (
            "PIVOT sales ON order_ USING sum(amount) ORDER BY city",
            "city | a | b\nOslo | 5.00 | NULL\nRome | 0.10 | 0.20",
        ),
    ],
)
async def test_a_query_gives_a_table(tables, sql, result):
    assert await query(tables, sql, 500) == result


async def test_a_long_result_says_what_was_left_out(tables):
    result = await query(tables, "FROM range(5000)", 200)
    _, *rows, last = result.split("\n")
    assert len(result) <= 200
    assert rows == [str(at) for at in range(len(rows))]
    assert last.startswith(f"({5000 - len(rows):,} of 5,000 rows left out")


async def test_a_mistake_is_answered_with_the_tables_and_columns(tables):
    result = await query(tables, "SELECT price FROM sales", 900)
    assert result.startswith("Error:")
    assert "sales(city VARCHAR, order_ VARCHAR, amount DECIMAL(" in result


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_text('{folder}/private.txt')",
        "FROM glob('{folder}/*')",
        "COPY sales TO '{folder}/copy.csv'",
        "ATTACH '{folder}/new.db'",
        "SET enable_external_access = true",
        "DROP VIEW sales",
        "",
    ],
)
async def test_a_query_reaches_nothing_but_its_tables(tables, tmp_path, sql):
    (tmp_path / "private.txt").write_text("a secret")
    result = await query(tables, sql.format(folder=tmp_path), 500)
    assert result.startswith(("Error: files", "Error: the tables are read-only"))
    assert [path.name for path in tmp_path.iterdir()] == ["private.txt"]


async def test_extensions_are_off_and_the_settings_locked(tables):
    names = ("enable_external_access", "autoload_known_extensions", "lock_configuration")
    sql = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    assert (await query(tables, sql, 500)).endswith("\nfalse | false | true")
