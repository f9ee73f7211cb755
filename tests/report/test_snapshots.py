"""The wording is as it was. After a change that is meant, run tests/snapshots.py."""

import pytest
from snapshots import FOLDER, RUNS, snapshot


@pytest.mark.parametrize("name", RUNS)
def test_the_wording_has_not_changed(name):
    assert snapshot(name) == (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
