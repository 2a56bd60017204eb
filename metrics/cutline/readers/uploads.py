"""One file on the Data page: what it holds, how its columns are read, and what is still to be asked."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cutline.core.parallel import side_by_side
from cutline.data.options import Columns
from cutline.data.predictions import Binary
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.sources import Pictures, Source, unpack
from cutline.loading import names
from cutline.loading.boxes import BoxFile
from cutline.readers.documents import Document, joined_tiles, read_document
from cutline.readers.interpreting import Reading, interpret

_keys = itertools.count(1)
# A model's sorted scores, its table of cuts and its part in paired tests.
_BYTES_A_SCORE = 64


@dataclass(frozen=True, eq=False)
class Upload:
    """`reading` is the last one that worked, and `question` is why the current options give none."""

    name: str
    # None while a workbook's sheet is still to be chosen.
    document: "Document | None"
    workbook: Source | None = None
    options: Columns = field(default_factory=Columns)
    # The key of the upload that holds its labels.
    labels: int | None = None
    reading: Reading | None = None
    question: InputError | None = None
    key: int = field(default_factory=lambda: next(_keys))

    @property
    def table(self) -> Table | None:
        document = self.document.table if isinstance(self.document, BoxFile) else self.document
        return document if isinstance(document, Table) else None

    @property
    def kind(self) -> str | None:
        """The task that it can be used for, if any yet."""
        if self.document is None or isinstance(self.document, Table):
            return self.reading.predictions.task if self.reading else None
        return "detection" if isinstance(self.document, BoxFile) else "roads"

    @property
    def nbytes(self) -> int:
        """An estimate of the memory that it takes once every page has worked on it."""
        held = 2 * self.table.nbytes if self.table else 0
        if self.kind == "roads":
            held = 2000 * sum(map(len, getattr(self.document, "tiles", {}).values()))
        scores = sum(len(model.rows) for model in self.reading.predictions.models) if self.reading else 0
        return held + _BYTES_A_SCORE * scores + (len(self.workbook.data) if self.workbook else 0)

    def lacks(self, option: str) -> bool:
        """Whether no column is likely for this role. A choice among a few labels is not a lack of one."""
        if self.reading or not self.table or not self.question or self.question.option != option:
            return False
        return option != "label" or self.question.candidates == self.table.names

    @property
    def has_unlikely_scores(self) -> bool:
        if self.reading is None or self.options.scores:
            return False
        columns = [self.reading.table.column(name, "scores") for name in self.reading.chosen.scores or ()]
        return not any(one.is_unit or one.says(names.SCORE | names.PREDICTED | names.ALGORITHM) for one in columns)

    def read(self, labels: "Upload | None") -> "Upload":
        """With its options applied to the parsed table."""
        if not isinstance(self.document, Table):
            return self
        table, key = (labels.table, labels.key) if labels else (None, None)
        try:
            reading = interpret(self.document, self.options, table)
        except InputError as error:
            return replace(self, labels=key, question=error.detached())
        if isinstance(reading.predictions, Binary):
            # Sorted here, so that renaming a model or adding a file doesn't sort again.
            side_by_side(lambda model: model.starting_threshold, reading.predictions.models)
        return replace(self, labels=key, reading=reading, question=None)

    def on_sheet(self, sheet: str) -> "Upload":
        assert self.workbook
        try:
            return replace(self, document=read_document(self.workbook, sheet, digest=True), options=Columns())
        except InputError as error:
            return replace(self, question=error.detached())


def read_uploads(source: Source, sheet: str | None = None) -> Sequence[Upload | Pictures | InputError]:
    """Everything in a file or an archive. A file that can't be read is an error in its place."""
    try:
        members = unpack(source)
    except InputError as error:
        return [error.detached()]
    found = [member if isinstance(member, Pictures) else _parsed(member, sheet) for member in members]
    documents = [upload.document for upload in found if isinstance(upload, Upload) and upload.document is not None]
    if len(documents) == len(found) and len(joined := joined_tiles(source.name, documents)) < len(documents):
        return [Upload(source.name, joined[0])]
    return found


def _parsed(source: Source, sheet: str | None) -> Upload | InputError:
    try:
        document = read_document(source, sheet, digest=True)
    except InputError as error:
        if error.option == "sheet":
            return Upload(source.name, None, source, question=error.detached())
        return error.detached()
    return Upload(source.name, document, source if isinstance(document, Table) and len(document.sheets) > 1 else None)
