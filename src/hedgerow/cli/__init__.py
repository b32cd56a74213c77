"""The command. Nothing heavy is imported until a subcommand runs."""

import atexit
import gc
import os
import signal
import sys

import click

from hedgerow.cli.commands import hedgerow
from hedgerow.cli.terminal import notify
from hedgerow.errors import HedgerowError

MISTAKE, INTERRUPTED = 2, 130
OBJECTS_A_COLLECTION = 200_000
"""The libraries load as many lasting objects. Searching them for garbage, as they come and again at
the exit, would be a quarter of a short run."""


def main() -> None:
    """Run the command. A user's mistake is one message, and never a traceback."""
    if sys.stdout is None:
        _fail("Standard output is closed, so there is nowhere to print. Nothing was done.")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    gc.set_threshold(OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    try:  # The reader expands patterns in paths, and a query or a separator may hold a star.
        hedgerow.main(prog_name="hedgerow", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "hedgerow"
        _fail(f"{' '.join(error.format_message().split())} See `{command} --help`.")
    except HedgerowError as error:
        _fail(str(error))
    except MemoryError:
        _fail("The machine ran out of memory. Give --memory a lower limit.")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}.")
    except click.Abort:
        notify("Interrupted.")
        os._exit(INTERRUPTED)  # files are cleaned up by now; a running kernel is not waited for


def _fail(message: str) -> None:
    notify(f"hedgerow: {message}")
    sys.exit(MISTAKE)
