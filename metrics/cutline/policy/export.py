"""A policy as one SQL expression, or as one Python function that needs nothing installed."""

import math
import sys
from collections.abc import Iterator, Sequence
from typing import Protocol

from cutline.errors import InputError
from cutline.loading.build import score_columns
from cutline.policy.policy import Policy
from cutline.policy.rule import Cutoff, Rule, as_float32, spellings_of
from cutline.wording import quoted

LANGUAGES = ("sql", "python")


class _Language(Protocol):
    """The few expressions that a rule is made of. Names and values from the data only ever become literals."""

    either: str
    both: str
    equals: str

    def literal(self, value: float) -> str: ...
    def number(self, column: str, item: int | None = None) -> str: ...
    def is_among(self, column: str, values: Sequence[str], *, any_case: bool = False) -> str: ...
    def exp(self, value: str) -> str: ...
    def first_of(self, choices: Sequence[tuple[str, str]]) -> str: ...


class _Sql:
    either, both, equals = " OR ", " AND ", "="

    def literal(self, value: float) -> str:
        # With no exponent it would be a DECIMAL, which engines round in their own ways.
        return repr(value) + "e0" * ("e" not in repr(value))

    def _quoted(self, text: str, mark: str) -> str:
        if "\0" in text:
            raise InputError(f"{quoted(text)} holds a NUL, which SQL can't quote. Export it as Python.")
        return mark + text.replace(mark, 2 * mark) + mark

    def _text(self, column: str) -> str:
        return f"TRIM(CAST({self._quoted(column, chr(34))} AS VARCHAR))"

    def number(self, column: str, item: int | None = None) -> str:
        if item is not None:
            cause = f"{quoted(column)} holds lists, which SQL has no common way to read. Name a column of scores."
            raise InputError(cause, option="scores")
        return f"CAST({self._quoted(column, chr(34))} AS DOUBLE PRECISION)"

    def is_blank(self, column: str) -> str:
        return f"COALESCE(LOWER({self._text(column)}), '') IN ('', 'nan', '-nan', 'na', 'n/a', 'null', 'none')"

    def is_among(self, column: str, values: Sequence[str], *, any_case: bool = False) -> str:
        text = f"LOWER({self._text(column)})" if any_case else self._text(column)
        return f"{text} IN ({', '.join(self._quoted(value, chr(39)) for value in values)})"

    def exp(self, value: str) -> str:
        return f"EXP({value})"

    def first_of(self, choices: Sequence[tuple[str, str]]) -> str:
        return f"CASE {' '.join(f'WHEN {condition} THEN {value}' for condition, value in choices)} END"


class _Python:
    either, both, equals = " or ", " and ", "=="

    def literal(self, value: float) -> str:
        return repr(value)

    def number(self, column: str, item: int | None = None) -> str:
        return f"number(row[{column!a}])" if item is None else f"number(item(row[{column!a}], {item}))"

    def is_among(self, column: str, values: Sequence[str], *, any_case: bool = False) -> str:
        return f"str(row[{column!a}]).strip(){'.lower()' * any_case} in {tuple(values)!a}"

    def exp(self, value: str) -> str:
        return f"math.exp(min({value}, 709))"

    def first_of(self, choices: Sequence[tuple[str, str]]) -> str:
        return "".join(f"{value} if {condition} else " for condition, value in choices) + "math.nan"


def _score(language: _Language, policy: Policy, name: str) -> str:
    """One class's score, as `class_score` works it out."""
    output, task = policy.output, policy.schema.task
    if output.form == "score":
        return language.number(output.columns[0])
    percent = " / 100" * (output.scale == "percent")
    if output.form == "answer":
        sure = language.number(output.confidence) + percent if output.confidence and task == "binary" else "1"
        choices = []
        for is_named, value in ((True, sure), (False, f"1 - {sure}")):
            said = [
                one for one, meant in zip(output.answers, output.classes, strict=True) if (meant == name) == is_named
            ]
            spelt = list(dict.fromkeys(text.lower() for answer in said for text in spellings_of(answer)))
            choices += [(language.is_among(output.columns[0], spelt, any_case=True), value)] if said else []
        return f"({language.first_of(choices)})"

    def term(index: int) -> str:
        return language.number(*((output.columns[index], None) if output.columns[1:] else (output.columns[0], index)))

    own, size = output.classes.index(name), len(output.classes)
    if task == "multilabel" or output.scale != "logit":
        return term(own) + (percent if task != "multilabel" and size > 2 else "")
    if size == 2:
        return f"({term(own)} - {term(1 - own)})"
    return f"1 / (1 + {' + '.join(language.exp(f'{term(one)} - {term(own)}') for one in range(size) if one != own)})"


