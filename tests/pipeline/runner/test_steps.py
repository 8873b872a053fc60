import pytest

from pitchcast.pipeline import PitchcastError, run
from support.runs import SMALL, write_config


def test_each_step_is_the_run_with_the_changes_so_far(league, tmp_path):
    meta, features = {"model": "pool"}, {"ratings": ["elo"], "form": 0}
    start = str(write_config(tmp_path))
    steps = {"start": start, "changes": {"pooled": "meta_learner.model", "rated": ["features"]}}
    configs = [SMALL, SMALL | {"meta_learner": meta}]
    configs.append(configs[-1] | {"features": features, "steps": steps})
    results = [run(each, matches=league, out=tmp_path / "out").tables for each in configs]
    table = results[-1]["steps"]
    assert table["step"].tolist() == [start, "pooled", "rated"]
    assert table["rps"].tolist() == pytest.approx(
        [each["test_scores"]["rps"][0] for each in results]
    )
    assert table["difference"][1:].tolist() == pytest.approx(table["rps"].diff()[1:].tolist())
    with pytest.raises(PitchcastError, match="neither config sets 'feature'"):
        run(configs[-1], matches=league, set={"steps.changes.rated": ["feature"]})
