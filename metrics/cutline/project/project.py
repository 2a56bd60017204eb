"""A visitor's files as one set of models. A file that fails never takes the others with it."""

import itertools
import re
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from cutline.data.options import Columns
from cutline.data.predictions import Binary, Multiclass
from cutline.data.table import Table, free_name
from cutline.errors import InputError
from cutline.formats.sources import Pictures, Source, stem
from cutline.loading.boxes import BoxFile, Scene, build_scene
from cutline.loading.loader import combine
from cutline.readers.uploads import Upload, read_uploads
from cutline.wording import quoted

if TYPE_CHECKING:
    from cutline.loading.roads import RoadMaps

Contents: TypeAlias = "Binary | Multiclass | Scene | RoadMaps"
# A model's file, and its name there.
ModelKey = tuple[int, str]


class Collection:
    """Files of one kind are open at a time. `problems` says, by upload, why one of that kind is left out."""

    def __init__(self) -> None:
        self.uploads: dict[int, Upload] = {}
        self.pictures: list[Pictures] = []
        self.loaded: Contents | None = None
        self.used: list[Upload] = []
        self.problems: dict[int, InputError] = {}
        self.model_keys: dict[str, ModelKey] = {}
        self.removed: set[ModelKey] = set()
        self._names: dict[ModelKey, str] = {}
        self._colours: dict[ModelKey, int] = {}
        self._kind: str | None = None
        # For road networks.
        self.truth: int | None = None
        self.metres_per_unit: float | None = None
        self.transform: Sequence[float] | None = None

    def twin(self) -> "Collection":
        """Shares the parsed files, but not what is then done to them."""
        other = copy(self)
        vars(other).update(
            {name: copy(value) for name, value in vars(self).items() if type(value) in (dict, list, set)}
        )
        return other

    @property
    def held(self) -> list[Upload | Pictures]:
        return [*self.uploads.values(), *self.pictures]

    @property
    def nbytes(self) -> int:
        return sum(one.nbytes for one in self.held)

    @property
    def questions(self) -> dict[int, InputError]:
        """What the visitor has yet to settle, by upload."""
        giving_labels = {upload.labels for upload in self.uploads.values()}
        asked = {key: own.question for key, own in self.uploads.items() if own.question and key not in giving_labels}
        return asked | self.problems

    def add(
        self,
        sources: Iterable[Source],
        options: Columns | None = None,
        sheet: str | None = None,
        labels: Source | None = None,
    ) -> list[InputError]:
        """Reads the files, and gives the reason for each that it can't."""
        refused: list[InputError] = []
        given = self._take(labels, None, refused) if labels else []
        for source in sources:
            for upload in self._take(source, sheet, refused):
                self._store(replace(upload, options=options or Columns()).read(given[0] if given else None))
        self._join_labels()
        self.assemble()
        return refused

    def _take(self, source: Source, sheet: str | None, refused: list[InputError]) -> list[Upload]:
        taken = []
        for found in read_uploads(source, sheet):
            if isinstance(found, InputError):
                refused.append(found)
            elif isinstance(found, Pictures):
                self.pictures.append(found)
            elif not any(_same_file(found, other) for other in self.uploads.values()):
                self.uploads[found.key] = found
                taken.append(found)
        return taken

    def _store(self, upload: Upload) -> None:
        self.uploads[upload.key] = upload
        self._kind = upload.kind or self._kind

    def _join_labels(self) -> None:
        """A file with no labels goes with one that has no scores."""
        uploads = list(self.uploads.values())
        givers = [own for own in uploads[::-1] if own.lacks("scores")]
        # A file of labels may have a feature, which was taken for a model for want of any other.
        givers += [own for own in uploads if own.has_unlikely_scores]
        for scores, labels in itertools.product([own for own in uploads if own.lacks("label")], givers):
            if self.uploads[scores.key].reading:
                continue
            joined = scores.read(labels)
            if not labels.reading:
                self._store(joined)
            elif joined.reading and joined.reading.chosen.id:
                self._store(joined)
                self._store(replace(labels, reading=None, question=InputError("Choose its scores.", option="scores")))

    def change(self, upload: Upload) -> None:
        """Takes an upload with new options, or with another sheet or file of labels."""
        self._store(upload.read(self.uploads.get(upload.labels or 0)))
        self._join_labels()
        self.assemble()

    def remove(self, key: int) -> None:
        del self.uploads[key]
        for upload in [upload for upload in self.uploads.values() if upload.labels == key]:
            self.uploads[upload.key] = replace(upload, reading=None).read(None)
        self.removed = {model for model in self.removed if model[0] != key}
        self.assemble()

    def open(self, upload: Upload) -> None:
        self._kind = upload.kind
        self.assemble()

    def drop(self, name: str) -> None:
        self.removed.add(self.model_keys[name])
        self.assemble()

    def restore(self) -> None:
        self.removed.clear()
        self.assemble()

    def rename(self, old: str, new: str) -> None:
        new = " ".join(new.split()) or old
        if new != old and new in self.model_keys:
            raise InputError(f"Another model is called {quoted(new)} already.")
        self._names[self.model_keys[old]] = new
        self.assemble()

    def assemble(self) -> None:
        """Builds `loaded` from the latest kind of file that gives a result."""
        problems: dict[int, InputError] = {}
        kinds = [self._kind, self.loaded and self.loaded.task, *(own.kind for own in reversed(self.uploads.values()))]
        for kind in filter(None, dict.fromkeys(kinds)):
            files = self.truth_first([upload for upload in self.uploads.values() if upload.kind == kind])
            offered = len(files)
            while files:
                try:
                    self.loaded, self.used, self.problems = self._built(files), files, problems
                    return
                except InputError as error:
                    culprit = next((own for own in reversed(files) if own.name == error.file), files[-1])
                    if len(files) == offered or len(files) > 1:
                        problems[culprit.key] = error.detached()
                    files = [] if culprit is files[0] else [own for own in files if own is not culprit]
        self.loaded, self.used, self.problems = None, [], problems

    def truth_first(self, files: list[Upload]) -> list[Upload]:
        def doubt(upload: Upload) -> tuple[bool, bool]:
            if isinstance(upload.document, BoxFile):
                return upload.document.is_scored, upload.key != self.truth
            return upload.key != self.truth, not re.search(
                r"(?i)truth|true|label|(?<![a-z])gt(?![a-z])", stem(upload.name)
            )

        return files if not files or files[0].reading else sorted(files, key=doubt)

    def _built(self, files: list[Upload]) -> Contents:
        if readings := [upload.reading for upload in files if upload.reading]:
            keys = [
                (own.key, model.name)
                for own, reading in zip(files, readings, strict=True)
                for model in reading.predictions.models
            ]
            return self._dressed(combine(readings), keys)
        truth, *others = documents = list[Any](upload.document for upload in files)
        if isinstance(truth, BoxFile) and truth.is_scored:
            raise InputError("These are detections. Add the file of true boxes.", file=files[0].name)
        if len(documents) < 2:
            more = "a file of detections" if isinstance(truth, BoxFile) else "another road network to compare with it"
            raise InputError(f"Add {more}.", file=files[0].name)
        keys = [(upload.key, "") for upload in files[1:]]
        if isinstance(truth, BoxFile):
            return self._dressed(build_scene(truth, others), keys)
        from cutline.loading.roads import build_maps

        return self._dressed(build_maps(truth, others, self.metres_per_unit, self.transform), keys)

    def _dressed(self, loaded: Any, keys: list[ModelKey]) -> Contents:
        """With the visitor's own names and removals, and with the colour that each model had before."""
        if self.removed.issuperset(keys):
            self.removed -= set(keys)
        kept = {key: model for key, model in zip(keys, loaded.models, strict=True) if key not in self.removed}
        self.model_keys = {}
        self._colours = {key: colour for key, colour in self._colours.items() if key in kept}
        free = (colour for colour in itertools.count() if colour not in self._colours.values())
        for key, model in kept.items():
            if key not in self._colours:
                self._colours[key] = next(free)
            model.name, model.colour = free_name(self._names.get(key, model.name), self.model_keys), self._colours[key]
            self.model_keys[model.name] = key
        loaded.models = list(kept.values())
        return cast(Contents, loaded)


def _same_file(first: Upload, second: Upload) -> bool:
    tables = [upload.table for upload in (first, second) if isinstance(upload.table, Table) and upload.table.origins]
    return len(tables) == 2 and (tables[0].origins, tables[0].sheet) == (tables[1].origins, tables[1].sheet)
