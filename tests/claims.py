"""Each rate that Cutline states, as a trial on data whose truth is known. A trial says whether the claim failed.

Scores are normal, with the positives' mean raised. A trial that is refused claims nothing, and gives None.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

import cutline
from cutline.analysis.comparison import Comparison, intervals_at
from cutline.analysis.decision import Decision
from cutline.analysis.evaluation import area_interval
from cutline.analysis.findings import findings
from cutline.analysis.groups import Groups
from cutline.analysis.pairwise import Pairwise
from cutline.analysis.slices import slicing_by
from cutline.analysis.trends import Trend
from cutline.core.goals import Goal, Limit
from cutline.core.metrics import METRICS
from cutline.core.production import Production
from cutline.core.stats.significance import metric_interval
from tests.reading import load


def lead_for(auc):
    return norm.ppf(auc) * 2**0.5


def sample(random, positives, negatives, auc=0.9, models=1, images=1, alike=0.7, shared=0.0, weights=None):
    """Equal models. With `images`, the sizes count patients, whose rows have the correlation `alike`.

    `shared` is the correlation between models, and `weights` is "positives" for 9 on each, "uneven", or "by score"
    for a sample of 30% of the high scores and 1% of the low.
    """
    patients = positives + negatives
    # With patients or weights the class balance varies too, which is the harder case for precision.
    places = random.integers(patients, size=patients) if images > 1 or weights else random.permutation(patients)
    labels = (places < positives).repeat(images)

    def noise():
        own = random.normal(size=len(labels))
        return (
            own if images == 1 else alike**0.5 * random.normal(size=patients).repeat(images) + (1 - alike) ** 0.5 * own
        )

    common = noise()
    frame = pd.DataFrame({"label": labels.astype(int)})
    for index in range(models):
        frame[f"model_{chr(97 + index)}"] = (
            shared**0.5 * common + (1 - shared) ** 0.5 * noise() + lead_for(auc) * labels
        )
    if images > 1:
        frame = frame.assign(image_id=np.arange(len(labels)), patient_id=np.arange(patients).repeat(images))
    if weights == "by score":
        chance = np.where(frame["model_a"] > 1.3, 0.3, 0.01)
        return frame.assign(sample_weight=1 / chance)[random.random(len(frame)) < chance]
    if weights:
        frame["sample_weight"] = (
            np.where(labels, 9, 1) if weights == "positives" else random.lognormal(size=len(labels))
        )
    return frame


def true_rates(threshold, positives, negatives, auc=0.9, weights=None, prevalence=None, **_):
    positives *= 9 if weights == "positives" else 1
    share = prevalence or positives / (positives + negatives)
    recall, alarms = norm.sf(threshold - lead_for(auc)), norm.sf(threshold)
    caught, flagged = share * recall, share * recall + (1 - share) * alarms
    return {
        "recall": recall,
        "specificity": 1 - alarms,
        "precision": caught / flagged,
        "f1": 2 * caught / (share + flagged),
    }


@cache
def true_average_precision(**setting):
    thresholds = np.linspace(-8, 12, 20_001)
    rates = true_rates(thresholds, **setting)
    return float(-np.trapezoid(rates["precision"], rates["recall"]))


def misses(interval, truth):
    return interval and not interval[0] <= truth <= interval[1]


def interval(key, random, **setting):
    at = lead_for(setting.get("auc", 0.9)) / 2
    predictions = load(sample(random, **setting))
    model = Comparison(predictions).leaderboard[0] | intervals_at(predictions.models[0], at)
    truths = {"roc_auc": setting.get("auc", 0.9), "average_precision": true_average_precision(**setting)}
    return misses(model[f"{key}_interval"], (truths | true_rates(at, **setting))[key])


def precision_gap_interval(random, **setting):
    """The second model's ROC AUC is 0.05 lower."""
    frame, auc = sample(random, models=2, **setting), setting.get("auc", 0.9)
    frame["model_b"] -= frame["label"] * (lead_for(auc) - lead_for(auc - 0.05))
    truth = true_average_precision(**setting) - true_average_precision(**setting | {"auc": auc - 0.05})
    return misses(Pairwise(*load(frame, scores=["model_a", "model_b"]).models).average_precision_interval, truth)


