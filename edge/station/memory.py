"""Keeping a station and its helper processes small enough for a board with 512 MB."""

import ctypes
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from typing import Any


def spawn_lean() -> None:
    """Spare two costs of `multiprocessing`, 20 MB together. It offers no switch for either.

    Each child would import the command line again, unless that is a package's `__main__`. And a further
    Python would be started to clean up shared memory, of which a station has none.
    """
    sys.modules["__main__"].__spec__ = ModuleSpec("edge.__main__", None)
    with suppress(AttributeError):
        tracker: Any = resource_tracker._resource_tracker
        tracker._fd = tracker._fd or os.open(os.devnull, os.O_WRONLY)


def hand_back_memory() -> None:
    """glibc keeps what loading a model or a large photo has freed, until it is asked for it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
