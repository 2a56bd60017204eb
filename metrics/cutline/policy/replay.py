"""New labelled data, read as a policy's own data was."""

from dataclasses import replace
from typing import Any

from cutline.data.files import File
from cutline.data.predictions import Predictions
from cutline.loading.layouts import is_summary
from cutline.policy.policy import Policy


def with_policy_schema(policy: Policy, file: File) -> File:
    """The file, set to be read with the policy's stored Schema.

    Two kinds keep their own reading: a file that holds only labels, and a summary, whose columns have fixed roles.
    """
    if file.options.scores == () or is_summary(file.table):
        return replace(file, options=replace(file.options, scores=() if file.options.scores == () else None))
    return replace(file, schema=policy.schema, options=replace(file.options, box=()))


def policy_predictions(policy: Policy, predictions: Predictions[Any]) -> Predictions[Any]:
    """The predictions that the policy's rule is checked on, with the class that it flags as the positive one.

    A summary can hold several models. If one has the policy's model's name, the summary's others are left out.
    """
    summarized = [model for model in predictions.models if getattr(model, "is_summary", False)]
    named = [model for model in summarized if model.name in (policy.model, policy.output.name)]
    found = replace(
        predictions, models=[one for one in predictions.models if one in named or not named or one not in summarized]
    )
    return found if policy.rule.labels else found.binary(policy.positive)