def shape_interval(key, random, **setting):
    lead, edges = lead_for(setting.get("auc", 0.9)), np.linspace(12, -8, 20_001)
    fpr, tpr = norm.sf(edges), norm.sf(edges - lead)
    area = np.trapezoid(tpr[fpr <= 0.1], fpr[fpr <= 0.1])
    truths = {"ks": 1 - 2 * norm.sf(lead / 2), "equal_error_rate": norm.sf(lead / 2)}
    truths["partial_roc_auc"] = (1 + (area - 0.005) / 0.095) / 2
    return misses(area_interval(load(sample(random, **setting)).models[0], key), truths[key])


def likelihood_interval(random, **setting):
    model, at = load(sample(random, **setting)).models[0], lead_for(setting.get("auc", 0.9)) / 2
    rates, metric = true_rates(at, **setting), METRICS["positive_likelihood_ratio"]
    found = metric_interval(model.sweep.at(at), metric.of, model.effective_size)
    return misses(found, rates["recall"] / (1 - rates["specificity"]))


def best_for(frame, **goal):
    result = cutline.choose(frame, **goal)
    return next(model for model in result.models if result.winner in (model.name, None))


def guarantee(key, level, random, prevalence=None, summarized=False, **setting):
    frame = sample(random, **setting)
    frame = cutline.summarize(frame) if summarized else frame
    try:
        best = Decision(
            load(frame), Goal(limits=(Limit(key, ">=", level),), confidence=0.95), Production(prevalence)
        ).choices[0]
    except cutline.InputError:
        return None
    return true_rates(best.threshold, prevalence=prevalence, **setting)[key] < level


def joint_guarantee(levels, random, review=False, **setting):
    """Several floors at once. With a recall floor among them and `review`, that one is kept by the lower edge."""
    goal = Goal(limits=tuple(Limit(key, ">=", at) for key, at in levels.items()), confidence=0.95, review=review)
    try:
        best = Decision(load(sample(random, **setting)), goal, Production()).choices[0]
    except cutline.InputError:
        return None
    edges = {key: best.review_from if review and key == "recall" else best.threshold for key in levels}
    return any(true_rates(edges[key], **setting)[key] < level for key, level in levels.items())


def win(random, hard=False, **setting):
    frame = sample(random, **{"models": 2} | setting)
    flags = {name: (frame[name] > 1).astype(int) for name in frame if hard and name.startswith("model")}
    return " wins" in Comparison(load(frame.assign(**flags))).verdict[0]


def significant(random, **setting):
    return Comparison(load(sample(random, models=2, **setting))).pairs[0].p_value < 0.05


def win_for_goal(random, **setting):
    return " wins" in cutline.choose(sample(random, **setting), min_recall=0.8).verdict


def win_on_uneven_folds(random, **setting):
    """Each model's lead moves from fold to fold, around the same mean."""
    frame = sample(random, models=2, **setting)
    frame["fold"] = np.arange(len(frame)) % 5
    for name in ("model_a", "model_b"):
        frame[name] += frame["label"] * random.normal(0, 0.4, 5)[frame["fold"]]
    return " wins" in Decision(load(frame), Goal(maximize="f1"), Production()).verdict()


