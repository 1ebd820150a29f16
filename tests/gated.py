"""The dgm command, with jobs that a test can hold or crash: see `Gate` in support.py.

A spawned process imports its parent's main module, so helpers are gated too.
"""

import os
import time
from pathlib import Path

from dgm.web.backend.jobs import Jobs
from dgm.web.backend.tasks import Task

FOLDER = Path(os.environ["GATE"])
compute, start = Task.compute, Jobs.start


def rules_for(task):
    return [
        rule for rule in FOLDER.glob("*.rule") if all(part in repr(task) for part in rule.read_text().split())
    ]


def start_in_a_helper(jobs, task, lane, patience):
    """However small it is, a gated job runs as a slow one does."""
    return start(jobs, task, "medium" if lane == "quick" and rules_for(task) else lane, patience)


def compute_when_released(task, source_reader, progress):
    for rule in rules_for(task):
        with rule.with_suffix(".begun").open("a") as begun:
            print(os.getpid(), file=begun)
        while not rule.with_suffix(".released").exists():
            progress(0.5)
            time.sleep(0.02)
        exec(rule.with_suffix(".released").read_text(), {"os": os})
    return compute(task, source_reader, progress)


Jobs.start, Task.compute = start_in_a_helper, compute_when_released

if __name__ == "__main__":
    from dgm.cli import main

    main()
