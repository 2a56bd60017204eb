"""Which files hold scores, and where each finds its labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cutline.data.files import File
from cutline.data.table import stem
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.profile import is_named_id, is_probability
from cutline.loading.reading import Reading
from cutline.loading.rules import Rule, find_label
from cutline.loading.scores import is_feature
from cutline.wording import listing

Read = Callable[[File, File | None], Reading | InputError]


def _own_label(file: File) -> Rule | InputError | None:
    """The rule that finds the file's own label, or the question about it. None where an option gives it."""
    try:
        return find_label(file.table, file.table, file.options)[1]
    except InputError as error:
        return error.detached()


def has_measures(file: File) -> bool:
    return any(column.is_fractional or column.is_vector for column in file.table.columns)


def holds_scores(file: File, read: Read) -> bool:
    """This depends on the file alone, so that adding another never unloads its models."""
    if file.options.scores is not None:
        return bool(file.options.scores)
    if file.options.labels:
        return True
    name, columns = stem(file.table.name), [one for one in file.table.columns if not is_named_id(one)]
    firm = names.OUTPUT - names.SCORE
    named = [one for one in columns if names.says(one.name, firm) or names.says_only(one.name, names.SCORE)]
    if any(
        one.is_fractional or not one.is_plain or names.says(one.name, names.PREDICTED | names.SCORE) for one in named
    ):
        return True
    if names.is_labels_file(name):
        return False
    alone = read(file, None)
    if (
        isinstance(alone, Reading)
        or alone.option not in ("label", "scores")
        or names.says(name, names.OUTPUT | {"submission"})
    ):
        return True
    # With no label, it can be of use only for its scores.
    could_score = any((is_probability(one) and not is_feature(one)) or one.is_vector for one in columns)
    return alone.option == "label" and (could_score or (has_measures(file) and not alone.candidates))


def read_with_labels(file: File, others: Sequence[File], givers: Sequence[File], read: Read) -> Reading | InputError:
    """`givers` are the files that hold no scores. A file with no label at all can also borrow that of `others`."""
    asked = file.options.labels
    if asked == "" or (asked and (source := next((one for one in others if one.id == asked), None))):
        return read(file, source if asked else None)
    if not others:
        return read(file, None)
    own = _own_label(file)
    lacks_label = isinstance(own, InputError)
    has_no_candidate = isinstance(own, InputError) and not any(
        len(file.table[name].classes) == 2 for name in own.candidates
    )
    if own is None:
        givers = [one for one in givers if one.table.find(file.options.label or "") and _is_plainly_labels(one)]
    elif not lacks_label:
        givers = [one for one in givers if _is_plainly_labels(one) or not isinstance(own, Rule) or not own.firm]
    if not givers and has_no_candidate:
        givers = [one for one in others if not isinstance(_own_label(one), InputError)]
    attempts = [(giver, read(file, giver)) for giver in givers]
    if not lacks_label:
        # What matches only by its length is too weak a reason to overrule a file's own label.
        attempts = [
            (giver, found)
            for giver, found in attempts
            if (_is_plainly_labels(giver) or _is_keyed(found)) and (isinstance(found, Reading) or found.option != "id")
        ]
    if not attempts:
        return read(file, None)
    readings = [found for _, found in attempts if isinstance(found, Reading)]
    if not readings:
        giver, error = max(attempts, key=lambda attempt: getattr(attempt[1], "option", None) != "id")
        assert isinstance(error, InputError)
        if error.option == "labels":
            return InputError(error.cause, option="labels", candidates=[giver.table.name, ""], file=error.file)
        return error
    best = max(_merit(file, reading) for reading in readings)
    readings = [reading for reading in readings if _merit(file, reading) == best]
    if all(_same_labels(reading, readings[0]) for reading in readings):
        return readings[0]
    sources = [reading.labels.table.name for reading in reversed(readings) if reading.labels]
    cause = f"Its labels could come from {listing(map(stem, sources), last='or')}, and those differ. Which are true?"
    return InputError(cause, option="labels", candidates=sources, file=file.table.name)


def is_said_to_be_labels(file: File) -> bool:
    return file.options.scores == () or names.is_labels_file(stem(file.table.name))


def _is_plainly_labels(file: File) -> bool:
    return is_said_to_be_labels(file) or not has_measures(file)


def _is_keyed(found: Reading | InputError) -> bool:
    return isinstance(found, Reading) and bool(found.schema.join and found.schema.join.keys)


def _merit(file: File, reading: Reading) -> tuple[bool, bool, int]:
    assert reading.labels
    part, other = (one.options.part or names.part_named(stem(one.table.name)) for one in (file, reading.labels))
    return (
        part == other or None in (part, other),
        _is_keyed(reading),
        sum(len(one.models[0].rows) for one in reading.parts.values()),
    )


def _same_labels(first: Reading, second: Reading) -> bool:
    return all(
        first.table[one].text.equals(second.table[other].text)
        for one, other in zip(first.schema.label.columns, second.schema.label.columns, strict=False)
    )


def as_labels(file: File) -> File:
    return replace(file, options=replace(file.options, scores=()))
