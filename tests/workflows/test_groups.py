"""One report per group, in series, in processes and on a local Dask cluster."""

import json

import numpy as np
import pytest
from distributed import LocalCluster
from helpers import estimates, exit_status, line_data
from pytest import approx

import regreport
from regreport.workflows.fitting.groups import file_names

FRAME = line_data(90).assign(region=["North/East", "index", "서울"] * 30)


def results(**options):
    report = regreport.analyze(FRAME, "y ~ x", by="region", resamples=200, **options)
    groups = {name: one.to_dict() for name, one in report.groups.items()}
    return groups, regreport.simulate("skewed", runs=100, resamples=200, **options).to_dict()


def test_each_group_is_fitted_on_its_own_rows():
    for name, result in results()[0].items():
        rows = FRAME[FRAME.region == name]
        assert estimates(result) == approx(np.polyfit(rows.x, rows.y, 1)[::-1])


def test_processes_give_the_same_results():
    assert results(jobs=2) == results(jobs=1)


def test_dask_gives_the_same_results():
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert results(scheduler=cluster.scheduler_address) == results(jobs=1)


def test_refused_group_does_not_stop_the_others(tmp_path, capsys):
    FRAME.assign(region=["tiny", *FRAME.region[1:]]).to_csv(
        data := tmp_path / "data.csv", index=False
    )
    outputs = [
        part for kind in ("json", "html") for part in ("-o", tmp_path / "out" / f"{{group}}.{kind}")
    ]
    assert exit_status("fit", data, "y ~ x", "--by", "region", "--resamples", "0", *outputs) == 2
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {
        "index",
        "index-2",
        "North_East",
        "서울",
    }
    assert list(json.loads((tmp_path / "out" / "index.json").read_bytes())["refused"]) == ["tiny"]
    assert "No report for tiny" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")


def test_outputs_must_name_the_group(tmp_path):
    with pytest.raises(regreport.InputError, match="must contain"):
        regreport.analyze(FRAME, "y ~ x", by="region", resamples=0).save(tmp_path / "one.html")


def test_file_names_are_safe_and_distinct():
    names = list(file_names(["../a", "A", "a?", "CON", "..", "", "x" * 300, "x" * 301]).values())
    assert len({name.casefold() for name in names}) == 8
    assert all(
        name.replace("-", "").isalnum() and len(name) < 60 and name != "CON" for name in names
    )
