"""All that a person chose about their files. It is a value: each change gives a new Project."""

import itertools
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cutline.data.files import File
from cutline.data.notes import Answer, Question
from cutline.data.options import Options
from cutline.data.predictions import Model, Predictions, TableModel
from cutline.data.table import free_name
from cutline.errors import InputError, blaming
from cutline.formats.sources import Pictures
from cutline.loading.inputs import Opened
from cutline.loading.loader import Loaded, load
from cutline.loading.questions import question_from
from cutline.loading.reading import Reading
from cutline.loading.replay import OVERRULING
from cutline.policy.policy import POLICY_FORMAT, Policy
from cutline.policy.replay import with_policy_schema
from cutline.project.choices import Choices
from cutline.project.workbook import RunParser, Workbook
from cutline.tasks.classes import ClassModel
from cutline.wording import quoted

# A model's sorted scores, its table of cuts and its part in paired tests.
_BYTES_A_SCORE = 64
# Each of several labels keeps its own sorted scores.
_BYTES_A_LABEL = 40


def _working_bytes(model: TableModel) -> int:
    size = _BYTES_A_SCORE * len(model.rows)
    if not isinstance(model, ClassModel):
        return size
    if model.is_multilabel:
        return size + _BYTES_A_LABEL * model.labels.size
    return size + (0 if model.scores is None else model.scores.nbytes)


