"""The bundle's entry point, which configures the frozen environment and then runs `signseek`."""

import os
import sys

from signseek.__main__ import main

# Never cache in the installation directory, where the files would remain after removal.
os.environ.setdefault("NUMBA_CACHE_LOCATOR_CLASSES", "UserWideCacheLocator")

if sys.platform == "linux":
    # The loader has already read this. A browser that SignSeek starts must not inherit it.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

if sys.stderr is None:  # a Windows GUI process has no standard file descriptors
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(null_descriptor, descriptor)
    sys.stdout = sys.stderr = os.fdopen(null_descriptor, "w", encoding="utf-8")

main()
