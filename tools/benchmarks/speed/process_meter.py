"""process_meter.py CORES COMMAND...: run COMMAND on CORES cores (0 for all), and print its cost.

A child process inherits its parent's peak memory, so this parent must stay small.
"""

import json
import os
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1]) or None])
    start_time = time.perf_counter()
    subprocess.run(sys.argv[2:], check=True)
    wall_seconds = time.perf_counter() - start_time
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    cost = {
        "wall_seconds": wall_seconds,
        "cpu_seconds": cpu_seconds,
        "peak_megabytes": usage.ru_maxrss / 2**10,
    }
    print(json.dumps(cost))
