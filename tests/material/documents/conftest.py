import pytest

from tertulia.material.documents.reading import read_document


@pytest.fixture
def read(tmp_path):
    def read(data, name="file.txt"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_document(tmp_path / name, read.warnings.append)

    read.warnings = []
    return read
