"""Checks a reading against its own figures. A poor or a perfect fit can raise a question, and never makes a choice."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from cutline.core.arrays import Array, evenly
from cutline.core.sweep import Sweep
from cutline.data.notes import Answer, Note
from cutline.data.options import class_line
from cutline.data.schema import Label, Output
from cutline.data.table import Column
from cutline.errors import InputError
from cutline.loading import labels, names, scores
from cutline.loading.profile import is_cut_of, is_probability, is_two_valued, main_classes, real_classes
from cutline.loading.rules import Proposal
from cutline.tasks.binary import Binary, BinaryModel
from cutline.tasks.classes import ClassModel, Multiclass
from cutline.wording import listing, quoted

_ROWS = 5_000
_STANDARD_ERRORS = 3
# Fewer rows than this can be told apart perfectly by luck.
_FEW_ROWS = 10
_MOST_ORDERED_CLASSES = 2_000
_MOST_UNSEEN_ANSWERS = 0.2


def _gini(flags: Array, values: Array) -> float:
    """The Gini coefficient of the values as scores for the flags, 2 * AUC - 1, or 0 where chance could do as well."""
    known = ~np.isnan(values)
    sweep = Sweep(flags[known], values[known])
    gini, pairs = 2 * sweep.roc_auc - 1, sweep.positives.total * sweep.negatives.total
    return gini if pairs and abs(gini) > _STANDARD_ERRORS * math.sqrt((known.sum() + 1) / (3 * pairs)) else 0


class _Sample:
    """Some of a model's rows, with enough of a rare class among them."""

    def __init__(self, model: BinaryModel) -> None:
        both = [
            evenly(np.flatnonzero(side), _ROWS // 2) for side in (model.labels[:1_000_000], ~model.labels[:1_000_000])
        ]
        indices = np.sort(np.concatenate(both))
        self.rows, self.labels, self.scores = model.rows.in_table(indices), model.labels[indices], model.scores[indices]
        self.gini = _gini(self.labels, self.scores)

    def gini_as_label(self, column: Column) -> float:
        column = column.take(self.rows)
        return abs(_gini(column.holds(main_classes(column)[0]), self.scores)) if is_two_valued(column) else 0

    def gini_as_score(self, column: Column) -> float:
        return _gini(self.labels, column.take(self.rows).numbers)


def check(proposal: Proposal, predictions: Binary | Multiclass) -> list[Note]:
    """Raises a question, or gives the doubts that remain."""
    _check_own_label(proposal)
    outputs = [
        output for output in proposal.schema.outputs if output.by_position and not proposal.draft.options.classes
    ]
    runs = len(predictions.models) // len(proposal.schema.outputs) or 1
    by_output = dict(zip(proposal.schema.outputs, predictions.models[::runs], strict=False))
    if isinstance(predictions, Multiclass):
        for output in outputs if predictions.task == "multiclass" else []:
            model = cast(ClassModel, by_output.get(output, predictions.models[0]))
            _check_unseen_classes(output, model, proposal.schema.label)
            _check_class_order(output, model)
        _check_perfect_answers(proposal, predictions.models)
        return []
    samples = {model: _Sample(model) for model in predictions.models[:: max(1, runs)][:50]}
    for output, sample in zip(proposal.schema.outputs, samples.values(), strict=False):
        if output in outputs and sample.gini < 0 and not _is_numbered_by_class(output):
            raise _order_question(output, [output.classes[::-1]])
    _check_row_order(proposal, list(samples.values()))
    doubts = _check_label(proposal, samples)
    _check_scores(proposal, samples)
    return [*doubts, *_doubts_on_fit(proposal, predictions.models)]


def _is_numbered_by_class(output: Output) -> bool:
    """With labels 0 and 1, the first of a vector or of numbered columns is class 0, however badly that fits."""
    return output.classes == ("0", "1") and (
        len(output.columns) == 1 or [name[-1] for name in output.columns] == ["0", "1"]
    )


def _order_question(output: Output, orders: Sequence[Sequence[str]]) -> InputError:
    cause = (
        f"The scores in {listing(output.columns)} don't name their classes, and fit the labels far better in another "
        f"order than {listing(output.classes)}. In which order are they?"
    )
    return InputError(cause, option="classes", candidates=[*map(class_line, orders), class_line(output.classes)])


def _check_class_order(output: Output, model: ClassModel) -> None:
    size = len(model.classes)
    if size > _MOST_ORDERED_CLASSES or model.predicted is None:
        return
    cells = np.bincount(model.predicted * size + model.labels, minlength=size**2).reshape(size, size)
    right = cells.diagonal()

    def is_far_better(hits: Array) -> bool:
        moved = hits != right
        fixed, broken = hits[moved].sum(), right[moved].sum()
        return bool(fixed - 2 * broken > _STANDARD_ERRORS * math.sqrt(fixed + broken) + moved.sum() / 2)

    # No order can beat giving each column its most frequent class, and that is cheap to try first.
    if is_far_better(cells.max(axis=1)):
        from scipy.optimize import linear_sum_assignment

        columns, best = linear_sum_assignment(cells, maximize=True)
        if is_far_better(cells[columns, best]):
            raise _order_question(output, [[model.classes[index] for index in best], sorted(model.classes)])


def _check_unseen_classes(output: Output, model: ClassModel, label: Label) -> None:
    """Scores beyond the label's classes were numbered by a guess, which is in doubt if the model often picks them."""
    unseen = [name for name in model.classes if name not in (*label.classes, *label.ignored)]
    if not unseen or model.predicted is None or len(model.rows) < _FEW_ROWS * len(model.classes):
        return
    if np.isin(model.predicted, list(map(model.classes.index, unseen))).mean() > _MOST_UNSEEN_ANSWERS:
        cause = (
            f"{quoted(output.name)} has {len(output.classes):,} scores a row, for {len(label.classes):,} classes in "
            "the label, and the best is often one that no row has. Which class is each score for?"
        )
        from_one = [str(number) for number in range(1, len(output.classes) + 1)]
        orders = [order for order in (output.classes, from_one) if set(label.classes) <= set(order)]
        raise InputError(cause, option="classes", candidates=list(map(class_line, orders)))


def _label_question(cause: str, proposal: Proposal, others: Sequence[Column]) -> InputError:
    return InputError(cause, option="label", candidates=[*(one.name for one in others), proposal.schema.label.name])


def _check_perfect_answers(proposal: Proposal, models: Sequence[ClassModel]) -> None:
    rule, label = proposal.rules.get("label"), proposal.schema.label
    long_enough = [model for model in models if len(model.rows) > 2 * _FEW_ROWS and model.predicted is not None]
    is_perfect = any(np.all(model.predicted == model.labels) for model in long_enough)
    if rule and not rule.firm and not proposal.schema.join and is_perfect:
        cause = f"{quoted(label.name)} is always the model's own answer. Is it the true label?"
        raise _label_question(cause, proposal, labels.candidates(proposal.draft, lambda one: not one.is_unique))


def _check_own_label(proposal: Proposal) -> None:
    """A file that has labels of its own takes other ones only where its own are the model's answers."""
    draft, label = proposal.draft, proposal.draft.roles["label"][0]
    if not proposal.schema.join or draft.options.labels or not label.categories:
        return
    used = [draft.table[name] for output in proposal.schema.outputs for name in output.used_columns]
    for column in [*labels.named_as_truth(draft), *labels.standard_name(draft)]:
        if draft.scored.find(column.name) and column.categories and not any(is_cut_of(column, one) for one in used):
            known = (label.categories.codes >= 0) & (column.categories.codes >= 0)
            if (column.categories.recoded(label.classes) != label.categories.codes)[known].any():
                cause = f"Its own {quoted(column.name)} differs from the labels in another file. Which are true?"
                raise InputError(cause, option="labels")


def _check_row_order(proposal: Proposal, samples: Sequence[_Sample]) -> None:
    join = proposal.schema.join
    is_at_chance = all(sample.gini == 0 and len(sample.labels) >= 10 * _FEW_ROWS for sample in samples)
    if join and not join.keys and proposal.draft.options.id is None and is_at_chance:
        cause = (
            "With no id, its labels were matched by row order, and the scores then do no better than chance. "
            "Are both files in the same order? If not, give each an id."
        )
        raise InputError(cause, option="id", candidates=[""])


def _check_label(proposal: Proposal, samples: dict[BinaryModel, _Sample]) -> list[Note]:
    rule, name = proposal.rules.get("label"), quoted(proposal.schema.label.name)
    if rule is None or proposal.schema.label.form != "class":
        return []
    model, sample = max(samples.items(), key=lambda item: (not item[0].hard, abs(item[1].gini)))
    is_cut = not proposal.schema.join and len(model.rows) >= _FEW_ROWS and any(one.roc_auc in (0, 1) for one in samples)
    is_answer = names.words(proposal.schema.label.name) == ("label",) and not proposal.schema.join
    is_answer = is_answer and not model.hard and model.scale == "unit" and sample.scores.min() >= 0.5
    if rule.firm and not (is_cut or is_answer):
        return []
    others = labels.candidates(proposal.draft, is_two_valued)[:100]
    ginis = {column: sample.gini_as_label(column) for column in others}
    # The best fit comes first. A perfect fit is likely a model's own answer, so it goes last, with those at chance.
    others.sort(key=lambda column: -ginis[column] if 0 < ginis[column] < 1 else 0)
    if is_answer and others:
        cause = (
            f"No score is under 0.5, so {name} may be the model's answer, with its confidence. Which is the true label?"
        )
        raise _label_question(cause, proposal, others)
    if is_cut and (not rule.firm or any(0 < gini < 1 for gini in ginis.values())):
        cause = f"{name} is only a cut of the scores, as the model's own answer would be. Which is the true label?"
        raise _label_question(cause, proposal, others)
    if not rule.firm and (better := [column for column in others if 2 * abs(sample.gini) < ginis[column] < 1]):
        cause = f"The scores follow {quoted(better[0].name)} far better than {name}. Which is the true label?"
        raise _label_question(cause, proposal, better)
    if is_cut and len(model.rows) > 10 * _FEW_ROWS:
        return [Note(f"The scores split {name} perfectly. Check that it is not the model's own answer.", is_doubt=True)]
    return []


def _check_scores(proposal: Proposal, samples: dict[BinaryModel, _Sample]) -> None:
    """A feature can be taken for a model, and a model with a plain name for a feature."""
    draft, outputs = proposal.draft, proposal.schema.outputs
    if "scores" not in proposal.rules or proposal.schema.is_summary or len(samples) != len(outputs):
        return
    chosen = [name for output in outputs for name in output.used_columns]
    best = max(samples.values(), key=lambda sample: abs(sample.gini))
    # A name that ends as the best model's does, such as "_prob", is of the same family.
    family = names.OUTPUT & set(names.words(max(samples, key=lambda model: abs(samples[model].gini)).name))
    are_letters = all(len(output.name) == 1 for output in outputs)
    at_chance = [
        output.name
        for output, sample in zip(outputs, samples.values(), strict=True)
        if output.form == "score" and abs(best.gini) > 0.3 and sample.gini == 0 and len(sample.labels) >= 10 * _FEW_ROWS
        if not names.says_only(output.name, names.OUTPUT)
        and (not names.is_model_name(output.name) or names.words(output.name) == ("model",))
        if not (names.says(output.name, family) or are_letters)
    ]
    if at_chance:
        cause = (
            f"{listing(at_chance)} could be a feature, since it does no better than chance. Which columns are models?"
        )
        raise InputError(
            cause, option="scores", candidates=chosen, suggested=[one for one in chosen if one not in at_chance]
        )
    turned = [
        output.name
        for output, sample in zip(outputs, samples.values(), strict=True)
        if sample.gini < 0 < max(other.gini for other in samples.values()) and not names.is_model_name(output.name)
    ]
    if turned:
        cause = (
            f"{listing(turned)} runs against the other scores, and may be for the other class. Which columns are "
            "models?"
        )
        raise InputError(
            cause, option="scores", candidates=chosen, suggested=[one for one in chosen if one not in turned]
        )
    unread = [column for column in scores.numeric_candidates(draft) if column.is_fractional]
    is_unnamed = not (proposal.rules["scores"].firm or any(names.says(name, names.OUTPUT) for name in chosen))
    if is_unnamed:
        ginis = {one.name: abs(best.gini_as_score(one)) for one in scores.numeric_candidates(draft)[:100]}
        if better := sorted((name for name in ginis if ginis[name] > 2 * abs(best.gini)), key=lambda one: -ginis[one]):
            cause = f"{quoted(better[0])} follows the label far better than {listing(chosen)}. Which is the score?"
            raise InputError(cause, option="scores", candidates=[*better, *chosen])
    plain = [
        one
        for one in unread
        if not scores.is_feature(one) and (names.says(one.name, names.OUTPUT) or is_probability(one))
    ]
    # Among many features, some are bound to follow the label.
    needed = 0.9 * abs(best.gini) if len(unread) - len(plain) > 2 or len(plain) > 4 else 0.2
    kept = [draft.table[name] for name in chosen if draft.table[name].is_number]
    needs = dict.fromkeys(plain[:100], needed)
    if not proposal.rules["scores"].firm and len(unread) <= 4:
        # Beside a score that is known only by its maker's name, a marker on any scale may be its rival.
        markers = [one for one in unread if not (scores.is_feature(one) or one.name[-1:].isdigit())]
        needs = dict.fromkeys(markers, max(needed, 0.6 * abs(best.gini))) | needs
    missed = [
        column.name
        for column, least in needs.items()
        if best.gini_as_score(column) > least and not any(scores.is_monotonic_with(column, other) for other in kept)
    ]
    if all(model.hard for model in samples):
        label = proposal.schema.label
        alike = [
            one for one in scores.candidates(draft) if one.is_plain and set(real_classes(one)) == set(label.classes)
        ]
        flags = {one.name: one.take(best.rows).holds(label.positive or "").astype(float) for one in alike[:100]}
        missed += [name for name, values in flags.items() if 0.5 * abs(best.gini) < _gini(best.labels, values) < 1]
    if missed:
        cause = f"{listing(missed)} could be a model too, beside {listing(chosen)}. Which columns are models?"
        raise InputError(cause, option="scores", candidates=[*chosen, *missed], suggested=[*chosen, *missed])


def _doubts_on_fit(proposal: Proposal, models: Sequence[BinaryModel]) -> Iterator[Note]:
    schema = proposal.schema
    for model in models:
        if not (model.sweep.positives.total and model.sweep.negatives.total):
            yield Note(f"The rows of {quoted(model.name)} are all of one class.", is_doubt=True)
        elif model.sweep.roc_auc < 0.5:
            text = (
                f"{quoted(model.name)} does worse than guessing. Its scores may be reversed, or be those of the "
                "other class."
            )
            can_turn = (
                not model.hard
                and (len(schema.outputs) == 1 or not schema.model_columns)
                and len(schema.model_columns) < 2
            )
            turned = tuple(set(schema.lower) ^ {model.name})
            wording = f"{'High' if model.direction == 'lower' else 'Low'} scores mean {quoted(schema.label.positive)}"
            yield Note(text, is_doubt=True, remedy=Answer("lower", turned, wording) if can_turn else None)
