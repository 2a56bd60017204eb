"""Writes the sample files beside this script. Seeded, and needs scikit-learn: `python sample_data/make_samples.py`."""

import base64
import io
import json
import sys
import zipfile
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyproj
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

Array = NDArray[Any]


def encoded(image: Image.Image, kind: str) -> bytes:
    sink = io.BytesIO()
    image.save(sink, kind)
    return sink.getvalue()


def digits(folder: Path) -> None:
    """Real models' out-of-fold predictions. They see only four principal components, so that they make mistakes."""
    data = load_digits()
    pictures = [encoded(Image.fromarray((255 - image * 255 / 16).astype(np.uint8)), "png") for image in data.images]
    common = {"id": np.arange(1, len(pictures) + 1), "ink": data.data.sum(axis=1).astype(int)}

    def predicted(model: Any, labels: Array) -> Array:
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        pipeline = make_pipeline(PCA(4, svd_solver="full"), model)
        return np.asarray(cross_val_predict(pipeline, data.data, labels, cv=folds, method="predict_proba")).round(4)

    models = {
        "Logistic regression": LogisticRegression(max_iter=2000),
        "Random forest": RandomForestClassifier(100, max_depth=5, random_state=0),
        "Naive Bayes": GaussianNB(),
    }
    is_five = (data.target == 5).astype(int)
    scores = {name: predicted(model, is_five)[:, 1] for name, model in models.items()}
    fives = pd.DataFrame({**common, "digit": data.target, "label": is_five, **scores})
    fives["image"] = [base64.b64encode(picture).decode() for picture in pictures]
    fives.to_csv(folder / "five_detector.csv", index=False)

    # Twelve of them in order of score, such that 0.5 gives a precision of 3/4 and a recall of 3/5.
    wanted = zip(
        [0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1], [*np.linspace(0.02, 0.44, 8), 0.55, 0.65, 0.8, 0.92], strict=True
    )
    score = fives["Logistic regression"]
    row = [(score[fives["label"] == label] - near).abs().idxmin() for label, near in wanted]
    fives.assign(score=score).loc[row, ["label", "score", "image"]].to_csv(folder / "twelve_digits.csv", index=False)

    columns = {
        f"{name} {digit}": column
        for name, model in models.items()
        for digit, column in enumerate(predicted(model, data.target).T)
    }
    pd.DataFrame({**common, "label": data.target, **columns, "image": pictures}).to_parquet(
        folder / "ten_digits.parquet", compression="zstd"
    )


def pipeline_survey(folder: Path) -> None:
    """Wide net gives TP 100, FP 200, FN 0 and TN 9,700 at 0.5. Balanced has a planted weakness at dusk."""
    random = np.random.default_rng(1)
    label = random.permutation(np.arange(10_000) < 100)
    terrain = random.choice(["farmland", "forest", "scrub", "suburb"], len(label), p=[0.35, 0.3, 0.2, 0.15])
    light = random.choice(["daylight", "overcast", "dusk"], len(label), p=[0.45, 0.25, 0.3])
    difficulty = random.normal(size=len(label))

    def noise() -> Array:
        return 0.6 * difficulty + 0.8 * random.normal(size=len(label))

    wide = noise() + 0.7 * (terrain == "suburb")
    wide = 1.3 * (wide - np.sort(wide[~label])[-201:-199].mean())
    wide[label] = 0.05 + random.gamma(2, 0.6, label.sum())
    balanced = 1.4 * (noise() + label * np.where(light == "dusk", 1.9, 4.4)) - 4.1
    cautious = 1.3 * (noise() + label * 3.3) - 4.7
    scores = {"Wide net": wide, "Balanced": balanced, "Cautious": cautious}
    survey = {"id": np.arange(1, len(label) + 1), "terrain": terrain, "light": light, "label": label.astype(int)}
    survey |= {name: expit(logits).round(5) for name, logits in scores.items()}
    pd.DataFrame(survey).to_csv(folder / "pipeline_survey.csv", index=False)


def card_payments(folder: Path) -> None:
    """Two months to choose on and two to confirm on. Fraud by phone is harder to see, and so is later fraud."""
    random, size = np.random.default_rng(5), 16_000
    day = np.sort(random.integers(0, 120, size))
    channel = random.choice(["shop", "web", "app", "phone"], size, p=[0.4, 0.3, 0.2, 0.1])
    label = random.random(size) < np.where(channel == "shop", 0.025, 0.055)
    signal = label * (np.where(channel == "phone", 1.7, 2.7) - 0.002 * day) + random.normal(size=size)
    pd.DataFrame(
        {
            "id": np.arange(1, size + 1),
            "date": np.datetime64("2026-01-01") + day.astype("timedelta64[D]"),
            "split": np.where(day < 59, "validation", "test"),
            "channel": channel,
            "region": random.choice(["north", "east", "south", "west"], size),
            "amount": random.lognormal(3.6 + 0.9 * label, 1).round(2),
            "label": label.astype(int),
            "New model": expit(2.2 * signal - 5.6).round(4),
            "Old model": expit(1.5 * (signal + random.normal(0, 0.7, size)) - 4.9).round(4),
        }
    ).to_csv(folder / "card_payments.csv", index=False)


