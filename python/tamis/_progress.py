"""One line that shows long work, in a terminal or a notebook. The core calls it after the first second."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
import threading
from typing import Any

_CELLS = 10


class ProgressLine:
    def __init__(self) -> None:
        is_wanted = not os.environ.get("TAMIS_QUIET") and threading.current_thread() is threading.main_thread()
        shell = sys.modules["IPython"].get_ipython() if is_wanted and "IPython" in sys.modules else None
        self._cell: Any = None
        if hasattr(shell, "kernel"):
            self._cell = importlib.import_module("IPython.display").display(
                {"text/plain": ""}, raw=True, display_id=True
            )
        self._is_in_terminal = is_wanted and self._cell is None and sys.stderr is not None and sys.stderr.isatty()

    def show(self, text: str, done: int, total: int) -> None:
        share = min(done / total, 0.99) if total else 0
        bar = ("█" * round(share * _CELLS)).ljust(_CELLS, "░")
        self._write(f"{bar} {share:4.0%} {text}" if total else text)

    def wipe(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        if self._cell is not None:
            self._cell.update({"text/plain": line}, raw=True)
        elif self._is_in_terminal:
            sys.stderr.write("\r\033[K" + line[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()
