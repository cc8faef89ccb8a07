"""`navassist bench`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from navassist.cli.network_options import Device, Models


def _write_voyage(folder: Path, frames: int) -> None:
    from navassist_sim.bench_voyage import write_voyage

    write_voyage(folder, frames)


def _print(results: dict[str, Any]) -> None:
    from navassist.perception.networks import TORCH_EXTRA

    typer.echo(f"{results['models']} on {results['hardware']}, {results['threads']} threads; {results['source']}")
    typer.echo(f"{'':24}{'median ms':>10}{'p99 ms':>10}")
    rivals = {name: results[name] for name in ("baseline", "against") if results[name]}
    for name, timing in (results["stages"] | {"step": results["step"]} | rivals).items():
        typer.echo(f"{name:24}{timing['median_ms']:10.2f}{timing['p99_ms']:10.2f}")
    typer.echo(f"Replay: {results['replay_ms']:.2f} ms a frame, {1e3 / results['replay_ms']:.0f} frames a second")
    typer.echo(f"First advice: {results['first_advice_s']:.2f} s. Peak memory: {results['memory_mb'] or 'unknown'} MB")
    for name, rival in rivals.items():
        ratios = f"the step is {rival['step_ratio']:.1f}x as fast, and replay {rival['replay_ratio']:.1f}x"
        typer.echo(f"Against {rival['name']}{' (the baseline)' * (name == 'baseline')}: {ratios}")
    if not results["baseline"]:
        typer.echo(f"The baseline needs torch; {TORCH_EXTRA}")


def bench(
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    against: Annotated[
        Path | None, typer.Option(metavar="MODEL.onnx", help="Another model to time, on the CPU.")
    ] = None,
    source: Annotated[Path | None, typer.Option(metavar="VOYAGE", help="In place of simulated 640x320 JPEGs.")] = None,
    camera: Annotated[str | None, typer.Option(metavar="FILE|usvinland", help="The camera of --source.")] = None,
    frames: Annotated[int, typer.Option(metavar="N", min=20, max=100_000, help="How many frames to time.")] = 300,
    models: Models = "fast",
    device: Device = "auto",
) -> None:
    """Time each stage from frame to advice, against RS-UNet alone in PyTorch."""
    import json
    import tempfile
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from navassist.assistant import Assistant
    from navassist.cli import benchmark as timing
    from navassist.perception.networks import has_torch, load_networks, wants_cuda, weights_files
    from navassist.settings import Settings
    from navassist.voyages.camera_choice import choose_camera
    from navassist.voyages.sources import open_voyage
    from navassist_models.runtime import default_threads

    # Bad options are refused before the slow part.
    weights_files(models)
    wants_cuda(device)
    if against:
        against.stat()
    results: dict[str, Any] = {"models": models, "source": str(source or "simulated 640x320 JPEGs")}
    with tempfile.TemporaryDirectory() as folder:
        scratch, telemetry = Path(folder), None
        if source is None:
            # In another process, so that the renderer's memory is not counted.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(_write_voyage, scratch, min(frames, 600)).result()
            source, telemetry, camera = scratch / "frames", scratch / "telemetry.csv", str(scratch / "camera.yaml")
        voyage = open_voyage(source, telemetry=telemetry)
        lens, options = choose_camera(voyage.camera, camera), {"models": models, "device": device}
        results["replay_ms"] = timing.time_replay(
            voyage, scratch / "run", lens, Settings(), frames, source=source, **options
        )
        results["memory_mb"] = timing.peak_memory_mb()
        networks = load_networks(models, device)
        results["stages"] = timing.time_step(Assistant(lens, perception=networks), voyage, frames)
        results["step"] = results["stages"].pop("step")
        results["first_advice_s"] = timing.time_first_advice(voyage, scratch, models, device)
    results |= {"device": networks.device, "hardware": timing.hardware(networks.device), "threads": default_threads()}

    def compared(name: str, rival: dict[str, float]) -> dict[str, Any]:
        ours = {"step_ratio": results["step"]["median_ms"], "replay_ratio": results["replay_ms"]}
        return {"name": name, **rival} | {key: round(rival["median_ms"] / ms, 2) for key, ms in ours.items()}

    results["against"] = against and compared(against.name, timing.time_onnx(against))
    baseline = timing.time_baseline(networks.device, default_threads()) if has_torch() else None
    results["baseline"] = baseline and compared("RS-UNet alone in eager fp32 PyTorch", baseline)
    if as_json:
        typer.echo(json.dumps(results, indent=2))
    else:
        _print(results)
