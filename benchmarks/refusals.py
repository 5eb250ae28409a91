"""Gives the command input past each stated limit, with 1 GB of address space. Linux only.

.venv/bin/python -m benchmarks.refusals
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

CAP = 10**9


def cast(size=1, **fields):
    personas = ({"name": f"P{n}", "card": "Rents."} | fields for n in range(size))
    lines = ([f"{key} = {json.dumps(value)}" for key, value in each.items()] for each in personas)
    return "\n".join("\n".join(["[[persona]]", *each]) for each in lines)


def cases(folder):
    def file(name, text="", size=0):
        (path := folder / name).write_text(text)
        if size:
            os.truncate(path, size)
        return str(path)

    def bomb(name, member):
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            link = f'<Relationship Type="a/officeDocument" Target="{member}"/>'
            archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
            with archive.open(member, "w") as inside:
                for _ in range(1200):
                    inside.write(b" " * 10**6)
        return str(folder / name)

    ask, vast = ["ask", "Hi"], file("vast.txt", size=2 * CAP)
    many = [word for n in range(51) for word in ("--attach", file(f"{n}.txt", f"Note {n}."))]
    return {
        "A message without end": ["ask", "-"],
        "A brief": [*ask, "--brief", "a" * 20_001],
        "Personas": [*ask, "--cast", file("a.toml", cast(33))],
        "A profile": [*ask, "--cast", file("b.toml", cast(profile="a" * 50_001))],
        "A card": [*ask, "--cast", file("c.toml", cast(card="a" * 1001))],
        "A name": [*ask, "--cast", file("d.toml", cast(name="a" * 81))],
        "A cast of 2 GB": [*ask, "--cast", vast],
        "An attachment of 2 GB": [*ask, "--attach", vast],
        "An attachment's characters": [*ask, "--attach", file("long.txt", "word " * 900_000)],
        "Attachments in a room": [*ask, *many],
        "A DOCX that inflates": [*ask, "--attach", bomb("a.docx", "word/document.xml")],
        "A CHARX that inflates": ["cast", "import", bomb("a.charx", "card.json")],
        "A character card of 2 GB": ["cast", "import", vast],
        "A transcript of 2 GB": ["import", vast],
        "A transcript without end": ["import", "-"],
        "Cases without end": ["stage", "-"],
        "Ballots of 2 GB": ["council", "score", vast],
    }


def main(folder):
    # Nothing should get as far as a model. If it does, this one has no key.
    environment = {"TERTULIA_HOME": str(folder / "home"), "TERTULIA_MODEL": "openai:none"}
    for name, arguments in cases(folder).items():
        began = time.perf_counter()
        with Path("/dev/zero").open("rb") as endless:
            done = subprocess.run(
                [sys.executable, "-m", "tertulia", *arguments],
                env=environment,
                stdin=endless,
                capture_output=True,
                text=True,
                check=False,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
        seconds = time.perf_counter() - began
        print(f"{name}: status {done.returncode} in {seconds:.1f} s. {done.stderr.strip()[-110:]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
