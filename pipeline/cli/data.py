"""The commands that get and check matches without forecasting."""

import logging
import sys
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from pitchcast.pipeline.cli.commands import Offline, Set
from pitchcast.pipeline.cli.terminal import say, show_table

if TYPE_CHECKING:
    from pitchcast.pipeline.config.schema import Config
    from pitchcast.pipeline.matches.findings import Findings
    from pitchcast.pipeline.sources.assembly import Reading

logger = logging.getLogger(__name__)

Csv = Annotated[bool, typer.Option("--csv", help="Print the match table instead of a summary.")]
Seasons = Annotated[
    str | None, typer.Option(metavar="SPAN", help="Such as 2018/19, 2006/07..2018/19 or 2020/21..")
]
ConfigName = Annotated[
    str | None,
    typer.Option("--config", metavar="CONFIG", help="Start from this config's league and matches."),
]


def matches(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders or quoted patterns.")
    ],
    csv: Csv = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the summary as JSON, and nothing else.")
    ] = False,
    league: Annotated[
        str | None, typer.Option(metavar="NAME", help="For files that name none.")
    ] = None,
    seasons: Seasons = None,
    config: ConfigName = None,
    overrides: Set = None,
    as_of: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="Matches with no score are fixtures from this day on; by default today.",
        ),
    ] = None,
) -> None:
    """Read, check and join match files."""
    from pitchcast.pipeline.errors import InputError
    from pitchcast.pipeline.matches.findings import Findings
    from pitchcast.pipeline.sources.assembly import assemble
    from pitchcast.pipeline.sources.files import file_documents
    from pitchcast.pipeline.sources.selection import named_leagues

    if csv and as_json:
        raise InputError("Give --csv for the match table or --json for the summary, not both.")
    loaded = _configure(config, overrides, {"league": league, "matches.seasons": seasons})
    settings = loaded.matches.model_copy(update={"files": paths})
    documents = file_documents(paths, next(iter(named_leagues(loaded.leagues)), ""))
    findings = Findings()
    reading = assemble(
        documents,
        settings,
        today=as_of.date() if as_of else date.today(),
        keep=loaded.features.known_before,
        findings=findings,
    )
    if as_json:
        _show_json(reading, findings)
    else:
        _show(reading, csv=csv, findings=findings)


def fetch(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="premierleague, fixturedownload, football-data or international.",
        ),
    ] = None,
    league: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="By default E0. Repeatable.")
    ] = None,
    seasons: Seasons = None,
    club: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this club's page of fixturedownload.")
    ] = None,
    neighbours: Annotated[
        bool, typer.Option("--neighbours", help="Also the divisions above and below.")
    ] = False,
    fixtures: Annotated[
        bool, typer.Option("--fixtures", help="Also football-data's next fixtures, with odds.")
    ] = False,
    csv: Csv = False,
    config: ConfigName = None,
    overrides: Set = None,
    offline: Offline = False,
) -> None:
    """Download matches into the store. By default, the last ten seasons."""
    from pitchcast.pipeline.errors import InputError
    from pitchcast.pipeline.matches.leagues import league_code
    from pitchcast.pipeline.sources.assembly import Reading, assemble
    from pitchcast.pipeline.sources.collection import collect
    from pitchcast.pipeline.sources.selection import named_leagues
    from pitchcast.pipeline.sources.sites.fetching import UNSAVED
    from pitchcast.pipeline.sources.sites.store import StoreError, store_folder

    if not sources and not config:
        raise InputError(
            "Name a source (premierleague, fixturedownload, football-data or international), or "
            "give --config."
        )
    options = {
        "league": list(map(league_code, league or ())),
        "matches.source": sources,
        "matches.seasons": seasons,
        "matches.fixturedownload_club": club,
        "matches.neighbours": neighbours,
        "matches.fixtures": fixtures,
        "matches.offline": offline,
    }
    loaded, today = _configure(config, overrides, options), date.today()
    settings = loaded.matches.model_copy(update={"files": []} if sources else {})
    if club and "fixturedownload" not in settings.source:
        raise InputError("--club is only for the source fixturedownload, which has clubs' pages.")
    collection = collect(settings, named_leagues(loaded.leagues), today)
    for note in collection.notes:
        if note.reason == UNSAVED:  # A run can go on without storing, but that is all fetch is for.
            raise StoreError(note.examples[0])
    leagues = loaded.leagues or None  # With none named, show all that was fetched.
    table, notes = assemble(collection.documents, settings, today=today, leagues=leagues)
    _show(Reading(table, [*collection.notes, *notes]), csv=csv)
    logger.info("The store is %s", store_folder())


def _configure(name: str | None, overrides: list[str] | None, options: dict) -> "Config":
    """The named config, or else the defaults, under the options that were given."""
    import json

    from pitchcast.pipeline.config.loading import load_config

    defaults = [] if name else ["matches=null", "league=null"]
    given = [
        f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in options.items() if value
    ]
    return load_config(
        name or "quickstart", overrides=[*defaults, *given, *(overrides or ())]
    ).config


def _show_json(reading: "Reading", findings: "Findings") -> None:
    import json
    from dataclasses import asdict

    from pitchcast.pipeline.matches.summary import overview

    summary = {
        "matches": len(reading.matches),
        "leagues": overview(reading.matches).to_dict("records"),
        "columns": findings.headers,
        "ignored": findings.ignored,
        "notes": list(map(asdict, reading.notes)),
    }
    print(json.dumps(summary, indent=2))


def _show_columns(findings: "Findings") -> None:
    from pitchcast.pipeline.matches.summary import columns_table
    from pitchcast.pipeline.report.content import Table

    taken = columns_table(findings.headers)
    show_table(Table("columns", "Columns", taken, page_rows=len(taken)))
    if ignored := dict.fromkeys(name for names in findings.ignored.values() for name in names):
        say(f"\nIgnored columns: {', '.join(ignored)}")


def _show(reading: "Reading", *, csv: bool, findings: "Findings | None" = None) -> None:
    from pitchcast.pipeline.execution.csv_text import to_csv
    from pitchcast.pipeline.matches.summary import describe_note, overview
    from pitchcast.pipeline.report.content import Table
    from pitchcast.pipeline.sources.reader import IGNORED_COLUMNS

    table, notes = reading
    if csv:
        # As bytes, so that the file is UTF-8 whatever the console is.
        whole_numbers = table.convert_dtypes()
        sys.stdout.buffer.write(to_csv(whole_numbers))
        sys.stdout.buffer.flush()
        for note in notes:
            logger.info("%s", describe_note(note))
        return
    title = f"{len(table):,} match{'' if len(table) == 1 else 'es'}"
    if len(table):
        leagues = overview(table)
        show_table(Table("matches", title, leagues, page_rows=len(leagues)))
    else:
        say(title)
    if findings:
        _show_columns(findings)
        notes = [note for note in notes if note.reason != IGNORED_COLUMNS]
    for note in notes:
        say(f"\n{describe_note(note)}")
