"""Runs the blockfold command as a user would."""

import csv
import functools
import io
import json
import os
import re
import resource
import shlex
import subprocess

import h5py


def run(line, launcher=(), threads=None, **options):
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    words = [*launcher, os.environ["BLOCKFOLD"], *shlex.split(line)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(words, env=environment, text=True, timeout=120, check=False, **streams)


@functools.cache
def can_be_capped():
    """A sanitizer and a GPU's driver reserve far more than they use."""
    environment = os.environ | {"ASAN_OPTIONS": "help=1", "TSAN_OPTIONS": "help=1"}
    words = [os.environ["BLOCKFOLD"], "--version"]
    about = subprocess.run(words, env=environment, text=True, capture_output=True, check=False)
    return not re.search("Sanitizer|backends: .*,", about.stdout + about.stderr)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    # Each thread's stack counts in full.
    stack, most = resource.getrlimit(resource.RLIMIT_STACK)
    if stack > 8 << 20:
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, most))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def run_capped(line):
    """For a bad file: the command must stay within 256 MiB, and may not notice the damage by running out."""
    result = run(line, threads=2, preexec_fn=cap if can_be_capped() else None)
    assert not re.search("bad_alloc|vector::|malloc", result.stderr), result.stderr
    return result


def output(line, **options):
    result = run(line, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def stats(line):
    return strict_json(output(f"stats --json {line}"))["fields"]


def rows(line):
    return list(csv.DictReader(io.StringIO(output(f"{line} --csv"))))


def refused(line, cause, how=run):
    result = how(line)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    assert cause in result.stderr


def plain(path, fields, **options):
    with h5py.File(path, "w") as file:
        for name, values in fields.items():
            file.create_dataset(name, data=values, **options)
