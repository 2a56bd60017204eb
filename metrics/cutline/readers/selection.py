"""Which rows each model is judged on, and a note on each that is left out."""

from collections.abc import Iterator

import numpy as np

from cutline import limits
from cutline.core.arrays import Array
from cutline.data.predictions import Rows
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.outputs import Output
from cutline.loading.roles import Sides
from cutline.wording import listing, plural, quoted, with_examples


class Selector:
    """`labels` holds each row's class as a number, or -1 where it has none."""

    def __init__(
        self,
        table: Table,
        sides: Sides,
        labels: Array,
        label_columns: list[Column],
        outputs: list[Output],
        notes: list[str],
    ) -> None:
        self.table, self.sides, self.labels, self.notes = table, sides, labels, notes
        self.several_outputs = len(outputs) > 1
        scores = [column for output in outputs for column in (*output.columns, output.confidence)]
        used = (*label_columns, *scores, sides.weight, sides.model, sides.highest_score)
        self.roles = frozenset(column.name for column in used if column)
        self.weights = self._weights(sides.weight) if sides.weight else None
        self.parts = self._parts(sides.model) if sides.model else {"": None}
        limits.refuse_above(len(self.parts) * len(outputs), limits.MODELS, "models")
        self._note_training_rows()

    def _weights(self, column: Column) -> Array:
        refused = np.flatnonzero((column.numbers < 0) | np.isinf(column.numbers))
        if len(refused):
            raise InputError(f"Weights can't be negative or infinite: {self.table.describe_cells(column, refused)}.")
        self._note_unreadable(column)
        return column.numbers

    def _parts(self, column: Column) -> dict[str, Array | None]:
        codes, models = column.keys
        limits.refuse_above(len(models), limits.MODELS, f"models in {quoted(column.name)}")
        if nameless := np.count_nonzero(codes < 0):
            self.notes.append(f"Left out {plural(nameless, 'row')} with no model name.")
        return {name: np.flatnonzero(codes == code) for code, name in enumerate(models.to_pylist())}

    def _note_unreadable(self, column: Column) -> None:
        if len(column.unreadable):
            self.notes.append(
                with_examples(
                    f"Left out {plural(len(column.unreadable), 'cell')} of {quoted(column.name)} that can't be read "
                    "as a number.",
                    self.table.describe_cells(column, column.unreadable),
                )
            )

    def _note_training_rows(self) -> None:
        for column in self.table.columns:
            parts = column.classes if column.says(names.SPLIT) and not column.is_number else []
            if len(parts) > 1 and any(names.says(part, names.TRAINING) for part in parts):
                self.notes.append(
                    f"{quoted(column.name)} mixes training rows with held-out ones ({listing(parts)}). "
                    "Training rows flatter a model: judge it on held-out rows alone."
                )

    def models(self, output: Output, scored: Array) -> Iterator[tuple[str, Rows]]:
        """Each model in these columns, with its rows. `scored` marks the rows that have a score."""
        for column in (*output.columns, output.confidence):
            if column and column.is_number:
                self._note_unreadable(column)
        present = {"label": self.labels >= 0, "score": scored}
        if self.weights is not None:
            present["weight"] = self.weights > 0
        usable = np.logical_and.reduce(list(present.values()))
        for part, offered in self.parts.items():
            name = f"{part} {output.name}" if part and self.several_outputs else part or output.name
            own = slice(None) if offered is None else offered
            index = (
                offered if usable[own].all() else np.flatnonzero(usable) if offered is None else offered[usable[own]]
            )
            rows = Rows(self.table, index, id=self.sides.id, fold=self.sides.fold, roles=self.roles)
            rows.offered, rows.offered_labels = offered, self.labels[own]
            rows.dropped = len(rows.offered_labels) - len(rows)
            rows.weights = None if self.weights is None else rows.of(self.weights)
            if rows.dropped:
                lacking = {what: np.count_nonzero(~found[own]) for what, found in present.items()}
                causes = ", ".join(f"{number:,} with no usable {what}" for what, number in lacking.items() if number)
                if not len(rows):
                    raise InputError(f"No rows are left for {quoted(name)}: {causes}.")
                self.notes.append(f"Left out {plural(rows.dropped, 'row')} for {quoted(name)}: {causes}.")
            yield name, rows
