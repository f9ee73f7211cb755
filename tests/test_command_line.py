"""Exit status, messages and files."""

import json
import signal
import subprocess
import sys

import pytest
from helpers import SAMPLES, exit_status

DATA = SAMPLES / "advertising.csv"
FIT = ("fit", DATA, "sales ~ facebook")


def test_all_outputs_come_from_one_run(tmp_path, capsys):
    outputs = [tmp_path / "new" / "folder" / name for name in ("r.html", "r.json")]
    assert (
        exit_status(*FIT, "--level", "0.9", "--no-audit", "-o", outputs[0], "-o", outputs[1]) == 0
    )
    printed = capsys.readouterr()
    assert "90% interval" in printed.out and not printed.err
    assert sorted(outputs[0].parent.iterdir()) == outputs
    assert json.loads(outputs[1].read_text(encoding="utf-8"))["audit"] is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("fit", "absent.csv", "y ~ x"), "absent.csv"),
        (("fit", DATA, "sales ~ facebok"), '"facebook"'),
        (("fit", DATA, "sales", "~", "facebook"), "quotation marks"),
        ((*FIT, "--level", "95"), "between"),
        ((*FIT, "--method", "hc4"), "hc"),
        ((*FIT, "--resamples", "10"), "too few"),
        ((*FIT, "--label", "sales"), "COLUMN=TEXT"),
        ((*FIT, "--logo", DATA), "PNG"),
        ((*FIT, "-o", "report.txt"), ".pdf"),
        ((*FIT, "-o", DATA / "report.html"), "Cannot write"),
        (("simulate", "skewd"), '"skewed"'),
    ],
)
def test_refusal_is_one_line_and_keeps_the_earlier_report(arguments, words, tmp_path, capsys):
    (earlier := tmp_path / "report.html").write_text("earlier")
    assert exit_status(*arguments, "-o", earlier) == 2
    message = capsys.readouterr().err
    assert words in message and message.count("\n") == 1
    assert earlier.read_text() == "earlier" and list(tmp_path.iterdir()) == [earlier]


def test_output_never_replaces_the_data(tmp_path):
    (data := tmp_path / "data.json").write_bytes(DATA.read_bytes())
    assert exit_status("fit", data, "sales ~ facebook", "-o", tmp_path / "." / "data.json") == 2
    assert data.read_bytes() == DATA.read_bytes()


def test_help_is_grouped_and_has_choices_and_examples(capsys):
    assert exit_status("fit", "--help") == 0
    text = capsys.readouterr().out
    assert text.index("the model:") < text.index("--cluster") < text.index("the document:")
    assert "linear, logistic, poisson" in text and "the simulation:" not in text
    assert text.split("examples:")[1].count("regreport fit ") == 3


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "regreport", "fit", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--cluster" in run.stdout and "numpy" not in run.stderr and "jinja2" not in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_interrupt_leaves_no_file(tmp_path):
    """The data arrive through a pipe, so the run has begun once they have all been taken."""
    options = ["--resamples", "1000000", "-o", str(tmp_path / "r.html")]
    command = [sys.executable, "-m", "regreport", "fit", "-", "sales ~ facebook", *options]
    header, rows = DATA.read_bytes().split(b"\n", 1)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(header + b"\n" + rows * 500)
        process.stdin.close()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"regreport: Interrupted.\n"
    assert process.returncode == 130 and not list(tmp_path.iterdir())
