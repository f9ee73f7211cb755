"""Small made-up files with the faults that people run into. Expected values come from R."""

import json

import pytest
from helpers import HERE, exit_status, said

CASES = json.loads((HERE / "cases" / "expected.json").read_text(encoding="utf-8"))


def look_up(result, path):
    try:
        for step in path.split("."):
            result = result[int(step) if isinstance(result, list) else step]
    except (KeyError, IndexError):
        return None
    return result


@pytest.mark.parametrize("name", CASES)
def test_case(name, tmp_path, capsys):
    case, output = CASES[name], tmp_path / "result.json"
    command, data, *rest = case["command"]
    status = exit_status(command, HERE / "cases" / data, *rest, "-o", output)
    if "refusal" in case:
        message = capsys.readouterr().err
        assert status == 2 and not output.exists()
        assert all(word in message for word in case["refusal"])
        return
    result = json.loads(output.read_text(encoding="utf-8"))
    for path, wanted in case["expect"].items():
        assert look_up(result, path) == (wanted and pytest.approx(wanted[0], abs=wanted[1])), path
    assert all(word in said(result).lower() for word in case.get("mentions", []))
