"""An evaluation's folder: runs.jsonl, which grows by a line a run so that it can resume, and results.json."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

from navassist.common.cores import usable_cores
from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist_sim.evaluation.plan import Case
from navassist_sim.evaluation.statistics import results
from navassist_sim.evaluation.workers import cluster, run_case
from navassist_sim.processes import process_pool

Key = tuple[str, str, int]


def evaluate(
    cases: Sequence[Case],
    seeds: int,
    out: Path,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Runs what `out` does not yet hold of the cases, with seeds from 0, and writes and returns the results."""
    log = out / "runs.jsonl"
    fingerprints = {(case.variant, case.name): case.fingerprint for case in cases}
    if not log.is_file():
        require_unused(out)
    runs = _finished(log, fingerprints) if log.is_file() else {}
    # Seed by seed, so that an interrupted evaluation has covered its cases evenly.
    left = [(case, seed) for seed in range(seeds) for case in cases if (case.variant, case.name, seed) not in runs]
    total = len(cases) * seeds
    on_progress(total - len(left), total)
    if left:
        with cluster(scheduler) if scheduler else process_pool(min(workers or usable_cores(), len(left))) as executor:
            out.mkdir(parents=True, exist_ok=True)
            (out / "results.json").unlink(missing_ok=True)
            jobs = {executor.submit(run_case, case, seed): (case, seed) for case, seed in left}
            with log.open("a", encoding="utf-8", buffering=1) as file:
                for count, job in enumerate(as_completed(jobs), total - len(left) + 1):
                    case, seed = jobs[job]
                    run = {"variant": case.variant, "scenario": case.name, "seed": seed}
                    run |= {"fingerprint": fingerprints[case.variant, case.name]} | job.result()
                    file.write(json.dumps(run) + "\n")
                    runs[case.variant, case.name, seed] = run
                    on_progress(count, total)
    found = results([(case, [runs[case.variant, case.name, seed] for seed in range(seeds)]) for case in cases])
    (out / "results.json").write_text(json.dumps(found, indent=2, default=str) + "\n", encoding="utf-8")
    return found


def _finished(log: Path, fingerprints: dict[tuple[str, str], str]) -> dict[Key, dict[str, Any]]:
    """The runs in a log, which must all belong to this evaluation. A line that was cut short is taken off."""
    whole, newline, _ = log.read_bytes().rpartition(b"\n")
    runs = {}
    for number, line in enumerate(whole.splitlines(), 1):
        try:
            run = json.loads(line)
            key, fingerprint = (run["variant"], run["scenario"], run["seed"]), run["fingerprint"]
            runs[key] = run
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{log}: line {number} is damaged") from None
        if fingerprints.get(key[:2]) != fingerprint:
            cause = "was run with another scenario file, vessel, settings, weights or version"
            cause = cause if key[:2] in fingerprints else "is not part of this evaluation"
            raise InputError(
                f"{log}: {' '.join(key[1::-1]).strip()} {cause}; results are never mixed, so choose another --out"
            )
    with log.open("r+b") as file:
        file.truncate(len(whole + newline))
    return runs
