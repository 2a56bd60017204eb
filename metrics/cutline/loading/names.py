"""What the names of columns, files and classes mean. Only the rules read these lists: building never does."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from cutline.data.schema import TEST, TRAIN, VALIDATION
from cutline.data.table import stem


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRUTH = _set(
    "truth true actual actuals gold gt groundtruth ground obs observed ytrue wahrheit tatsachlich reel verdadero факт"
)
LABEL = TRUTH | _set("label labels target targets outcome etiqueta rotulo cible ziel zielvariable objetivo alvo")
LOOSE_LABEL = _set(
    "class classes y response status result reference category diagnosis real expected answer event solution "
    "classe clase klasse diagnose diagnostico resultado sentiment"
)
# Words that add nothing to the name of a label.
FILLER = _set(
    "y is has was flag test val valid validation dev oof id idx index name value values binary class text "
    "numeric num str code encoded"
)
PREDICTED = _set(
    "pred preds predict predicted prediction predictions yhat hat estimate output outputs guess forecast scored fitted "
    "assigned oof vorhersage prognose prediccion predicho predicao previsao previsto predit predite pgr mostlikely "
    "прогноз"
)
PROBABILITY = _set(
    "p pr prob probs proba probas probability probabilities likelihood posterior softmax sigmoid phat "
    "wahrscheinlichkeit probabilite probabilidad probabilidade probabilita вероятность xg"
)
LOGIT = _set("logit logits logodds logprob logprobs logp")
CONFIDENCE = _set("confidence confidences conf certainty confianza konfidenz confiance")
SCORE = _set("score scores scorecard decision propensity pd puntuacion puntaje")
# A feature is named so as often as a score is.
LOOSE_SCORE = _set("risk rating margin similarity distance")
OUTPUT = PREDICTED | PROBABILITY | LOGIT | CONFIDENCE | SCORE
ALGORITHM = _set(
    "model modelo modele modell baseline champion challenger ours finetuned clf classifier xgb xgboost lgb lgbm "
    "lightgbm catboost gbm gbdt gbt hgb adaboost boosting forest rf tree dt logreg logistic lr linear glm glmnet gam "
    "lasso ridge elasticnet svm svc knn lda bayes nb nn mlp ann dnn neural cnn rnn lstm gru bert roberta deberta "
    "distilbert transformer resnet densenet efficientnet vgg vit tabnet ensemble stacking automl llm gpt llama claude "
    "gemini gemma mistral qwen deepseek ai maxent brt bart nnet ranger rpart cart ctree qda extratrees tabpfn yolo "
    "unet inception mobilenet convnext"
)
# These name a model only where nothing else stands beside them but a word for a score: "new_prob", and not "is_new".
MODEL_TITLE = _set(
    "v base mine proposed candidate incumbent legacy new old current prod production teacher student tuned calibrated "
    "uncalibrated blend stack judge random dummy noise chance coin naive constant weak strong good bad poor better "
    "worse best reversed flipped"
)
FEATURE = _set(
    "feature feat x age amount price income salary year month day time date timestamp threshold cutoff rank loss "
    "rate ratio share fraction frac pct percent percentage percentile avg average mean median min max sum total count "
    "num index norm normalized scaled utilization utilisation weight height width length size tenure duration lat lon "
    "latitude longitude balance cost pc emb embedding entropy shap latency value credit"
)
_ABOUT_A_SCORE = _set(
    "error err std sd se var variance rank resid residual lower upper sigma cooksd threshold loss entropy uncertainty "
    "decile percentile bin bucket band time ms correct"
)
MODEL_COLUMN = _set("model modelo modele modell algorithm algo classifier estimator learner wflow config")
LOOSE_MODEL_COLUMN = _set("method system experiment run variant arm checkpoint")
ID = _set("id ids uid uuid guid key index idx row rowid rownames rowindex filename file path identifier")
# What a row, or a group of rows, can be.
ENTITY = _set(
    "patient subject participant person customer client user account member case sample image img doc document "
    "instance item record transaction order loan name"
)
PERSON = _set(
    "patient subject participant person customer client user account member student employee speaker author donor "
    "applicant borrower pat subj mrn pt ptid pid eid subjid usubjid"
)
# What several rows can come from, so that they are not independent.
UNIT = PERSON | _set(
    "case study exam scan slide video recording session household family animal lesion cluster group groups "
    "doc document"
)
_ROLES = _set(
    "gp rn dr pcp referrer prescriber "
    "doctor physician clinician surgeon nurse radiologist reader rater reviewer annotator moderator agent operator "
    "owner manager officer driver teacher player seller buyer holder contact sender recipient who staff worker "
    "cardholder technician provider attending inspector analyst rep representative assignee advisor adviser consultant "
    "underwriter adjuster therapist engineer supervisor cashier caller guest tenant candidate labeler labeller"
)
_PERSONAL = _set(
    "name surname firstname lastname username login email mail phone mobile address street zip postcode postal ssn nhs "
    "passport iban card ip dob birth birthday birthdate mrn nom nombre nome vorname nachname"
)
# Two of these among a column's values make it a list of people.
COMMON_NAMES = _set(
    "smith jones williams johnson davies davis wilson taylor evans thomas roberts miller moore anderson jackson "
    "harris martin thompson clark lewis robinson walker allen wright scott adams murphy kelly garcia rodriguez "
    "martinez lopez hernandez gonzalez perez sanchez silva santos müller schmidt schneider rossi dubois ivanov "
    "nguyen tran kim lee chen wang li zhang liu singh kumar patel shah khan ali ahmed cohen sato suzuki james john "
    "robert michael david william richard daniel paul peter mary maria anna sarah emma alice bob carol susan linda "
    "laura lisa jennifer mohammed "
)
# Titles under which two capitalised words are no person's name.
NOT_PEOPLE = _set(
    "region country state city town county province continent area zone site location branch store hospital type "
    "category class kind segment group channel product plan tier department industry sector status method source "
    "language race ethnicity education occupation purpose reason device model brand species terrain camera "
    "sensor machine "
    "scanner clinic school"
)
FOLD = _set("fold folds resample cv cycle repeat repetition rep kfold")
RERUN = _set("iteration iter seed epoch")
SPLIT = _set("split partition partind")
LOOSE_SPLIT = SPLIT | _set("set subset dataset phase stage cohort sample")
# Columns in which one case comes back without that being another run.
OCCASION = _set("date time timestamp month week day year quarter period visit wave session view side eye slice frame")
COUNT = _set("count counts freq frequency n cases total num number rows tally")
SETTING = _set("lr learning alpha beta gamma lambda eta c k depth mtry trees estimators penalty decay dropout step")
WEIGHT = _set("weight weights wt")

_PARTS = {
    TRAIN: _set("train training trn fit derivation discovery insample"),
    VALIDATION: _set("val valid validation validate dev development tune tuning calib calibration"),
    TEST: _set("test testing tst holdout heldout outofsample eval evaluation oot external"),
}
_SHORT_PARTS = {"tr": TRAIN, "va": VALIDATION, "te": TEST}
POSITIVE_CLASS = _set(
    "true yes pos positive fraud fraudulent spam churn churned default defaulted malignant disease diseased case "
    "anomaly anomalous abnormal event sick present detected toxic defect defective attack malicious malware phishing "
    "dead died death deceased tumor tumour cancer pathogenic fake failure faulty unsafe harmful hate offensive "
    "ja oui si sim wahr vrai fraude betrug positivo positif positiv"
)
NEGATIVE_CLASS = _set(
    "0 -1 false no neg negative ham benign legit legitimate genuine normal control healthy none absent ok other "
    "background clean alive safe compliant inactive nein non nao falsch faux negativo negatif negativ"
)
OUTCOME = POSITIVE_CLASS | _set("survived exited attrition converted clicked readmitted purchased subscribed")
_PAIRS = {("b", "m"), ("0", "1"), ("-1", "1"), ("f", "t"), ("n", "y"), ("n", "p"), ("-", "+")}
NEGATION = _set("no not non")
# These stand for the two classes of any yes-or-no label.
ANY_POSITIVE, ANY_NEGATIVE = _set("pos positive yes true"), _set("neg negative no false")
# What people write where a label is not known. The first are never a class.
_NO_LABEL = re.compile(r"(\d+:)?\?+|-100|-999+|-+|\.")
_UNKNOWN_CODES = ("-1", "-9", "-99", "9", "99", "255", "999")
_UNKNOWN_LABEL = _set("unknown unk unlabeled unlabelled unlabel pending missing tbd ignore ignored unreviewed")


# Chinese and Japanese put no spaces between words.
_UNSPACED = {
    "true": "真实|真實|实际|實際|正解",
    "label": "标签|標籤|ラベル",
    "predicted": "预测|預測|予測",
    "probability": "概率|機率|確率",
    "confidence": "置信度|信頼度",
    "score": "得分|分数|スコア",
}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case and without accents: "predProb_1" and "predprob1" give pred, prob and 1."""
    for word, pattern in () if name.isascii() else _UNSPACED.items():
        name = re.sub(pattern, f" {word} ", name)
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).casefold()
    spaced = re.sub(r"(?<=[a-z])(?=(scores?|prob[as]?|preds?|label)(?![a-z]))", " ", spaced)
    spaced = re.sub(rf"\b({'|'.join(ENTITY)})id\b", r"\1 id", spaced)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced))


