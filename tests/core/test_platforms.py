"""Shells, and the limits and faults of the machine."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import pytest
from helpers import HERE, estimates, exit_status, line_data, refusal

import regreport
from regreport.core.shells import typed
from regreport.design import memory
from regreport.report.text import wording

WORDS = [
    "y ~ x | g",
    'g != "a & b"',
    "`Net $` > 1",
    "!x",
    "C:\\my data\\",
    "it's $5",
    "a^2",
    "나이",
]
WORDS += ["{group}.pdf", "1,5-6", "@x", "--missing=-9.5", "“a”", "x %in% c('a')"]
WORDS += ["Q('Net $') + Q('a ($)') + Q('$ b')", "$5", "a$b"]
SHELLS = {"posix": ["sh", "-c"], "powershell": ["pwsh", "-NoProfile", "-Command"]}
MANUAL = "\n".join(path.read_text(encoding="utf-8") for path in HERE.parent.glob("docs/*.md"))


def read_back(shell, lines):
    """The arguments that a program gets from each line."""
    if not shutil.which(SHELLS[shell][0]):
        pytest.skip(f"needs {SHELLS[shell][0]}")
    echo = typed([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"], shell)
    script = "\n".join(f"{'& ' * (shell == 'powershell')}{echo} {line}" for line in lines)
    run = subprocess.run([*SHELLS[shell], script], capture_output=True, check=True)
    return list(map(json.loads, run.stdout.splitlines()))


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_reads_the_words_back(shell):
    assert read_back(shell, [typed(WORDS, shell)]) == [WORDS]


@pytest.mark.parametrize("shell", SHELLS)
def test_the_manual_works_in_every_shell(shell):
    lines = re.findall(r"(?m)^(?:\$ )?regreport (.*)", MANUAL)
    lines += [text.replace("\\|", "|") for text in re.findall(r"`(--[a-z-]+[ =][^`]*)`", MANUAL)]
    assert read_back(shell, lines) == list(map(shlex.split, lines))
    # PowerShell 5.1 drops a double quote within a word.
    assert not [word for line in lines for word in shlex.split(line) if '"' in word]


def test_cmd_is_given_every_sign_within_quotes():
    line = typed(WORDS[:5], "cmd")
    assert line == '"y ~ x | g" "g != ""a & b""" "`Net $` > 1" "!x" "C:\\my data\\\\"'
    assert not re.search(r"[&|<>^]", "".join(typed(WORDS, "cmd").split('"')[::2]))


def test_the_printed_command_has_one_form_and_gives_the_same_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line_data().rename(columns={"x": "Mass (g)"}).assign(g=["a b", "c", "d"] * 20).to_csv("d.csv")
    options = {
        "where": 'g != "d" & `Mass (g)` > 2',
        "beside": "y ~ `Mass (g)`",
        "contrast": "`ga b` * 2",
    }
    formula = "y ~ log(`Mass (g)`) + g"
    report = regreport.analyze("d.csv", formula, reference="g=c", resamples=0, **options)
    blocks = report._printable.document().sections[-2].blocks
    (command,) = (b.text for b in blocks if getattr(b, "text", "").startswith("regreport"))
    assert exit_status(*shlex.split(command)[1:], "-o", "again.json") == 0
    again = json.loads((tmp_path / "again.json").read_text(encoding="utf-8"))
    assert list(estimates(again)) == list(estimates(report.to_dict()))
    assert again["contrasts"][0]["estimate"] == report.to_dict()["contrasts"][0]["estimate"]


@pytest.mark.parametrize(
    ("is_mac", "limit", "gibibytes"), [(True, "max", 16), (False, "max", 2), (True, str(2**30), 1)]
)
def test_free_memory_is_the_machine_s_or_the_container_s(
    is_mac, limit, gibibytes, tmp_path, monkeypatch
):
    (tmp_path / "limit").write_text(f"{limit}\n")
    machine = SimpleNamespace(
        MACOS=is_mac,
        virtual_memory=lambda: SimpleNamespace(total=2**34, available=2**30),
        Process=lambda: SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=2**30)),
    )
    monkeypatch.setattr(memory, "psutil", machine)
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [tmp_path / "limit", tmp_path / "none"])
    with pytest.raises(regreport.InputError, match=f"and {gibibytes}.0 are free"):
        memory.refuse_beyond_memory(10**7, 100)


def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch):
    report, tries = regreport.analyze(line_data(), "y ~ x", resamples=0), []

    def denied(*arguments, **_):
        tries.append(arguments)
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.open", denied)
    with pytest.raises(regreport.InputError, match="Permission denied"):
        report.save(tmp_path / "r.json")
    assert len(tries) == 1


def test_threads_can_save_into_one_new_folder(tmp_path, monkeypatch):
    report, together = regreport.analyze(line_data(), "y ~ x", resamples=0), Barrier(2)
    path_type = type(tmp_path)
    make = path_type.mkdir
    monkeypatch.setattr(path_type, "mkdir", lambda *a, **k: (together.wait(10), make(*a, **k)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(report.save, [tmp_path / "new" / f"{name}.json" for name in "ab"]))
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["a.json", "b.json"]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:20], lambda b: b[:-90] + bytes(40) + b[-50:], lambda b: b""]
)
def test_a_damaged_template_cache_is_rebuilt(damage, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    wording.Words(None)
    cached = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert cached
    for path in cached:
        path.write_bytes(damage(path.read_bytes()))
    assert wording.Words(None).say("span", lower="1", upper="2") == "1 to 2"


def test_importance_past_its_limit_is_refused_before_the_fit(monkeypatch):
    monkeypatch.delattr("regreport.workflows.fitting.estimating.fit_model")
    frame = line_data(400).assign(g=list(range(200)) * 2)
    assert "at most 100" in refusal(frame, "y ~ x + factor(g)", importance=True)
