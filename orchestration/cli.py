"""The command line. Each command imports what it needs when it runs, so `--help` and `sql` start at once."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from firehorizon.models.errors import InputError
from firehorizon.orchestration.failures import explain

SETTINGS = Path("firehorizon.toml")
OUT = Path("firehorizon-out")
DEMO_OUT = Path("firehorizon-demo")
SOURCE_FAILED = 3
"""The exit status of a run that published what it could."""

app = typer.Typer(
    help="Seasonal dryness forecasts and very-large-fire projections, as a DuckDB and Parquet warehouse.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to publish in.")]
FoundOut = Annotated[
    Path | None, typer.Option(metavar="DIR", help=f"The warehouse's folder. [default: {OUT}, else {DEMO_OUT}]")
]


@app.callback()
def _start() -> None:
    # The libraries make millions of lasting objects. Searching them for garbage would cost seconds a run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def _one_message(command: str, out: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, as `head` does; Typer exits quietly.
    except Exception as error:
        print(f"Error: {explain(error, f'firehorizon {command}', out)}", file=sys.stderr)
        raise typer.Exit(1) from None


@app.command()
def demo(
    size: Annotated[Literal["small", "paper"], typer.Option(help="Small, or the papers' sizes.")] = "small",
    out: Out = DEMO_OUT,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the synthetic inputs.")] = 0,
) -> None:
    """Write synthetic inputs and build a warehouse from them. Needs no network."""
    with _one_message("demo", out):
        from firehorizon.orchestration import commands

        commands.demo(size, seed, out)


@app.command()
def init(
    preset: Annotated[Literal["live", "paper"], typer.Option(help="Current data, or the papers' own.")] = "live",
    projections: Annotated[bool, typer.Option("--projections", help="Add climate models, to 2099.")] = False,
) -> None:
    """Write a commented firehorizon.toml for the public sources."""
    with _one_message("init", SETTINGS):
        from firehorizon.warehouse.sources.download.presets import preset_text

        if SETTINGS.exists():
            raise InputError(f"{SETTINGS} exists already. Move it away to start afresh.")
        SETTINGS.write_text(preset_text(preset, projections), encoding="utf-8")
        print(f"Wrote {SETTINGS}. Its first lines give the download size. Next: firehorizon check, then run")


@app.command()
def check(settings: Annotated[Path, typer.Argument(help="The settings file.")] = SETTINGS) -> None:
    """Try each public source and read the head of each local input. Says what will be used and ignored."""
    with _one_message("check", OUT):
        from firehorizon.orchestration.check import check_inputs

        check_inputs(settings, print)


@app.command()
def run(
    settings: Annotated[Path, typer.Argument(help="The settings file.")] = SETTINGS,
    out: Out = OUT,
    as_of: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="Use only what was observed and mapped by this month's end.")
    ] = None,
    accept_gone_inputs: Annotated[
        bool, typer.Option("--accept-gone-inputs", help="Publish although files of the last release are gone.")
    ] = False,
) -> None:
    """Download what is missing, rebuild what is stale, check it and publish it."""
    changes = {key: value for key, value in {"as_of": as_of, "accept_gone_inputs": accept_gone_inputs}.items() if value}
    with _one_message("run", out):
        from firehorizon.orchestration import commands

        failures = commands.run(settings, out, changes)
    if failures:
        print(f"Published, but with stale or missing tables. {' '.join(failures)}", file=sys.stderr)
        raise typer.Exit(SOURCE_FAILED)


@app.command()
def rollback(
    release: Annotated[
        str | None, typer.Argument(help="A release's name or number. [default: the one before that being served]")
    ] = None,
    out: FoundOut = None,
) -> None:
    """Serve an earlier release's tables again. The archives keep every row."""
    out = out or _found_out()
    with _one_message("rollback", out):
        from firehorizon.orchestration import commands

        commands.rollback(release, out)


@app.command()
def ui(
    settings: Annotated[
        Path | None, typer.Argument(help=f"The settings file. [default: those of the last run, else {SETTINGS}]")
    ] = None,
    out: FoundOut = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on 127.0.0.1.")] = 3000,
) -> None:
    """Open the Dagster UI on the same assets and run history. Once turned on, the schedule runs while it is open."""
    out = out or (OUT if SETTINGS.exists() and not settings else _found_out(settings))
    with _one_message("ui", out):
        from firehorizon.orchestration import commands

        commands.ui(settings, SETTINGS, out, port)


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="The query, or - to read it from standard input.")],
    out: FoundOut = None,
    format: Annotated[Literal["table", "csv", "json"], typer.Option(help="How to print the result.")] = "table",
) -> None:
    """Print the result of a query on the published warehouse."""
    out = out or _found_out()
    with _one_message("sql", out):
        from firehorizon.orchestration.printing import print_query

        print_query(sys.stdin.read() if query == "-" else query, out, format)


@app.command()
def export(
    target: Annotated[
        str, typer.Argument(help="A .xlsx file, a folder, postgresql://USER@HOST/DATABASE or s3://BUCKET/PREFIX.")
    ],
    tables: Annotated[list[str] | None, typer.Argument(help="The tables to export. [default: the marts]")] = None,
    out: FoundOut = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="The PostgreSQL schema. [default: firehorizon]")
    ] = None,
) -> None:
    """Copy published tables, with their descriptions, to Excel, PostgreSQL, a plain folder or S3."""
    out = out or _found_out()
    with _one_message("export", out):
        from firehorizon.orchestration.printing import print_export

        print_export(target, tables or [], out, schema)


def _found_out(settings: Path | None = None) -> Path:
    """The demo's folder, for the demo's own settings or where there is no other."""
    is_demo = settings.resolve().is_relative_to(DEMO_OUT.resolve()) if settings else not OUT.exists()
    return DEMO_OUT if is_demo and DEMO_OUT.exists() else OUT
