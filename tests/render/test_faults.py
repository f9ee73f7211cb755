"""A fault of the machine ends in one line, and leaves nothing behind."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import SIMULATED, line_data, page_one

import regreport

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and signals")
COMMAND = [sys.executable, "-m", "regreport"]


def disk_is_full(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture(scope="module")
def report():
    return regreport.analyze(line_data(), "y ~ x", resamples=0)


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_a_failed_save_leaves_the_folder_as_it_was(report, tmp_path, monkeypatch, step):
    (old := tmp_path / "old.json").write_text("earlier")
    original = getattr(Path, step)

    def fail_in_new_folder(path, argument):
        return disk_is_full() if path.parent.name == "b" else original(path, argument)

    monkeypatch.setattr(Path, step, fail_in_new_folder)
    with pytest.raises(regreport.InputError, match="No space left"):
        report.save(old, tmp_path / "new.json", tmp_path / "a" / "b" / "r.json")
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "earlier"


def test_a_full_disk_during_a_pdf(report, tmp_path, monkeypatch):
    monkeypatch.setattr("weasyprint.text.fonts.mkdtemp", disk_is_full)
    with pytest.raises(regreport.InputError, match="Cannot make the PDF: No space left"):
        report.save(tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())


@linux_only
def test_a_full_disk_on_standard_output():
    with Path("/dev/full").open("w") as full:
        arguments = [*COMMAND, "fit", SIMULATED, "y ~ x", "--resamples=0"]
        run = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert run.returncode == 2
    assert run.stderr == "regreport: Cannot write the summary: No space left on device.\n"


@linux_only
@pytest.mark.parametrize(
    ("victim", "status", "words"), [("main", 143, "Terminated."), ("worker", 2, "was killed")]
)
def test_a_stopped_process_leaves_no_workers(victim, status, words):
    arguments = [*COMMAND, "simulate", "skewed", "--runs=100000", "--jobs=2"]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as run:
        while len(workers := [c for c in run.children() if c.cpu_times().user > 0.5]) < 2:
            assert run.poll() is None
            time.sleep(0.05)
        children = run.children()
        run.terminate() if victim == "main" else workers[0].kill()
        message = run.communicate(timeout=60)[1]
    assert run.returncode == status and words in message and message.count("\n") == 1
    left = psutil.wait_procs(children, timeout=1)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)


def test_a_very_long_level_is_cut_visibly(tmp_path):
    frame = line_data().assign(g=["a", "b" * 5000] * 30)
    assert "b" * 150 + "…" in page_one(frame, "y ~ g", resamples=0).replace(" ", "")
    regreport.analyze(frame, "y ~ x + g", resamples=0).save(path := tmp_path / "r.pdf")
    assert path.stat().st_size < 500_000
