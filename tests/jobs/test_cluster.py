import json
import logging
import operator
import os
import socket
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import docx
import pytest

from questions import write_questions
from slqa.errors import InputError
from slqa.jobs import cluster, predicting
from slqa.jobs.cluster import ClusterError, connect, spread
from slqa.jobs.extracting import extract_files
from slqa.jobs.fields import read_fields
from slqa.jobs.journal import Journal
from slqa.jobs.predicting import predict_file

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
dask = pytest.importorskip("dask")
psutil = pytest.importorskip("psutil")


@contextmanager
def local_cluster(workers):
    """With no address, the scheduler's status port would open on every interface."""
    no_pages = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
    with (
        mock.patch.dict(os.environ),
        dask.config.set(no_pages),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as started,
    ):
        yield started


@pytest.fixture(scope="module")
def two_workers():
    with local_cluster(2) as started:
        processes = [os.getpid(), *(nanny.pid for nanny in started.workers.values())]
        ports = [port for pid in processes for port in psutil.Process(pid).net_connections()]
        assert {port.laddr.ip for port in ports if port.status == "LISTEN"} == {"127.0.0.1"}
        yield started


def test_predictions_are_the_same_when_a_worker_is_killed(
    two_workers, tiny_reader, tmp_path, monkeypatch
):
    data, serial, shared = tmp_path / "data.jsonl", tmp_path / "serial", tmp_path / "shared"
    expected = write_questions(data, 60)
    monkeypatch.setattr(predicting, "CHUNK_QUESTIONS", 2)
    predict_file(data, serial, tiny_reader)

    add, added = Journal.add, []
    victim = psutil.Process(next(iter(two_workers.workers.values())).pid)

    def add_then_kill(journal, key, result):
        added.append(key)
        if len(added) == 10:
            victim.kill()
        return add(journal, key, result)

    monkeypatch.setattr(Journal, "add", add_then_kill)
    predict_file(data, shared, tiny_reader, scheduler=two_workers.scheduler_address)
    assert victim not in psutil.wait_procs([victim], timeout=10)[1]
    assert len(added) == len(set(added)) == 30
    assert shared.read_bytes() == serial.read_bytes()
    assert json.loads(shared.read_text()) == expected


def test_workers_extract_from_files_that_they_cannot_see(
    two_workers, tiny_reader, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # the workers stay where they were, so these paths lead nowhere
    fields, folder = Path("fields.toml"), Path("leases")
    fields.write_text('rent = "What is the rent?"')
    folder.mkdir()
    for number in range(6):
        (folder / f"{number}.txt").write_text(f"The rent is {number} euros.")
    (folder / "damaged.pdf").write_text("not one")
    word = docx.Document()
    word.add_paragraph("The rent is low.")
    word.save(folder / "word.docx")
    for name, address in (("serial.csv", None), ("shared.csv", two_workers.scheduler_address)):
        extract_files(fields, [folder], Path(name), tiny_reader, min_score=0, scheduler=address)
    assert Path("shared.csv").read_bytes() == Path("serial.csv").read_bytes()
    assert Path("shared.csv").read_bytes().count(b",answered,") == 7


def test_work_in_flight_is_bounded(two_workers):
    sent, results = [], {}
    with connect(two_workers.scheduler_address) as client:
        tasks = (sent.append(number) or (number, number) for number in range(20))
        for label, result in spread(client, operator.neg, tasks):
            assert len(sent) - len(results) <= 4
            results[label] = result
    assert results == {number: -number for number in range(20)}


@pytest.mark.parametrize(
    ("work", "message"),
    [(read_fields, "on a worker: absent: No such"), (operator.neg, "TypeError")],
)
def test_a_failure_on_a_worker_is_one_line(two_workers, work, message):
    with (
        connect(two_workers.scheduler_address) as client,
        pytest.raises(ClusterError, match=message),
    ):
        list(spread(client, work, [(0, Path("absent"))]))


def test_a_workers_address_is_not_a_schedulers(two_workers):
    address = next(iter(two_workers.workers.values())).worker_address
    with pytest.raises(InputError, match="no Dask scheduler"), connect(address):
        pass


def test_a_cluster_with_no_workers(monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0.1)
    with (
        local_cluster(0) as empty,
        connect(empty.scheduler_address) as client,
        pytest.raises(ClusterError, match="no workers"),
    ):
        list(spread(client, operator.neg, [(0, 0)]))


def test_a_scheduler_that_goes_away():
    def tasks():
        yield 0, 0
        empty.close()

    with (
        local_cluster(0) as empty,
        connect(empty.scheduler_address) as client,
        pytest.raises(ClusterError, match="connection to the scheduler was lost"),
    ):
        list(spread(client, operator.neg, tasks()))


@pytest.mark.parametrize("listens", [False, True])
def test_a_port_where_no_scheduler_answers(monkeypatch, listens):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"), connect(address):
            pass


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1:port", "unknown://"])
def test_what_is_not_an_address(address):
    with pytest.raises(InputError, match="tcp://HOST:PORT"), connect(address):
        pass
