"""The command line. Nothing heavy is imported until the arguments have been checked."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, TextIO

from .core.code_pages import encodable
from .core.errors import InputError, quoted
from .core.options import SCENARIOS, Options, at_home, fields_for, flag_of, make_options, spec_of
from .project import ARGUMENTS, Request, read_project
from .version import VERSION

REFUSED, INTERRUPTED, TERMINATED = 2, 130, 143
COMMANDS = {
    "fit": (
        "fit a regression and report on it",
        'ads.csv "sales ~ facebook" -o report.pdf',
        'pay.xlsx "log(salary) ~ sex + grade" --focus sex -o gap.docx',
        'firms.csv "sales ~ price | firm + year" --cluster firm -o panel.html',
    ),
    "select": (
        "choose among a formula's terms",
        'ads.csv "sales ~ ." -o choice.html',
        'ads.csv "sales ~ (youtube + facebook)^2" --folds 5',
        'train.csv "sales ~ ." --validation test.csv',
    ),
    "bootstrap": (
        "bootstrap any statistic",
        'ads.csv "median(sales)"',
        'ads.csv "cor(sales, facebook)" -o cor.pdf',
        'firms.csv "sum(profit) / sum(sales)" --cluster firm',
    ),
    "simulate": (
        "measure coverage on a made-up truth",
        "skewed --rows 10 --runs 1000",
        "heteroscedastic --rows 20 --rows 200 -o study.html",
        "omitted-variable --correlation 0.8",
    ),
    "app": (
        "choose the columns on a page in your browser",
        "",
        "pay.xlsx",
        "project.toml --port 8000",
    ),
    "run": ("run a project file", "project.toml", "project.toml -o draft.html"),
}
ARGUMENT_HELP = {
    "data": "a CSV, TSV, Excel, Parquet, Stata, SPSS or SAS file, or - for standard input",
    "formula": "an R formula, in quotation marks; without one, fit lists the columns",
    "expression": "arithmetic over mean, median, quantile, sd, var, cov, cor, sum, min and max",
    "scenario": ", ".join(SCENARIOS),
    "project": "a TOML file with the keys data, formula, output and any option's name",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = ""
        if message.startswith("unrecognized") and "--" not in message:
            hint = " Put the formula in quotation marks."
        elif message.endswith("expected one argument"):
            hint = " Join a value that starts with a dash to its option, as in --missing=-x."
        raise InputError(f"{message[0].upper()}{message[1:]}.{hint} See {self.prog} --help.")


class _Once(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        if (earlier := getattr(namespace, self.dest)) not in (None, value):
            raise InputError(
                f"{flag} takes one value, and has {quoted(earlier)} and {quoted(value)}."
            )
        setattr(namespace, self.dest, value)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="regreport", description="Client-ready regression reports.", **_with_examples("fit")
    )
    parser.add_argument("--version", action="version", version=f"regreport {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for command, (summary, *_) in COMMANDS.items():
        arguments = ARGUMENTS.get(command, ("project",))
        sub = commands.add_parser(
            command, help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False,
            usage=f"%(prog)s {' '.join(arguments).upper()} [options]", **_with_examples(command),
        )  # fmt: skip
        if command == "app":
            _add_app_arguments(sub)
            continue
        for name in arguments:
            argument = sub.add_argument(name, metavar=name.upper(), help=ARGUMENT_HELP[name])
            # With nargs="?", a formula that follows an option would be lost.
            argument.required = (command, name) != ("fit", "formula")
        about = "a .html, .pdf, .docx, .xlsx or .json file to write (repeatable)"
        sub.add_argument("-o", "--output", action="append", default=[], metavar="FILE", help=about)
        for entry in fields(Options):
            if heading := spec_of(entry).opens:
                group = sub.add_argument_group(heading)
            if command in spec_of(entry).commands:
                _add_option(group, entry)
    return parser


def _add_app_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [DATA or PROJECT] [options]"
    parser.add_argument("file", nargs="?", metavar="DATA or PROJECT", help="to open at the start")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="by default, any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def _with_examples(command: str) -> dict[str, Any]:
    lines = [f"  regreport {command} {example}".rstrip() for example in COMMANDS[command][1:]]
    epilog = "\n".join(["examples:", *lines])
    return {"epilog": epilog, "formatter_class": argparse.RawDescriptionHelpFormatter}


def _add_option(parser: Any, entry: Any) -> None:
    spec = spec_of(entry)
    flags = [f"--{name}" for name in (flag_of(entry), spec.also) if name]
    if spec.kind is bool:
        switch = "store_false" if entry.default else "store_true"
        parser.add_argument(*flags, dest=entry.name, action=switch, default=None, help=spec.help)
        return
    about = spec.help + (f": {', '.join(spec.choices)}" if spec.choices else "")
    if spec.shape != "one":
        about += " (repeatable)"
    elif entry.default is not None:
        about += f" (default {entry.default})"
    action = _Once if spec.shape == "one" else "append"
    metavar = "NAME" if spec.choices else spec.metavar
    parser.add_argument(
        *flags,
        dest=entry.name,
        action=action,
        type=spec.kind,
        metavar=metavar,
        help=about.replace("%", "%%"),
    )


def read_request(arguments: Sequence[str] | None) -> Request:
    parser = build_parser()
    known, others = parser.parse_known_args(arguments)
    if others and known.command == "run":
        raise InputError(f"run takes only -o. Put {quoted(others[0])} in the project file.")
    given = vars(parser.parse_args(arguments))
    if (command := given.pop("command")) == "app":
        return Request(command, [], [], given)
    outputs = given["output"]
    if command == "run":
        request = read_project(Path(given["project"]))
        return replace(request, outputs=outputs or request.outputs)
    options = {entry.name: given[entry.name] for entry in fields_for(command)}
    return Request(command, [given[name] for name in ARGUMENTS[command]], outputs, options)


@contextmanager
def _progress_bar() -> Iterator[None]:
    from .core.threads import listener

    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Working", total=None)
        listener.set(
            lambda step, done, total: progress.update(
                bar, description=step, completed=done, total=total
            )
        )
        yield


def run(request: Request) -> int:
    if request.command == "app":
        from .app.launch import serve

        return serve(**request.options)
    options = make_options(request.command, request.options)
    gc.disable()  # collecting during the imports finds nothing, and takes a tenth of a small run
    from . import api
    from .render import outputs

    gc.freeze()
    gc.set_threshold(20_000)  # laying out a PDF makes many objects, and frees few
    gc.enable()
    if request.command == "fit" and request.arguments[1] is None:
        _say(api.columns_summary(request.arguments[0], **request.options), sys.stdout)
        if request.outputs:
            raise InputError("No report was written, as there is no formula.")
        return 0
    targets = (
        api.paths_for(request.outputs, "index")
        if options.by
        else list(map(at_home, request.outputs))
    )
    outputs.check_outputs(targets, api.input_files(request.arguments[0], options))
    call = api.analyze if request.command == "fit" else getattr(api, request.command)
    with _progress_bar():
        report = call(*request.arguments, **request.options)
        written = report.save(*request.outputs) if request.outputs else []
    _say(str(report), sys.stdout)
    gc.freeze()  # spares the collections at exit
    if written:
        more = f" and {len(written) - 4} more" if len(written) > 4 else ""
        _say(f"\nWrote {', '.join(map(str, written[:4]))}{more}", sys.stdout)
    if refused := getattr(report, "refused", None):
        raise InputError(f"No report for {len(refused)} of the groups; the index says why.")
    return 0


def _say(text: str, stream: TextIO) -> None:
    print(encodable(text, stream.encoding), file=stream, flush=True)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # After a stop, the workers' tracker tidies up, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    earlier = signal.signal(signal.SIGTERM, _terminate)
    try:
        sys.exit(run(read_request(arguments)))
    except InputError as error:
        _say(f"regreport: {error}", sys.stderr)
        sys.exit(REFUSED)
    except MemoryError:
        print(
            "regreport: This model needs more memory than is free. Use fewer rows or terms.",
            file=sys.stderr,
        )
        sys.exit(REFUSED)
    except BrokenPipeError:  # the reader of the summary has gone; the files are written
        os._exit(0)
    except OSError as error:
        _leave(f"{error.filename or 'Cannot write the summary'}: {error.strerror}.", REFUSED)
    except _Terminated:
        _leave("Terminated.", TERMINATED)
    except KeyboardInterrupt:
        _leave("Interrupted.", INTERRUPTED)
    finally:
        signal.signal(signal.SIGTERM, earlier)


class _Terminated(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, which stops the workers and removes unfinished files."""


def _terminate(*_: Any) -> NoReturn:
    raise _Terminated


def _leave(message: str, status: int) -> NoReturn:
    """Without waiting for the resampling threads, or flushing a stream that has failed."""
    import psutil

    for worker in psutil.Process().children():
        with suppress(psutil.Error):
            # The trackers of shared resources ignore this, and tidy up once the others are gone.
            worker.terminate()
    _say(f"regreport: {message}", sys.stderr)
    os._exit(status)
