"""The commands and their options. Each option's `dest` is the keyword of the Python function behind it."""

import argparse
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from cutline import __version__
from cutline.errors import InputError
from cutline.typed import typed_number


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)
        # So that -1e-3, -inf and a transform that starts with a negative longitude are values, and not options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def flag(keyword: str) -> str:
    return {"scores": "--score", "slices": "--slice", "sections": "--section", "language": "--as"}.get(
        keyword, "--" + keyword.replace("_", "-")
    )


def number(text: str) -> float:
    try:
        return typed_number(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(error.cause.removesuffix(".")) from None


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.replace(",", " ").split()]


# Each option that says how to read a file: its keyword, what it takes, whether it repeats, and its help.
_READING = {
    "label": ("COLUMN", False, "the true class"),
    "positive": ("CLASS", False, "the class to catch"),
    "ignore_label": ("VALUE", True, "a value that stands for no label"),
    "scores": ("COLUMN", True, "a model's scores"),
    "lower": ("SCORE", True, "a score for which low means positive"),
    "classes": ("A,B,C", False, "the classes of unnamed scores or numbered answers, in order"),
    "model_column": ("COLUMN", True, "the model's name, in a long table"),
    "weight": ("COLUMN", False, "how much each row matters"),
    "count": ("COLUMN", False, "how many cases each row stands for"),
    "id": ("COLUMN", False, "what identifies a case"),
    "unit": ("COLUMN", False, "what ties rows together, such as a patient"),
    "fold": ("COLUMN", False, "the fold of a cross-validation"),
    "split": ("COLUMN", False, "which rows are for training, validation and test"),
    "test": ("FILE", True, "a file of test rows"),
    "on": ("NAME", False, "the rows to use, such as validation"),
    "where": ("COLUMN=VALUE", True, "use only these rows"),
    "date_order": ("ORDER", False, "dmy, mdy or ymd, for dates such as 03/04/2026"),
    "labels": ("FILE", False, "a file of labels, joined by id"),
    "sheet": ("NAME", False, "the sheet of a workbook"),
}
_KINDS = {
    "labels and scores": ("label", "positive", "ignore_label", "scores", "lower", "classes", "model_column"),
    "what a row stands for": ("weight", "count", "id", "unit", "fold"),
    "which rows": ("split", "test", "on", "where", "date_order", "labels", "sheet"),
}
_BOX_READING = {
    "image_column": ("COLUMN", False, "each box's image"),
    "class_column": ("COLUMN", False, "each box's class"),
    "box": ("COLUMN", True, "the four numbers of a box, or one column with all four"),
    "box_format": ("FORMAT", False, "xyxy, xywh or cxcywh"),
    "image_numbers": ("KIND", False, "id if image numbers are the truth's ids; name if they are its file names"),
    "class_numbers": ("KIND", False, "id if class numbers are the truth's ids; 0 or 1 if they count its classes"),
}


def _reading(parser: Parser, options: Mapping[str, tuple[str, bool, str]], title: str) -> None:
    group = parser.add_argument_group(title)
    parser.epilog = "Columns are worked out where no option names them. An empty value, such as --split '', says none."
    for keyword, (takes, repeats, meaning) in options.items():
        action, text = ("append", f"{meaning}; repeatable") if repeats else ("store", meaning)
        group.add_argument(flag(keyword), metavar=takes, dest=keyword, action=action, help=text)


def _columns(parser: Parser) -> None:
    for title, keywords in _KINDS.items():
        _reading(parser, {keyword: _READING[keyword] for keyword in keywords}, title)


def _limits(group: Any) -> None:
    group.add_argument("--min-recall", metavar="R", type=number, help="catch at least this share")
    group.add_argument("--min-precision", metavar="P", type=number, help="be right at least this share of the time")
    group.add_argument("--min-specificity", metavar="S", type=number, help="pass at least this share of the negatives")
    group.add_argument("--require", metavar="LIMIT", action="append", help="such as 'npv >= 0.97'; repeatable")


