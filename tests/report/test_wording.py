"""Every macro of the templates renders, and every kind of finding has one."""

import re
import typing
from collections.abc import Mapping, Sequence

import jinja2.runtime
import numpy as np
import pandas as pd
from helpers import SAMPLES, SIMULATED, line_data
from jinja2 import nodes
from worlds import WORLDS

import regreport
from regreport.api import columns_summary
from regreport.core import findings
from regreport.report.text.wording import BUILT_IN, load_words

DATA = pd.read_csv(SIMULATED)
POISSON = {"family": "poisson"}
EXAMPLES = {
    str: "x", int: 3, float: 0.25, bool: True, Sequence[str]: ["a", "b"], Sequence[int]: [1, 2],
    Sequence[float]: [-99.0], Mapping[str, str]: {"9": "Other"}, Mapping[str, int]: {"x": 2},
}  # fmt: skip
# Facts that choose among a macro's phrases.
KEYS = {
    "separator": ",", "what": "blank", "order": "day-first", "method": "hc3", "methods": ["hc3"],
    "search": "backward", "reason": "size", "structure": "clusters",
}  # fmt: skip


def example_findings():
    for kind in vars(findings).values():
        if getattr(kind, "key", "about_column") != "about_column":
            types = typing.get_type_hints(kind)
            facts = {name: KEYS.get(name, EXAMPLES[types[name]]) for name in kind.__match_args__}
            yield kind(**facts | ({"reason": "extreme"} if kind.key == "bootstrap_fails" else {}))


def example_reports():
    for world in WORLDS.values():
        frame = world.draw(np.random.default_rng(0))
        yield regreport.analyze(frame, world.formula, resamples=0, **world.options)
    for frame, formula, options in cases():
        yield regreport.analyze(frame, formula, **{"resamples": 0} | options)
    yield regreport.select(DATA, "y ~ x + z + g", resamples=100, validation=DATA)
    yield regreport.bootstrap(DATA, "median(y)", resamples=200)
    yield regreport.bootstrap(DATA, "mean(y)", resamples=500)
    for scenario in ("normal", "omitted-variable"):
        yield regreport.simulate(scenario, runs=10, resamples=100)


