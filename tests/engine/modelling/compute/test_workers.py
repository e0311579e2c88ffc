"""Other processes and a real Dask scheduler on loopback give the answer of one process."""

import os
import socket
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster
from joblib import Parallel, delayed

from desktopml.engine.modelling.compute import cluster
from desktopml.engine.modelling.compute.background import attended
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.study import permutation, run
from desktopml.engine.modelling.study import validator as validation
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.progress import Cancelled
from desktopml.engine.spec import Chance, Computing
from desktopml.text import UserError
from tests.studies import request, simulated, table_of

DATASET = table_of(*simulated((12, 12), 3, effect=0.5))
FOREST = replace(request("forest", "holdout", trees=3), chance=Chance(24, reruns=2))


def assert_same(result, expected):
    np.testing.assert_array_equal(result.models[0].predictions.outputs, expected.models[0].predictions.outputs)
    for key, scores in expected.permutation.null_reruns.items():
        np.testing.assert_allclose(result.permutation.null_reruns[key], scores, atol=1e-12)


def test_any_number_of_jobs_gives_the_same_answer_also_after_a_cancel():
    def cancel(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_study(DATASET, FOREST, cancel, Computing(jobs=2))
    assert_same(*(run_study(DATASET, FOREST, computing=Computing(jobs=jobs)) for jobs in (2, 1)))


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cluster_gives_the_local_answer_even_if_a_worker_is_lost():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as machines:
        remote = Computing(scheduler=machines.scheduler_address)
        quick = request("knn", permutations=99)
        assert_same(run_study(DATASET, quick, computing=remote), run_study(DATASET, quick))
        victims = [machines.workers[0].process.process]

        def kill_one_in_mid_run(done, total):
            if total == 24 and done > 1 and victims:
                machines.sync(victims.pop().kill)

        survived = run_study(DATASET, FOREST, kill_one_in_mid_run, remote)
    assert not victims
    assert_same(survived, run_study(DATASET, FOREST, computing=Computing(jobs=1)))


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{nobody_listens.getsockname()[1]}"
        with pytest.raises(UserError, match=f"{address} could not be reached"):
            run_study(DATASET, request(), computing=Computing(scheduler=address))


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cluster_whose_workers_all_leave_says_so(monkeypatch):
    monkeypatch.setattr(cluster, "DESERTED_SECONDS", 1.5)
    monkeypatch.setattr(cluster, "ROLL_CALL_SECONDS", 0.1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100, "protocol": "tcp://"}
    machines = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options)
    with machines, pytest.raises(UserError, match="has no workers"):
        run_study(
            DATASET,
            request("knn", permutations=99),
            computing=Computing(scheduler=machines.scheduler_address),
            watch=lambda result: machines.scale(0),
        )


def test_a_call_whose_process_dies_is_tried_once_more(tmp_path):
    def die_at_first(mark):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return "alive"

    assert list(Workers(2).run([partial(die_at_first, tmp_path / "mark")], lambda: None)) == [(0, "alive")]
    with pytest.raises(UserError, match="worker process stopped"):
        list(Workers(2).run([partial(os._exit, 1)], lambda: None))


def test_a_long_test_of_a_model_validated_earlier_keeps_all_workers_busy(monkeypatch):
    spec, handed = request("logistic", "holdout", penalty="l1"), []
    earlier = run_study(DATASET, spec)

    def run_here(self, calls, pulse):
        handed.extend([len(calls)] * bool(calls))
        return enumerate(call() for call in calls)

    monkeypatch.setattr(Workers, "run", run_here)
    monkeypatch.setattr(validation, "WORTH_WORKERS_SECONDS", 1e-6)
    monkeypatch.setattr(permutation, "PLAIN_BLOCK_SECONDS", 0.0)
    run_study(DATASET, replace(spec, chance=Chance(32)), computing=Computing(jobs=4), earlier=[earlier])
    assert len(handed) == 2
    assert min(handed) >= 4


def test_a_large_table_is_studied_on_another_thread_with_the_same_answer(monkeypatch):
    spec, seen = request(permutations=99), []
    expected = run_study(DATASET, spec)
    monkeypatch.setattr(run, "LARGE_CELLS", 0)
    assert_same(run_study(DATASET, spec, watch=lambda each: seen.append(each.permutation.done)), expected)
    assert (seen[0], seen[-1]) == (0, 99)
    with pytest.raises(UserError, match="seed"):
        run_study(DATASET, replace(spec, seed=-1))


def test_a_cancel_does_not_wait_for_a_long_step_and_stops_the_work_after_it():
    step_over, stopped = threading.Event(), threading.Event()

    def work(tick, watch):
        step_over.wait(30)
        with pytest.raises(Cancelled):
            tick(0, 1)
        stopped.set()

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        attended(work, cancel, print)
    assert not stopped.is_set()
    step_over.set()
    assert stopped.wait(30)


def test_without_a_scheduler_no_connection_is_opened(monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: attempts.append(address))
    assert run_study(DATASET, FOREST).permutation.done == 24
    assert attempts == []


def test_joblib_still_works_in_a_program_that_has_run_a_study():
    run_study(DATASET, replace(FOREST, chance=Chance(0)), computing=Computing(jobs=2))
    assert Parallel(2)(delayed(abs)(number) for number in (-1, -2)) == [1, 2]
