"""Which files hold scores, and where each finds its labels."""

from collections.abc import Callable, Sequence

from cutline.core.parallel import thread_map
from cutline.data.files import File
from cutline.data.table import stem
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.profile import is_named_id, is_probability
from cutline.loading.reading import Reading
from cutline.loading.rules import find_label
from cutline.loading.scores import is_feature
from cutline.wording import listing

Outcome = Reading | InputError
# Reads a file with the labels of another, or with its own.
Read = Callable[[File, File | None], Outcome]


def read_all(files: Sequence[File], read: Read) -> dict[File, Outcome]:
    """Each file's reading or question. A file that only gives labels to another has neither."""
    ready = [file for file in files if file.table.columns]
    scoring = [file for file in ready if len(ready) > 1 and _holds_scores(file, read)]
    if not scoring and any(map(_is_said_to_be_labels, ready)):
        # Beside a file that is known to be the labels, a file of classes is a model's answers.
        scoring = [file for file in ready if not _is_said_to_be_labels(file) and not _has_measures(file)]
    outcomes: dict[File, Outcome] = {}
    gives_labels: set[File | None] = set()
    # Most of a join is Arrow's hashing, which runs beside the interpreter.
    tried = thread_map(lambda file: _attempts(file, [one for one in ready if one is not file], scoring, read), scoring)
    for file, attempts in zip(scoring, tried, strict=True):
        outcomes[file] = outcome = _best(file, attempts)
        # While a file is in question, so are all that might give its labels.
        gives_labels |= {outcome.labels} if isinstance(outcome, Reading) else set(attempts)
    outcomes |= {file: read(file, None) for file in files if file not in outcomes and file not in gives_labels}
    for file in scoring:
        if file in gives_labels and isinstance(outcome := outcomes[file], Reading) and outcome.has_weak_scores:
            outcomes[file] = _feature_question(outcome)
    if not scoring and _are_alike(ready) and not any(isinstance(outcome, Reading) for outcome in outcomes.values()):
        cause = "No file names its scores, or says that it holds the labels. Which holds the labels?"
        question = InputError(cause, option="labels", candidates=[file.table.name for file in ready])
        outcomes |= dict.fromkeys(ready, question)
    return {file: outcomes[file] for file in files if file in outcomes}


def _are_alike(files: Sequence[File]) -> bool:
    return len(files) > 1 and len({len(file.table) for file in files}) == 1 and not any(map(_has_measures, files))


def _has_measures(file: File) -> bool:
    return any(column.is_fractional or column.is_vector for column in file.table.columns)


def _is_said_to_be_labels(file: File) -> bool:
    return file.options.scores == () or names.is_labels_file(stem(file.table.name))


def _is_plainly_labels(file: File) -> bool:
    return _is_said_to_be_labels(file) or not _has_measures(file)


def _holds_scores(file: File, read: Read) -> bool:
    """Whether the file holds a model's scores, and not only labels.

    The answer depends on this file alone, so that adding another never unloads its models.
    """
    if file.schema or file.options.scores is not None or file.options.labels:
        return file.options.scores != ()
    title, columns = stem(file.table.name), [column for column in file.table.columns if not is_named_id(column)]
    for column in columns:
        is_measure = column.is_fractional or not column.is_plain
        if names.says_only(column.name, names.SCORE) or names.says(column.name, names.PREDICTED):
            return True
        if is_measure and names.says(column.name, names.OUTPUT - names.SCORE):
            return True
    if names.is_labels_file(title):
        return False
    alone = read(file, None)
    if isinstance(alone, Reading) or alone.option not in ("label", "scores"):
        return True
    if names.says(title, names.OUTPUT | {"submission"}):
        return True
    # With no label, a file can be of use only for its scores.
    could_score = any((is_probability(column) and not is_feature(column)) or column.is_vector for column in columns)
    return alone.option == "label" and (could_score or (_has_measures(file) and not alone.candidates))


