"""The report's account of the data."""

from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.matches.summary import notes_table, overview
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table
from pitchcast.pipeline.sources.collection import MatchData


def describe_matches(info: RunInfo, data: MatchData) -> Content:
    items: list[str | Table] = [
        f"The matches come from {data.origin}.",
        Table("matches_read", "Matches read", overview(data.table)),
    ]
    if data.notes:
        items.append(Table("data_notes", "What was changed, and why", notes_table(data.notes)))
    else:
        items.append("Nothing was dropped, blanked or merged.")
    facts = {"source": data.origin, "data_hash": digest(data.table)}
    return Content([Section("The data", items, order=90)], facts=facts)
