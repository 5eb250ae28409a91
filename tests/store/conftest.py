import pytest


@pytest.fixture(
    autouse=True, params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)]
)
def database(request, isolated):
    if request.param == "postgres":
        if request.node.get_closest_marker("sqlite_only"):
            pytest.skip("It is about the SQLite file")
        request.getfixturevalue("database_url")
    return request.param
