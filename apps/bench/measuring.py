"""What the scripts that time the command share."""

import argparse
import subprocess
import time
from pathlib import Path


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("blockfold", help="the path of the command")
    parser.add_argument("--rounds", type=int, default=5, help="how often to time each program")
    parser.add_argument("--gib", type=float, default=2, help="the size of each file")
    return parser


def peak_megabytes(words: list[str]) -> float:
    """Polls the running command, because a child's resource usage counts this process's memory too."""
    peak = 0
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.002)
    return peak * 1024 / 1e6
