"""Runs clang-tidy on every compiled file of the project, skipping those that passed and have not changed since.

Usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def with_includes(source: Path) -> list[Path]:
    """The file, and every header of the project that it reaches."""
    found = [source]
    for path in found:
        for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            places = path.parent / name, ROOT / "src" / name
            found += [place for place in places if place.exists() and place not in found]
    return found


def fingerprint(source: Path) -> str:
    digest = hashlib.sha256(str(source.relative_to(ROOT)).encode())
    settings = [
        ROOT / "environment.yml",
        *(folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)),
    ]
    for path in [*filter(Path.exists, settings), *with_includes(source)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def main() -> int:
    build, cache = map(Path, sys.argv[1:])
    cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["directory"], entry["file"]).resolve() for entry in entries}
    sources = sorted(path for path in compiled if path.is_relative_to(ROOT) and not path.is_relative_to(build))
    # One of Highway's targets stands for all, since they share their source.
    extra = [
        "-Wno-unknown-warning-option",
        "-DHWY_COMPILE_ONLY_STATIC",
        f"-isystem{os.environ['CONDA_PREFIX']}/include",
    ]

    def passes(source: Path) -> bool:
        stamp = cache / fingerprint(source)
        if stamp.exists():
            return True
        command = ["clang-tidy", "--quiet", "-p", str(build), *(f"--extra-arg={flag}" for flag in extra), str(source)]
        command.append("--removed-arg=-mstringop-strategy=libcall")  # Only GCC has it.
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            stamp.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, sources)).count(False)
    print(f"clang-tidy: {len(sources)} files, {failures} with findings")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
