"""What the command sets for its own process before NumPy loads. The library leaves a user's process alone."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path


def sorts_slowly(cpu_info: str) -> bool:
    """Whether it is AMD's Zen 4, on which NumPy's AVX-512 sort is six times slower than its AVX2 one."""
    return all(re.search(mark, cpu_info) for mark in ("AuthenticAMD", r"cpu family\s*: 25\b", r"\bavx512f\b"))


def prefer_faster_sort() -> None:
    is_open = "numpy" not in sys.modules and "NPY_ENABLE_CPU_FEATURES" not in os.environ
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        if is_open and sorts_slowly(file.read(4096)):
            os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
