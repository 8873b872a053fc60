"""Reading, checking and joining match files."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Measurement, best_seconds, time_command, time_python
from pitchcast.pipeline.sources import read_matches

_READ = "import sys; from pitchcast.pipeline.sources import read_matches; read_matches(sys.argv[1])"


def measure(data: Path) -> Iterator[Measurement]:
    archive = data.resolve() / "football-data"
    season = archive / "2425" / "E0.csv"
    joined = [data / "epl-match-stats.csv", data / "epl-xg.csv", archive / "*" / "E0.csv"]
    yield Measurement("read_matches, one season", best_seconds(lambda: read_matches(season)))
    yield Measurement(
        "read_matches, joining three sources", best_seconds(lambda: read_matches(joined))
    )
    for name in ("spi-matches.csv", "international-results.csv"):
        seconds = best_seconds(partial(read_matches, data / "world" / name))
        yield Measurement(f"read_matches, {name}", seconds)
    table = read_matches(archive / "*" / "E[01].csv").matches
    for size in (10, 20_000):
        seconds = best_seconds(partial(read_matches, table.tail(size)))
        yield Measurement(f"read_matches, a DataFrame of {size:,} matches", seconds)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        yield time_command("matches, one season", "matches", season, home=home)
        yield time_command("matches, 358 files", "matches", archive, home=home, target="10 s")
        yield time_command("fetch embedded", "fetch", "embedded", home=home)
        for name in ("cold", "cached"):
            yield time_command(
                f"run, the matches stage alone, 358 files, {name}",
                *("run", "quickstart", "--matches", archive, "--set", "stages=[matches]"),
                home=home,
            )
        for copies in (1, 10):
            _copy_as_new_leagues(archive, home / "copies", copies)
            name = f"read_matches, {copies} x 119,866 matches"
            yield time_python(name, "-c", _READ, home / "copies", home=home)


def _copy_as_new_leagues(archive: Path, folder: Path, copies: int) -> None:
    """Each copy has its own league codes, which the reader has to reconcile as it joins them."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path in archive.glob("*/*.csv"):
        content = path.read_bytes()
        for copy in range(copies):
            renamed = content.replace(f"\n{path.stem},".encode(), f"\n{path.stem}X{copy},".encode())
            (folder / f"{copy}-{path.parent.name}-{path.name}").write_bytes(renamed)
