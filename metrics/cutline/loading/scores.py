"""The rules that find the columns which hold what the models said."""

import numpy as np

from cutline.data.table import Column
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.outputs import class_sets, is_answer, is_top_k, sample_matrix, with_confidences
from cutline.loading.profile import Draft, is_cut_of, is_indicator, is_named_id, is_probability

_FIRM = names.OUTPUT - names.SCORE


def candidates(draft: Draft) -> list[Column]:
    """Columns of the scores' own file that are no id, no remark on a score, and no setting of a run."""
    runs = int(np.prod([len(column.keys[1]) for column in draft.roles.get("model_column", ())]))

    def is_setting(column: Column) -> bool:
        is_steady = column.is_plain and column.sample_distinct <= runs and 0 < len(column.classes) <= runs
        return is_steady and not names.says(column.name, names.OUTPUT) and not _is_class(column, draft)

    found = [column for column in draft.free if draft.scored.find(column.name) and not is_named_id(column)]
    found = [column for column in found if not names.is_about_a_score(column.name) or _is_class(column, draft)]
    varied = [column for column in found if not is_setting(column)]
    return varied if any(column.is_number or column.is_vector for column in varied) else found


def _is_class(column: Column, draft: Draft) -> bool:
    return any(column.name.endswith(name) for name in draft.classes if not name.isdigit())


def numeric_candidates(draft: Draft) -> list[Column]:
    """Numbers that are no predicted class."""
    found = [one for one in candidates(draft) if one.is_number or (one.is_vector and len(one.vectors) == 1)]
    return [column for column in found if not is_answer(column, draft.classes)]


def is_feature(column: Column) -> bool:
    return names.says(column.name, names.FEATURE | names.LOOSE_SCORE | names.ENTITY)


def _names_a_model(column: Column) -> bool:
    """As "xgboost" and "baseline_prob" do. "model_year" and "tree_height" don't."""
    is_risk = names.says_only(column.name, names.ALGORITHM, names.LOOSE_SCORE)
    is_score = names.says(column.name, names.OUTPUT) or (column.is_fractional and (is_risk or not is_feature(column)))
    # "V1" beside "V2" is a feature, unless it is a probability.
    is_firm = names.says(column.name, names.ALGORITHM | names.OUTPUT) or is_probability(column)
    return is_score and names.is_model_name(column.name) and is_firm


def is_standard(column: Column, draft: Draft) -> bool:
    """Whether its name alone says that it is a model's score."""
    words, label = names.words(column.name), draft.column("label")
    if column.name in (draft.options.lower or ()) or _names_a_model(column):
        return True
    if names.says(column.name, _FIRM):
        return column.is_fractional or column.is_vector or all(word in _FIRM | names.FILLER for word in words)
    telling = {word for word in words if len(word) > 1 and not word.isdigit()} - names.FILLER - {"function", "raw"}
    about = {word for name in (label.name if label else "", *draft.classes[:2]) for word in names.words(name)}
    return (
        bool(telling & (names.SCORE | {"risk"})) and telling != {"risk"} and telling <= names.SCORE | about | {"risk"}
    )


def _scores_in_label_name(draft: Draft, columns: list[Column]) -> list[Column]:
    """The scores that the label is named after, as "prob1_outcome" is after "prob1"."""
    label = draft.column("label")
    scores = [column for column in columns if names.says(column.name, names.OUTPUT)]
    return [column for column in scores if label and set(names.words(column.name)) < set(names.words(label.name))]


def class_scores(draft: Draft) -> list[Column]:
    def is_models(output_name: str, columns: list[Column]) -> bool:
        if not columns[0].is_vector:
            return not is_top_k(columns)
        is_named = names.says(output_name, names.OUTPUT | names.ALGORITHM)
        return is_named or (len(columns[0].vectors) == len(draft.classes) and not is_feature(columns[0]))

    if len(draft.classes) <= 2 and _scores_in_label_name(draft, numeric_candidates(draft)):
        return []
    sets = {output: [draft.table[name] for name in output.columns] for output in class_sets(draft, candidates(draft))}
    sets = {output: columns for output, columns in sets.items() if is_models(output.name, columns)}
    sets = {
        output: columns
        for output, columns in sets.items()
        if names.says(output.name, names.OUTPUT | names.ALGORITHM) or not columns[0].is_vector
    } or sets
    # Logits that are saved beside their probabilities are the same model.
    shares = [sample_matrix(columns).argmax(axis=0) for output, columns in sets.items() if output.scale != "logit"]
    found = [
        column
        for output, columns in sets.items()
        if output.scale != "logit"
        or not any(np.array_equal(sample_matrix(columns).argmax(axis=0), top) for top in shares)
        for column in columns
    ]
    if not found or len(draft.classes) > 2 or draft.is_multilabel:
        return found
    used = {column for columns in sets.values() for column in columns}
    return found + [column for column in numeric_candidates(draft) if column not in used and _names_a_model(column)]


def named_answers(draft: Draft) -> list[Column]:
    """Beside the truth, a second column that is called "label", or is named after it, is the model's."""
    label = draft.column("label")
    vocabulary = names.PREDICTED | names.ALGORITHM | {"decision", "classification"}
    is_joined = draft.table is not draft.scored

    def is_named(column: Column) -> bool:
        is_namesake = is_joined and label is not None and label.name.startswith(f"{column.name} (")
        return names.says(column.name, vocabulary) or is_namesake or names.words(column.name) == ("label",)

    if draft.is_multilabel:
        return [one for one in candidates(draft) if is_named(one) and not one.is_number]
    found = [column for column in candidates(draft) if is_named(column) and is_answer(column, draft.classes)]
    # A prediction and its coded copy are one model.
    in_words = [column for column in found if set(column.classes) & set(draft.classes)]
    return in_words or found


