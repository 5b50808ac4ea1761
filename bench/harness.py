"""Times Tamis and its peers in one run, and checks that their answers agree."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from numpy.testing import assert_allclose

Work = Callable[[], Any]
Agree = Callable[[Any, Any], object]


@dataclass
class Race:
    """Seconds for Tamis and for each peer, and anything else that was measured."""

    ours: float
    peers: dict[str, float]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Workload:
    run: Callable[[int], Race]
    interface: str
    sizes: dict[str, int]  # Rows, unless its docstring says otherwise.


WORKLOADS: dict[str, Workload] = {}


def workload(interface: str = "Python", **sizes: int) -> Callable[[Callable[[int], Race]], Callable[[int], Race]]:
    """Registers a function of a size, which is `small` or `large`. Its docstring says what the work is."""

    def register(function: Callable[[int], Race]) -> Callable[[int], Race]:
        WORKLOADS[function.__name__.replace("_", "-")] = Workload(function, interface, sizes)
        return function

    return register


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    """A path in a folder that lasts until `clear_scratch`."""
    return Path(_scratch().name, name)


def clear_scratch() -> None:
    _scratch().cleanup()
    _scratch.cache_clear()


def timed(work: Work, fewest: int = 1) -> tuple[float, Any]:
    """The best of up to seven runs, and the result. After the `fewest`, runs stop once they have taken two seconds."""
    times: list[float] = []
    while len(times) < fewest or (len(times) < 7 and sum(times) < 2):
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def race(ours: Work, peers: dict[str, Work], agree: Agree, fewest: int = 1) -> Race:
    """`agree` gets our result and the first peer's, and raises if they differ."""
    seconds, result = timed(ours, fewest)
    outcome = Race(seconds, {})
    for name, work in peers.items():
        outcome.peers[name], expected = timed(work, fewest)
        if len(outcome.peers) == 1:
            agree(result, expected)
    return outcome


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def command(*words: object) -> Work:
    """It gives what Tamis prints."""
    return lambda: output_of("tamis", *words)


def script(code: str, *words: object) -> Work:
    """A command's peer is a whole process too."""
    return lambda: output_of(sys.executable, "-c", code, *words)


def peak_of(*command: object) -> float:
    """Runs a command, and returns its peak memory in MB. It needs GNU time."""
    done = subprocess.run(["time", "--format", "%M", *map(str, command)], check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) / 1024


def within(tolerance: float) -> Agree:
    return lambda ours, theirs: assert_allclose(ours, theirs, atol=tolerance)
