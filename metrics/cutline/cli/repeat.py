"""The command that gives an answer of the dashboard again."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from cutline.analysis.goal_options import goal_keywords
from cutline.cli.arguments import flag
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.data.predictions import Model
from cutline.data.schema import TEST
from cutline.project.project import Project
from cutline.project.settled import settled_options
from cutline.wording import exact


def _arguments(keywords: Mapping[str, Any]) -> Iterator[str]:
    for keyword, value in keywords.items():
        if value is None:
            continue
        # An empty list becomes an empty value, which is how the command line says "none".
        for item in (value or [""]) if isinstance(value, list | tuple) else [value]:
            text = exact(item) if isinstance(item, float) else str(item)
            if item is True:
                yield flag(keyword)
            elif text.startswith("-"):
                # As a word of its own, it would be taken for an option.
                yield f"{flag(keyword)}={text}"
            else:
                yield from (flag(keyword), text)


def choose_command(
    project: Project, goal: Goal, production: Production, model: Model, is_best: bool, **more: Any
) -> str:
    """To run in the folder of the files. Models that were removed or renamed on the page are as the files have them."""
    loaded, data = project.loaded, list[str]()
    label_files = {reading.labels for reading in loaded.readings.values()} - {
        one.file for one in loaded.readings.values()
    }
    keywords: dict[str, Any] = {}
    for file in loaded.used:
        names = [origin.name for origin in file.table.origins] or [file.name]
        if file in label_files or (project.task == "detection" and file is loaded.used[0]):
            keywords["labels" if file in label_files else "truth"] = names[0]
            continue
        (keywords.setdefault("test", []) if file.options.part == TEST else data).extend(names)
        # What was left to the loader comes out the same again, unless a policy settled it.
        options = settled_options(project, file) if file.schema else file.options
        for name, value in vars(options).items():
            if value is not None and name not in ("part", "labels", "truth"):
                keywords[name] = (
                    (*keywords.get(name, ()), *(one for one in value if one not in keywords.get(name, ())))
                    if isinstance(value, tuple)
                    else value
                )
        keywords |= {"sheet": file.table.sheet} if len(file.table.sheets) > 1 else {}
    if not is_best or project.removed:
        keywords["model"] = next(
            one.name for part in loaded.parts.values() for one in part.models if one.id == model.id
        )
    keywords |= {"on": project.choose_on} | {name: value for name, value in more.items() if value}
    keywords |= {name: value for name, value in (goal_keywords(goal) | vars(production)).items() if value != []}
    paths = [f"./{name}" if name.startswith("-") else name for name in data]
    return shlex.join(
        ["cutline", "choose", *paths, *_arguments(keywords), *["-o", "policy.json"] * (project.task != "detection")]
    )
