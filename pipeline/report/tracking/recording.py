"""The report's account of where tracking data came from, and how they were prepared."""

from dataclasses import replace
from functools import partial

import pandas as pd

from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.tracking import figures
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import Recording


def describe_tracking(info: RunInfo, tracking: Tracking) -> Content:
    recording = tracking.recording
    facts = {"source": recording.source, "data_hash": tracking.data_hash}
    return Content([labelled(_preparation_section(tracking), recording)], facts=facts)


def labelled(section: Section, recording: Recording) -> Section:
    """With the data's origin on every figure and, if it is generated, on everything else too."""
    mark = " (generated match)" if recording.generated else ""
    items = []
    for item in section.items:
        if isinstance(item, Figure):
            draw = partial(figures.credited, item.draw, recording.source)
            item = replace(item, title=item.title + mark, draw=draw)
        elif isinstance(item, Table) and recording.generated:
            item = replace(item, title=item.title + mark, frame=item.frame.assign(data="generated"))
        items.append(item)
    headline = f"Generated match. {section.headline}" if mark and section.headline else ""
    return replace(
        section, title=section.title + mark, items=items, headline=headline or section.headline
    )


def _preparation_section(tracking: Tracking) -> Section:
    recording = tracking.recording
    frames, (length, width) = recording.frames, recording.pitch
    periods = frames["period"].nunique()
    counts = dict(tracking.counts)
    remarks = list(recording.remarks)
    if "in_play" in frames:
        counts["Frames with the ball out of play"] = int((~frames["in_play"]).sum())
    else:
        remarks.append("The data do not say when the ball is in play, so every frame counts.")
    table = pd.DataFrame(counts.items(), columns=["what", "count"])
    return Section(
        "How the tracking was prepared",
        [
            f"The data are from {recording.source}: {' v '.join(recording.teams)}, {periods} "
            f"period{'s' * (periods > 1)} on a pitch of {length:g} by {width:g} m.",
            *remarks,
            *tracking.warnings,
            Table(
                "tracking_preparation",
                "What was read, filled and left out",
                table,
                formats={"count": ","},
            ),
        ],
        order=90,
    )
