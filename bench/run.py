"""Times Tamis beside its peers, on two cores, and lists the worst ratios first. docs/performance.md has the method."""

import argparse
import importlib
import os
import statistics
from typing import Any

MODULES = "commands formats library steps making encoders models linear sparse measures selection text pictures"
MODULES += " deploying scale rivals"


def brief(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms")
    return f"{seconds * scale:.3g} {unit}"


def fastest(race: Any) -> tuple[str, float]:
    """The best peer, and its time over ours."""
    peer = min(race.peers, key=race.peers.get)
    return peer, race.peers[peer] / race.ours


def print_sweep(workloads: dict[str, Any], results: dict[str, dict[str, Any]]) -> None:
    ratios = {name: [fastest(race)[1] for race in races.values() if race.peers] for name, races in results.items()}
    print("\n| Name | From | Work | Fastest peer | Small | Tamis | Ratio | Large | Tamis | Ratio |")
    print("|---|---|---|---|--:|--:|--:|--:|--:|--:|")
    for name in sorted(filter(ratios.get, ratios), key=lambda name: min(ratios[name])):
        races, work = results[name], workloads[name].run.__doc__.splitlines()[0].rstrip(".")
        peers = ", then ".join(dict.fromkeys(fastest(race)[0] for race in races.values()))
        cells = [f"`{name}`", workloads[name].interface, work, peers]
        for size in ("small", "large"):
            if size not in races:
                cells += ["", "", ""]
                continue
            ratio = fastest(races[size])[1]
            shown = f"{ratio:,.{1 if ratio < 9.95 else 0}f}×"
            cells += [f"{workloads[name].sizes[size]:,}", brief(races[size].ours), shown]
        print(f"| {' | '.join(cells)} |")
    if every := [ratio for own in ratios.values() for ratio in own]:
        print(
            f"\nOf {len(every)} cases, {sum(ratio < 1 for ratio in every)} are slower than the fastest peer, and "
            f"{sum(ratio < 2 for ratio in every)} under 2×. "
            f"The geometric mean is {statistics.geometric_mean(every):.1f}×."
        )


def main() -> None:
    # Libraries count the cores when they are imported.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for module in MODULES.split():
        importlib.import_module(module)
    harness = importlib.import_module("harness")
    workloads = harness.WORKLOADS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(workloads))
    parser.add_argument("--size", choices=["small", "large"], help="run only this size")
    parser.add_argument("--stretch", type=float, default=1, help="multiply each size, to try other shapes")
    options = parser.parse_args()
    names = options.names or [name for name in workloads if not name.startswith("rival")]
    if unknown := set(names) - set(workloads):
        parser.error(f"there is no benchmark {unknown.pop()}. There are: {', '.join(workloads)}")
    results: dict[str, dict[str, Any]] = {name: {} for name in names}
    for name in names:
        sizes = workloads[name].sizes
        for size in (size for size in sizes if options.size in (None, size)):
            sizes[size] = max(1, round(sizes[size] * options.stretch))
            race = results[name][size] = workloads[name].run(sizes[size])
            harness.clear_scratch()
            peers = [f"{peer} {brief(time)} ({time / race.ours:.2f}×)" for peer, time in race.peers.items()]
            print("; ".join([f"{name}, {size}: Tamis {brief(race.ours)}", *peers, *race.notes]), flush=True)
    print_sweep(workloads, results)


if __name__ == "__main__":
    main()
