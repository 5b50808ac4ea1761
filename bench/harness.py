"""Times Tamis and its peers in one run, and checks that their answers agree."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.testing import assert_allclose

Work = Callable[[], Any]


@dataclass
class Race:
    """Seconds for Tamis and for each peer, and anything else that was measured."""

    ours: float
    peers: dict[str, float]
    notes: list[str] = field(default_factory=list)


WORKLOADS: dict[str, Callable[[], Race]] = {}


def workload(function: Callable[[], Race]) -> Callable[[], Race]:
    WORKLOADS[function.__name__.replace("_", "-")] = function
    return function


def timed(work: Work) -> tuple[float, Any]:
    """The best of up to five runs, and the result. Runs stop once they have taken five seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 5:
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def race(ours: Work, peers: dict[str, Work], agree: Callable[[Any, Any], object]) -> Race:
    """`agree` gets our result and the first peer's, and raises if they differ."""
    seconds, result = timed(ours)
    outcome = Race(seconds, {})
    for name, work in peers.items():
        outcome.peers[name], expected = timed(work)
        if len(outcome.peers) == 1:
            agree(result, expected)
    return outcome


def peak_of(*command: object) -> float:
    """Runs a command, and returns its peak memory in MB. It needs GNU time."""
    done = subprocess.run(["time", "--format", "%M", *map(str, command)], check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) / 1024


def run_tamis(*words: object) -> float:
    return peak_of("tamis", *words, "--quiet")


def within(tolerance: float) -> Callable[[Any, Any], None]:
    return lambda ours, theirs: assert_allclose(ours, theirs, atol=tolerance)
