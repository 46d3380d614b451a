import subprocess
import sys
from pathlib import Path

import held_plans
import pytest
from held_plans import EndlessDraft, HeldImport
from visiting import as_owner, until

from dreamlabel import DreamlabelError
from dreamlabel.serving.jobs import Jobs
from dreamlabel.serving.service import Service

KILLED_SERVER = """
import os, sys, time
from pathlib import Path
from held_plans import EndlessDraft
from dreamlabel.serving.jobs import Jobs

jobs = Jobs(Path(sys.argv[1]))
job = jobs[jobs.start(EndlessDraft(Path(sys.argv[1], "result"))).id]
while job.report.step.stage != "Drafting":
    time.sleep(0.02)
os._exit(0)
"""


@pytest.fixture(autouse=True)
def plans_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(held_plans.__file__).parent))


@pytest.fixture
def project(make_project):
    return make_project("classify", ["spam", "ham"], ["win now", "see you"])


@pytest.fixture
def service(project):
    with Service(project) as service:
        service.trainer.process.kill()
        yield service


def started(jobs, plan, stage):
    job = jobs[jobs.start(plan).id]
    until(lambda: job.report.step.stage == stage or not job.is_running)
    assert job.is_running, job.report
    return job


def ended(job):
    until(lambda: not job.is_running)
    return job.report


def test_a_cancelled_job_leaves_the_earlier_result_and_no_draft(tmp_path):
    (result := tmp_path / "result").write_text("earlier")
    jobs = Jobs(tmp_path)
    job = started(jobs, EndlessDraft(result), "Drafting")
    with pytest.raises(DreamlabelError, match="under way already"):
        jobs.start(EndlessDraft(result))
    Jobs(tmp_path).close()  # another server's start leaves this one's work alone
    assert list(tmp_path.rglob("draft"))
    job.cancel()
    assert (ended(job).state, result.read_text()) == ("cancelled", "earlier")
    assert not list(tmp_path.rglob("draft"))
    jobs.close()
    assert list(tmp_path.iterdir()) == [result]


def test_a_job_ends_with_a_killed_server_and_the_next_one_clears_its_drafts(tmp_path):
    # The job inherits the server's standard error, so that pipe closes only when both have ended.
    subprocess.run(
        [sys.executable, "-c", KILLED_SERVER, tmp_path], stderr=subprocess.PIPE, timeout=120, check=True
    )
    assert list(tmp_path.rglob("draft"))
    Jobs(tmp_path).close()
    assert list(tmp_path.iterdir()) == []


def test_an_import_gives_way_to_an_answer_and_then_goes_in_once(project, service, tmp_path):
    client = as_owner(service)
    job = started(service.jobs, HeldImport(project.folder, signal := tmp_path / "go"), "Holding")
    answer = {"id": "a", "value": "spam", "ranges": [[0, 7]], "seconds": 1, "request": "first"}
    screen = client.post("api/answer", json=answer).json()
    assert (screen["answers"], screen["texts"], job.is_running) == (1, 2, True)
    signal.touch()
    assert ended(job).facts == {"items": 600}
    assert (project.summary().items, len(project.imports()), list(project.answers())) == (602, 2, ["a"])


def test_a_cancelled_import_adds_nothing(project, service, tmp_path):
    job = started(service.jobs, HeldImport(project.folder, tmp_path / "never"), "Holding")
    job.cancel()
    assert (ended(job).state, project.summary().items, len(project.imports())) == ("cancelled", 2, 1)
