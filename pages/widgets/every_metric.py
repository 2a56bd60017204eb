"""The table of every metric with its interval."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from cutline.analysis.every_metric import EveryMetric, every_metric_table
from cutline.core.metrics import fbeta
from cutline.core.roc import MAX_FPR
from cutline.tasks.binary import BinaryModel
from pages.state.dataset import Dataset
from pages.widgets.controls import number_box
from pages.widgets.text import table


def every_metric(dataset: Dataset, thresholds: Mapping[BinaryModel, float]) -> None:
    more, max_fpr = (fbeta(dataset.beta), *dataset.formulas), dataset.settings["max_fpr"]
    with st.spinner("Resampling…"):
        found = {
            dataset.memo(
                f"every metric {model.id}", (model, max_fpr, more), partial(EveryMetric, model, max_fpr, more)
            ): at
            for model, at in thresholds.items()
        }
    with st.container(width="stretch" if len(found) > 1 else 640):
        table(every_metric_table(found))
    if any(model.sweep.has_roc for model in thresholds):
        label = "Partial ROC AUC up to a false positive rate of (%)"
        number_box(label, dataset, "max_fpr", MAX_FPR, as_percent=True, within=(1e-6, 1), width=360)
