"""Small files that would be vast as plain columns."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import cutline
from cutline import limits
from cutline.analysis.rows import filtered, is_long_text, rows_table, sorted_by
from tests.made_up import predictions, with_long_prompts
from tests.reading import load

ROWS = 20_000
AUC = cutline.evaluate(predictions(ROWS, 1)).models[0].roc_auc


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("prompts", [1, 100])
def test_repeated_prompts_stay_compact_in_a_project_and_in_decisions(prompts, is_nested, tmp_path):
    table = with_long_prompts(ROWS, prompts)
    if is_nested:
        messages = pa.StructArray.from_arrays([table["prompt"].chunk(0)], ["content"])
        table = table.set_column(2, "prompt", pa.ListArray.from_arrays(np.arange(ROWS + 1), messages))
    path, project, decided = (tmp_path / name for name in ("llm.parquet", "llm.cutline", "decided.parquet"))
    pyarrow.parquet.write_table(table, path, store_schema=False, row_group_size=ROWS // 2)
    cutline.save(path, project, min_recall=0.9)
    cutline.apply(project, path, decided)
    for data in (path, project, decided):
        assert cutline.evaluate(data, scores="model_a").models[0].roc_auc == AUC
    for data in (path, decided):
        held = load(data, scores="model_a").models[0].rows.table
        assert held.nbytes < 20e6
        assert held["prompt"].values[-1].as_py() == table["prompt"][-1].as_py()


def test_repeated_prompts_can_be_searched_and_sorted_but_not_spelt_out_past_the_memory(tmp_path, monkeypatch):
    table = with_long_prompts(ROWS, 3)
    rows = load(table).models[0].rows
    column, every = rows.table["prompt"], np.arange(ROWS)
    assert is_long_text(column)
    assert filtered(rows, every, column, "prompt 2.").tolist() == every[2::3].tolist()
    last = rows_table(rows, sorted_by(rows, every, column, descending=True)[:1], {})
    assert last["prompt"][0].as_py().startswith("Prompt 2.")
    monkeypatch.setattr(limits, "ROOMS", [lambda: limits.GB])
    with pytest.raises(cutline.InputError, match="write Parquet"):
        cutline.apply(cutline.choose(table, min_recall=0.9).policy, table, tmp_path / "decided.csv")


@pytest.mark.parametrize("as_lines", [True, False])
def test_keys_of_a_rows_own_stay_text_and_shared_ones_are_columns(as_lines, saved):
    records = predictions(ROWS, 1).to_dict("records")
    records = [one | {"meta": {"site": "ab"[at % 2], f"key {at}": at}} for at, one in enumerate(records)]
    model = load(saved("\n".join(map(json.dumps, records)) if as_lines else json.dumps(records))).models[0]
    assert (model.roc_auc, model.rows.table["meta.site"].classes) == (AUC, ["a", "b"])
    assert model.rows.table["meta.other"].values[7].as_py() == '{"key 7": 7}'


@pytest.mark.parametrize("row", [0, 2999])
def test_a_cell_longer_than_the_parsers_block_opens(row, saved):
    frame = predictions(3000, 1).assign(text="short")
    frame.loc[row, "text"] = "long, " * 6_000_000
    model = load(saved(frame)).models[0]
    assert (len(model.rows), len(model.rows.table["text"].values[row].as_py())) == (3000, 36_000_000)


def test_long_texts_that_dont_repeat_keep_their_types(tmp_path):
    texts = [f"{row} " + "word " * 100 for row in range(300)]
    table = (
        pa.table(predictions(300, 1))
        .append_column("text", [texts])
        .append_column("chat", [[[{"said": one}] for one in texts]])
    )
    pyarrow.parquet.write_table(table, path := tmp_path / "texts.parquet", row_group_size=100)
    held = load(path).models[0].rows.table
    assert all(held[name].values.equals(pyarrow.parquet.read_table(path)[name]) for name in ("text", "chat"))
