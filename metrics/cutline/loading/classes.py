"""Settles which values are no label, which score is whose, which class to catch, and in which direction."""

import re
from dataclasses import replace
from itertools import pairwise

from cutline.data import cells
from cutline.data.options import class_line, class_order
from cutline.data.schema import Label, Output
from cutline.data.table import Column, stem
from cutline.errors import InputError
from cutline.loading import headers, labels, names
from cutline.loading.outputs import answer_class
from cutline.loading.profile import Draft, is_two_valued, main_classes
from cutline.wording import listing, quoted


def _width(draft: Draft, output: Output) -> int:
    first = draft.table[output.columns[0]]
    return len(first.vectors) if first.is_vector else len(output.columns)


def _find(classes: list[str], value: str) -> str | None:
    index = cells.class_index(classes, value)
    return None if index is None else classes[index]


def asked_to_ignore(draft: Draft, classes: list[str]) -> list[str]:
    return list(filter(None, (_find(classes, value) for value in draft.options.ignore_label or ())))


def _refuse_common_mark(draft: Draft, label: Column) -> None:
    """Asks which value means no label where -1 outnumbers 0 and 1, since some tools use -1 and 1 as the classes."""
    sizes = [draft.sizes(label.holds(name) - 1, 1)[0] for name in ("-1", "0", "1")]
    is_lone_score = sum(column.is_fractional or column.is_vector for column in draft.scored.columns) == 1
    if sizes[0] > max(sizes[1:]) and is_lone_score and not any(column.is_vector for column in draft.scored.columns):
        cause = f"The label {quoted(label.name)} has -1, 0 and 1, and -1 most of all. Which stands for no label?"
        raise InputError(cause, option="ignore_label", candidates=["0", "-1", ""])


def na_question(label: str) -> InputError:
    cause = f"{quoted(label)} holds the text “NA”. If that is a class, rename it. Is it no label?"
    return InputError(cause, option="ignore_label", candidates=["NA"])


def _refuse_code_taken_as_empty(draft: Draft, label: Column) -> None:
    """R writes NA for no value, but among codes such as EU and APAC it is North America."""
    are_codes = all(re.fullmatch("[A-Z]{2,5}", name) for name in label.classes)
    is_open = "NA" not in (draft.options.ignore_label or ()) and not names.usual_positive(label.classes)
    if are_codes and is_open and "NA" in label.distinct_cells.to_pylist():
        raise na_question(label.name)


def likely_classes(draft: Draft, label: Column) -> list[str]:
    assert label.categories
    _refuse_code_taken_as_empty(draft, label)
    ignored = asked_to_ignore(draft, label.classes)
    kept = main_classes(label, draft.sizes(label.categories.codes, len(label.classes)) if label.classes[2:] else None)
    if len(set(kept) - set(ignored)) < 2:
        kept = [name for name in label.classes if not names.is_never_a_class(name)] if ignored else kept
    if "-1" in label.classes and kept == ["0", "1"] and draft.options.ignore_label is None:
        _refuse_common_mark(draft, label)
    wanted = _find(label.classes, draft.options.positive or "")
    kept = label.classes if draft.options.ignore_label == () or wanted not in (None, *kept) else kept
    return [name for name in kept if name not in ignored]


def kept_classes(draft: Draft, present: list[str], outputs: list[Output]) -> list[str]:
    """A value that looks like a mark or a stray is a class after all where a model knows it."""
    possible = [
        name for name in present if name not in asked_to_ignore(draft, present) and not names.is_never_a_class(name)
    ]
    known = set(draft.classes)
    for output in outputs:
        if output.form == "answer":
            known |= set(draft.table[output.columns[0]].classes) | {name for name in possible if name.isdigit()}
        elif output.form == "class_scores":
            width = _width(draft, output)
            known |= {*output.classes, *(possible if width == len(possible) else map(str, range(width)))}
    return [name for name in present if name in draft.classes or (name in known and name in possible)]


def refuse_unlikely_label(draft: Draft, label: Label, outputs: list[Output]) -> None:
    """A "target" of many classes is no label for a yes-or-no model, where a yes-or-no column could be."""
    if len(label.classes) <= 2 or label.form != "class" or draft.options.label or draft.options.positive:
        return
    answers = [draft.table[output.columns[0]].classes for output in outputs if output.form == "answer"]
    are_binary = all(len(held) == 2 and not set(held) & set(label.classes) for held in answers)
    if (
        are_binary
        and all(one.form != "class_scores" for one in outputs)
        and (others := labels.candidates(draft, is_two_valued))
    ):
        cause = (
            f"{quoted(label.name)} has {len(label.classes):,} classes, and the model has two. Which is the true label?"
        )
        raise InputError(
            cause, option="label", candidates=[*(one.name for one in labels.likeliest_first(draft, others)), label.name]
        )


