"""The client's own names for what is looked at, and for what is looked for."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    item: str = ""
    event: str = ""

    @property
    def items(self) -> str:
        item = self.item.strip() or "case"
        if re.search("[^aeiou]y$", item):
            return item[:-1] + "ies"
        if re.search("(ss|us|x|sh|ch)$", item):
            return item + "es"
        return item.removesuffix("s") + "s"

    @property
    def real_cases(self) -> str:
        return f"cases of {self.event}" if self.event else "real cases"

    @property
    def present(self) -> str:
        return self.event[:1].upper() + self.event[1:] or "Real cases"

    @property
    def absent(self) -> str:
        return f"Other {self.items}"

    def applied(self, sentence: str) -> str:
        return sentence.replace("real cases", self.real_cases)


def words_for(item: str, event: str, class_name: str | None) -> Words:
    """Where one class of several is looked for, its name is the event."""
    return Words(item.strip(), event.strip() if class_name is None else f"“{class_name}”")
