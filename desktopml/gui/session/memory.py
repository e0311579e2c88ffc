"""Gives the memory of finished work back to the system."""

import ctypes
import gc
import sys

# From glibc's malloc.h.
M_ARENA_MAX = -8


def use_one_heap() -> None:
    """glibc gives each worker thread a heap of its own, and each keeps up to 64 MB that nothing can release."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def release_memory() -> None:
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