def _goals(parser: Parser) -> None:
    group = parser.add_argument_group("objective", "At most one. With none, it follows from the limits.")
    group.add_argument(
        "--maximize", metavar="METRIC", help="such as f1, f2, mcc, youden_j, or a formula: '500*tp - 20*fp'"
    )
    outcomes = {"fp": "false alarm", "fn": "miss", "tp": "catch", "tn": "correct pass", "review": "review"}
    for key, outcome in outcomes.items():
        group.add_argument(f"--cost-{key}", metavar="X", type=number, help=f"the cost of a {outcome}")
    group.add_argument("--amount", metavar="COLUMN", help="a miss costs its row's amount")
    group.add_argument("--currency", metavar="SIGN", help="such as € or CHF")
    group.add_argument("--current-threshold", metavar="T", type=number, help="today's, to state the saving against")

    group = parser.add_argument_group("limits", "Any number of them.")
    _limits(group)
    group.add_argument("--budget", metavar="N", type=number, help="flag at most this many; below 1, this share")
    group.add_argument("--confidence", metavar="C", type=number, help="guarantee the floors on new data, such as 0.95")
    group.add_argument("--review", action="store_true", help="pass, review or flag; a budget is then of reviews")
    group = parser.add_argument_group("production")
    group.add_argument("--prevalence", metavar="SHARE", type=number, help="the share of positives in production")
    group.add_argument("--volume", metavar="N", type=number, help="cases a day in production; a budget is then a day's")


def _policy_commands(command: Callable[..., Parser]) -> None:
    apply = command("apply", "decide on new rows, which need no labels", files=None)
    export = command("export", "print a policy as SQL or Python", files=None)
    for subparser in (apply, export):
        subparser.add_argument("policy", metavar="POLICY")
        subparser.add_argument("--score", metavar="COLUMN", dest="scores", help="the scores, if they have a new name")
    apply.add_argument("data", metavar="FILE", nargs="+")
    apply.add_argument("-o", "--output", metavar="FILE", required=True, help="CSV, or Parquet by its ending")
    apply.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    export.add_argument("--as", dest="language", choices=["sql", "python"], required=True)
    export.add_argument("--positive", metavar="LABEL", help="only the rule of this label")

    check = command("check", "exit with 0 if predictions pass, and with 1 if they fail", threshold=True)
    check.add_argument("--policy", metavar="FILE", help="its limits must be met at its own thresholds")
    check.add_argument("--baseline", metavar="FILE", help="the model must not be worse than this beyond chance")
    _limits(check.add_argument_group("limits"))
    _columns(check)


def _boxes(parser: Parser, *, with_truth: bool) -> None:
    if with_truth:
        parser.add_argument("--truth", metavar="FILE", help="true boxes; the files are then detections")
    parser.add_argument("--iou", type=float, help="the overlap that catches an object (default: 0.5)")
    shared = {} if with_truth else {keyword: _READING[keyword] for keyword in ("scores", "classes")}
    _reading(parser, _BOX_READING | shared, "boxes")


def _report(parser: Parser) -> None:
    group = parser.add_argument_group("the report")
    group.add_argument("--title", metavar="TEXT", help="its heading")
    group.add_argument("--author", metavar="TEXT", help="who it is from")
    group.add_argument("--logo", metavar="FILE", help="a PNG or JPEG image")
    group.add_argument("--accent", metavar="COLOUR", help="such as '#1a73b0'")
    group.add_argument("--remarks", metavar="TEXT", help="for the first page, with Markdown's headings, bold and lists")
    sections = "bands, groups, time, calibration, lift or findings; repeatable (default: bands and findings)"
    group.add_argument("--section", metavar="NAME", dest="sections", action="append", help=sections)
    group.add_argument("--item", metavar="WORD", help="what a row is, such as image")
    group.add_argument("--items", metavar="WORD", help="its plural, if that is irregular")
    group.add_argument("--event", metavar="WORDS", help="what is looked for, such as construction equipment")
    group.add_argument("--vocabulary", choices=["plain", "technical", "clinical"], help="for outcomes and metrics")
    group.add_argument(
        "--include-rows", action="store_true", help="list the most confident mistakes, with their columns"
    )


