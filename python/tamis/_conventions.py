"""Python's and scikit-learn's conventions: seeds, threads, messages and files."""

from __future__ import annotations

import os
import uuid
from numbers import Integral
from pathlib import Path
from types import TracebackType
from typing import TypeAlias

import numpy as np

from tamis import _core

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
FilePath: TypeAlias = str | os.PathLike[str]


def seed_of(random_state: RandomState) -> int:
    """None is the seed 0, so that results repeat unless the caller asks otherwise."""
    if random_state is None:
        return 0
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8), "little")
    if not isinstance(random_state, Integral):
        raise TypeError(f"a seed must be a whole number, not {random_state!r}")
    if not 0 <= int(random_state) < 2**64:
        raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {random_state}")
    return int(random_state)


def threads_of(n_jobs: int | None) -> int:
    """None and -1 are all the cores, which the core calls 0; -2 is all but one."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, Integral):
        raise TypeError(f"the number of threads must be a whole number, not {n_jobs!r}")
    if n_jobs == 0:
        raise ValueError("the number of threads cannot be 0")
    return min(int(n_jobs), 4096) if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + int(n_jobs))


class CoreErrors:
    """A context in which the core's errors become plain ValueErrors."""

    def __init__(self, place: str = "") -> None:
        self._prefix = f"{place}: " if place else ""

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, _core.Error):
            raise ValueError(self._prefix + str(error)) from None


def write_whole(path: FilePath, text: str) -> None:
    """Writes a file whole or not at all."""
    place = Path(path).resolve()
    staging = place.with_name(f".tamis-{uuid.uuid4().hex}")
    try:
        staging.write_bytes(text.encode())
        staging.replace(place)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        staging.unlink(missing_ok=True)
