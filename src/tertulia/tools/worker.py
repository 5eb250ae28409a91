"""Runs one expression or script. This is a process of its own, and imports nothing of ours."""

import contextlib
import json
import math
import re
import sys

import quickjs
import simpleeval

CPU_SECONDS, SCRIPT_BYTES, PROCESS_BYTES = 3, 64 * 2**20, 512 * 2**20
_FUNCTIONS = {
    **{each.__name__: each for each in (abs, round, min, max, pow)},
    **{
        name: getattr(math, name)
        for name in "sqrt log log10 log2 exp sin cos tan floor ceil gcd lcm comb factorial".split()  # noqa: SIM905
    },
}
_SIGNS = {"^": "**", "×": "*", "÷": "/", "−": "-", " mod ": " % "}
_RUN = """(source => {
  const plain = (_, x) => typeof x === "bigint" ? String(x) : x;
  const shown = x => typeof x === "object" && x !== null ? JSON.stringify(x, plain) : String(x);
  const lines = [];
  globalThis.console = {log: (...xs) => { lines.push(xs.map(shown).join(" ")); }};
  let last;
  try {
    last = (0, eval)(source);
  } catch (error) {
    if (!/return not in a function/.test(error?.message)) throw error;
    last = Function(source)();
  }
  return [...lines, ...(last === undefined ? [] : [shown(last)])].join("\\n").slice(0, 10000);
})"""


def calculate(expression: str) -> str:
    for sign, operator in _SIGNS.items():
        expression = expression.replace(sign, operator)
    if not re.search("[a-z] *\\(", expression):
        expression = re.sub(r"(?<=\d),(?=\d{3}\b)", "", expression)
    names = {"pi": math.pi, "e": math.e}
    value = simpleeval.simple_eval(expression.strip(" =\n"), functions=_FUNCTIONS, names=names)
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def run_script(source: str) -> str:
    """Runs JavaScript in QuickJS, which has no files, network or modules."""
    context = quickjs.Context()
    context.set_memory_limit(SCRIPT_BYTES)
    context.set_time_limit(CPU_SECONDS - 1)
    return str(context.eval(f"{_RUN}({json.dumps(source)})")) or "(It gave no value.)"


def _confine() -> None:
    """Limits this process's resources. Failing that, the parent's and QuickJS's limits hold."""
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_CPU: CPU_SECONDS,
            resource.RLIMIT_AS: PROCESS_BYTES,
            resource.RLIMIT_CORE: 0,
            # No file or socket can be opened.
            resource.RLIMIT_NOFILE: 3,
        }
        for kind, most in limits.items():
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    language, code = json.load(sys.stdin)
    _confine()
    try:
        result = calculate(code) if language == "arithmetic" else run_script(code)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        is_limit = isinstance(error, MemoryError) or re.search("interrupted|memory|^null", cause)
        result = f"Error: {'it ran out of time or memory.' if is_limit else cause}"
    print(json.dumps(result[:10_000]))
