import io
import json
import sys
from dataclasses import dataclass

import pytest

from tertulia.cli.main import run


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def tertulia(capsys, monkeypatch):
    """The command, in this process."""

    def tertulia(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return tertulia
