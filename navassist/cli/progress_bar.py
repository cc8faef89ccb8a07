"""A progress bar for work that reports how far it has come. There is none in a pipe."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float, float | None], None]]:
    """Gives a function of what is done and the total."""
    console = Console(stderr=True)
    # Older versions of rich end even a disabled bar with an empty line.
    console.quiet = not console.is_terminal
    with Progress(console=console, transient=True, refresh_per_second=4, disable=console.quiet) as progress:
        bar = progress.add_task(description, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)


def tracked(items: Sequence[Item], description: str) -> Iterator[Item]:
    """The items, under a bar."""
    with progress_bar(description) as show:
        for done, item in enumerate(items):
            show(done, len(items))
            yield item