def with_classes(draft: Draft, output: Output, classes: list[str]) -> Output:
    """With the class of each score, or of each answer."""
    if output.form == "score" or (output.form == "answer" and draft.is_multilabel):
        return output
    asked = draft.options.classes and [
        _find(classes, name) or cells.class_name(name) or "" for name in class_order(draft.options.classes)
    ]
    if output.form == "answer":
        return _with_answers(output, draft.table[output.columns[0]].classes, classes, asked or None)
    width = _width(draft, output)
    # Columns numbered from 0, beside classes numbered from 1, say only their order.
    is_shifted = len(classes) == width and set(classes) != set(output.classes)
    if output.classes and not (is_shifted and all(map(cells.looks_numeric, [*classes, *output.classes]))):
        order, by_position = list(output.classes), False
    else:
        numberings = ([str(number) for number in range(first, first + width)] for first in (0, 1))
        order = asked or next((numbers for numbers in numberings if set(classes) <= set(numbers)), classes)
        by_position = True
    if len(order) != width or len(set(order)) != width:
        cause = (
            f"{quoted(output.name)} has {width:,} scores a row, for the classes {listing(order)}. Give the class of "
            "each score in order, or name each score column after its class."
        )
        raise InputError(cause, option="classes")
    if missing := [name for name in classes if name not in order]:
        positive = _find(order, draft.options.positive or "")
        if positive and len(output.columns) > 1 and not draft.is_multilabel:
            column = output.columns[order.index(positive)]
            return Output(column, (column,))
        cause = (
            f"{quoted(output.name)} has scores for {listing(order)}, but none for {listing(missing)}. Leave that out?"
        )
        suggested = [*asked_to_ignore(draft, draft.classes), *(draft.options.ignore_label or ()), *missing]
        raise InputError(cause, option="ignore_label", candidates=missing, suggested=suggested * (len(suggested) > 1))
    return replace(output, classes=tuple(order), by_position=by_position)


def _with_answers(output: Output, answers: list[str], classes: list[str], asked: list[str] | None) -> Output:
    meant = {value: _find(classes, value) or _find(classes, answer_class(value)) for value in answers}
    codes = [answer_class(value) for value in answers]
    positive, answered = names.usual_positive(classes), names.usual_positive(codes)
    if asked and all(code.isdigit() for code in codes) and not all(meant.values()):
        first = 0 if max(map(int, codes)) < len(asked) else 1
        meant = {
            value: dict(enumerate(asked, first)).get(int(code)) for value, code in zip(answers, codes, strict=True)
        }
    elif len(classes) <= 2 and positive and answered and not all(meant.values()):
        # Its own spelling, such as 0 and 1 beside labels no and yes.
        negative = next((name for name in classes if name != positive), "")
        meant = {value: positive if code == answered else negative for value, code in zip(answers, codes, strict=True)}
    elif not any(meant.values()):
        cause = f"None of the answers in {quoted(output.name)} ({listing(answers)}) is among the label's classes."
        if not all(code.isdigit() for code in codes):
            raise InputError(f"{cause} Those are {listing(classes)}.", option="label")
        orders = [class_line(classes), *([class_line(classes[::-1])] if len(classes) == 2 else [])]
        raise InputError(f"{cause} In which order do they number the classes?", option="classes", candidates=orders)
    # Among many classes, an answer that is never true is a class of its own. Beside two, it is no answer.
    known = {
        value: name if name is not None else value
        for value, name in meant.items()
        if name is not None or len(classes) > 2
    }
    return replace(output, answers=tuple(known), classes=tuple(known.values()))


def is_among_many(output: Output, classes: list[str]) -> bool:
    return len(output.classes) > 2 if output.form == "class_scores" else output.form == "answer" and len(classes) > 2


