"""A throwaway PostgreSQL server, which listens only on a socket in its own folder."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg


def programs():
    found = [
        shutil.which("initdb"),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1],
    ]
    return next((Path(each).resolve().parent for each in found if each), None)


class Postgres:
    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="tertulia-pg-"))
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-U", "tertulia", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"
        )
        self.control("start", "-o", f"-h '' -k {self._folder} -c fsync=off")
        return self

    def __exit__(self, *_):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def control(self, *arguments):
        self._run("pg_ctl", "-w", "-l", self._folder / "log", *arguments)

    def new_database(self):
        name = f"t{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://tertulia@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd="/", stdout=subprocess.DEVNULL)