def cases():
    yield DATA, "log(y) ~ x * g + z + poly(u, 2)", {"resamples": 200, "predict": DATA[:2]}
    yield DATA, "event ~ x + z + g", {"family": "logistic", "time": "t", "resamples": 100}
    yield DATA, "y ~ 1", {}
    asked = {"compare": ["g", "x | g"], "contrast": ["x - z", "x / z", "gb / gc", "x + z"]}
    yield DATA, "y ~ x * g + z", asked | {"importance": True, "randomised": "g"}
    yield (
        DATA,
        "y ~ x + z",
        {"contrast": ["x - z", "x / z", "z / (x - x)"], "beside": ["y ~ x", "y ~ x + g"]},
    )
    yield DATA.assign(w=DATA.x + DATA.z), "y ~ x + w", {"randomised": "x"}
    yield DATA[(DATA.g != "a") | (DATA.x > 5)], "y ~ I(x > 5) * g", {"compare": "x | g"}
    yield DATA, "y ~ x + z", {"importance": True, "beside": "log(y) ~ x"}
    yield DATA, "y ~ x + z", {"beside": ["y ~ x", "y ~ x + u"]}
    yield from family_cases()
    yield from verdict_cases()
    yield from question_cases()
    yield from period_cases()
    yield from asked_cases()
    yield DATA, "y ~ x + z + u + t", {"predict": DATA[:2]}
    yield DATA, "y ~ g", {"cluster": "firm"}
    yield DATA, "y ~ x", {"by": "g"}
    yield SAMPLES / "advertising.csv", "sales ~ facebook", {"resamples": 200, "missing": "$5'"}
    yield DATA.assign(g=["lone", *DATA.g[1:]]), "y ~ x", {"by": "g"}
    yield DATA.assign(day=pd.to_datetime(DATA.t, unit="D")), "y ~ day", {}
    yield DATA.assign(twin=2 * DATA.x), "y ~ x + twin", {}
    yield DATA.assign(near=DATA.x + DATA.z / 20), "y ~ x + near", {}
    yield DATA.assign(first=DATA.index == 0), "y ~ first", {}
    yield DATA, "y ~ x", {"predict": pd.DataFrame({"x": np.linspace(1, 9, 120)})}
    rng, rows = np.random.default_rng(0), 300
    x, noise, group = rng.normal(size=rows), rng.normal(size=rows), np.arange(rows) % 4
    skewed, walks = np.exp(1.2 * noise), rng.normal(size=(2, rows)).cumsum(axis=1)

    def made(y, x=x, count=rows, formula="y ~ x", **more):
        return pd.DataFrame({"y": y, "x": x, **more})[:count], formula

    for bend in (0.1, 0.16, 0.2):
        yield *made(x + bend * x**2 + noise), {}
    yield *made(x**2 + noise, formula="y ~ x + I(x^2)"), {}
    yield *made(x + 0.5 * x**2 + noise * np.exp(x), count=60), {}
    yield *made(np.sin(5 * x) + 2 * (x > 0) + x**2 + noise / 9), {}
    yield *made(np.r_[0, x[1:] + noise[1:] / 3], np.r_[9, x[1:]], 40), {}
    yield *made(np.r_[9, noise[1:]], np.r_[5, x[1:]], 40), {}
    yield *made(np.sin(3 * x) > noise / 3), {"family": "logistic"}
    yield *made(np.maximum(x + noise, 0)), {}
    yield *made(np.maximum(noise, 0), group < 2), {}
    yield *made(walks[0], walks[1], t=np.arange(rows)), {"time": "t"}
    yield *made(group**2 + noise, group < 2, site=group.astype(str)), {}
    yield *made(2 * (group < 2) + noise, x + (group < 2), kind=np.where(group < 2, "a", "b")), {}
    for count in range(12, 60, 6):
        yield *made(0.5 * x + noise, count=count), {}
        yield *made(x + skewed, count=count), {}
    yield *made(x + noise, count=5), {}
    yield *made(skewed**1.3, count=25, formula="y ~ 1"), {"resamples": 100}
    yield *made(x / 2 + 2 * np.sin(12 * x) > noise), {"family": "logistic"}
    yield *made(x + noise * np.exp(2 * x), count=150), {}
    yield *made(np.exp(2.5 * np.sort(noise)[::5]), x[:60], formula="y ~ 1"), {"resamples": 100}
    yield *made(0.45 * x + noise, count=44), {}
    firm = np.arange(rows) % 20
    shared = rng.normal(size=(2, 20))[:, firm]
    for bend in (0.3, 0.5, 0.7):
        y = bend * shared[0] ** 2 + shared[1] + noise / 3
        yield *made(y, shared[0], firm=firm), {"cluster": "firm"}
    yield line_data(20_000).assign(y=lambda d: d.y + 0.03 * d.x**2), "y ~ x", {}


def family_cases():
    counts = DATA.assign(n=DATA.y.round() ** 2, hits=DATA.k, tries=DATA.k + 5)
    yield counts, "n ~ x + offset(log(w))", {"family": "poisson", "resamples": 100}
    yield counts, "n ~ x + offset(log(w))", {}
    yield (
        counts.assign(n=np.random.default_rng(0).poisson(3, len(DATA))),
        "n ~ x",
        {"family": "poisson"},
    )
    yield (
        pd.DataFrame({"x": range(5), "a": [90, 10, 80, 20, 70]}),
        "cbind(a, 100 - a) ~ x",
        {"family": "logistic"},
    )
    for share in (0, 0.1, 0.35):
        yield (
            DATA.assign(y=DATA.x + np.sin(DATA.t) + 50 * (DATA.t < 72 * share)),
            "y ~ x",
            {"family": "robust"},
        )
    for weights in ("w", "steep"):
        yield DATA.assign(steep=DATA.y**6), "y ~ 1", {"weights": weights, "weight_kind": "sampling"}
    yield DATA, "y ~ gappy", {}
    yield pd.DataFrame({"x": [0, 1], "n": [90, 120]}), "n ~ x", {"family": "poisson"}
    yield DATA, "y ~ x + z - 1", {"contrast": "x - z", "beside": "y ~ x + z + u"}
    yield DATA.assign(n=1 * (DATA.t < 6)), "n ~ x", {"family": "poisson"}
    firm, year = np.divmod(np.arange(600), 15)
    walks = np.random.default_rng(0).normal(size=(2, 40, 15)).cumsum(axis=2).reshape(2, -1)
    panel = pd.DataFrame({"firm": firm, "year": year, "x": walks[0], "y": walks[1]})
    yield panel, "y ~ x | firm", {}
    yield (
        panel,
        "y ~ I(year > 3 * (firm %% 4)) + factor(firm) | year",
        {"cluster": ["firm", "year"]},
    )
    by_firm = {"cluster": "firm", "time": "year"}
    yield panel.assign(on=1 * (year > 1 + 5 * (firm % 3))), "y ~ on | firm + year", by_firm
    yield panel, "y ~ lag(y) | firm", by_firm
    yield line_data(40_000).eval("y = y > 7"), "y ~ x + z", {"family": "logistic", "resamples": 100}


