"""Every command, flag, route and library name. To pin new ones: python -m tests.release.surface"""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import tertulia
from tertulia.interfaces.cli.main import app
from tertulia.interfaces.mcp.server import Tools
from tertulia.interfaces.web.app import create_app

# The engine's own classes have more methods than these, which are the documented ones.
PUBLIC = {
    tertulia.Tertulia: ("__init__", "room", "review", "casts", "close"),
    tertulia.Room: ("ask", "stream", "meet", "council", "export", "messages", "is_meeting"),
    tertulia.Message: ("__init__",),
    tertulia.TertuliaError: (),
}
PINNED = Path(__file__).with_name("surface.txt")


def commands(command, path):
    yield path
    if command.default_command:
        for argument in command.assemble_argument_collection(
            default_parameter=app.default_parameter
        ):
            yield from (f"{path} {name}" for name in argument.names if name.startswith("--"))
    for name in command:
        if not name.startswith("-"):
            yield from commands(command[name], f"{path} {name}")


def routes():
    description = create_app(None).openapi()
    for path, methods in description["paths"].items():
        for method, spec in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} {each['name']}" for each in spec.get("parameters", ()))
    for name, schema in description["components"]["schemas"].items():
        yield from (f"schema {name}.{each}" for each in schema.get("properties", ()))


def names(thing, path):
    yield path
    if thing is tertulia.Room:
        yield f"{path}.name"
    if is_dataclass(thing):
        yield from (f"{path}.{each.name}" for each in fields(thing))
    elif inspect.isfunction(thing):
        given = inspect.signature(thing).parameters
        yield from (
            f"{path}({name})" for name in given if name not in ("self", "context", "readers")
        )
    elif inspect.isclass(thing):
        for name, member in vars(thing).items():
            if name in PUBLIC[thing] if thing in PUBLIC else name == "__init__" or name[0] != "_":
                yield from names(member, f"{path}.{name}")


def surface():
    library = (e for name in tertulia.__all__ for e in names(getattr(tertulia, name), name))
    tools = (each for each in names(Tools, "mcp") if "close" not in each and "__" not in each)
    return {*commands(app, "tertulia"), *routes(), *library, *tools}


if __name__ == "__main__":
    earlier = PINNED.read_text("utf-8").splitlines() if PINNED.exists() else []
    PINNED.write_text("".join(f"{each}\n" for each in sorted(surface().union(earlier))), "utf-8")
