"""Other processes and a real Dask scheduler on loopback give the answer of one process."""

import socket
from dataclasses import replace

import numpy as np
import pytest
from distributed import LocalCluster

from desktopml.engine.progress import Cancelled
from desktopml.engine.spec import Chance, Computing
from desktopml.engine.study import cluster
from desktopml.engine.study.run import run_study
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


def test_without_a_scheduler_no_connection_is_opened(monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: attempts.append(address))
    assert run_study(DATASET, FOREST).permutation.done == 24
    assert attempts == []