def confident_answers(draft: Draft) -> list[Column]:
    answers = named_answers(draft)
    scores = [one for one in numeric_candidates(draft) if names.says(one.name, names.OUTPUT) and one.range[0] >= 0]
    scores = [column for column in scores if column.is_fractional] or scores
    in_order = sorted(scores, key=lambda column: column.name)
    if answers and is_top_k(in_order):
        answers, scores = sorted(answers, key=lambda column: column.name)[:1], in_order[:1]
    if len(answers) == 1:
        scores = [column for column in scores if names.says(column.name, names.CONFIDENCE)] or scores
    sure = with_confidences(answers, scores, draft.classes)
    if len(draft.classes) > 2:
        return [*answers, *sure.values()]
    # A plain score of the positive class says more than an answer and its confidence do.
    has_plain = any(
        one not in sure.values() and is_standard(one, draft) and is_probability(one)
        for one in numeric_candidates(draft)
    )
    return [] if has_plain else [*sure, *sure.values()]


def is_monotonic_with(column: Column, other: Column) -> bool:
    """Whether one only rises with the other, as a logit or a percent does beside its probability."""
    first, second = sample_matrix([column, other])
    return bool((np.diff(second[np.lexsort((second, first))]) >= 0).all())


def _without_rescaled_copies(columns: list[Column]) -> list[Column]:
    shares = list(filter(is_probability, columns))
    others = [
        one for one in columns if one not in shares and one.is_number and not names.says(one.name, names.ALGORITHM)
    ]
    copies = [column for column in others if any(is_monotonic_with(column, share) for share in shares)]
    return [column for column in columns if column not in copies]


def standard_names(draft: Draft) -> list[Column]:
    numbers = numeric_candidates(draft)
    found = [column for column in numbers if is_standard(column, draft)]
    found = [column for column in found if column.is_fractional or _names_a_model(column)] or found
    # With several outcomes in the file, a score is for the one that it is named after.
    outcomes = [
        names.subject(one.name) for one in draft.free if names.says(one.name, names.LABEL) and is_indicator(one)
    ]
    found = [one for one in found if not any(about and about == names.subject(one.name) for about in outcomes)] or found
    if label := draft.column("label"):
        if part := names.part_named(label.name):
            found = [column for column in found if names.part_named(column.name) in (part, None)] or found
        found = _scores_in_label_name(draft, found) or found
    # Beside a confidence that is only the larger of p and 1 - p, p is the score.
    found = [
        one for one in found if not (names.says(one.name, names.CONFIDENCE | {"max"}) and one.range[0] >= 0.5)
    ] or found
    others = [column for column in numbers if column not in found and column.is_fractional]
    # A name such as "xgboost" says that its neighbours are models too, unless the table also holds features.
    if any(map(_names_a_model, found)) and all(is_probability(one) and not is_feature(one) for one in others):
        found += [column for column in others if not is_standard(column, draft)]
    return _without_rescaled_copies(found)


def named_scores(draft: Draft) -> list[Column]:
    """Such as "anomaly_score". Beside other numbers, whole ones such as a "credit_score" are features."""
    numbers = numeric_candidates(draft)
    named = [column for column in numbers if names.says(column.name, names.OUTPUT)]
    found = [column for column in named if column.is_fractional or len(numbers) == 1]
    return found if len(found) == 1 else list(filter(is_probability, found))


def behind_an_answer(draft: Draft) -> list[Column]:
    answers = named_answers(draft)
    return [
        one for one in numeric_candidates(draft) if one.is_fractional and any(is_cut_of(flag, one) for flag in answers)
    ]


def only_probabilities(draft: Draft) -> list[Column]:
    """The one column within 0 and 1 that is no feature, or all of them where the table holds no other fractions."""
    fractions = [column for column in numeric_candidates(draft) if column.is_fractional]
    found = [column for column in fractions if is_probability(column) and not is_feature(column)]
    is_for_two = len(draft.classes) <= 2 or len(found) == 1
    return found if is_for_two and len(found) in (1, len(fractions)) else []


def same_classes(draft: Draft) -> list[Column]:
    """Columns that hold the label's own words, and a file's only column beside its ids."""
    columns = candidates(draft)
    answers = [column for column in columns if is_answer(column, draft.classes)]
    if draft.table is not draft.scored and len(columns) == 1:
        return answers or numeric_candidates(draft)
    return [
        one for one in answers if not (one.is_number or is_indicator(one)) and set(one.classes) & set(draft.classes)
    ]


def only_number(draft: Draft) -> list[Column]:
    numbers = numeric_candidates(draft)
    if len(numbers) != 1 or names.says(numbers[0].name, names.FEATURE - {"value"}):
        return []
    return (
        numbers
        if numbers[0].is_fractional
        or names.says(numbers[0].name, names.LOOSE_SCORE)
        or numbers[0].name.startswith("column ")
        else []
    )


def no_scores(draft: Draft) -> InputError:
    likely = [one for one in candidates(draft) if one.is_number or one.is_vector or is_answer(one, draft.classes)]

    def doubt(column: Column) -> tuple[bool, ...]:
        answers_many = len(draft.classes) > 2 and is_answer(column, draft.classes)
        is_named = names.says(column.name, names.OUTPUT | {"risk"})
        return not is_named, not answers_many, not is_probability(column), not column.is_fractional

    likely.sort(key=doubt)
    likely = [column for column in likely if not names.says_only(column.name, names.LABEL)]
    cause = "Which columns hold a model's scores?" if likely else "It holds no scores, and no file takes its labels."
    return InputError(
        f"{cause} For a file of labels, add the scores that go with them.",
        option="scores",
        candidates=[column.name for column in likely],
    )
