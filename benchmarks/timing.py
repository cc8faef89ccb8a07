"""The stopwatch that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np


def measure(label: str, work: Callable[[], object], times: int = 1) -> None:
    """By the clock, and by this process's and its children's CPU time, which other work on the machine hardly moves."""

    def cpu_s() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    taken_s = []
    for _ in range(times):
        before_s = time.perf_counter(), cpu_s()
        work()
        taken_s.append(np.subtract((time.perf_counter(), cpu_s()), before_s))
    wall, cpu = (f"mean {ms.mean():8.1f}, p99 {np.percentile(ms, 99):8.1f}" for ms in 1000 * np.transpose(taken_s))
    print(f"{label:52} ms: {wall};  CPU ms: {cpu}", flush=True)


def command(*words: object) -> Callable[[], None]:
    """Runs `navassist` in a process of its own. An evaluation may miss its limits."""

    def run() -> None:
        done = subprocess.run([sys.executable, "-m", "navassist", *map(str, words)], capture_output=True, text=True)
        if done.returncode and (done.stderr or words[0] != "evaluate"):
            raise SystemExit(done.stderr)

    return run