def _label_standing(file: File) -> str:
    """Whether the file's own label is "firm", "weak", "doubtful" among several, or "absent"."""
    if file.schema:
        wanted = [file.options.label] if file.options.label else file.schema.label.columns
        return "firm" if all(map(file.table.find, wanted)) else "absent"
    try:
        rule = find_label(file.table, file.table, file.options)[1]
    except InputError as error:
        has_flag = not file.options.label and any(len(file.table[name].classes) == 2 for name in error.candidates)
        return "doubtful" if has_flag else "absent"
    return "firm" if rule is None or rule.firm else "weak"


def _attempts(file: File, others: Sequence[File], scoring: Sequence[File], read: Read) -> dict[File | None, Outcome]:
    """The file as read with each source of labels that is open to it. None stands for its own."""
    asked = [other for other in others if other.id == file.options.labels]
    if asked or file.options.labels == "":
        source = asked[0] if asked else None
        return {source: read(file, source)}
    standing, label_sources = _label_standing(file), [other for other in others if other not in scoring]
    if standing == "absent":
        label_sources = label_sources or [other for other in others if _label_standing(other) in ("firm", "weak")]
    elif standing == "firm":
        label = file.options.label
        label_sources = [
            label_source
            for label_source in label_sources
            if _is_plainly_labels(label_source) and (not label or label_source.table.find(label))
        ]
    attempts: dict[File | None, Outcome] = {label_source: read(file, label_source) for label_source in label_sources}
    if standing in ("firm", "weak"):
        attempts = {
            label_source: outcome
            for label_source, outcome in attempts.items()
            if label_source and _may_overrule(label_source, outcome)
        }
    return attempts or {None: read(file, None)}


def _may_overrule(label_source: File, outcome: Outcome) -> bool:
    """A file of other cases, or one that only has the same length, leaves a file's own label standing."""
    if isinstance(outcome, InputError):
        return _is_plainly_labels(label_source) and outcome.option != "id"
    return _is_plainly_labels(label_source) or _is_keyed(outcome)


def _is_keyed(reading: Reading) -> bool:
    return bool(reading.schema.join and reading.schema.join.keys)


def _best(file: File, attempts: dict[File | None, Outcome]) -> Outcome:
    readings = [outcome for outcome in attempts.values() if isinstance(outcome, Reading)]
    if not readings:
        errors = {
            label_source: outcome for label_source, outcome in attempts.items() if isinstance(outcome, InputError)
        }
        # The one whose ids matched has the question that matters.
        label_source, error = max(errors.items(), key=lambda item: item[1].option != "id")
        if label_source and error.option == "labels":
            return InputError(error.cause, option="labels", candidates=[label_source.table.name, ""], file=error.file)
        return error
    best = max(map(_merit, readings))
    readings = [reading for reading in readings if _merit(reading) == best]
    if all(_have_same_labels(reading, readings[0]) for reading in readings[1:]):
        return readings[0]
    sources = [reading.labels.table.name for reading in reversed(readings) if reading.labels]
    cause = f"The labels could come from {listing(map(stem, sources), last='or')}, and those differ. Which are true?"
    return InputError(cause, option="labels", candidates=sources, file=file.table.name)


def _merit(reading: Reading) -> tuple[bool, bool, int]:
    """Labels for the same part of the data come first, then those matched by id, then those that cover most rows."""
    files = [reading.file, reading.labels or reading.file]
    parts = {file.options.part or names.part_of_path(file.table.name) for file in files} - {None}
    return len(parts) < 2, _is_keyed(reading), sum(len(part.models[0].rows) for part in reading.parts.values())


def _have_same_labels(first: Reading, second: Reading) -> bool:
    pairs = zip(first.schema.label.columns, second.schema.label.columns, strict=False)
    return all(first.table[one].text.equals(second.table[other].text) for one, other in pairs)


def _feature_question(reading: Reading) -> InputError:
    chosen = [name for output in reading.schema.outputs for name in output.used_columns]
    cause = f"It gives the labels for another file. Is {listing(chosen)} a model of its own?"
    return InputError(cause, option="scores", candidates=[*chosen, ""], suggested=chosen, file=reading.file.table.name)