def _scored_class(output: Output, label: Label, classes: list[str]) -> str | None:
    """The class that a lone score is named after, as "p_churn" and "prob_0" are, though "model_0" is not."""
    words, label_words = names.words(output.name), set(names.words(label.name))
    # A "no" that the label has too, as in "no_show", denies nothing.
    negations = names.NEGATION - label_words
    groups = headers.class_columns([Column(output.name, cells.NO_VALUES)], headers.spellings_of(classes))
    # The longest match first, so that "p_not_spam" is not read as "spam".
    for (prefix, suffix), group in sorted(groups.items(), key=lambda item: len("".join(item[0]))):
        [name], spelt = group, output.name[len(prefix) : len(output.name) - len(suffix)].casefold()
        if negations.intersection(names.words(prefix)[-1:]) and len(classes) == 2:
            return next(other for other in classes if other != name)
        around = set(names.words(f"{prefix} {suffix}"))
        if len(spelt) > 1 and not cells.looks_numeric(spelt) and spelt not in names.ANY_POSITIVE | names.ANY_NEGATIVE:
            return name
        # Words such as "no" and "0" turn up in many names, as in "prob_no_smote", so nothing else may stand beside.
        is_plain = around <= names.OUTPUT | {"y", "is", "class", "label"} | label_words | (
            set() if spelt.isdigit() else names.ALGORITHM
        )
        if is_plain and spelt not in label_words and (len(spelt) > 1 or around & (names.PROBABILITY | {"class"})):
            return name
    positive = names.usual_positive(classes)
    denies_label = any(word in negations and after in names.subject(label.name) for word, after in pairwise(words))
    return next((name for name in classes if name != positive), None) if positive and denies_label else None


def scored_classes(outputs: list[Output], label: Label, classes: list[str]) -> dict[str, str]:
    found = {one.name: name for one in outputs if one.form == "score" and (name := _scored_class(one, label, classes))}
    # "prob_0" beside "prob_1" that it doesn't complete is the first of two models.
    is_numbering = len(outputs) > 1 and len(set(found.values())) > 1 and all(map(cells.looks_numeric, found.values()))
    return {} if is_numbering else found


def positive_class(draft: Draft, label: Label, classes: list[str], scored: dict[str, str]) -> str:
    asked = draft.options.positive
    if asked:
        if (found := _find(classes, asked)) is None and len(classes) > 1:
            cause = f"The label {quoted(label.name)} has no value {quoted(asked)}."
            raise InputError(cause, option="positive", candidates=classes)
        return found or asked
    named = set(scored.values())
    if positive := names.usual_positive(classes) or (
        named.pop() if len(named) == 1 and not cells.looks_numeric(min(named)) else None
    ):
        return positive
    if len(classes) <= 2:
        cause = f"Which class of {quoted(label.name)} is the positive one, that the model should catch?"
        raise InputError(cause, option="positive", candidates=_rarest_first(draft, label, classes))
    pairs = ([first, second] for first in classes[:12] for second in classes[:12] if first < second)
    clear = [pair for pair in pairs if names.are_opposites(*pair)]
    if len(clear) == 1 and draft.options.ignore_label != () and not all(name.isdigit() for name in classes):
        others = [name for name in classes if name not in clear[0]]
        cause = (
            f"The label {quoted(label.name)} has {listing(others)} beside {listing(clear[0])}. Do those rows have "
            "no label?"
        )
        raise InputError(cause, option="ignore_label", candidates=[*others, ""], suggested=others * (len(others) > 1))
    cause = (
        f"The label {quoted(label.name)} has {len(classes):,} classes and the scores are for one. Which is positive?"
    )
    raise InputError(
        cause, option="positive", candidates=[*(names.usual_positive(pair) or "" for pair in clear), *classes]
    )


def _rarest_first(draft: Draft, label: Label, classes: list[str]) -> list[str]:
    column = draft.table[label.columns[0]]
    return sorted(classes, key=lambda name: column.holds(name).sum()) if label.form == "class" else classes


def lower_names(draft: Draft, outputs: list[Output], against: list[str]) -> tuple[str, ...]:
    """The outputs and runs in which low means positive: those asked for, and those named after the other class.

    Someone who lists one of the latter has seen them, so those that they leave out are not reversed.
    """
    asked = draft.options.lower
    if asked == ():
        return ()
    runs = {name for column in draft.roles.get("model_column", ()) for name in column.keys[1].to_pylist()}
    found: list[str] = []
    for name in asked or ():
        column = draft.table.find(name)
        found += [name] if name in runs else []
        found += [
            one.name
            for one in outputs
            if name in (one.name, stem(draft.scored.name)) or (column and column.name in one.columns)
        ]
    return tuple(dict.fromkeys([*against, *found] if set(found).isdisjoint(against) else found))
