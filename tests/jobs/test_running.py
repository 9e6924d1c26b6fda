import pytest

from slqa.errors import InputError
from slqa.jobs.journal import Journal, journal_path
from slqa.jobs.running import check_output, finished


class Job:
    def __init__(self, output):
        self.output, self.journal = output, journal_path(output)

    def run(self, tasks="abcd", job="job", stop_at=None):
        self.done = ""

        def work(task):
            if task == stop_at:
                raise KeyboardInterrupt
            self.done += task
            return task.upper()

        keyed = ((task, task) for task in tasks)
        with finished(keyed, work, output=self.output, job=job, scheduler=None) as results:
            return "".join(results)

    def stop(self, at):
        with pytest.raises(KeyboardInterrupt):
            self.run(stop_at=at)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "out")


def test_a_stopped_job_does_only_what_is_left_and_cleans_up(job, tmp_path):
    job.stop("b")
    job.stop("d")
    assert job.done == "bc"
    assert (job.run(), job.done) == ("ABCD", "d")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("padding", [b"", bytes(50)])
def test_a_journal_may_be_torn_at_any_byte(job, padding):
    job.stop("d")
    whole = job.journal.read_bytes()
    for size in range(len(whole) + 1):
        job.journal.write_bytes(whole[:size] + padding)
        job.stop("d")
        assert job.done == "abc"[max(whole[:size].count(b"\n") - 1, 0) :]
        assert (job.run(), job.done) == ("ABCD", "d")


def test_changed_input_costs_only_the_tasks_that_changed(job):
    job.stop("d")
    assert (job.run("xcad"), job.done) == ("XCAD", "xd")


def test_another_job_starts_over(job, caplog):
    job.stop("d")
    assert (job.run(job="other"), job.done) == ("ABCD", "abcd")
    assert "starting over" in caplog.text


def test_another_version_starts_over(job):
    job.stop("d")
    job.journal.write_bytes(job.journal.read_bytes().replace(b'"version": 1', b'"version": 2'))
    assert (job.run(), job.done) == ("ABCD", "abcd")


def test_work_is_kept_when_the_output_cannot_be_written(job):
    with (
        pytest.raises(OSError),
        finished([("a", "a")], str.upper, output=job.output, job="job", scheduler=None),
    ):
        raise OSError("disk full")
    assert (job.run(), job.done) == ("ABCD", "bcd")


def test_a_job_that_did_nothing_leaves_nothing(job):
    job.stop("a")
    assert not job.journal.exists()


def test_a_file_that_only_has_the_journals_name_is_left_alone(job):
    job.journal.write_text("Dear diary")
    with pytest.raises(InputError, match="not a journal"):
        job.run()
    assert job.journal.read_text() == "Dear diary"


def test_two_jobs_cannot_share_an_output(job):
    with Journal(job.output, "job"):
        with pytest.raises(InputError, match="another job"):
            job.run()
        assert job.journal.exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in", "inputs"),
        ("sub/../in", "inputs"),
        ("link", "inputs"),
        ("sub", "folder"),
        ("no/out", "does not exist"),
    ],
)
def test_outputs_that_are_refused(tmp_path, name, message):
    (tmp_path / "in").touch()
    (tmp_path / "link").hardlink_to(tmp_path / "in")
    (tmp_path / "sub").mkdir()
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, [tmp_path / "in"])
