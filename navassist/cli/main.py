"""The `navassist` program."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import typer

from navassist.cli import commands
from navassist.common.errors import InputError
from navassist.common.urls import holds_url, shown, without_secrets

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
_TAKE_URLS = {"onboard": ("--source", "--mavlink", "--nmea", "--signalk"), "evaluate": ("--scheduler",)}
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


def _refuse_stray_urls(words: Sequence[str]) -> None:
    """Taken for a path or a number, a URL would be quoted in usage errors, or even become a folder's name."""
    for before, word in pairwise(["", *words]):
        option, value = word.partition("=")[::2] if word.startswith("--") and "=" in word else (before, word)
        if holds_url(word) and option not in _TAKE_URLS.get(words[0], ()):
            hint = "Only `navassist onboard --source` reads a stream"
            raise InputError(f"{shown(value)}: a URL cannot be used here; give a file or folder. {hint}")


def main() -> None:
    """Runs a command. Bad input exits 2 with its cause, and no traceback."""
    try:
        _refuse_stray_urls(sys.argv[1:])
        app()
    except InputError as error:
        print(f"navassist: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(without_secrets(f"navassist: {where}{error.strerror or error}"), file=sys.stderr)
        sys.exit(2)
