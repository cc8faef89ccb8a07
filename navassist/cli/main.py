"""The `navassist` program."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from navassist.cli import commands
from navassist_models.errors import InputError

app = typer.Typer(
    help="Heading and shore distances for small boats, from one camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# The help's headings, in its order. Any other command is about the networks.
_TOPICS = {
    "demo": "Start here",
    **dict.fromkeys(("replay", "view", "report", "export"), "Recorded voyages"),
    **dict.fromkeys(("calibrate", "onboard"), "On a boat"),
    **dict.fromkeys(("simulate", "evaluate", "serve", "render"), "Simulation"),
}
_names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
for name in sorted(_names, key=[*_TOPICS, *_names].index):
    command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
    app.command(rich_help_panel=_TOPICS.get(name, "Networks"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"navassist {version('navassist')}")
        raise typer.Exit


@app.callback()
def _group(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Keeps each command under its name."""


def main() -> None:
    """Runs a command. Bad input exits 2 with its cause, and no traceback."""
    try:
        app()
    except InputError as error:
        print(f"navassist: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"navassist: {where}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
