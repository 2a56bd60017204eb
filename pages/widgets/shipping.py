"""A policy to take away: its file, its code, and the command that makes it."""

from collections.abc import Callable

import streamlit as st

from cutline.errors import InputError
from cutline.policy.export import exported
from cutline.policy.policy import POLICY_FORMAT, Policy
from pages.state.dataset import Dataset
from pages.widgets.controls import download, switch
from pages.widgets.text import problem, say


def policy_download(make: Callable[[], Policy], label: str = "Download the policy") -> None:
    meaning = "A small file with the rule and its goal. Drop it here with new data, or give it to apply and check."
    download(label, lambda: POLICY_FORMAT.dumps(make()), "policy.json", help=meaning)


def policy_code(dataset: Dataset, policy: Policy) -> None:
    language = switch("The rule in", dataset.view, "language", {"sql": "SQL", "python": "Python"})
    try:
        st.code(exported(policy, language), language)
    except InputError as error:
        problem(error)


def ship_it(dataset: Dataset, command: str, policy: Policy | None) -> None:
    say("This command repeats the answer, in the folder of your files.")
    st.code(command, "bash", wrap_lines=True)
    if policy:
        say("With the policy, these decide on new rows, and test its limits on newly labelled ones.")
        st.code(
            "cutline apply policy.json new.csv -o decisions.csv\ncutline check labelled.csv --policy policy.json",
            "bash",
        )
        policy_code(dataset, policy)
