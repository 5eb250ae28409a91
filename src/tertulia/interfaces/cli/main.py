"""The `tertulia` command, and how it ends: 0 done, 1 the run failed, 2 bad input."""

import gc
import io
import os
import sys
import warnings
from typing import Literal, NoReturn

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from tertulia.errors import InputError, TertuliaError
from tertulia.interfaces.cli import (
    casts,
    council,
    lab,
    learn,
    measure,
    meet,
    models,
    rooms,
    serve,
    talk,
    tools,
)
from tertulia.interfaces.cli import serve as mcp
from tertulia.text.printable import printable
from tertulia.tracing import export_if_configured

app = App(
    name="tertulia",
    help="A room where several AI voices and several people talk well. Alone, it opens the app.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.default(serve.serve)
app.command(serve.serve)
app.command(talk.ask)
app.command(talk.chat)
app.command(talk.stage)
app.command(meet.meet)
app.command(council.app)
app.command(lab.app)
app.command(measure.review)
app.command(measure.ab)
app.command(measure.experiment)
app.command(learn.app)
app.command(learn.memory)
app.command(rooms.app)
app.command(rooms.export)
app.command(rooms.import_room, name="import")
app.command(rooms.artifacts)
app.command(casts.app)
app.command(models.app)
app.command(tools.app)
app.command(mcp.mcp)


@app.command
def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script that completes commands and flags in your shell."""
    print(app.generate_completion(shell=shell))


def run(arguments: list[str]) -> int:
    try:
        export_if_configured()
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except UnusedCliTokensError as error:
        extra = " ".join(error.unused_tokens or ())
        hint = "Put the command first, and a message in quotes. See `tertulia --help`."
        return _fail(f"“{extra}” is not a command or an argument here. {hint}", 2)
    except CycloptsError as error:
        return _fail(f"{' '.join(str(error).split())} See `tertulia --help`.", 2)
    except TertuliaError as error:
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        return _fail("Stopped.", 1)
    except BrokenPipeError:
        # Else Python reports it again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("TERTULIA_DEBUG"):
            raise
        cause = f"{type(error).__name__}: {error}"
        return _fail(f"Something went wrong ({cause}). Set TERTULIA_DEBUG=1 to see where.", 1)


def collect_garbage_less() -> None:
    """Imports and a long room's log make many objects that all stay, so looking often is waste."""
    gc.set_threshold(200_000)


def main() -> NoReturn:
    collect_garbage_less()
    # FastAPI hides this only while it builds a route, which another thread can undo.
    warnings.filterwarnings("ignore", "The '\\w+' attribute with value .* was provided to the `F")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.exit(run(sys.argv[1:]))


def _fail(message: str, status: int) -> int:
    print(printable(message), file=sys.stderr)
    return status
