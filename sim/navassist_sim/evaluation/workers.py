"""Running one case with one seed, here or on a cluster."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

import cv2

from navassist.common.errors import InputError
from navassist.common.extras import install_advice
from navassist_sim.closed_loop import assistant_for, load_perception, sail
from navassist_sim.evaluation.plan import Case
from navassist_sim.metrics import Scorecard
from navassist_sim.simulation import Simulation

CLUSTER_TIMEOUT_S = 15

# A Dask worker runs several tasks at once, and networks are not shared between threads.
_worker = threading.local()


def run_case(case: Case, seed: int) -> dict[str, Any]:
    """One run's figures."""
    cv2.setNumThreads(1)
    wanted = (case.models, case.device, dict(case.model_hashes))
    if getattr(_worker, "loaded", None) != wanted:
        networks = load_perception(case.models, case.device, threads=1)
        if networks and networks.hashes != case.model_hashes:
            raise InputError(f"--models {case.models}: a worker has other weights than this evaluation began with")
        _worker.networks, _worker.loaded = networks, wanted
    simulation = Simulation(case.scenario, seed)
    card = Scorecard.of(simulation.scenario)
    for _, advice, truth in sail(simulation, assistant_for(simulation, _worker.networks)):
        card.add(truth, advice)
    return {"weather": simulation.weather, "banks": simulation.world.style} | card.to_dict(quantiles=True)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler. They need this program, and any files that the scenarios name."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"--scheduler needs Dask; {install_advice('cluster')}") from None
    try:
        client = Client(address, timeout=CLUSTER_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * CLUSTER_TIMEOUT_S)
        except TimeoutError:
            raise InputError(f"--scheduler {address}: it has no workers") from None
        yield client.get_executor(pure=False)