def _for_policy(file: File, policy: Policy | None) -> File:
    return with_policy_schema(policy, file) if policy and policy.has_scores_in(file.table) else file


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    """Names, removals and colours are by model id, and so outlive a change to the files."""

    files: tuple[File, ...] = ()
    pictures: tuple[Pictures, ...] = ()
    # By file id.
    workbooks: Mapping[str, Workbook] = field(default_factory=dict)
    # The parts of the rows to show, and to choose thresholds on. Looking at test rows never tunes on them.
    on: str | None = None
    choose_on: str | None = None
    # A policy that was opened, to check against the files.
    policy: Policy | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    removed: frozenset[str] = frozenset()
    colours: Mapping[str, int] = field(default_factory=dict)
    # The texts of the doubts that the person has seen, and decided to live with.
    accepted: frozenset[str] = frozenset()
    choices: Choices = field(default_factory=Choices)
    loaded: Loaded = field(default_factory=Loaded)

    def with_files(self, files: Sequence[File], task: str | None = None, **changes: Any) -> Project:
        """Opens the files of `task`, or else those of the latest one."""
        loaded = load(files, task, self.loaded)
        if not loaded.parts and task:
            loaded = load(files, None, self.loaded)
        ids = {model.id: None for part in loaded.parts.values() for model in part.models}
        workbooks = {
            key: workbook
            for key, workbook in changes.pop("workbooks", self.workbooks).items()
            if any(file.id == key for file in files)
        }
        removed = frozenset() if self.removed.issuperset(ids) else self.removed & ids.keys()
        return replace(
            self, files=tuple(files), loaded=loaded, workbooks=workbooks, removed=removed, **changes
        )._coloured()

    def _coloured(self) -> Project:
        """Each model keeps the colour that it had, and a new one takes the first that is free."""
        colours: dict[str, int] = {}
        for part in self.loaded.parts.values():
            ids = [model.id for model in part.models if model.id not in self.removed]
            known = {key: colour for key in ids if (colour := colours.get(key, self.colours.get(key))) is not None}
            free = (colour for colour in itertools.count() if colour not in known.values())
            colours |= {key: known[key] if key in known else next(free) for key in ids}
        return replace(self, colours=colours)

    @property
    def task(self) -> str | None:
        return next((part.task for part in self.loaded.parts.values()), None)

    @cached_property
    def parts(self) -> dict[str, Predictions[Any]]:
        """With the person's own names, removals and colours."""
        parts = {}
        for name, part in self.loaded.parts.items():
            titles: list[str] = []
            kept = [model for model in part.models if model.id not in self.removed] or part.models
            for model in kept:
                titles.append(free_name(self.names.get(model.id, model.name), titles))
            models = [
                one.renamed(title, self.colours.get(one.id, one.colour))
                for one, title in zip(kept, titles, strict=True)
            ]
            parts[name] = replace(part, models=models)
        return parts

    @property
    def own_names(self) -> dict[str, str | None]:
        """For each model's name in its files, what it is called now, or None once it is removed."""
        now = {model.id: model.name for part in self.parts.values() for model in part.models}
        return {model.name: now.get(model.id) for part in self.loaded.parts.values() for model in part.models}

    def part(self, on: str | None, *, choosing: bool = False) -> Predictions[Any] | None:
        """The rows that were picked. Otherwise test rows are shown, and a threshold is chosen on validation rows."""
        found = self.loaded.part_names(on, choosing=choosing) or self.loaded.part_names(choosing=choosing)
        return self.parts[found[0]] if found else None

    def predictions(self, *, choosing: bool = False) -> Predictions[Any] | None:
        return self.part(self.choose_on if choosing else self.on, choosing=choosing)

    def rows(self, *, choosing: bool = False) -> Predictions[Any]:
        """`predictions`, where there must be some."""
        if (found := self.predictions(choosing=choosing)) is None:
            error = next(iter(self.loaded.errors.values()), InputError("There are no predictions yet."))
            raise error.detached()
        return found

    def test_rows(self) -> Predictions[Any] | None:
        """Those that confirm what is chosen."""
        chosen = self.predictions(choosing=True)
        part = self.loaded.test_part(chosen.part) if chosen else None
        return None if part is None else self.parts[part]

    def with_policy(self, policy: Policy | None) -> Project:
        """The files that hold its scores are then read as its own data was."""
        freed = [
            replace(file, schema=None) if self.policy and file.schema == self.policy.schema else file
            for file in self.files
        ]
        files = [_for_policy(file, policy) for file in freed]
        return self.with_files(files, policy=policy)

    def for_checking(self) -> Project | None:
        """The policy and its new data alone, if the files that chose it are here too. Those would pass it by design."""
        known = {origin.sha256 for origin in self.policy.data} if self.policy else set()
        new = [file for file in self.files if known.isdisjoint(origin.sha256 for origin in file.table.origins)]
        if len(new) == len(self.files):
            return None
        return Project().with_files(new, policy=self.policy, workbooks=self.workbooks)

    def is_read_by_policy(self, model: Model) -> bool:
        reading = self.loaded.readings.get(model.id.partition(" ")[0])
        return bool(self.policy and reading and reading.file.schema == self.policy.schema)

    @cached_property
    def questions(self) -> list[Question]:
        errors = self.loaded.errors
        return [question_from(errors[file.id], file, self.files) for file in self.files if file.id in errors]

    def file(self, key: str) -> File:
        if (found := next((file for file in self.files if file.id == key), None)) is None:
            raise InputError("That file has been removed.")
        return found

    def reading_of(self, file: File) -> Reading | None:
        """None too while a question about a new sheet is open, and the reading in use is of the earlier one."""
        reading = self.loaded.readings.get(file.id)
        return reading if reading and reading.file.table.sheet == file.table.sheet else None

    def sheet_still_in_use(self, file: File) -> str | None:
        reading = self.loaded.readings.get(file.id)
        return reading.file.table.sheet if reading and not self.reading_of(file) else None

    def sizes(self) -> dict[object, int]:
        """An estimate of the memory that each table and archive takes, once every page has worked on it."""
        sizes: dict[object, int] = {archive: archive.nbytes for archive in self.pictures}
        for file in self.files:
            parts = reading.parts.values() if (reading := self.loaded.readings.get(file.id)) else []
            worked = sum(_working_bytes(model) for part in parts for model in part.models)
            held = 2000 * len(file.table) if self.loaded.tasks.get(file.id) == "roads" else 2 * file.table.nbytes
            workbook = len(self.workbooks[file.id].source.data) if file.id in self.workbooks else 0
            sizes[file.table] = held + worked + workbook
        return sizes

    def add(
        self, opened: Opened, files: Sequence[File] | None = None, run_parser: RunParser = operator.call
    ) -> Project:
        """The same file twice counts once. A new version of a file of labels replaces the old one."""
        held = {(file.table.origins, file.table.sheet) for file in self.files if file.table.origins}
        added = [one for one in files or map(File, opened.tables) if (one.table.origins, one.table.sheet) not in held]
        givers = {
            reading.labels.id for reading in self.loaded.readings.values() if reading.labels
        } - self.loaded.readings.keys()
        replaced = {old.id: new for old in self.files for new in added if old.id in givers and old.name == new.name}
        kept = [replace(file, table=replaced[file.id].table) if file.id in replaced else file for file in self.files]
        added = [_for_policy(file, self.policy) for file in added if file not in replaced.values()]
        workbooks = {
            file.id: Workbook(opened.workbooks[file.table], run_parser)
            for file in (*kept, *added)
            if file.table in opened.workbooks
        }
        project = self.with_files(
            [*kept, *added], pictures=(*self.pictures, *opened.pictures), workbooks={**self.workbooks, **workbooks}
        )
        for source in opened.policies[-1:]:
            try:
                with blaming(source.name):
                    project = project.with_policy(POLICY_FORMAT.loads(source.data))
            except InputError as error:
                opened.refusals.append(error.detached())
        return project._answered_as_before([file.id for file in added])

    def _answered_as_before(self, keys: Sequence[str]) -> Project:
        """An answer holds for files that come later with the same columns and the same question."""
        for question in self.questions:
            names = self.file(question.file_id).table.names
            earlier = [file.options for file in self.files if file.id not in keys and file.table.names == names]
            for answer in question.answers if question.file_id in keys else ():
                is_given = any(vars(options).get(answer.option) == answer.value for options in earlier)
                if is_given and vars(self.file(question.file_id).options)[answer.option] is None:
                    return self.answer([question.file_id], answer)._answered_as_before(keys)
        return self

    def undo(self, keys: Sequence[str]) -> Project:
        """Goes back to the options that the readings in use were made with."""
        earlier = {key: reading.file for key, reading in self.loaded.readings.items() if key in keys}
        return self.with_files([earlier.get(file.id, file) for file in self.files], self.task)

    def remove(self, key: str) -> Project:
        return self.with_files([file for file in self.files if file.id != key], self.task)

    def remove_pictures(self, archive: Pictures) -> Project:
        return replace(self, pictures=tuple(other for other in self.pictures if other is not archive))

    def open(self, key: str) -> Project:
        return self.with_files(self.files, self.loaded.tasks.get(key))

    def change(self, keys: Sequence[str], changes: Mapping[str, Any]) -> Project:
        """Sets options of these files. Another label forgets the choices that were about the old one's classes."""
        keys = [self.file(key).id for key in keys]

        def changed(file: File) -> File:
            options = file.options
            file = file if changes.keys() <= OVERRULING else replace(file, schema=None)
            if "sheet" in changes:
                return replace(file, table=self.workbooks[file.id].sheet(changes["sheet"]), options=Options())
            if "label" in changes or "labels" in changes:
                scores = options.scores and (
                    tuple(name for name in options.scores if name != changes.get("label")) or None
                )
                options = replace(options, label=None, positive=None, ignore_label=None, classes=None, scores=scores)
            if changes.get("labels") == file.id:
                return replace(file, options=replace(options, scores=()))
            return replace(file, options=options.updated(changes))

        if "truth" in changes:
            keys = [key for key, task in self.loaded.tasks.items() if task == self.loaded.tasks.get(changes["truth"])]
        files = [changed(file) if file.id in keys else file for file in self.files]
        loaded = load(files, None, self.loaded)
        return replace(self, loaded=loaded).with_files(files, loaded.tasks.get(keys[0]) or self.task)

    def change_scored(self, changes: Mapping[str, Any]) -> Project:
        """For all the files in use that hold predictions."""
        return self.change([file.id for file in self.loaded.used if file.id in self.loaded.tasks], changes)

    @property
    def conditions(self) -> tuple[str, ...]:
        """What the rows are narrowed by."""
        return tuple(
            dict.fromkeys(text for one in self.loaded.readings.values() for text in one.file.options.where or ())
        )

    def narrowed(self, conditions: Sequence[str]) -> Project:
        """To the rows that meet them, in place of the earlier ones. If a file has none, nothing changes."""
        project = self.change_scored({"where": conditions or None})
        if new := [error for key, error in project.loaded.errors.items() if key not in self.loaded.errors]:
            raise new[0].detached()
        return project

    def alike(self, question: Question) -> list[Question]:
        """The questions that one answer to this one settles too."""
        values = [answer.value for answer in question.answers]
        return [
            other
            for other in self.questions
            if other is question
            or (values and other.option == question.option and [one.value for one in other.answers] == values)
        ]

    def answer(self, keys: Sequence[str], answer: Answer) -> Project:
        return self.change(keys, {answer.option: answer.value})

    def answer_questions(self, questions: Sequence[Question], answer: Answer) -> Project:
        """Only those that are still open, since they may have been answered in another tab."""
        keys = [question.file_id for question in questions if question in self.questions]
        return self.answer(keys, answer) if keys else self

    def _ids_named(self, name: str | None) -> set[str]:
        return {model.id for part in self.parts.values() for model in part.models if model.name == name}

    def _same_model(self, key: str) -> set[str]:
        """A model's ids in all the parts of the rows. There are none once it is gone."""
        names = [model.name for part in self.parts.values() for model in part.models if model.id == key]
        return self._ids_named(names[0]) if names else set()

    def drop(self, key: str) -> Project:
        """The last model stays."""
        ids = self._same_model(key)
        is_last = all(model.id in ids for part in self.parts.values() for model in part.models)
        return self if is_last or not ids else replace(self, removed=self.removed | ids)._coloured()

    def restore(self) -> Project:
        return replace(self, removed=frozenset())._coloured()

    def rename(self, key: str, name: str) -> Project:
        name, ids = " ".join(name.split()), self._same_model(key)
        if self._ids_named(name) - ids:
            raise InputError(f"Another model is called {quoted(name)} already.")
        return replace(self, names={**self.names, **dict.fromkeys(ids if name else (), name)})
