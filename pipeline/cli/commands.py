"""The commands that run a config."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitchcast.pipeline.cli.terminal import complain, output_diverted, say, say_json, show

if TYPE_CHECKING:
    from pitchcast.pipeline.runner.result import Result

ConfigName = Annotated[
    str, typer.Argument(metavar="CONFIG", help="A YAML file, or a shipped config's name.")
]
Matches = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH",
        help="A file, folder or quoted pattern to use instead of the config's source. Repeatable.",
    ),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the config. Repeatable."),
]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Use only what was known on that morning.")
]
Offline = Annotated[bool, typer.Option("--offline", help="Use only what is already downloaded.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The output folder; by default runs/CONFIG.")
]


def run(
    config: ConfigName,
    matches: Matches = None,
    out: Out = None,
    overrides: Set = None,
    as_of: AsOf = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Run a config's stages, or compare its variants, and write the report."""
    from pitchcast import pipeline

    with output_diverted() if as_json else nullcontext():
        result = pipeline.run(
            config,
            matches=matches or (),
            out=out,
            set=overrides or (),
            as_of=as_of,
            offline=offline,
        )
    _present(result, as_json=as_json)
    if result.failures:
        complain(f"Some variants failed: {'; '.join(result.failures)}. The reasons are above.")
        raise typer.Exit(max(error.exit_status for error in result.failures.values()))


def compare(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN RUN...", help="Output folders of finished runs.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder; by default runs/comparison."),
    ] = None,
    overrides: Set = None,
    as_json: Json = False,
) -> None:
    """Compare finished runs with the first, on the test matches that they share."""
    from pitchcast import pipeline

    _present(pipeline.compare(runs, out=out, set=overrides or ()), as_json=as_json)


def _present(result: "Result", *, as_json: bool) -> None:
    if as_json:
        say_json(result.summary())
        return
    for item in result.highlights:
        show(f"\n{item}" if isinstance(item, str) else item)
    say(f"\nDevice: {result.record['device'].upper()}" if result.stacks or result.variants else "")
    say(f"Report: {result.report}" if result.report else f"Tables: {result.folder}")


def predict(
    home: Annotated[str, typer.Argument(help="The home club.")],
    away: Annotated[str, typer.Argument(help="The away club.")],
    date: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="The match day; by default today.")
    ] = None,
    neutral: Annotated[bool, typer.Option("--neutral", help="Neither side is at home.")] = False,
    absent: Annotated[
        list[str] | None,
        typer.Option("--absent", metavar="NAME", help="A player who will not play. Repeatable."),
    ] = None,
    total: Annotated[
        list[float] | None,
        typer.Option(metavar="GOALS", help="Also price this total, such as 2.75. Repeatable."),
    ] = None,
    handicap: Annotated[
        list[float] | None,
        typer.Option(metavar="GOALS", help="Also price this home handicap. Repeatable."),
    ] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(metavar="H-A", help="Also price this score, such as 2-1. Repeatable."),
    ] = None,
    config: Annotated[
        str, typer.Option("--config", metavar="CONFIG", help="The stack to use.")
    ] = "forecast",
    matches: Matches = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write forecast.csv there.")
    ] = None,
    overrides: Set = None,
    as_of: AsOf = None,
    offline: Annotated[bool, typer.Option("--offline", help="Always so.")] = True,
    as_json: Json = False,
) -> None:
    """Forecast one fixture. Never downloads."""
    from pitchcast.pipeline.forecasting.one_match import Lines
    from pitchcast.pipeline.report.one_match import describe_match, match_record
    from pitchcast.pipeline.runner.predict import predict_match

    lines = Lines.typed(total or (), handicap or (), score or ())
    with output_diverted() if as_json else nullcontext():
        answer = predict_match(
            home,
            away,
            day=date,
            neutral=neutral,
            absent=absent or (),
            config=config,
            matches=matches or (),
            overrides=overrides or (),
            as_of=as_of,
            out=out,
        )
    if as_json:
        say_json(match_record(answer, lines))
        return
    for item in describe_match(answer, lines):
        show(item)


def models() -> None:
    """List the built-in models and their settings."""
    from pitchcast.pipeline.stacking.catalogue import describe_built_ins

    for name, role, summary, settings in describe_built_ins():
        say(f"{name} ({role})", style="bold")
        say(f"  {summary}\n  {settings}\n")


def audit(
    config: ConfigName,
    matches: Matches = None,
    overrides: Set = None,
    date: Annotated[
        str | None,
        typer.Option(
            "--date", metavar="DATE", help="Where the future starts; by default, three days."
        ),
    ] = None,
    offline: Offline = False,
) -> None:
    """Change or remove the future, and name whatever sees it. Exits with 1 if anything does."""
    from pitchcast.pipeline.report.audit import describe_audit
    from pitchcast.pipeline.runner.audit import audit_config

    finding = audit_config(
        config, matches=matches or (), overrides=overrides or (), day=date, offline=offline
    )
    for item in describe_audit(finding.checks, finding.leaks):
        show(item)
    if finding.leaks:
        raise typer.Exit(1)
