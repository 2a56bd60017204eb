"""What column names and class names mean."""

import re
from collections.abc import Sequence
from itertools import pairwise


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL = _set("label labels target targets truth true actual actuals gold gt groundtruth obs observed outcome ytrue")
LOOSE_LABEL = _set("class classes y response status result reference category diagnosis real expected answer event")
PREDICTED = _set(
    "pred preds predict predicted prediction predictions yhat hat ypred estimate output guess forecast scored fitted"
)
PROBABILITY = _set("p pr prob probs proba probas probability probabilities likelihood posterior softmax phat pct")
LOGIT = _set("logit logits logodds logprob logprobs logp")
CONFIDENCE = _set("confidence conf certainty")
SCORE = PROBABILITY | LOGIT | CONFIDENCE | _set("score scores margin decision risk rating propensity similarity")
ALGORITHM = _set(
    "model baseline champion challenger clf classifier xgb xgboost lgb lgbm lightgbm catboost gbm gbdt boosting forest "
    "rf tree logreg logistic lr linear glm lasso svm svc knn bayes nb nn mlp net network cnn lstm bert resnet ensemble"
)
MODEL_COLUMN = _set("model method algorithm algo classifier estimator learner wflow experiment system config")
ID = _set("id ids uid uuid guid key index idx row rowid rownames filename file path")
FOLD = _set("fold folds resample cv cycle repeat repetition iteration seed epoch kfold")
SPLIT = _set("split set subset partition dataset phase stage")
WEIGHT = _set("weight weights count counts freq frequency n wt")
FEATURE = _set("feature feat x age amount price income year month day time date timestamp threshold rank loss error")
_ABOUT_A_SCORE = _set("error err std sd se var variance rank resid residual lower upper sigma cooksd")
TUNING = _set("mtry nrounds maxdepth eta lambda alpha gamma penalty mixture ntree trees estimators cp decay")
TRAINING = _set("train training fit")

POSITIVE_CLASS = _set(
    "true yes pos positive fraud fraudulent spam churn churned default malignant disease diseased case anomaly "
    "abnormal event sick present detected toxic defect defective attack malicious dead died ja oui si sí wahr vrai"
)
NEGATIVE_CLASS = _set(
    "0 -1 false no neg negative ham benign legit legitimate normal control healthy none absent ok other background "
    "clean alive nein non falsch faux"
)
_PAIRS = {("0", "1"), ("-1", "1"), ("f", "t"), ("n", "y"), ("n", "p"), ("-", "+")}

SAMPLE_WEIGHT = "sample_weight"
# In a summary, the highest score that was rounded down to each row's score.
HIGHEST_SCORE = "highest_score"


def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case: "predProb_1" gives pred, prob and 1."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def says(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether a word of the name, or two neighbours run together, is in the vocabulary."""
    parts = words(name)
    return not vocabulary.isdisjoint([*parts, *map("".join, pairwise(parts))])


def is_id(name: str) -> bool:
    parts = words(name)
    if not parts or says(name, SCORE | PREDICTED | LABEL | LOOSE_LABEL | FOLD | MODEL_COLUMN):
        return False
    return (
        parts[-1] in ID
        or parts[0] == "id"
        or bool(re.fullmatch("(patient|user|customer|case|image|sample)id", parts[-1]))
    )


def is_about_a_score(name: str) -> bool:
    """What tools save beside a score: its error or rank, R's leverage, and Spark's raw margins."""
    parts = words(name)
    return parts in (("hat",), ("raw", "prediction")) or not _ABOUT_A_SCORE.isdisjoint(parts[-1:])


def is_sample_weight(name: str) -> bool:
    return words(name) == words(SAMPLE_WEIGHT)


def is_model_column(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & MODEL_COLUMN) and parts <= MODEL_COLUMN | {"name", "id", "version", "type"}


def is_role(name: str) -> bool:
    """Whether the text reads like the header of a label or a score, and not like a value."""
    return len(words(name)) <= 3 and says(name, (LABEL | SCORE | PREDICTED | {"id"}) - {"true", "p"})


def usual_positive(classes: Sequence[str]) -> str | None:
    """The class that everyone would call positive, or None for a toss-up. It may be one that has no rows."""
    folded = {name.casefold(): name for name in classes}
    for negative, positive in _PAIRS:
        if folded.keys() <= {negative, positive} and (len(folded) == 2 or positive == "1"):
            return folded.get(positive, positive)
    if len(folded) == 1:
        [(key, name)] = folded.items()
        return name if key in POSITIVE_CLASS else f"not {name}" if key in NEGATIVE_CLASS else None
    if len(folded) != 2:
        return None
    lean = {name: (key in POSITIVE_CLASS) - _is_negative(key) for key, name in folded.items()}
    return max(lean, key=lean.__getitem__) if len(set(lean.values())) == 2 else None


def _is_negative(key: str) -> bool:
    return key in NEGATIVE_CLASS or bool(re.match(r"(no|not)[\W_]|non", key))
