"""Keeps time.sleep working under libfaketime.

From 3.11 on, Python sleeps until a moment on the monotonic clock. libfaketime 0.9.10 shifts
that moment even when told to leave that clock alone, and the call fails.
"""

from __future__ import annotations

import os
import select
import sys
import time
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


class Sleep:
    """Like a built-in, and unlike a function, this does not become a method when a class keeps it."""

    __name__ = "sleep"

    def __call__(self, seconds: float) -> None:
        wait([], [], [], seconds)


def run_next_sitecustomize() -> None:
    """Runs the file that this one hides, the user's or the system's."""
    folders = [os.path.abspath(folder) for folder in sys.path]
    later = folders[folders.index(os.path.dirname(os.path.abspath(__file__))) + 1 :]
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec is not None and spec.loader is not None:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


wait = select.select
time.sleep = Sleep()  # type: ignore[assignment]
run_next_sitecustomize()
