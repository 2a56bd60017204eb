"""An error that an option can settle, as a question with its answers ready to click."""

from collections.abc import Iterator, Sequence

from cutline.data.files import File
from cutline.data.notes import Answer, Question
from cutline.data.options import REPEATABLE, class_order
from cutline.data.schema import BOX_FORMATS, CLASS_NUMBERS, IMAGE_NUMBERS
from cutline.errors import InputError
from cutline.wording import listing, shortened

_MOST_ANSWERS, _EXAMPLES = 6, 3
_COLUMN_OPTIONS = ("label", "scores", "model_column", "count", "split", "id", "image_column", "class_column", "weight")
_NONE = {
    "model_column": "No, it is all one model",
    "count": "No, each row is one case",
    "id": "Match by row order",
    "labels": "Its own labels",
    "ignore_label": "No, they count as negative",
    "scores": "No, it holds only labels",
    "split": "No, use all the rows",
    "box": "It holds no boxes",
}


def question_from(error: InputError, file: File, files: Sequence[File]) -> Question:
    blamed = next((one for one in files if one.table.name == error.file and one is not file), None)
    cause = f"In {blamed.name}: {error.cause}" if blamed else error.cause
    answers = tuple(_answers(error, error.option, [blamed or file, *files])) if error.option else ()
    return Question(file.id, cause, error.option, answers)


def _answers(error: InputError, option: str, files: Sequence[File]) -> Iterator[Answer]:
    named = [value for value in error.candidates if value][:_MOST_ANSWERS]
    if len(error.suggested) > 1:
        yield Answer(option, error.suggested, listing(error.suggested))
    for value in named:
        if option in ("labels", "truth"):
            file = next(file for file in reversed(files) if file.table.name == value)
            yield Answer(option, file.id, file.name)
            continue
        column = (
            next(filter(None, (file.table.find(value) for file in files)), None) if option in _COLUMN_OPTIONS else None
        )
        cells = (
            dict.fromkeys(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in column.sample[:50])
            if column
            else {}
        )
        text = {"box_format": BOX_FORMATS, "class_numbers": CLASS_NUMBERS, "image_numbers": IMAGE_NUMBERS}.get(
            option, {}
        ).get(value, value)
        if option == "classes":
            text = ", ".join(f"{index} = {name}" for index, name in enumerate(class_order(value)) if name)
        examples = tuple(shortened(cell, 24) for cell in cells if cell)[:_EXAMPLES]
        yield Answer(option, (value,) if option in REPEATABLE else value, text, examples)
    if option == "scores" and not error.suggested and 1 < len(named) == len(error.candidates):
        yield Answer(option, tuple(named), "Both" if len(named) == 2 else "All of these")
    if "" in error.candidates:
        yield Answer(option, () if option in REPEATABLE else "", _NONE.get(option, "None"))
