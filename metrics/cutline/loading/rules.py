"""Proposes a Schema from one ordered table of rules.

An option or a known tool's layout comes before any rule. For each role, the first rule that finds something decides.
No rule looks at how well scores fit labels: that can only raise a question, in `checks`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from cutline import limits
from cutline.data.options import Options
from cutline.data.schema import SCORE_DIRECTION, Join, Label, Schema
from cutline.data.table import Column, Table
from cutline.errors import InputError, blaming
from cutline.loading import classes, labels, roles, scores
from cutline.loading.build import read_truth
from cutline.loading.join import joined, propose_join
from cutline.loading.layouts import LAYOUTS, is_summary
from cutline.loading.outputs import outputs_in
from cutline.loading.profile import Draft
from cutline.wording import listing, quoted


@dataclass(frozen=True)
class Rule:
    """`role` is a field of Options. A rule that isn't `firm` is one that the checks look at more closely."""

    role: str
    reason: str
    find: Callable[[Draft], list[Column]]
    firm: bool = True
    # Whether all that it finds share the role. Otherwise, finding several is a question.
    takes_all: bool = False


# fmt: off
RULES = (
    Rule("split", "it says which rows are for training or testing", roles.holds_parts),
    Rule("label", "it is named as the truth", labels.named_as_truth),
    Rule("label", "it has a standard name", labels.standard_name),
    Rule("label", "each has scores that are named after it", labels.indicator_set, takes_all=True),
    Rule("label", "its classes are those of the predictions", labels.names_the_scores, firm=False),
    Rule("label", "a score is named after it", labels.agrees_with_a_score),
    Rule("label", "its name has a word for a label", labels.has_a_label_word, firm=False),
    Rule("label", "it has a usual name", labels.loosely_named, firm=False),
    Rule("label", "it is named after an outcome", labels.names_an_outcome, firm=False),
    Rule("label", "it is the only yes-or-no column", labels.yes_or_no, firm=False),
    Rule("label", "it is the only column of classes", labels.only_classes, firm=False),
    Rule("split", "", roles.doubtful_split),
    Rule("weight", "it has the standard name", roles.sample_weight),
    Rule("count", "", roles.tally),
    Rule("fold", "it is named as a fold", roles.folds, takes_all=True),
    Rule("model_column", "each id comes once for each of its values", roles.runs_by_id, takes_all=True),
    Rule("model_column", "the same labels come for each of its values", roles.runs_by_order, takes_all=True),
    Rule("model_column", "it names models", roles.named_models),
    Rule("model_column", "", roles.doubtful_runs),
    Rule("fold", "it numbers repeats", roles.reruns, takes_all=True),
    Rule("scores", "they hold a score for each class", scores.class_scores, takes_all=True),
    Rule("scores", "they hold the answers, and how sure each is", scores.confident_answers, takes_all=True),
    Rule("scores", "they are named as scores or models", scores.standard_names, takes_all=True),
    Rule("scores", "the predicted class is a cut of it", scores.behind_an_answer, takes_all=True),
    Rule("scores", "they are named as predictions", scores.named_answers, takes_all=True),
    Rule("scores", "no other is named as a score", scores.named_scores, firm=False, takes_all=True),
    Rule("scores", "no others could be probabilities", scores.only_probabilities, firm=False, takes_all=True),
    Rule("scores", "no others could be predictions", scores.same_classes, firm=False, takes_all=True),
    Rule("scores", "it is the only column of numbers", scores.only_number, firm=False),
    Rule("id", "no two cases share it", roles.unique_id),
    Rule("id", "it is named as an id", roles.repeating_id),
    Rule("id", "it labels the rows", roles.row_labels),
    Rule("unit", "it is an id that repeats", roles.repeated_unit),
)
# fmt: on
ROLES = tuple(dict.fromkeys(rule.role for rule in RULES))
# These run first, on the file that holds the labels, since a join needs to know the label.
_LABEL_RULES = RULES[: 1 + max(index for index, rule in enumerate(RULES) if rule.role == "label")]
_SEVERAL = {
    "label": "Several columns could be the true label. Which is it?",
    "split": "Several columns could split the rows.",
}


