"""The loader as the public functions call it, for tests that look at the models themselves."""

from cutline.data.options import Options
from cutline.loading.inputs import load_or_ask, open_files


def loaded(data, labels=None, test=None, sheet=None, **options):
    return load_or_ask(open_files(data, Options(box=()).updated(options), labels=labels, test=test, sheet=sheet))


def load(data, on=None, **options):
    return loaded(data, **options).predictions(on)


def schema(data, **options):
    [reading] = loaded(data, **options).readings.values()
    return reading.schema


def said(predictions):
    return " ".join(map(str, predictions.notes))