def _pixels(parser: Parser) -> None:
    parser.add_argument("--metres-per-unit", metavar="M", type=float, help="the size of a pixel")
    parser.add_argument(
        "--transform", metavar="LON,DX,0,LAT,0,DY", type=numbers, help="from pixels to degrees, in GDAL's order"
    )


def build_parser() -> tuple[Parser, list[str]]:
    parser = Parser(
        prog="cutline",
        description="How good is this model, and where do we set the threshold?",
        epilog="With no command, cutline opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"cutline {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", parser_class=Parser)

    def command(name: str, purpose: str, *, files: str | None = "+", threshold: bool = False) -> Parser:
        subparser = commands.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")
        # Listing every option here too would bury the groups below.
        subparser.usage = f"%(prog)s {'[FILE ...]' if files == '*' else 'FILE [FILE ...]'} [options]" if files else None
        if files:
            subparser.add_argument("data", metavar="FILE", nargs=files)
        if threshold:
            subparser.add_argument("--threshold", metavar="T", type=number, help="flag scores from this one on")
        if name != "serve":
            subparser.add_argument("--json", action="store_true", help="print one JSON object")
        return subparser

    serve = command("serve", "open the dashboard, on these files or on a sample", files="*")
    serve.add_argument("--port", type=int, help="default: 8501, or the next free one")
    serve.add_argument("--host", metavar="ADDRESS", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument(
        "--allow-host", metavar="NAME", action="append", help="a host name that visitors use; repeatable"
    )
    serve.add_argument("--no-browser", action="store_true", help="don't open a browser")
    _columns(serve)
    evaluate = command("evaluate", "show each model's figures", threshold=True)
    evaluate.add_argument("--intervals", action="store_true", help="show every metric, with its 95%% interval")
    evaluate.add_argument("--max-fpr", metavar="RATE", type=number, help="where partial ROC AUC ends (default: 0.1)")
    _columns(command("inspect", "find the groups of rows where a model is weak or strong", threshold=True))

    compare = command("compare", "test which model is better", threshold=True)
    compare.add_argument(
        "--match",
        choices=["threshold", "recall", "precision", "flagged", "own"],
        help="what the other models match of the first",
    )
    for subparser in (evaluate, compare):
        subparser.add_argument("--by", metavar="COLUMN", action="append", help="figures for each group; repeatable")
        subparser.add_argument(
            "--every", choices=["day", "week", "month", "quarter", "year"], help="for a column of dates"
        )
        _columns(subparser)

    choose = command("choose", "find the threshold for a goal")
    choose.add_argument("-o", "--output", metavar="FILE", help="save the best model's policy, as JSON")
    choose.add_argument("--model", metavar="NAME", help="answer for this model, and not for the best")
    _policy_commands(command)
    report = command("report", "write one HTML file with a live slider", threshold=True)
    save = command("save", "write a project, which every command takes in place of its files", threshold=True)
    _pixels(save)
    for subparser in (report, save):
        subparser.add_argument("-o", "--output", metavar="FILE", required=True)
        _report(subparser)
    for subparser in (choose, report, save):
        subparser.add_argument("--by", metavar="COLUMN", action="append", help="a threshold for each group; repeatable")
        _goals(subparser)
        _columns(subparser)
        _boxes(subparser, with_truth=True)

    summarize = command("summarize", "reduce files, folders or globs of any size to a small table")
    summarize.add_argument("-o", "--output", metavar="FILE", required=True)
    summarize.add_argument(
        "--slice", metavar="COLUMN", dest="slices", action="append", help="a column to keep; repeatable"
    )
    _columns(summarize)

    detection = command("detection", "score object detectors", files=None, threshold=True)
    detection.add_argument("truth", metavar="TRUTH")
    detection.add_argument("detections", metavar="DETECTIONS", nargs="*")
    detection.add_argument("--positive", metavar="CLASS", help="count only this class")
    _boxes(detection, with_truth=False)

    roads = command("roads", "score road networks", files=None)
    roads.add_argument("truth", metavar="TRUTH")
    roads.add_argument("proposals", metavar="PROPOSAL", nargs="*")
    _pixels(roads)
    return parser, list(commands.choices)