def three_models(folder: Path) -> None:
    """At 0.5, precision and recall are (0.5, 0.4), (0.7, 0.1) and (0.02, 1)."""
    random = np.random.default_rng(2)
    label = np.arange(5000) < 70
    table = {"label": label.astype(int)}
    for name, (caught, false_alarms) in {"A": (28, 28), "B": (7, 3), "C": (70, 3430)}.items():
        logits = random.normal(size=len(label))
        for rows, flagged in ((label, caught), (~label, false_alarms)):
            ranked = np.append(np.sort(logits[rows])[::-1], logits[rows].min() - 0.2)
            logits[rows] -= ranked[flagged - 1 : flagged + 1].mean()
        table[name] = (np.floor(expit(logits) * 1e4) / 1e4).round(4)
    pd.DataFrame(table).sample(frac=1, random_state=0).to_csv(folder / "models_abc.csv", index=False)


def site_photos(folder: Path) -> None:
    """Drawn aerial images with their true boxes, and two made-up detectors."""
    random = np.random.default_rng(3)
    classes = {"excavator": (222, 178, 44), "truck": (235, 235, 230), "crane": (186, 74, 52)}
    images, annotations = [], []
    with zipfile.ZipFile(folder / "site_photos.zip", "w") as archive:
        for number in range(1, 41):
            ground = random.normal(0, 9, (6, 8, 1)) + random.choice([(112, 126, 88), (150, 134, 104), (96, 116, 92)])
            image = Image.fromarray(ground.astype(np.uint8)).resize((480, 360), Image.Resampling.BICUBIC)
            pen = ImageDraw.Draw(image)
            pen.line([0, random.integers(360), 480, random.integers(360)], (128, 122, 114), 22)
            for cell in random.choice(12, random.integers(0, 7), replace=False):
                category, (width, height) = int(random.integers(3)), random.integers(26, 76, 2).tolist()
                x, y = (np.array([cell % 4, cell // 4]) * 120 + random.integers(4, 42, 2)).tolist()
                pen.rounded_rectangle([x, y, x + width, y + height], 5, list(classes.values())[category], (40, 40, 40))
                pen.rectangle([x + width / 5, y + height / 5, x + width / 2, y + height / 2], (58, 66, 76))
                box = {"bbox": [x, y, width, height], "area": width * height, "iscrowd": 0}
                annotations.append({"id": len(annotations) + 1, "image_id": number, "category_id": category + 1, **box})
            images.append({"id": number, "file_name": f"site_{number:02}.jpg", "width": 480, "height": 360})
            archive.writestr(zipfile.ZipInfo(f"site_{number:02}.jpg"), encoded(image, "jpeg"))
    categories = [{"id": place + 1, "name": name} for place, name in enumerate(classes)]
    truth = {"images": images, "categories": categories, "annotations": annotations}
    (folder / "site_truth.json").write_text(json.dumps(truth))
    for name, found, wobble, phantoms in (("eager", 0.96, 3.4, 130), ("careful", 0.8, 1.8, 35)):
        boxes = [
            (true["image_id"], true["category_id"], true["bbox"] + random.normal(0, wobble, 4), random.beta(5, 2))
            for true in annotations
            if random.random() < found
        ]
        for _ in range(phantoms):
            phantom = random.uniform((0, 0, 25, 25), (400, 280, 75, 75))
            boxes.append((int(random.integers(1, 41)), int(random.integers(1, 4)), phantom, random.beta(2, 3.5)))
        results = [
            {"image_id": image_id, "category_id": kind, "bbox": box.round(1).tolist(), "score": round(score, 3)}
            for image_id, kind, box, score in boxes
        ]
        (folder / f"{name}_detector.json").write_text(json.dumps(results))


def town_roads(folder: Path) -> None:
    """A grid of streets, one proposal that is exact but for small gaps, and one that wobbles but stays connected."""
    random = np.random.default_rng(4)
    corners = {place: np.array(place) * 110.0 + random.normal(0, 12, 2) for place in product(range(5), range(4))}
    streets = [
        np.linspace(corners[x, y], corners[other], 11)
        for x, y in corners
        for other in ((x + 1, y), (x, y + 1))
        if other in corners and random.random() < 0.92
    ]
    thin = []
    for street in streets:
        gap = random.random() < 0.4
        thin += [street[:4], np.vstack([street[4:6].mean(axis=0), street[5:]])] if gap else [street]
    shifts = {tuple(corner): random.normal(0, 1.1, 2) for corner in corners.values()}
    rough = []
    for street in streets:
        drift = np.linspace(shifts[tuple(street[0])], shifts[tuple(street[-1])], len(street))
        drift[1:-1] = random.uniform(-2.8, 2.8, (len(street) - 2, 2))
        rough.append(street + drift)
    plane = pyproj.Proj(proj="tmerc", lon_0=-30, lat_0=40, ellps="WGS84")
    for name, lines in (("town_truth", streets), ("thin_with_gaps", thin), ("rough_but_connected", rough)):
        shapes = [np.column_stack(plane(*line.T, inverse=True)).round(7).tolist() for line in lines]
        features = [
            {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": shape}}
            for shape in shapes
        ]
        (folder / f"{name}.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))


if __name__ == "__main__":
    for make in (digits, pipeline_survey, card_payments, three_models, site_photos, town_roads):
        make(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
