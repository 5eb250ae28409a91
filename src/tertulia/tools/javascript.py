"""Runs JavaScript in QuickJS, which has no files, network or modules. Only the worker calls it."""

import json

import quickjs

_SECONDS, _BYTES = 2, 64 * 2**20
# JSON alone would show a Map, a Set or an Error as {}, and NaN as null.
_RUN = """(source => {
  const inner = (x, above) => {
    if (typeof x === "string" || typeof x === "bigint") return JSON.stringify(String(x));
    if (typeof x !== "object" || x === null) return String(x);
    if (above.includes(x)) return "(itself)";
    const part = each => inner(each, [...above, x]);
    if (x instanceof Error || x instanceof RegExp) return String(x);
    if (x instanceof Promise) throw Error("A promise has no value here. Leave out async.");
    if ([Number, String, Boolean].includes(x.constructor)) return part(x.valueOf());
    if (typeof x.toJSON === "function") return part(x.toJSON());
    const pairs = all => `{${all.map(([key, value]) => `${part(key)}:${part(value)}`).join()}}`;
    if (x instanceof Map) return pairs([...x]);
    if (Symbol.iterator in x) return `[${Array.from(x, part).join()}]`;
    const entries = Object.entries(x);
    return entries.length || !x[Symbol.toStringTag] ? pairs(entries) : x[Symbol.toStringTag];
  };
  const shown = x => typeof x === "object" ? inner(x, []) : String(x);
  const lines = [];
  const log = (...xs) => { lines.push(xs.map(shown).join(" ")); };
  globalThis.console = {log, info: log, warn: log, error: log, table: log};
  let last;
  try {
    last = (0, eval)(source);
  } catch (error) {
    if (!/return not in a function/.test(error?.message)) throw error;
    last = Function(source)();
  }
  return [...lines, ...(last === undefined ? [] : [shown(last)])].join("\\n").slice(0, 10000);
})"""


def run_script(code: str) -> str:
    context = quickjs.Context()
    context.set_memory_limit(_BYTES)
    context.set_time_limit(_SECONDS)
    return str(context.eval(f"{_RUN}({json.dumps(code)})")) or "(It gave no value.)"
