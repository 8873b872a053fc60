"""Small, quick configs."""

import yaml

NO_REPORT = ["matches", "features", "split", "tune", "stack", "evaluate"]

SMALL = {
    "workers": 1,
    "stages": NO_REPORT,
    "features": {"last_match": ["shots"], "recent": ["goals"]},
    "split": {"train": "..2015/16", "validation": "2016/17..2017/18", "test": "2018/19"},
    "base_learners": {"logistic": {}, "naive_bayes": {}},
    "meta_learner": {"model": "logistic"},
}


def write_config(folder, **changes):
    """The small config, with some top-level keys replaced."""
    path = folder / "mine.yaml"
    path.write_text(yaml.safe_dump(SMALL | changes, sort_keys=False))
    return path


def of_model(predictions, model, split="test"):
    rows = predictions[(predictions["model"] == model) & (predictions["split"] == split)]
    return rows.reset_index(drop=True)