@dataclass(frozen=True)
class Proposal:
    """A Schema, the table that it is for (with any labels joined on), and the rule behind each role that none gave."""

    schema: Schema
    table: Table
    draft: Draft
    rules: Mapping[str, Rule]


def _with_layout(table: Table, options: Options) -> tuple[Options, dict[str, Rule]]:
    for tool, recognise in LAYOUTS.items():
        if layout := recognise(table):
            given = {
                name: value
                for name, value in vars(layout).items()
                if value is not None and getattr(options, name) is None
            }
            if "count" in given and options.weight == layout.count:
                options = replace(options, weight="")
            return replace(options, **given), {
                role: Rule(role, f"this is the layout of {tool}", lambda _: []) for role in given
            }
    return options, {}


def _draft(table: Table, scored: Table, options: Options, *, strict: bool) -> Draft:
    """With the roles that the options give. Unless `strict`, their columns may be in the other file."""
    draft = Draft(table, options, scored)
    for role in ROLES:
        value = getattr(options, role)
        if value is None or (role == "label" and (strict or not value)):
            continue
        wanted = [name for name in ([value] if isinstance(value, str) else value) if name]
        if role == "scores" and table is not scored and not strict:
            continue
        if strict or role == "label":
            draft.roles[role] = list(dict.fromkeys(table.column(name, role) for name in wanted))
        else:
            draft.roles[role] = list(filter(None, map(table.find, wanted)))
    return draft


def _apply(rules: Iterable[Rule], draft: Draft, used: dict[str, Rule]) -> None:
    for rule in rules:
        if rule.role not in draft.roles and (found := rule.find(draft)):
            if len(found) > 1 and not rule.takes_all:
                cause = _SEVERAL.get(rule.role, f"Several columns could be the {rule.role}.")
                likely = labels.likeliest_first(draft, found) if rule.role == "label" else found
                raise InputError(cause, option=rule.role, candidates=[column.name for column in likely])
            draft.roles[rule.role], used[rule.role] = found, rule


def find_label(table: Table, scored: Table, options: Options) -> tuple[list[Column], Rule | None]:
    """The label's columns in `table`, for the scores in `scored`. An option needs no rule."""
    draft, used = _draft(table, scored, _with_layout(scored, options)[0], strict=False), dict[str, Rule]()
    with blaming(table.name):
        _apply(_LABEL_RULES, draft, used)
        if "label" not in draft.roles:
            raise labels.no_label(draft)
    return draft.roles["label"], used.get("label")


def propose(scored: Table, options: Options, label_table: Table | None = None) -> Proposal:
    """How to read a table of scores, whose labels are its own unless `label_table` is given."""
    options, used = _with_layout(scored, options)
    with blaming(label_table.name if label_table else scored.name):
        originals, rule = find_label(label_table or scored, scored, options)
    used |= {"label": rule} if rule else {}
    table, columns, join = scored, originals, None
    if label_table:
        join = propose_join(scored, label_table, tuple(column.name for column in originals), options.id)
        table = joined(scored, label_table, join)
        columns = table.columns[-len(originals) :]
        # The id that was asked for may have been the labels' own.
        options = replace(options, id=join.keys[0][0]) if options.id and join.keys else options
    draft = _draft(table, scored, options, strict=True)
    draft.roles["label"] = columns
    label = _read_label(draft, labels.label_of(columns, originals))
    _apply(RULES, draft, used)
    if "model_column" in used:
        roles.refuse_classes_as_runs(draft)
    if not draft.roles.get("scores"):
        raise scores.no_scores(draft)
    return Proposal(_schema(draft, label, join), table, draft, used)


def _read_label(draft: Draft, label: Label) -> Label:
    """With all the classes that occur. Those that are likely to be real go in the draft."""
    first = draft.table[label.columns[0]]
    if label.form == "class":
        is_measure = len(first.classes) > max(50, len(first) / 2) and (first.is_fractional or first.is_unique)
        if first.categories is None or is_measure:
            cause = (
                f"The label {quoted(label.name)} has nearly a class for each row, or more than the limit of "
                f"{limits.CLASSES:,}. It looks like an id or a measurement."
            )
            raise InputError(cause, option="label", candidates=[one.name for one in labels.candidates(draft)])
        draft.classes, present = classes.likely_classes(draft, first), first.classes
    else:
        truth = read_truth(draft.table, label)
        present, draft.is_multilabel = truth.classes, not truth.is_one_hot
        draft.classes = [name for name in present if name not in classes.asked_to_ignore(draft, present)]
    if not draft.classes:
        raise InputError(f"The label {quoted(label.name)} is empty.", option="label", candidates=draft.table.names)
    return replace(label, classes=tuple(present))


