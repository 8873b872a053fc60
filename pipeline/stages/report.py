"""The `report` stage."""

from functools import partial

from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.report.export import figure_files
from pitchcast.pipeline.report.page import figure_jobs, render_page
from pitchcast.pipeline.stages.context import Run


def write_report(run: Run, content: Content) -> dict[str, bytes]:
    """`report.html` and the figures, by file name, from what every other stage added."""
    jobs = figure_jobs(content)
    images = dict(zip(jobs, run.workers.map(list(jobs.values()), "Figures"), strict=True))
    files = {name: formats["png"] for name, formats in images.items()}
    if run.config.export:
        exports = [partial(figure_files, name, job.args[0]) for name, job in jobs.items()]
        for each in run.workers.map(exports, "Exporting figures"):
            files |= each
    return files | {"report.html": render_page(run.info, content, images).encode()}
