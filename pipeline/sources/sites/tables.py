"""Downloading a file that is already a table of matches."""

from functools import partial

from pitchcast.pipeline.sources.sites.checks import summarise
from pitchcast.pipeline.sources.sites.download import Download, Entry


def table_download(entry: Entry, base: str, path: str) -> Download:
    return Download(
        entry,
        base.rstrip("/") + path,
        lambda client, advance: client.get(base, path),
        partial(summarise, entry),
    )