def _reaches(language: _Language, score: str, edge: float, sign: int) -> str:
    relation = ">" if sign > 0 else "<"
    if sign * edge == math.inf:
        return f"{score} {relation} {language.literal(sign * sys.float_info.max)}"
    if sign * edge == -math.inf:
        return f"{score} {language.equals} {score}"
    reached = f"{score} {relation}= {language.literal(edge)}"
    if (single := as_float32(edge, sign)) is None:
        return reached
    return f"{reached}{language.either}{score} {language.equals} {language.literal(single)}"


def _by_group(language: _Language, rule: Rule) -> Iterator[tuple[str, Cutoff]]:
    for group, spellings in zip(rule.groups, rule.spellings(), strict=True):
        yield language.both.join(map(language.is_among, rule.by, spellings, strict=True)), group


def _sql(policy: Policy, names: Sequence[str]) -> str:
    sql, rule, output = _Sql(), policy.rule, policy.output

    def tests(name: str, cutoff: Cutoff) -> dict[str, str]:
        return {decision: _reaches(sql, _score(sql, policy, name), at, rule.sign) for decision, at in cutoff.edges}

    def has_no_score(name: str) -> str:
        found = list(map(sql.is_blank, score_columns(output, policy.schema.task, name)))
        return sql.either.join([*found, *[f"{_score(sql, policy, name)} IS NULL"] * (output.form == "answer")])

    def whens(name: str, cutoff: Cutoff) -> list[str]:
        return [*(f"WHEN {test} THEN '{decision}'" for decision, test in tests(name, cutoff).items()), "ELSE 'pass'"]

    if rule.overall:
        lines = [f"WHEN {has_no_score(names[0])} THEN NULL"]
        for condition, group in _by_group(sql, rule):
            lines += [f"WHEN {condition} THEN CASE", *(f"  {line}" for line in whens(names[0], group)), "END"]
        lines += whens(names[0], rule.overall)
    else:
        labels = [label for label in rule.labels if label.name in names]
        lines = [
            f"WHEN CASE WHEN {has_no_score(label.name)} THEN 1 = 0 ELSE {test} END THEN '{decision}'"
            for decision in ("flag", "review")
            for label in labels
            if (test := tests(label.name, label).get(decision))
        ]
        lines += [*(f"WHEN {has_no_score(label.name)} THEN NULL" for label in labels), "ELSE 'pass'"]
    return "\n".join(["CASE", *(f"  {line}" for line in lines), "END"])


_PYTHON_OPENING = '''def decide(row):
    """Gives "flag", "review" or "pass" for a mapping of column names to values, or None where it has no score."""
    import math

    def number(value):
        try:
            return float(value)
        except (TypeError, ValueError):
            return math.nan

'''


_PYTHON_ITEM = """    def item(scores, index):
        if isinstance(scores, str):
            scores = scores.strip("[]() ").replace(",", " ").split()
        return scores[index] if hasattr(scores, "__len__") and index < len(scores) else None

"""


def _python(policy: Policy, names: Sequence[str]) -> str:
    python, rule = _Python(), policy.rule

    def decision(cutoff: Cutoff) -> str:
        tests = [f'"{name}" if {_reaches(python, "score", at, rule.sign)} else ' for name, at in cutoff.edges]
        return "".join(tests) + '"pass"'

    if rule.overall:
        lines = [f"score = {_score(python, policy, names[0])}", "if math.isnan(score):", "    return None"]
        for condition, group in _by_group(python, rule):
            lines += [f"if {condition}:", f"    return {decision(group)}"]
        lines.append(f"return {decision(rule.overall)}")
    else:
        lines = ["found = set()"]
        for label in (label for label in rule.labels if label.name in names):
            lines.append(f"score = {_score(python, policy, label.name)}")
            lines.append(f"found.add(None if math.isnan(score) else {decision(label)})")
        lines.append('return next(decision for decision in ("flag", "review", None, "pass") if decision in found)')
    reads_lists = policy.output.form == "class_scores" and not policy.output.columns[1:]
    return _PYTHON_OPENING + _PYTHON_ITEM * reads_lists + "\n".join(f"    {line}" for line in lines)


def exported(policy: Policy, language: str, label: str | None = None) -> str:
    """With a rule for each label, it gives the strongest of their decisions, or else that of one `label`."""
    if language not in LANGUAGES:
        raise InputError(f"A policy can't be exported as {quoted(language)}.", option="language", candidates=LANGUAGES)
    if label is not None and label not in policy.classes:
        raise InputError(f"It has no rule for {quoted(label)}.", option="positive", candidates=policy.classes)
    return (_sql if language == "sql" else _python)(policy, policy.classes if label is None else [label])
