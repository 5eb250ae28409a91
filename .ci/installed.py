"""Installs the product outside the checkout, and uses it there.

From a wheel that is built from the sdist, beside AutoGen, on the oldest Python that is here and
supported; and from a git URL on the newest.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.provider_server import ProviderServer  # noqa: E402

UV = [sys.executable, "-m", "uv", "--quiet"]
TOKEN = "a-token-for-this-check-alone"


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def pythons():
    named = (shutil.which(f"python3.{minor}") for minor in range(11, 15))
    found = {}
    for path in filter(None, [*named, *Path.home().glob(".pyenv/versions/3.1[1-4].*/bin/python")]):
        with suppress(subprocess.CalledProcessError):
            asked = "import sys; print(sys.version_info[1])"
            found[int(run(path, "-c", asked, stderr=subprocess.DEVNULL))] = path
    found[sys.version_info[1]] = sys.executable
    return found[min(found)], found[max(found)]


def check_contents(wheel):
    tracked = run("git", "ls-files", "tertulia", cwd=ROOT / "src").splitlines()
    assert not (missing := set(tracked) - set(zipfile.ZipFile(wheel).namelist())), missing


def fetch(port, path):
    request = Request(
        f"http://127.0.0.1:{port}{path}", headers={"Authorization": f"Bearer {TOKEN}"}
    )
    with urlopen(request, timeout=30) as response:
        return response.read().decode()


def use(venv, folder):
    with ProviderServer() as provider, socket.create_server(("127.0.0.1", 0)) as spare:
        port, tertulia = spare.getsockname()[1], venv / "bin" / "tertulia"
        spare.close()
        environment = os.environ | {
            "OPENAI_BASE_URL": provider.url,
            "TERTULIA_MODEL": "openai:scripted",
            "TERTULIA_HOME": str(venv / "home"),
            "TERTULIA_TOKEN": TOKEN,
        }
        where = {"cwd": folder, "env": environment}
        assert re.fullmatch(r"\d+\.\d+\.\d+\n", run(tertulia, "--version", **where))
        assert json.loads(run(tertulia, "ask", "Rent or buy?", "--json", **where))["replies"]
        command = [tertulia, "serve", "--port", str(port), "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, **where) as server:
            try:
                for _ in range(120):
                    with suppress(OSError):
                        fetch(port, "/health")
                        break
                    time.sleep(0.5)
                assert "/static/main.js" in fetch(port, "/")
                assert "import" in fetch(port, "/static/main.js")
                assert "panel/founders" in fetch(port, "/v1/models")
            finally:
                server.terminate()


def install(python, venv, *packages):
    run(*UV, "venv", "--python", python, venv)
    run(*UV, "pip", "install", "--python", venv, *packages, cwd=venv)
    print(f"Installed on {run(venv / 'bin' / 'python', '--version').strip()}", flush=True)


def main(folder):
    oldest, newest = pythons()
    run(*UV, "build", "--out-dir", folder, ROOT)
    check_contents(wheel := next(folder.glob("*.whl")))
    install(oldest, folder / "old", wheel, "autogen-agentchat>=0.7", "autogen-ext>=0.7")
    use(folder / "old", folder)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)
    (example,) = (code for code in examples if "autogen" in code)
    run(folder / "old" / "bin" / "python", "-c", example, cwd=folder)
    install(newest, folder / "new", f"git+{ROOT.as_uri()}")
    use(folder / "new", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
