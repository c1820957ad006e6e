"""Whether a program starts MPI, and how many threads each rank takes."""

import os
import re
import subprocess

import pytest
from runs import MOST_RANKS, MPIRUN, PROGRAMS, attempt, refused, run, words

BRIEF = "mesh.cells=4,4,4 time.steps=0"
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def set_variables(monkeypatch, variables):
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))


@pytest.mark.parametrize(
    "variables",
    [
        "",
        "PMIX_RANK=0 SLURM_STEP_NUM_TASKS=1",
        "PMI_RANK=0 PMI_SIZE=1",
        "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=1",
        "OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=4",
    ],
)
def test_a_lone_run_does_not_start_mpi(monkeypatch, variables):
    usual = run("heat3d", "a", BRIEF)
    set_variables(monkeypatch, f"OMPI_MCA_pml=missing {variables}")
    assert run("heat3d", "b", BRIEF) == usual


@pytest.mark.parametrize(
    ("script", "status"),
    [('set -m; SLURM_PTY_PORT=1 "$@"', 0), ('SLURM_PTY_PORT=1 "$@"', 1), ('set -m; "$@"', 1)],
    ids=["typed", "from a script", "no terminal"],
)
def test_a_command_typed_into_one_of_several_tasks_is_alone(script, status):
    shell = ["bash", "-c", f"export PMI_SIZE=4 SLURM_TASK_PID=$$; {script}; exit $?", "bash"]
    result = subprocess.run(
        [*shell, *words("heat3d", "a", BRIEF)],
        start_new_session=True,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (result.returncode, "started 4 tasks" in result.stderr) == (status, status != 0), result.stderr


def test_tasks_that_mpi_cannot_join_do_not_each_do_the_job(monkeypatch):
    set_variables(monkeypatch, "PMI_SIZE=4 PMI_RANK=1")
    refused("a launcher started 4 tasks, but this build", "heat3d", "a", BRIEF)
    assert os.listdir() == []
    assert attempt("heat3d", "a", BRIEF, "--no-mpi").returncode == 0


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
@pytest.mark.parametrize(
    "variables", ["OMP_PROC_BIND=true", "OMP_PROC_BIND=close OMP_PLACES=threads", "OMP_NUM_THREADS="]
)
def test_binding_threads_hides_no_core(monkeypatch, variables):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    set_variables(monkeypatch, variables)
    assert int(subprocess.check_output([PROGRAMS.parent / "tests/apps/print_threads"])) == len(CORES)


@pytest.mark.skipif(MOST_RANKS == 1 or len(CORES) < 2, reason="needs MPI and two cores")
@pytest.mark.parametrize("variables", ["", "OMP_PROC_BIND=true", "OMP_PROC_BIND=spread OMP_PLACES=threads"])
def test_ranks_share_the_cores_that_they_may_use(monkeypatch, variables):
    for name in ("OMP_NUM_THREADS", "OMP_PROC_BIND"):
        monkeypatch.delenv(name, raising=False)
    set_variables(monkeypatch, variables)

    def threads(*masks):
        """Those of the first rank, where each rank may run on its own list of cores."""
        program = words("heat3d", "a", BRIEF, "--overwrite")
        ranks = [
            [":", MPIRUN[-1], "1", "taskset", "-c", ",".join(map(str, mask)), *program] for mask in masks
        ]
        line = [*MPIRUN[:-1], *[word for rank in ranks for word in rank][1:]]
        heading = subprocess.check_output(line, text=True, timeout=600)
        space, count = re.search(r"(\w+), concurrency (\d+)", heading).groups()
        if space != "OpenMP":
            pytest.skip("needs OpenMP")
        return int(count)

    assert threads(CORES[:2], CORES[:2]) == 1
    if len(CORES) >= 3:
        assert threads(CORES[:2], CORES[2:3]) == 2
    if len(CORES) >= 4:
        assert threads(CORES[:4], CORES[:4]) == 2
