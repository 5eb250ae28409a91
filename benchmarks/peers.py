"""Tertulia beside AutoGen, Microsoft Agent Framework and a bare SDK loop, on one scripted server.

.venv/bin/python -m benchmarks.peers [--results FOLDER]
"""

import json
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks import runs
from benchmarks.conversations import CONVERSATIONS
from benchmarks.scripted_server import counts, scripted_server

PACKAGES = {
    "autogen": ["autogen-agentchat==0.7.5", "autogen-ext[openai]==0.7.5"],
    "framework": [f"agent-framework-{each}" for each in ("core", "orchestrations", "openai")],
}
IMPORTS = {
    "autogen": "import autogen_agentchat.teams, autogen_ext.models.openai",
    "framework": "import agent_framework_orchestrations, agent_framework_openai",
    "bare": "from openai import AsyncOpenAI",
    "rules": "import tertulia",
    "local": "from tertulia.interfaces.cli.main import run; run(['--help'])",
}
PANELS = Path(__file__).with_name("peer_panels.py")
MESSAGES = [text for _, texts in CONVERSATIONS for text in texts]


def python_for(tool, folder):
    if tool not in PACKAGES:
        return sys.executable
    if not (venv := folder / tool).exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", venv], check=True)
        subprocess.run([*uv, "pip", "install", "--python", venv, *PACKAGES[tool]], check=True)
    return venv / "bin" / "python"


def measure(python, tool, url, folder, length=880):
    # Every tool is given a bytecode cache, as an installed one has.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "OTEL_SDK_DISABLED": "true"}

    def run(*arguments):
        began, command = time.perf_counter(), [python, *arguments]
        done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
        return done.stdout, time.perf_counter() - began

    def talk(latency, messages):
        said = json.dumps([*islice(cycle(MESSAGES), messages)])
        return json.loads(run(PANELS, tool, f"m-{latency}-{length}", said)[0]) | counts(url)

    slow = talk(300, 12)
    long = min((talk(0, 100) for _ in range(3)), key=lambda figures: figures["cpu"])
    return {
        "Replies to 100 messages": long["replies"],
        "Characters shown a reply": round(long["length"]),
        "Calls a reply": f"{long['calls'] / long['replies']:.2f}",
        "Of them": long["side_calls"],
        "First word (ms)": round(1000 * slow["first_word"]),
        "Prompt characters": f"{long['characters'] / 1e6:.2f}M",
        "Uncached": f"{long['uncached'] / 1e6:.2f}M",
        "CPU a reply (ms)": f"{1000 * long['cpu']:.1f}",
        "Start (s)": f"{min(run('-c', IMPORTS[tool])[1] for _ in range(3)):.2f}",
    }


if __name__ == "__main__":
    results = runs.parser(__doc__).parse_args().results.absolute()
    with scripted_server() as server:
        columns = {
            tool: measure(python_for(tool, results), tool, server, results) for tool in IMPORTS
        }
        short = columns["rules"]["Characters shown a reply"]
        peer = python_for("autogen", results)
        columns["autogen, as short"] = measure(peer, "autogen", server, results, short)
    runs.print_table(columns)
