"""Makes .venv, keeps it current, and starts a program in it.

Keep this file valid on Python 3.6, which must get far enough to look for a newer one.
"""

import hashlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
# Holds what was installed and where, or UNFINISHED while an install runs.
STAMP = VENV / "setup.stamp"
LOCK = VENV / "setup.lock"
UNFINISHED = ["unfinished"]
NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))"


def launch(program, arguments, dev=False):
    try:
        if not _is_current(dev):
            _set_up(dev)
        command = [str(_program(program)), *arguments]
        if not WINDOWS:
            os.execv(command[0], command)
        # Windows has no real exec. The child gets Ctrl-C too, and decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    except KeyboardInterrupt:
        _say("Set-up was interrupted. Run the same command to finish it.")
        sys.exit(130)
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"Could not use {VENV}: {error}. Check its permissions, or delete it.")


def _program(name):
    return VENV / "Scripts" / f"{name}.exe" if WINDOWS else VENV / "bin" / name


def _stamp():
    return STAMP.read_text("utf-8").splitlines() if STAMP.exists() else []


def _wanted_stamp(dev):
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    return [ascii(str(ROOT)), hashlib.sha256(inputs).hexdigest(), *(["dev"] if dev else [])]


def _is_current(dev):
    return _stamp() in (_wanted_stamp(dev), _wanted_stamp(True)) and _program("python").exists()


def _set_up(dev):
    VENV.mkdir(exist_ok=True)
    # SQLite is the standard library's one portable lock that a killed process gives up.
    with closing(sqlite3.connect(str(LOCK), timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if _is_current(dev):
            return
        before = _stamp()
        dev = dev or "dev" in before
        # A killed pip leaves half a package, and a moved environment points at its old place.
        spoiled = before and before[0] != _wanted_stamp(dev)[0]
        _write_stamp(UNFINISHED)
        if spoiled or not _succeeds(_program("python"), "-c", f"import pip; {NEW_ENOUGH}"):
            _create()
            before = []
        _say("Installing Tertulia's dependencies. This takes a minute or two, once.")
        if not _install(dev):
            _write_stamp(before)
            sys.exit("The install failed; pip's reason is above. Check the network and try again.")
        _write_stamp(_wanted_stamp(dev))


def _write_stamp(lines):
    STAMP.write_text("\n".join(lines), "utf-8")


def _create():
    python = _find_python()
    _say(f"Making a virtual environment in {VENV}.")
    for path in VENV.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif not path.name.startswith("setup."):
            path.unlink()
    if not _show(python, "-m", "venv", VENV):
        sys.exit("The virtual environment could not be made; the reason is above.")


def _find_python():
    names = ["python3", "python", *(f"python3.{minor}" for minor in range(11, 20))]
    # The running Python may be the one in .venv, which is about to be emptied.
    running = getattr(sys, "_base_executable", sys.executable)
    found = [path for path in (running, *map(shutil.which, names)) if path]
    suitable = False
    for python in found:
        if VENV not in Path(python).parents and _succeeds(python, "-c", NEW_ENOUGH):
            suitable = True
            if _succeeds(python, "-c", "import ensurepip, venv"):
                return python
    if suitable:
        sys.exit("Python's venv module is missing. On Debian or Ubuntu: apt install python3-venv")
    sys.exit(
        f"Tertulia needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Install one from python.org or with your package manager."
    )


def _install(dev):
    pip = [_program("python"), "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    if not sys.dont_write_bytecode:
        # Most of the providers' files are never imported, and Python compiles those that are.
        pip.append("--no-compile")
    return _show(*pip, "-c", "constraints.txt", "-e", ".[dev]" if dev else ".")


def _show(*command):
    """Run a step of the set-up, leaving stdin and stdout to the program that follows."""
    words = [str(word) for word in command]
    status = subprocess.call(words, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status < 0:
        raise KeyboardInterrupt
    return status == 0


def _succeeds(*command):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    try:
        return subprocess.call([str(word) for word in command], cwd=ROOT, **quiet) == 0
    except OSError:
        return False


def _say(news):
    print(news, file=sys.stderr, flush=True)
