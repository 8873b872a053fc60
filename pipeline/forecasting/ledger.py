"""The ledger: a record of forecasts made before the match.

`ledger.jsonl` has one JSON object a line. Lines are only ever added.
"""

import json
import os
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pandas as pd
from filelock import FileLock
from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.storage import data_folder, write_whole
from pitchcast.pipeline.matches.schema import KEYS, ODDS

FORMAT_VERSION = 1
_FORECAST = ["config_hash", *KEYS]
# Wide enough for three probabilities that were each rounded to a whole percent.
_SUM_TOLERANCE = 0.015

_Name = Annotated[str, Field(min_length=1)]
_Probability = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
_Price = Annotated[float, Field(gt=1, allow_inf_nan=False)]


class _Line(BaseModel):
    format: Annotated[int, Field(ge=1)]
    made_at: Annotated[datetime, AfterValidator(lambda when: when.astimezone(UTC))]
    config_hash: _Name
    league: _Name
    season: _Name
    date: date
    home_team: _Name
    away_team: _Name
    p_home: _Probability
    p_draw: _Probability
    p_away: _Probability
    odds_home: _Price | None = None
    odds_draw: _Price | None = None
    odds_away: _Price | None = None

    @model_validator(mode="after")
    def _sums_to_one(self) -> Self:
        total = self.p_home + self.p_draw + self.p_away
        if abs(total - 1) > _SUM_TOLERANCE:
            raise ValueError(f"the probabilities sum to {total:g}, not 1")
        return self


def ledger_path() -> Path:
    return data_folder() / "ledger.jsonl"


def read_ledger(path: Path) -> pd.DataFrame:
    """A row for each line, with NaN for odds that it lacks. A damaged line is an `InputError`."""
    return _parse(path, _content(path))


def record(path: Path, forecasts: pd.DataFrame, config_hash: str) -> int:
    """Add the dated forecasts that this config has not already made, and return their number."""
    new = forecasts.dropna(subset=["date", *PROBABILITIES]).round(dict.fromkeys(PROBABILITIES, 6))
    new = new.assign(
        format=FORMAT_VERSION,
        made_at=datetime.now(UTC).isoformat(timespec="seconds"),
        config_hash=config_hash,
    ).reindex(columns=list(_Line.model_fields))
    new[ODDS] = new[ODDS].where((new[ODDS] > 1).all(axis=1), axis=0)
    # If the ledger is a symbolic link, the file to lock and replace is its target.
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        content = _content(target)
        new = new[~_already_recorded(new, _parse(path, content))]
        if len(new):
            if content and not content.endswith(b"\n"):
                content += b"\n"
            # Replaced whole, because a crash during a plain append would tear the last line.
            write_whole(target, content + _as_lines(new))
    return len(new)


def _already_recorded(new: pd.DataFrame, entries: pd.DataFrame) -> np.ndarray:
    """Whether each row's config last gave it the same probabilities, and any odds it now has."""
    latest = entries.drop_duplicates(_FORECAST, keep="last").set_index(_FORECAST)
    before = latest.reindex(pd.MultiIndex.from_frame(new[_FORECAST]))
    now = new[PROBABILITIES + ODDS].to_numpy(float)
    return ((now == before[PROBABILITIES + ODDS].to_numpy(float)) | np.isnan(now)).all(axis=1)


def _as_lines(entries: pd.DataFrame) -> bytes:
    rows = entries.assign(date=entries["date"].dt.strftime("%Y-%m-%d")).to_dict("records")
    known = ({name: value for name, value in row.items() if pd.notna(value)} for row in rows)
    return "".join(f"{json.dumps(row)}\n" for row in known).encode()


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _parse(path: Path, content: bytes) -> pd.DataFrame:
    rows = [
        vars(_parse_line(line, f"{path}, line {number}"))
        for number, line in enumerate(content.splitlines(), start=1)
        if line.strip()
    ]
    types = {"made_at": "datetime64[us, UTC]", "date": "datetime64[us]"}
    entries = pd.DataFrame(rows, columns=list(_Line.model_fields))
    return entries.astype(types | dict.fromkeys(PROBABILITIES + ODDS, "float"))


def _parse_line(line: bytes, place: str) -> _Line:
    try:
        match entry := json.loads(line):
            case {"format": int(version)} if version > FORMAT_VERSION:
                raise InputError(f"{place}: a later pitchcast wrote this. Upgrade.")
            case dict():
                return _Line.model_validate(entry)
        problem = "it is not a JSON object"
    except ValidationError as error:
        problem = _first_problem(error)
    except (ValueError, OverflowError, RecursionError) as error:
        problem = str(error)
    raise InputError(
        f"{place}: not a ledger entry ({problem}). Nothing was changed. Mend or remove that line."
    )


def _first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    if first["type"] == "missing":
        return f"it has no {first['loc'][0]}"
    return f"{first['loc'][0]} is {first['input']!r:.60}: {first['msg']}"