def win_across_folds(random, rows, features):
    """Two regressions on equally telling features, each fitted again in five folds."""
    labels, folds = (random.random(rows) < 0.3).astype(int), KFold(5)
    frame = pd.DataFrame({"label": labels, "fold": np.arange(rows) * 5 // rows})
    for name in ("model_a", "model_b"):
        inputs = random.normal(size=(rows, features)) + 0.5 / features**0.5 * labels[:, None]
        frame[name] = cross_val_predict(LogisticRegression(), inputs, labels, cv=folds, method="predict_proba")[:, 1]
    return Comparison(load(frame)).pairs[0].p_value < 0.05


def range_in_production(random, prevalence, **setting):
    try:
        best = best_for(sample(random, **setting), min_precision=0.5, prevalence=prevalence)
    except cutline.InputError:
        return None
    return misses(best.precision_interval, true_rates(best.threshold, prevalence=prevalence, **setting)["precision"])


def daily_alarms(random, **setting):
    best = best_for(sample(random, **setting), min_recall=0.5, prevalence=0.01, volume=10_000)
    return misses(best.production.fp_interval, 9900 * (1 - true_rates(best.threshold, **setting)["specificity"]))


def reviews_on_new_rows(random, **setting):
    """The share reviewed, as a check gives it for bands that were set on other rows."""
    policy = cutline.choose(sample(random, **sizes(200, 800)), review=True, min_recall=0.9, min_precision=0.7).policy
    frame, cutoff = sample(random, **setting), policy.rule.overall
    weight = "sample_weight" if "sample_weight" in frame else None
    [model] = cutline.check(frame, policy=policy, require="reviewed_share <= 1", weight=weight).models
    upper, lower = (true_rates(at, **setting) for at in (cutoff.threshold, cutoff.review_from))
    real = setting["positives"] / (setting["positives"] + setting["negatives"])
    truth = real * (lower["recall"] - upper["recall"]) + (1 - real) * (upper["specificity"] - lower["specificity"])
    return misses(model.limits[-1].interval, truth)


def range_of_winner(random, **setting):
    best = best_for(sample(random, **setting), maximize="f1")
    return misses(best.objective_interval, true_rates(best.threshold, **setting)["f1"])


def optimism(random, **setting):
    """How far the winner's F1 is above the truth, as seen and "on unseen rows"."""
    best = best_for(sample(random, **setting), maximize="f1")
    return np.array([best.f1, best.out_of_bag.objective]) - true_rates(best.threshold, **setting)["f1"]


def finding(random, **setting):
    frame = sample(random, **setting)
    images = setting.get("images", 1)
    columns = {f"site_{name}": random.choice(list("abc"), len(frame) // images).repeat(images) for name in "xyz"}
    columns |= {
        "store": random.integers(1, 31, len(frame) // images).repeat(images),
        "amount": random.lognormal(size=len(frame)),
    }
    found = findings(load(frame.assign(**columns)).models[0], 1.0)
    return bool(found.weaknesses or found.strengths or found.base_rates)


def gap(random, **setting):
    frame, images = sample(random, **setting), setting.get("images", 1)
    [model] = load(frame.assign(site=random.choice(list("abcdef"), len(frame) // images).repeat(images))).models
    return "unlikely" in Groups(model, slicing_by(model, ["site"])).sentence(1.0)


def failed_period(random, **setting):
    """The limit is the true recall, which never changes."""
    frame = sample(random, **setting)
    [model] = load(
        frame.assign(date=np.datetime64("2026-01-01") + random.integers(0, 360, len(frame)).astype("timedelta64[D]"))
    ).models
    trend = Trend(Groups(model, slicing_by(model, ["date"], "month")), 1.0)
    return "first failed" in trend.first_failure([Limit("recall", ">=", true_rates(1.0, **setting)["recall"])])


def sizes(positives, negatives, **setting):
    return {"positives": positives, "negatives": negatives, **setting}


PATIENTS, FEW_PATIENTS = sizes(40, 60, images=30), sizes(10, 15, images=30)
WEIGHTED, UNEVEN = sizes(60, 600, weights="positives"), sizes(150, 600, weights="uneven")
BY_SCORE = sizes(800, 20_000, auc=0.95, weights="by score")
AREAS = [
    sizes(20, 200),
    sizes(10, 500, auc=0.99),
    sizes(25, 25, auc=0.99),
    sizes(200, 2000, auc=0.99),
    sizes(200, 200),
    *(WEIGHTED, UNEVEN, BY_SCORE, PATIENTS, FEW_PATIENTS),
]
AT_A_THRESHOLD = [sizes(10, 500, auc=0.99), sizes(25, 25, auc=0.99), WEIGHTED, UNEVEN, PATIENTS]
SHAPES = [sizes(20, 200), sizes(10, 500, auc=0.99), sizes(100, 100, auc=0.55), UNEVEN, PATIENTS]
# Each claim fails 5% of the time at most. Its trial, and the settings that it is tried in.
CLAIMS = {
    "ROC AUC interval": (partial(interval, "roc_auc"), AREAS),
    "AP interval": (partial(interval, "average_precision"), AREAS),
    "Interval of a gap in AP": (
        precision_gap_interval,
        [
            sizes(20, 200, shared=0.8),
            sizes(10, 500, auc=0.99),
            sizes(25, 25, auc=0.99),
            sizes(200, 2000),
            UNEVEN,
            PATIENTS,
        ],
    ),
    "Recall interval": (partial(interval, "recall"), AT_A_THRESHOLD),
    "Precision interval": (partial(interval, "precision"), AT_A_THRESHOLD),
    "Positive likelihood ratio interval": (likelihood_interval, [sizes(20, 200), UNEVEN]),
    "Partial ROC AUC interval": (partial(shape_interval, "partial_roc_auc"), SHAPES),
    "KS interval": (partial(shape_interval, "ks"), SHAPES),
    "Equal error rate interval": (partial(shape_interval, "equal_error_rate"), SHAPES),
    "Recall of 0.9 guaranteed": (
        partial(guarantee, "recall", 0.9),
        [
            sizes(100, 500),
            sizes(150, 500, models=10),
            WEIGHTED,
            UNEVEN,
            BY_SCORE,
            PATIENTS,
            PATIENTS | {"summarized": True},
        ],
    ),
    "Precision of 0.6 guaranteed": (
        partial(guarantee, "precision", 0.6),
        [sizes(200, 1800), sizes(200, 800, models=10), WEIGHTED, UNEVEN, PATIENTS, sizes(500, 2000, prevalence=0.05)],
    ),
    "Specificity of 0.9 guaranteed": (
        partial(guarantee, "specificity", 0.9),
        [sizes(50, 100), sizes(100, 200, models=10), UNEVEN, PATIENTS],
    ),
    "Recall of 0.7, precision of 0.5 and specificity of 0.85 guaranteed together": (
        partial(joint_guarantee, {"recall": 0.7, "precision": 0.5, "specificity": 0.85}),
        [sizes(400, 1200), sizes(400, 1200, models=5)],
    ),
    "Bands with recall of 0.9 and precision of 0.6 guaranteed": (
        partial(joint_guarantee, {"recall": 0.9, "precision": 0.6}, review=True),
        [sizes(200, 1800), sizes(200, 800, models=5), UNEVEN],
    ),
    "Range of reviews on new rows": (reviews_on_new_rows, [sizes(50, 450), sizes(10, 200), UNEVEN]),
    "A gap in ROC AUC": (significant, [sizes(10, 500), WEIGHTED, UNEVEN, PATIENTS, FEW_PATIENTS]),
    "A gap across five refitted folds": (
        win_across_folds,
        [{"rows": 300, "features": 20}, {"rows": 1000, "features": 5}],
    ),
    "A win": (win, [sizes(10, 200), sizes(50, 500, models=5), WEIGHTED | {"hard": True}, PATIENTS | {"hard": True}]),
    "A win for a goal": (win_for_goal, [sizes(100, 500, models=2, shared=0.5), PATIENTS | {"models": 2}]),
    "A win for a goal, on uneven folds": (win_on_uneven_folds, [sizes(1500, 3500)]),
    "F1 range of the winner": (range_of_winner, [sizes(50, 450), sizes(50, 450, models=20)]),
    "Precision range in production": (
        range_in_production,
        [sizes(500, 500, prevalence=0.002), sizes(500, 500, auc=0.99, prevalence=0.02)],
    ),
    "Range of daily false alarms": (daily_alarms, [sizes(500, 500), sizes(50, 2000)]),
    "A gap among six groups": (gap, [sizes(300, 900), UNEVEN, sizes(100, 150, images=10)]),
    "A limit failed in one of twelve months": (failed_period, [sizes(600, 900), UNEVEN]),
    "Any strength or weakness": (finding, [sizes(300, 900), UNEVEN, sizes(100, 150, images=10)]),
}


def outcomes(trial, setting, runs, seed=0):
    random = np.random.default_rng(seed)
    return [trial(random, **setting) for _ in range(runs)]
