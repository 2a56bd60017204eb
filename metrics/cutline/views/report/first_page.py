"""The report's first page, which stands alone: what to do, what that gives and costs, and whether it held."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from cutline.analysis.answers import savings
from cutline.analysis.choosing import Choice, cutoff_of
from cutline.analysis.comparison import Comparison
from cutline.analysis.counting import Counter
from cutline.analysis.decision import Decision
from cutline.analysis.goal_sentences import describe, in_sentence, on_scaling
from cutline.analysis.overview import Overview
from cutline.analysis.projection import Projector
from cutline.analysis.trial import Trial
from cutline.analysis.trial_sentences import confirmation
from cutline.core.metrics import MAIN_AREAS, METRICS, Counts
from cutline.core.production import Production
from cutline.core.stats.significance import metric_interval
from cutline.policy.rule import Rule
from cutline.views.headline import Bar, BigFigure, all_counts, big_figures, of_labels, outcome_bars
from cutline.views.report.brief import Brief
from cutline.views.words import Words
from cutline.wording import count, exact, figure, joined, listing, money, percent, plural, quoted, span

_NO_TEST = "It has not been confirmed on separate test rows."
_FLATTERED = " These figures are of the rows that chose the thresholds, so expect worse on new ones."


@dataclass(frozen=True)
class FirstPage:
    recommendation: str
    goal: str
    figures: list[BigFigure]
    price: list[str]
    held: str
    # The kind of paragraph that `held` stands in.
    held_style: Literal["done", "problem", "aside", "note"]
    bars: list[Bar]
    words: Words


def _held_style(test: Trial | None) -> Literal["done", "problem", "aside", "note"]:
    return "aside" if test is None else "note" if not test.checks else "done" if test.held else "problem"


def _price(counts: Counts, production: Production, words: Words) -> str:
    missed, reviews, alarms = map(production.written, (counts.kept.fn, counts.reviewed.flagged, counts.fp))
    parts = [
        plural(missed, "miss", "misses") if words.vocabulary == "plain" else plural(missed, "false negative"),
        *[plural(reviews, "review")] * bool(reviews),
        plural(alarms, "false alarm"),
    ]
    return f"The price is {joined(parts)}{production.period}."


def _for_segments(brief: Brief, fit: Trial, test: Trial | None) -> FirstPage:
    """The first page for a rule in which each label or each group has a threshold of its own."""
    counts, is_by_label = all_counts(fit), bool(fit.rule.labels)
    words = of_labels(brief.words) if is_by_label else brief.words
    costs = fit.goal.costs if fit.goal and not is_by_label else None
    edges = [segment.cutoff.threshold for segment in fit.segments]
    goal = f"The goal is to {describe(fit.goal, fit.production)}." if fit.goal else "They were not derived from a goal."
    return FirstPage(
        f"Use {quoted(fit.model.name)} with a threshold for each {'label' if is_by_label else listing(fit.rule.by)}.",
        f"{goal} The thresholds run from {span((min(edges), max(edges)), exact)}, and are listed after this page."
        + " The figures add up all the labels, so a row counts once for each." * is_by_label,
        big_figures(counts, fit.production, costs, words),
        list(filter(None, [_price(counts, fit.production, words), on_scaling(fit.production)])),
        confirmation(test) if test and test.goal else _NO_TEST + _FLATTERED * bool(fit.goal),
        _held_style(test),
        outcome_bars(counts, fit.production, words),
        words,
    )


def _for_classes(overview: Overview, words: Words) -> FirstPage:
    figures, wrong, accuracy = overview.figures, overview.total * (1 - overview.accuracy), METRICS["accuracy"]
    worst, size = min((one for one in figures.classes if one.support), key=lambda one: one.recall), len(figures.classes)
    usual = [
        f"The commonest is {quoted(one.truth)} taken for {quoted(one.predicted)}." for one in figures.most_confused
    ]
    parts = [
        ("tp", f"Right: {count(overview.total - wrong)}", overview.accuracy),
        ("fn", f"Wrong: {count(wrong)}", 1 - overview.accuracy),
    ]
    return FirstPage(
        f"Use {quoted(figures.name)}, and take the class that it scores highest.",
        f"There are {size:,} classes, and none has a threshold of its own.",
        [
            BigFigure("Accuracy", percent(figures.accuracy), f"of all {words.items} get the right class"),
            BigFigure("Macro F1", percent(figures.macro_f1), "counts each class alike"),
            BigFigure("Hardest class", percent(worst.recall), f"of {quoted(worst.name, 40)} is found"),
        ],
        [f"The price is {plural(round(wrong, 2), 'mistake')}.", *usual[:1]],
        f"By chance alone, accuracy could be {accuracy.span(figures.accuracy_interval)} (95% interval).",
        "note",
        [Bar(f"All {words.items}: {count(overview.total)}", parts)],
        words,
    )


def _unconfirmed(brief: Brief, decision: Decision | None, choice: Choice | None, counts: Counts) -> str:
    if decision and choice and (unseen := decision.evidence(choice).out_of_bag):
        figures = f"a recall of about {percent(unseen.recall)} and a precision of about {percent(unseen.precision)}"
        return f"{_NO_TEST} On new rows, expect its flags to have {figures}."
    rule = Rule(direction=brief.focus.direction, overall=cutoff_of(brief.focus, *brief.edges))
    if decision and (test := Trial(brief.focus, rule, None, brief.production).on(decision.test)):
        return confirmation(test)
    recall = METRICS["recall"]
    ends = metric_interval(counts.kept, recall.of, brief.focus.effective_size)
    chance = f" By chance alone, recall could be {recall.span(ends)} (95% interval)." if ends else ""
    return f"With no goal, there is no limit to confirm on test rows.{chance}"


def _on_leader(brief: Brief, comparison: Comparison) -> str:
    """A reader of page one alone must know that another model ranks above this one."""
    best, model = comparison.ranked[0], brief.focus
    if best is model or brief.whole or brief.all_classes:
        return ""
    if comparison.decision and brief.goal:
        return f"{quoted(best.name)} ranks higher for the goal."
    area = MAIN_AREAS["roc_auc" if comparison.by_auc else "average_precision"]
    theirs, own = (comparison.judged[one].area(area.key) for one in (best, model))
    return f"{quoted(best.name)} has a higher {in_sentence(area.name)}: {figure(theirs)} against {figure(own)}." * (
        theirs > own
    )


def first_page(brief: Brief, comparison: Comparison) -> FirstPage:
    page = _page(brief, comparison.decision)
    goal = " ".join(filter(None, [page.goal, _on_leader(brief, comparison), comparison.shared.note]))
    # It gives names whole, since it must stand alone.
    return replace(page, goal=goal, words=replace(page.words, models=()))


def _page(brief: Brief, decision: Decision | None) -> FirstPage:
    if brief.whole:
        return _for_segments(brief, *brief.whole)
    if brief.all_classes:
        return _for_classes(brief.all_classes, brief.words)
    model, goal = brief.focus, brief.goal
    production = brief.production if model.sweep.has_true_negatives else Production()
    choice, projector = decision.choice_for(model) if decision and goal else None, Projector(model, production, goal)
    counts, cutoff = Counter(model, brief.costs).at(*brief.edges), cutoff_of(model, *brief.edges)
    expected = projector(counts)
    rule = "" if model.hard else f", and flag scores of {exact(cutoff.threshold)} {model.flag_rule}"
    band = "" if cutoff.review_from is None else f" Review the others of {exact(cutoff.review_from)} {model.flag_rule}."
    price = [_price(expected, production, brief.words)]
    if brief.costs and not math.isnan(cost := brief.costs.of(expected)):
        price.append(f"That costs {money(cost, brief.costs.currency)}{production.period}.")
    price += savings(choice, decision.predictions.part) if decision and choice else []
    price += [on_scaling(production)] if production else []
    price += ["The file has few false alarms, so they are taken at their upper bound."] * projector.uses_bound(counts)
    test = decision.trials(choice)[1] if decision and choice else None
    return FirstPage(
        f"Use {quoted(model.name)}{rule}.{band}",
        f"The goal is to {describe(goal, production)}."
        if goal
        else "The threshold was not derived from a stated goal.",
        big_figures(expected, production, brief.costs, brief.words),
        price,
        (decision and choice and decision.confirmation(choice)) or _unconfirmed(brief, decision, choice, counts),
        _held_style(test),
        outcome_bars(expected, production, brief.words),
        brief.words,
    )
