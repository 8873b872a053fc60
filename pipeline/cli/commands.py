"""The commands that run a config."""

from pathlib import Path
from typing import Annotated

import typer

from pitchcast.pipeline.cli.terminal import say, show_table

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
) -> None:
    """Run a config's stages and write its report."""
    from pitchcast.pipeline import runner
    from pitchcast.pipeline.report.content import Table

    result = runner.run(
        config, matches=matches or (), out=out, set=overrides or (), as_of=as_of, offline=offline
    )
    for section in sorted(result.sections, key=lambda section: section.order):
        if section.league:
            continue
        for item in section.items:
            if isinstance(item, Table) and item.in_terminal:
                show_table(item)
        if section.headline:
            say(f"\n{section.headline}")
    if result.stacks:
        say(f"\nDevice: {result.record['device'].upper()}")
    report = "report" in result.record["config"]["stages"]
    say(f"Report: {result.folder / 'report.html'}" if report else f"Tables: {result.folder}")


def predict(
    home: Annotated[str, typer.Argument(help="The home club.")],
    away: Annotated[str, typer.Argument(help="The away club.")],
    date: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="The match day; by default today.")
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
) -> None:
    """Forecast one fixture. Never downloads."""
    from pitchcast.pipeline.forecasting.one_match import predict_match

    answer = predict_match(
        home,
        away,
        day=date,
        config=config,
        matches=matches or (),
        overrides=overrides or (),
        as_of=as_of,
        out=out,
    )
    for item in answer:
        if isinstance(item, str):
            say(item)
        else:
            show_table(item)


def models() -> None:
    """List the built-in models and their settings."""
    from pitchcast.pipeline.training.catalogue import describe_built_ins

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
            "--date", metavar="DATE", help="Where the future starts; by default mid-test."
        ),
    ] = None,
    offline: Offline = False,
) -> None:
    """Alter the future, and name whatever sees it. Exits with 1 if anything does."""
    from pitchcast.pipeline.evaluation.audit import audit_config

    finding = audit_config(
        config, matches=matches or (), overrides=overrides or (), day=date, offline=offline
    )
    show_table(finding.table)
    say(f"\n{finding.verdict}")
    if finding.leaks:
        raise typer.Exit(1)
