"""How a frame is brought to a network's size, the same on every backend."""

from collections.abc import Sequence


def stages(frame: Sequence[int], network: tuple[int, int]) -> list[tuple[int, int]]:
    """The sizes to pass through by bilinear steps.

    A large frame goes by way of twice the network's size. That averages 16 pixels into each, which is enough against
    aliasing, and costs the same at 4K as at 720p.
    """
    rows, columns = (
        2 * wanted if given > 2.5 * wanted else wanted for given, wanted in zip(frame, network, strict=True)
    )
    return [network] if (rows, columns) == network else [(rows, columns), network]
