"""How often each stated rate fails, by seeded simulation. Nothing here is timed."""

import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from mapie.risk_control import BinaryClassificationController
from scipy.special import expit, logit

import cutline
from benchmarks.timing import heading, row
from tests.claims import CLAIMS, lead_for, optimism, outcomes, sample, sizes, true_rates

RUNS = 400
_WORDS = {
    "auc": "AUC {}",
    "models": "{} models",
    "images": "patients with {} images",
    "shared": "correlation {}",
    "prevalence": "prevalence {}",
    "summarized": "summarized",
    "hard": "yes-or-no answers",
    "rows": "{} rows",
    "features": "{} features",
}


def title(setting):
    words = [f"{setting['positives']} + {setting['negatives']}"] if "positives" in setting else []
    words += [text.format(setting[key]) for key, text in _WORDS.items() if key in setting]
    weights = {
        "positives": ["positives weighted 9"],
        "uneven": ["lognormal weights"],
        "by score": ["sampled by score"],
        None: [],
    }[setting.get("weights")]
    return ", ".join(words + weights)


def measured(job):
    claim, setting = job
    found = outcomes(CLAIMS[claim][0], setting, RUNS)
    refused = found.count(None)
    return (
        claim,
        title(setting),
        "5%",
        f"{sum(map(bool, found)) / RUNS:.1%}",
        f"{refused / RUNS:.0%}" if refused else "",
    )


def unseen(setting):
    return title(setting), *(f"{error:+.3f}" for error in np.mean(outcomes(optimism, setting, RUNS // 2), axis=0))


def mapie_threshold(frame, floor, method, steps, setting):
    """It is given calibrated probabilities, which suit its even grid of thresholds."""
    lead = lead_for(setting["auc"])
    offset = np.log(setting["positives"] / setting["negatives"]) - lead**2 / 2
    controller = BinaryClassificationController(
        lambda shares: np.hstack([1 - shares, shares]),
        "precision",
        floor,
        0.95,
        list_predict_params=np.arange(1, steps) / steps,
        fwer_method=method,
    )
    with warnings.catch_warnings(action="ignore"):
        controller.calibrate(expit(lead * frame[["model_a"]].to_numpy() + offset), frame["label"].to_numpy())
    return None if controller.best_predict_param is None else (logit(controller.best_predict_param) - offset) / lead


def beside_mapie(job):
    floor, setting = job
    peers = [
        (method, steps) for method in ("bonferroni", "bonferroni_holm", "fixed_sequence") for steps in (10, 20, 100)
    ]

    def recalls(random, **setting):
        frame = sample(random, **setting)
        try:
            own = cutline.choose(frame, min_precision=floor, confidence=0.95).models[0].threshold
        except cutline.InputError:
            own = None
        thresholds = [own, *(mapie_threshold(frame, floor, *peer, setting) for peer in peers)]
        return [0 if at is None else true_rates(at, **setting)["recall"] for at in thresholds]

    own, *others = np.mean(outcomes(recalls, setting, RUNS // 8), axis=0)
    cells = [f"{peer:.2f} ({own / peer - 1:+.0%})" for peer in (max(others[:6]), max(others[6:]))]
    return title(setting), floor, f"{own:.2f}", *cells


def run(_):
    with ProcessPoolExecutor() as pool:
        heading("Stated rates", "Claim", "Setting", "Stated", "Fails", "Refused")
        for cells in pool.map(measured, [(claim, one) for claim, (_, settings) in CLAIMS.items() for one in settings]):
            row(*cells)
        heading("The winner's F1, less the truth", "Setting", "As seen", "On unseen rows")
        winners = [sizes(50, 450), sizes(50, 450, models=20), sizes(50, 450, models=20, shared=0.9)]
        for cells in pool.map(unseen, winners):
            row(*cells)
        heading(
            "True recall under a guarantee of precision",
            "Setting",
            "Floor",
            "Cutline",
            "MAPIE, Bonferroni or Holm",
            "MAPIE, fixed sequence",
        )
        floors = [
            (0.8, sizes(200, 1800, auc=0.96)),
            (0.8, sizes(150, 350, auc=0.92)),
            (0.5, sizes(200, 1800, auc=0.92)),
        ]
        for cells in pool.map(beside_mapie, floors):
            row(*cells)
