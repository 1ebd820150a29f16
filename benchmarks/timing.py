"""Timing rivals side by side, and printing the result as Markdown."""

import json
import re
import subprocess
import sys
import time
from typing import NamedTuple


def race(rivals, rounds=3):
    """Each rival's best time in seconds. They take turns, so that a busy moment hits all alike."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, run in rivals.items():
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(header, rows):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    result: object


def in_a_process(imports, work, **names):
    """Times `work` after `imports`, and gives the process's peak memory. Linux only."""
    script = "\n".join(
        [
            *(f"{name} = {value!r}" for name, value in names.items()),
            f"import json, time\n{imports}\nresult, began = None, time.perf_counter()\n{work}",
            "print(json.dumps([time.perf_counter() - began, open('/proc/self/status').read(), result]))",
        ]
    )
    seconds, status, result = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    return Run(seconds, peak_megabytes(status), result)


def peak_megabytes(status):
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