def _schema(draft: Draft, label: Label, join: Join | None) -> Schema:
    chosen = draft.roles["scores"]
    in_order = chosen if draft.options.scores else [column for column in draft.table.columns if column in set(chosen)]
    outputs = outputs_in(draft, in_order)
    kept = classes.kept_classes(draft, list(label.classes), outputs)
    label = replace(label, classes=tuple(kept), ignored=tuple(name for name in label.classes if name not in kept))
    classes.refuse_unlikely_label(draft, label, outputs)
    outputs = [classes.with_classes(draft, output, kept) for output in outputs]
    task: Literal["binary", "multiclass", "multilabel"]
    lower: tuple[str, ...] = ()
    if draft.is_multilabel:
        task, outputs = "multilabel", [output for output in outputs if output.form != "score"]
        if not outputs:
            cause = "Each of its labels needs a score column that is named after it."
            raise InputError(cause, option="scores", candidates=[column.name for column in draft.free])
    elif many := [output for output in outputs if classes.is_among_many(output, kept)]:
        task, outputs = "multiclass", many
    else:
        scored = classes.scored_classes(outputs, label, kept)
        known = list(
            dict.fromkeys([*kept, *(name for one in outputs if one.form == "class_scores" for name in one.classes)])
        )
        positive = classes.positive_class(draft, label, known, scored)
        task, label = "binary", replace(label, positive=positive)
        outputs = [
            replace(one, name=one.columns[one.classes.index(positive)])
            if len(one.columns) > 1 and one.scale != "logit"
            else one
            for one in outputs
        ]
        against = [name for name, meant in scored.items() if meant != positive and len(kept) == 2]
        lower = classes.lower_names(draft, outputs, [*against, *_stored_as_lower(draft)])

    def name(role: str) -> str | None:
        column = draft.column(role)
        return column.name if column else None

    split = draft.column("split")
    return Schema(
        task=task,
        label=label,
        outputs=tuple(outputs),
        lower=lower,
        join=join,
        model_columns=tuple(column.name for column in draft.roles.get("model_column", ())),
        id=name("id"),
        unit=name("unit"),
        fold=name("fold"),
        weight=name("weight"),
        count=name("count"),
        split=name("split"),
        parts=tuple(roles.parts_of(split).items()) if split else (),
        where=tuple(_condition(draft.table, text) for text in draft.options.where or ()),
        is_summary=is_summary(draft.table),
    )


def _stored_as_lower(draft: Draft) -> list[str]:
    direction = draft.table.find(SCORE_DIRECTION) if is_summary(draft.table) else None
    return draft.table["model"].text.filter(direction.holds("lower")).unique().to_pylist() if direction else []


def condition_column(table: Table, text: str) -> tuple[Column, str]:
    """The column and the value of COLUMN=VALUE, where either may hold an equals sign of its own."""
    cuts = [(text[:index], text[index + 1 :]) for index, letter in enumerate(text) if letter == "="]
    if not cuts:
        raise InputError(f"{quoted(text)} is not of the form COLUMN=VALUE.", option="where")
    name, value = next((cut for cut in cuts if table.find(cut[0])), cuts[0])
    if (column := table.find(name)) is None:
        raise InputError(
            f"It has no column {quoted(name)} to narrow by. It has {listing(table.names)}.", option="where"
        )
    return column, value


def _condition(table: Table, text: str) -> tuple[str, str]:
    column, value = condition_column(table, text)
    if not table.rows_with(column.name, value.strip()).any():
        values = [f"{column.name}={held}" for held in column.keys[1][:50].to_pylist()]
        raise InputError(f"No row has {quoted(value)} in {quoted(column.name)}.", option="where", candidates=values)
    return column.name, value.strip()
