"""Run fairgames beside its peers, check that the answers agree, and print a report."""

import json
import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

PATIENCE = 60  # seconds a run
REPEATS = 5  # of a run that takes under two seconds; the fastest counts

# Storm's usual best comes first, so that slower methods can be stopped early.
SOLVES = ["eigen", "elimination", "topological", "default", "native"]
RACES = [
    ("HORSE, 20 letters", "horse", 20, SOLVES),
    ("HORSE, 100 letters", "horse", 100, ["elimination", "eigen", *SOLVES[2:]]),
    (
        "HORSE, 20 letters, symbolic",
        "symbolic",
        20,
        ["default", "bisimulation", *SOLVES[:3]],
    ),
    ("Ruin, 10,000", "ruin", 10_000, SOLVES),
    ("Grid, 30×30", "grid", 30, SOLVES),
]
GROWTH = [
    ("HORSE, letters", "horse", 100, 316),
    ("HORSE, symbolic, letters", "symbolic", 20, 63),
    ("Ruin", "ruin", 10_000, 100_000),
    ("Grid, width", "grid", 30, 95),
    ("Pig, goal", "pig", 25, 54),
    ("HORSE simulated at X = 1/2, games", "simulation", 10**6, 10**7),
]


def measure(*arguments, patience=PATIENCE):
    """The fastest of a few runs, each in a new process; None if out of time."""
    tqdm.write(" ".join(map(str, arguments)), file=sys.stderr)
    command = [sys.executable, Path(__file__).with_name("solvers.py")]
    runs = []
    while len(runs) < REPEATS and all(run["seconds"] < 2 for run in runs):
        try:
            done = subprocess.run(
                [*command, *map(str, arguments)],
                capture_output=True,
                text=True,
                timeout=patience,
            )
        except subprocess.TimeoutExpired:
            break
        if done.returncode:
            sys.exit(f"{arguments} failed:\n{done.stderr[-2000:]}")
        runs.append(json.loads(done.stderr.splitlines()[-1]))
    return min(runs, key=lambda run: run["seconds"], default=None)


def best_of_storm(problem, size, methods):
    runs, patience = [], PATIENCE
    for method in methods:
        if run := measure("storm", problem, size, method, patience=patience):
            runs.append({**run, "method": method})
            patience = min(patience, run["seconds"] * 1.2 + 3)
    return min(runs, key=lambda run: run["seconds"], default=None)


def cell(run, ours=None):
    if run is None:
        return f"over {PATIENCE} s"
    text = f"{run['seconds']:.3g} s, {run['peak']:.0f} MB"
    if ours:
        text = f"**{run['seconds'] / ours['seconds']:.1f}×** {text}"
    return text + (f" ({run['method']})" if "method" in run else "")


def race(title, problem, size, methods):
    ours = measure("fairgames", problem, size)
    peers = [
        best_of_storm(problem, size, methods)
        if find_spec("stormpy")
        else "not installed",
        measure("sympy_rref", problem, size),
        "no symbols" if problem == "symbolic" else measure("icepool", problem, size),
    ]
    if any(
        peer["answer"] != ours["answer"] for peer in peers if isinstance(peer, dict)
    ):
        sys.exit(f"{title}: the solvers' exact answers differ.")
    return [
        title,
        cell(ours),
        *(p if isinstance(p, str) else cell(p, ours) for p in peers),
    ]


def growth(title, problem, size, larger):
    small = measure("fairgames", problem, size)
    large = measure("fairgames", problem, larger, patience=10 * PATIENCE)
    added = [f"{run['peak'] - run['before']:.0f}" for run in (small, large) if run]
    return [
        f"{title} {size:,} → {larger:,}",
        cell(small),
        cell(large, small),
        " → ".join(added),
    ]


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    races = [race(*problem) for problem in RACES]
    growths = [growth(*problem) for problem in GROWTH]
    print(f"Python {platform.python_version()} on {platform.machine()}.")
    print("All exact answers agree.\n")
    print(
        markdown(["Problem", "fairgames", "Storm", "SymPy `rref`", "icepool"], races),
        "\n",
    )
    print(
        markdown(
            ["Problem", "Base size", "Ten times the size", "MB added by the solve"],
            growths,
        )
    )