def verdict_cases():
    yield DATA, "y ~ x", {"predict": {"x": [99]}}
    line, (rng, arm) = line_data(600), (np.random.default_rng(0), np.arange(600) % 2)
    noise, wave = rng.normal(size=600), np.repeat(["a", "b", "c"], 200)
    for is_lost in (line.y - line.x > 3, noise > 0.5, wave == "c"):
        yield line.assign(z=line.z.mask(is_lost), wave=wave), "y ~ x + z + wave", {}
    yield line[:30].assign(z=line.z.mask(noise > 0.5)), "y ~ x + z", {}
    yield line.assign(arm=arm, y=line.y.mask(arm * noise > 1)), "y ~ arm", {"randomised": "arm"}
    yield line[:9], "y ~ x", {}
    firm = np.arange(600) % 30
    yield line.assign(firm=firm, y=firm * line.x + noise), "y ~ I(x > 5) | firm", {}
    yield SAMPLES / "grunfeld.csv", "invest ~ value + capital", {}
    yield SAMPLES / "staff.csv", "engagement ~ workload + site", {"impute": True}
    yield line.assign(team=pd.Series(wave).mask(noise > -0.7)), "y ~ x", {}
    yield line.assign(age=line.x + noise, y=2 * noise + line.x + line.z), "y ~ x", {}
    yield (
        line.assign(y=rng.poisson(line.x * (1 + arm)), x=line.x * (1 + arm), arm=arm),
        "y ~ arm",
        POISSON,
    )
    yield (
        pd.DataFrame({"x": [0, 0, 1, 1] * 2, "y": [0, 1] * 4, "n": [40, 9, 7, 30] * 2}),
        "y ~ x",
        {},
    )
    yield (
        line.assign(
            t=range(600), x=np.sin(np.arange(600) / 9), y=np.convolve(noise, np.ones(9), "same")
        ),
        "y ~ x",
        {},
    )
    yield line[:6].assign(y=[0, 0, 1, 0, 1, 1], x=range(6)), "y ~ x", {"family": "logistic"}
    spoilt = line.assign(
        y=(line.y + line.x**2).clip(upper=50), z=line.z.mask(line.y - line.x > 2.5)
    )
    yield spoilt, "y ~ x + z", {}


def period_cases():
    stores, model = pd.read_csv(SAMPLES / "stores.csv"), "sales ~ scheme | store + year"
    yield stores, model, {}
    yield stores, model, {"event_study": "scheme"}
    early = stores[stores.groupby("store").scheme.transform(lambda x: (x == "yes").sum()) % 6 == 0]
    early = early.assign(
        treated=early.groupby("store").scheme.transform("max"), after=early.year > 2018
    )
    is_treated = early.treated == "yes"
    for shift in (6 * is_treated * early.year, 25 * is_treated * (early.year == 2017)):
        yield (
            early.assign(sales=early.sales + shift),
            "sales ~ treated * after",
            {"cluster": "store"},
        )
    yield early[["sales", "treated", "after"]], "sales ~ treated * after", {}
    orders, future = (
        pd.read_csv(SAMPLES / "orders.csv"),
        {"time": "month", "predict": SAMPLES / "next_months.csv"},
    )
    yield orders, "orders ~ month + month(month)", future
    yield orders[-22:], "orders ~ month + month(month)", future
    yield (
        DATA.assign(y=DATA.t % 4 + DATA.z / 99),
        "y ~ x",
        {"time": "t", "predict": {"t": [999], "x": [99]}},
    )


