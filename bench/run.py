"""Times Tamis beside its peers, on two cores. docs/performance.md has the figures and the method."""

import argparse
import importlib
import os


def main() -> None:
    # Libraries count the cores when they are imported.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for module in (
        "commands",
        "formats",
        "steps",
        "models",
        "measures",
        "selection",
        "text",
        "pictures",
        "scale",
        "rivals",
    ):
        importlib.import_module(module)
    workloads = importlib.import_module("harness").WORKLOADS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(workloads))
    names = parser.parse_args().names or [name for name in workloads if not name.startswith("rival")]
    if unknown := set(names) - set(workloads):
        parser.error(f"there is no benchmark {unknown.pop()}. There are: {', '.join(workloads)}")
    for name in names:
        race = workloads[name]()
        print(f"{name}: Tamis {race.ours:.4g} s")
        for peer, seconds in race.peers.items():
            print(f"  {peer:28} {seconds:9.4g} s {seconds / race.ours:8.1f}x")
        for note in race.notes:
            print(f"  {note}", flush=True)


if __name__ == "__main__":
    main()
