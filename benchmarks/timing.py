"""Time a command as a whole process, and watch its memory."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

TIGDATA = Path(sys.executable).with_name("tigdata")


def start(command):
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)


def seconds(command):
    began = time.perf_counter()
    if start(command).wait():
        sys.exit(f"failed: {command}")
    return time.perf_counter() - began


def seconds_and_peak(command):
    """The peak is in GB, of the process and its workers together."""
    began, process, peak = time.perf_counter(), start(command), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - began, peak / 1e9
