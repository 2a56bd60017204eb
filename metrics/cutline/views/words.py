"""The client's own words: what is looked at, what is looked for, and which vocabulary names the outcomes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cutline.core.metrics import OUTCOMES, Measure
from cutline.data.predictions import Model
from cutline.project.choices import Choices, Vocabulary
from cutline.views.names import abbreviate

_STANDARD = {
    "Caught": "True positive",
    "Missed": "False negative",
    "False alarm": "False positive",
    "False alarms": "False positives",
    "Correctly passed": "True negative",
}
# What stands for a whole heading or label.
_TERMS: dict[Vocabulary, dict[str, str]] = {
    "plain": {},
    "technical": _STANDARD
    | {"Flagged": "Predicted positive", "Passed": "Predicted negative", "Alerts": "Predicted positives"},
    "clinical": _STANDARD
    | {"Flagged": "Test positive", "Passed": "Test negative", "Alerts": "Positive tests", "Recall": "Sensitivity"}
    | {"Precision": "PPV", "Negative predictive value": "NPV", "False positive rate": "1 − specificity"},
}
# What stands for a phrase within a sentence.
_PHRASES: dict[Vocabulary, dict[str, str]] = {
    "plain": {},
    "technical": {"false alarm": "false positive"},
    "clinical": {"false alarm": "false positive", "recall": "sensitivity", "precision": "PPV"},
}
# The real cases in a sentence, and the headings of the two classes.
_CLASSES: dict[Vocabulary, tuple[str, str, str]] = {
    "plain": ("real cases", "Real cases", ""),
    "technical": ("positives", "Positives", "Negatives"),
    "clinical": ("cases with the condition", "Condition present", "Condition absent"),
}
_IN_SENTENCE = re.compile(
    r"“(?P<name>[^”]*)”|(?<!verage )(?<!precision-)\b(real cases|false alarm|recall\b|precision\b(?!-))", re.IGNORECASE
)
_QUALIFIER = re.compile(" (a day|on shared rows|at equal size|of the flags alone)$")
_IRREGULAR = {"child": "children", "person": "people", "man": "men", "woman": "women", "analysis": "analyses"}
_IRREGULAR |= {"diagnosis": "diagnoses", "fish": "fish", "sheep": "sheep", "aircraft": "aircraft", "leaf": "leaves"}


def plural_of(noun: str) -> str:
    """In a phrase such as "piece of mail", the word before the preposition takes the ending."""
    found = re.fullmatch(r"(.*?)(\S*)( (?:of|for|in|on|from|with|at) .*|)", noun, re.DOTALL)
    assert found
    before, word, after = found.groups()
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif re.search("[^aeiou]y$", word):
        word = word[:-1] + "ies"
    else:
        word = word + "es" if re.search("(ss|us|x|sh|ch)$", word) else word.removesuffix("s") + "s"
    return before + word + after


@dataclass(frozen=True)
class Words:
    item: str = ""
    event: str = ""
    plural: str = ""
    vocabulary: Vocabulary = "plain"
    # All the models' names, which settle how short each can be.
    models: tuple[str, ...] = ()

    @property
    def items(self) -> str:
        return self.plural or plural_of(self.item or "case")

    @property
    def real_cases(self) -> str:
        return f"cases of {self.event}" if self.event else _CLASSES[self.vocabulary][0]

    @property
    def present(self) -> str:
        return self.event[:1].upper() + self.event[1:] or _CLASSES[self.vocabulary][1]

    @property
    def absent(self) -> str:
        return (not self.item and _CLASSES[self.vocabulary][2]) or f"Other {self.items}"

    @property
    def outcomes(self) -> dict[str, str]:
        return {key: self.term(name) for key, name in OUTCOMES.items()}

    @cached_property
    def _short_names(self) -> dict[str, str]:
        return dict(zip(self.models, abbreviate(self.models), strict=True))

    def short(self, name: str) -> str:
        """A model's name in a tight space. Other text stays as it is."""
        return self._short_names.get(name, name)

    def term(self, label: str) -> str:
        """A heading or a label in this vocabulary."""
        name, terms = (
            _QUALIFIER.sub("", label),
            {**_TERMS[self.vocabulary], "Real cases": _CLASSES[self.vocabulary][1]},
        )
        return terms[name] + label[len(name) :] if name in terms else label

    def also(self, measure: Measure) -> str:
        """A metric's standard names, but for the one that is shown."""
        names = dict.fromkeys([measure.name, *filter(None, measure.also.split(", "))])
        return ", ".join(name for name in names if name != self.term(measure.name))

    def other_name(self, outcome: str) -> str:
        plain = OUTCOMES[outcome]
        return _STANDARD[plain] if self.vocabulary == "plain" else plain

    def applied(self, sentence: str) -> str:
        """What is in quotes comes from a file, and is only shortened where it is a very long name of a model."""
        phrases = {**_PHRASES[self.vocabulary], "real cases": self.real_cases}

        def replaced(found: re.Match[str]) -> str:
            if (name := found["name"]) is not None:
                return f"“{self.short(name) if len(name) > 48 else name}”"
            phrase = phrases.get(found[0].lower(), found[0])
            return phrase[0].upper() + phrase[1:] if found[0][0].isupper() else phrase

        return _IN_SENTENCE.sub(replaced, sentence)


def chosen_words(choices: Choices, class_name: str | None, models: Iterable[Model]) -> Words:
    """The words that a project's choices state, for sentences about these models."""
    names = tuple(model.name for model in models)
    return words_for(choices.item, choices.items, choices.event, choices.vocabulary, class_name, names)


def words_for(
    item: str, items: str, event: str, vocabulary: Vocabulary, class_name: str | None, models: tuple[str, ...]
) -> Words:
    """Where one class of several is looked for, its name is the event."""
    event = event.strip() if class_name is None else f"“{class_name}”"
    return Words(item.strip(), event, items.strip() if item.strip() else "", vocabulary, models)