def says(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether a word of the name, or two neighbours run together, is in the vocabulary."""
    parts = words(name)
    return not vocabulary.isdisjoint([*parts, *map("".join, pairwise(parts))])


def says_only(name: str, vocabulary: frozenset[str], besides: frozenset[str] = FILLER) -> bool:
    return says(name, vocabulary) and all(word in vocabulary or word in besides for word in words(name))


def is_model_name(name: str) -> bool:
    titles = [word for word in words(name) if word not in OUTPUT and not word.isdigit()]
    return says(name, ALGORITHM) or (bool(titles) and MODEL_TITLE.issuperset(titles))


def subject(name: str) -> frozenset[str]:
    """The words that say what a column is about: "late" for both "is_late" and "proba_late"."""
    return frozenset(words(name)) - FILLER - LABEL - OUTPUT or frozenset(words(name)) - OUTPUT - {"y"}


def is_id(name: str) -> bool:
    parts = words(name)
    if not parts or says(name, OUTPUT | LABEL | LOOSE_LABEL - {"reference"} | FOLD | MODEL_COLUMN | {"run"}):
        return False
    return parts[-1] in ID or parts[0] == "id" or (says(name, ENTITY) and parts[-1] in ("no", "nr", "number", "num"))


def is_unit(name: str) -> bool:
    """Such as "patient", "case_id" and "subject_no", though not "patient_age"."""
    return says_only(name, UNIT, ID | _set("no nr nbr num number code name hash"))


def is_personal(name: str) -> bool:
    """Whether a value of such a column could point to a person, as one of "patient_age" or "user_type" can't."""
    parts = [word for word in words(name) if word not in ID | _set("no nr nbr num number code hash ref")]
    return says(name, _PERSONAL) or not (PERSON | _ROLES).isdisjoint(parts[-1:]) or parts[-1:] in (["by"], ["to"])


def is_about_a_score(name: str) -> bool:
    """What tools save beside a score: its error or rank, R's leverage, and Spark's and Weka's margins."""
    parts = words(name)
    is_named = parts in (("hat",), ("raw", "prediction"), ("prediction", "margin"), ("p", "value"), ("z", "score"))
    return is_named or not _ABOUT_A_SCORE.isdisjoint(parts[-1:])


def part_named(name: str) -> str | None:
    """Whether the name says training, validation or test, and only one of them."""
    joined = "".join(words(name))
    name = _SHORT_PARTS.get(joined) or f"{name} {joined} {re.sub('(?i)(set|data)s?', ' ', name)}"
    found = [part for part, vocabulary in _PARTS.items() if says(name, vocabulary)]
    return found[0] if len(found) == 1 else None


def without_part(name: str) -> str:
    """A file's name less the word that says which rows it holds."""
    every = "|".join(word for vocabulary in _PARTS.values() for word in vocabulary)
    return re.sub(rf"(?i)[\W_]*(?<![a-z])({every})(_?set)?(?![a-z])", "", name).strip("_-. ") or name


def part_of_path(path: str) -> str | None:
    """By the file's name, or else by its folder's."""
    return part_named(stem(path)) or part_named(PurePath(path).parent.name)


def is_labels_file(title: str) -> bool:
    return not says(title, OUTPUT) and (says(title, LABEL | {"solution", "annotations"}) or says_only(title, _set("y")))


def is_never_a_class(name: str) -> bool:
    return _NO_LABEL.fullmatch(name) is not None


def no_label_marks(classes: Sequence[str]) -> list[str]:
    """The values that say that a row's label is not known."""
    marks = [name for name in classes if is_never_a_class(name) or name.casefold() in _UNKNOWN_LABEL]
    rest = set(classes) - {*marks, *_UNKNOWN_CODES}
    if {"0", "1"} <= rest and all(name.isdigit() for name in rest):
        # A code such as 9 is a mark only where it stands apart from the classes.
        marks += [code for code in _UNKNOWN_CODES if code in classes and not 0 < int(code) <= 2 * len(rest)]
    # Beside one other value, such a mark is the negative class, as in "-" and "+".
    return marks if len(classes) - len(marks) > 1 or all("?" in mark or mark == "-100" for mark in marks) else []


def usual_positive(classes: Sequence[str]) -> str | None:
    """The class that everyone would call positive, or None for a toss-up. It may be one that has no rows."""
    # Weka numbers its classes, as in "1:yes".
    bare = {re.sub(r"^\d+:(?=.)", "", name): name for name in classes}
    folded = {
        " ".join(words(key)) if key[:1].isalpha() and key[-1].isalpha() else key: name for key, name in bare.items()
    }
    for negative, positive in _PAIRS:
        if folded.keys() <= {negative, positive} and (len(folded) == 2 or positive == "1"):
            return folded.get(positive, positive)
    if len(folded) == 1:
        [(key, name)] = folded.items()
        return name if key in POSITIVE_CLASS else f"not {name}" if key in NEGATIVE_CLASS else None
    if len(folded) != 2:
        return None
    polarity = {name: _polarity(key) for key, name in folded.items()}
    return max(polarity, key=polarity.__getitem__) if len(set(polarity.values())) == 2 else None


def are_opposites(first: str, second: str) -> bool:
    """Whether each name by itself says which of the two classes it is."""
    return _polarity(" ".join(words(first)) or first) * _polarity(" ".join(words(second)) or second) < 0


def _polarity(key: str) -> int:
    """1 for a class that is usually the one to catch, -1 for the other kind, and 0 where its name doesn't say."""
    if key in POSITIVE_CLASS or key in NEGATIVE_CLASS:
        return 1 if key in POSITIVE_CLASS else -1
    if negated := re.fullmatch(r"(?:no |not ?|non ?)(.+)", key):
        return -_polarity(negated[1])
    # Such as "tested positive", "HER2+" and ">50K".
    is_high = key.endswith((" positive", " pos", "+")) or key.startswith(">")
    return is_high - (key.endswith((" negative", " neg", "-")) or key.startswith("<"))
