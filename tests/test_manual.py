"""The manual's examples print what it shows, and its links and options exist."""

import re
import shlex
import shutil
from dataclasses import fields

import pytest
from helpers import HERE, exit_status

from regreport.core.options import Options, flag_of

ROOT = HERE.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
EXAMPLES = dict(re.findall(r"```console\n\$ (.*?)\n(.*?)```", "".join(PAGES.values()), re.DOTALL))


def words(text):
    return " ".join(text.replace("─", "").split())


@pytest.mark.parametrize("command", sorted(EXAMPLES))
def test_example_prints_what_is_shown(command, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert exit_status(*shlex.split(re.sub(r" -o \S+", "", command))[1:]) == 0
    printed = words(capsys.readouterr().out)
    for part in EXAMPLES[command].split("…"):
        assert words(part) in printed


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(import .*?)```", "".join(PAGES.values()), re.DOTALL)
)
def test_python_example_writes_a_report(code, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert len(list(tmp_path.glob("report.*"))) == 1


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / (name or path.name)).resolve()
            assert target.exists(), name
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            assert not anchor or anchor in [
                re.sub("[?,]", "", h.lower()).replace(" ", "-") for h in headings
            ]


def test_reference_names_every_option():
    for entry in fields(Options):
        assert f"`--{flag_of(entry)}" in PAGES[ROOT / "docs" / "reference.md"]