def asked_cases():
    line, raw = line_data(300), {"focus": "x", "beside": "Raw"}
    noise, group = np.random.default_rng(1).normal(size=(2, 300)), np.array([*"abc"] * 100)
    for y, formula in (("y", "y ~ x"), ("(x - 5)**2 + z", "y ~ x + I(x^2)")):
        yield line.eval(f"y = {y}"), formula, {"solve_for": "x", "predict": {"y": [7, -50]}}
    yield line.eval("y = z"), "y ~ x", {"solve_for": "x", "predict": {"y": [0]}}
    yield line.eval("y = y > 7"), "y ~ x", {"family": "logistic", "step": "x=5"}
    loose = line.assign(a=line.x + noise[0], b=line.x + noise[1] / 90)
    yield loose.eval("y = y + a + 3 * b + z"), "y ~ x + a + b", raw
    tied = line.assign(a=line.x + noise[0], b=noise[1] - line.x)
    yield tied.eval("y = y + 2 * a + b"), "y ~ x + a + b", raw
    yield tied, "y ~ x + a + b", raw
    yield tied.eval("y = y > 7"), "y ~ x + z", raw | {"family": "logistic"}
    yield line.assign(district=1 + line.index % 4), "y ~ district", {}
    yield line.assign(g=group), "y ~ x * z + x * g", {}
    yield line.eval("y = y + 3 * z**2"), "y ~ x + z", {}
    stores = pd.read_csv(SAMPLES / "stores.csv")
    yield (
        stores[stores.store.isin(["S01", "S04", "S08", "S12"])],
        "sales ~ scheme | store + year",
        {},
    )


def question_cases():
    line, rng = line_data(600), np.random.default_rng(0)
    noise, group = rng.normal(size=600), np.array(list("abc"))[np.arange(600) % 3]
    line = line.assign(g=group, t=range(600))
    yield DATA, "y ~ x + lag(x) + lag(y) + z", {"time": "t", "contrast": "Gap=x - z"}
    yield DATA, "y ~ x + g", {"contrast": "gb - gc", "where": "x > 2", "weights": "w"}
    yield DATA, "y ~ x", {"family": "robust", "resamples": 100}
    yield line, "y ~ x + offset(x / 2)", {}
    yield line.assign(y=line.y + line.x * (group == "a")), "y ~ g * x", {}
    yield line.assign(y=np.minimum(line.x, 4) + noise / 9), "y ~ ns(x, df = 4)", {}
    yield line, "y ~ x + z", {"importance": True, "resamples": 100}
    yield (
        line.assign(y=line.x / line.x.std() + line.z + noise),
        "y ~ x + z",
        {"importance": True, "resamples": 100},
    )
    yield line.assign(y=line.y + line.x**2), "y ~ x + I(x^2) + z", {"beside": "y ~ x + z"}
    yield line.assign(room=[f"{g}{t % 2}" for t, g in enumerate(group)]), "y ~ g / room", {}
    yield line.assign(h=np.arange(600) // 3 % 2), "y ~ g * factor(h)", {"compare": "g | h"}
    yield pd.DataFrame(rng.normal(size=(200, 31))).add_prefix("x"), "x0 ~ .", {}


def words_of(blocks):
    names = ("text", "items", "paragraphs")
    return " ".join(str(getattr(block, name, "")) for block in blocks for name in names)


def test_every_macro_renders(monkeypatch):
    rendered, call, words = set(), jinja2.runtime.Macro._invoke, load_words(None)
    monkeypatch.setattr(
        jinja2.runtime.Macro, "_invoke", lambda self, *a: rendered.add(self.name) or call(self, *a)
    )
    assert all(words.finding(finding) for finding in example_findings())
    assert columns_summary(DATA)
    for report in example_reports():
        answer = report._printable.document().sections[0]
        assert str(report) and report.to_dict()
        if report._run:  # page one is the client's
            assert not re.search(r"--[a-z]|regreport|classical|bootstrap", words_of(answer.blocks))
    macros = {macro.name for macro in words.macros.values()}
    assert " ".join(sorted(macros - rendered)) == ""


def macros():
    for path in BUILT_IN.glob("*.j2"):
        if path.name != "page.html.j2":
            yield from jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Macro)


def test_a_macro_only_words_what_python_chose():
    for macro in macros():
        assert len(list(macro.find_all((nodes.If, nodes.CondExpr)))) <= 6, macro.name
        # A sign or a plural is grammar. Any other bound is a judgement.
        for test in (one for one in macro.find_all(nodes.Operand) if one.op not in ("eq", "ne")):
            bound = getattr(test.expr, "value", 0)
            assert isinstance(bound, str) or bound in (0, 1), macro.name
