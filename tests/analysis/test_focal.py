import pandas as pd
import pytest

from twostep.analysis.focal import focal_index

MODELS = ["A", "B", "C"]


@pytest.mark.parametrize(
    ("selected", "failed", "expected"),
    [(["B"], None, "B"), ([None], "C", "B"), (["A", "B"], None, "B"), (["A", "A", "C"], None, "A")],
    ids=["selected though not the best", "a failed fit", "a tie of sessions", "most sessions"],
)
def test_the_focal_model_is_the_selected_one(tmp_path, selected, failed, expected):
    files = [tmp_path / f"{number}.csv" for number in range(len(selected))]
    for file, choice in zip(files, selected, strict=True):
        table = pd.DataFrame({"model": ["C", "B", "A"], "elpd": [-10, -11, -700]})
        table["selected"] = table["model"] == choice
        table["grade"] = ["failed" if model == failed else "good" for model in table["model"]]
        table.to_csv(file, index=False)
    assert MODELS[focal_index(MODELS, files)] == expected
