"""New rows with a policy's decision beside each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from cutline.data.table import Table, free_name, stacked
from cutline.errors import InputError, blaming
from cutline.formats.writing import table_bytes
from cutline.loading.build import rows_where
from cutline.policy.policy import Policy, strongest
from cutline.policy.rule import DECISIONS
from cutline.wording import listing, percent, plural, printable, quoted

if TYPE_CHECKING:
    import pandas as pd

_COLUMN = "decision"


@dataclass(frozen=True, repr=False)
class Decisions:
    """`counts` has the number of rows of each decision, and of those with "no_score"."""

    table: pa.Table
    counts: dict[str, int]
    notes: list[str]
    output: str | None = None

    def to_frame(self) -> "pd.DataFrame":
        frame: pd.DataFrame = self.table.to_pandas()
        return frame

    def to_bytes(self, name: str) -> bytes:
        return table_bytes(self.table, name)

    def to_dict(self) -> dict[str, Any]:
        return {"output": self.output, "rows": len(self.table), **self.counts, "notes": self.notes}

    @property
    def sentence(self) -> str:
        parts = [
            f"{number:,} {name.replace('no_score', 'with no score')} ({percent(number / len(self.table))})"
            for name, number in self.counts.items()
            if number
        ]
        return f"{plural(len(self.table), 'row')}{': ' * bool(parts)}{', '.join(parts)}."

    def __repr__(self) -> str:
        opening = f"Wrote {self.output}. " if self.output else ""
        return "\n".join(map(printable, [opening + self.sentence, *(f"- {note}" for note in self.notes)]))


def _with_blank_rows(table: Table) -> Table:
    """In a file of one column, a row with no score is a blank line, which the reader skipped."""
    if len(table.columns) > 1 or isinstance(table.lines, int) or table.notes or not len(table):
        return table
    places = np.full(table.lines[-1] - min(table.lines[0], 2) + 1, -1)
    places[table.lines - min(table.lines[0], 2)] = np.arange(len(table))
    # A blank after every row is only spacing.
    if len(places) >= 2 * len(table) - 1:
        return table
    return replace(table, columns=[table.columns[0].take(pa.array(places, mask=places < 0))], lines=2)


def decisions_for(policy: Policy, tables: Sequence[Table]) -> Decisions:
    tables = list(map(_with_blank_rows, tables))

    def decided(table: Table) -> Any:
        with blaming(table.name):
            if table.sheets and table.sheet is None:
                raise InputError(
                    "Several sheets hold data. Which has the rows?", option="sheet", candidates=table.sheets
                )
            return policy.decide(table)

    # Each file is decided in its own types, before they are made to match.
    codes = np.concatenate(list(map(decided, tables)), axis=1)
    table = stacked(tables[0].name, tables) if tables[1:] else tables[0]
    overall, notes = strongest(codes), [note for one in tables for note in _notes(policy, one)]
    added = {_COLUMN: overall} | {
        f"{_COLUMN}_{label.name}": own for label, own in zip(policy.rule.labels, codes, strict=False)
    }
    columns = {}
    for column in table.columns:
        is_taken = column.name.casefold() in map(str.casefold, added)
        name = free_name(f"{column.name} (input)", table.names) if is_taken else column.name
        notes += [f"The file’s own {quoted(column.name)} is kept as {quoted(name)}."] * is_taken
        columns[name] = column.values
    columns |= {name: pa.array(DECISIONS).take(pa.array(own, mask=own < 0)) for name, own in added.items()}
    sizes = np.bincount(overall + 1, minlength=len(DECISIONS) + 1).tolist()
    counts = dict(zip((*DECISIONS[::-1], "no_score"), sizes[::-1], strict=True))
    if len(table) and counts["no_score"] == len(table):
        raise InputError(" ".join(["No row has a score for this policy.", *notes]), file=table.name)
    first = policy.expected[0]
    notes.append(f"On the rows that chose it, the policy flagged {percent((first.tp + first.fp) / first.cases)}.")
    return Decisions(pa.table(columns), counts, list(dict.fromkeys(notes)))


def _notes(policy: Policy, table: Table) -> Iterator[str]:
    yield from map(str, table.notes)
    for column in (table[name] for name in policy.columns if name not in policy.rule.by):
        is_answer = policy.output.form == "answer" and column is table[policy.output.columns[0]]
        if column.is_plain and not is_answer and len(column.unreadable):
            yield f"Cells that hold no number get no decision: {table.describe_cells(column, column.unreadable)}."
    if policy.rule.by and (unknown := np.count_nonzero(policy.rule.group_codes(table) < 0)):
        yield f"{plural(unknown, 'row')} with a new or empty {listing(policy.rule.by)} took the overall threshold."
    if lacking := [name for name in policy.schema.model_columns if not table.find(name)]:
        yield f"It has no column {listing(lacking)}, so all its rows are taken to be of {quoted(policy.model)}."
    for name in dict.fromkeys(name for name, _ in policy.schema.where if table.find(name)):
        conditions = tuple(one for one in policy.schema.where if one[0] == name)
        if others := np.count_nonzero(~rows_where(table, conditions)):
            outcome = (
                "are other models’, and get no decision" if name in policy.schema.model_columns else "are decided alike"
            )
            chosen = listing((f"{name}={value}" for _, value in conditions), last="or")
            yield f"The policy was chosen for {chosen}. The other {plural(others, 'row')} {outcome}."
