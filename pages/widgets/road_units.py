"""What road files can't say themselves: which is the truth, and how large a pixel is."""

from typing import Any

import streamlit as st

from cutline.cli.arguments import numbers
from cutline.errors import InputError
from cutline.formats.sources import base_name
from cutline.project.project import Collection
from pages.widgets.controls import bound


def road_units(files: Collection) -> None:
    roads = {key: upload for key, upload in files.uploads.items() if upload.kind == "roads"}
    if len(roads) < 2:
        return

    def change(**settings: Any) -> None:
        vars(files).update(settings)
        files.assemble()

    def transform(text: str) -> None:
        try:
            change(transform=numbers(text) or None)
        except ValueError:
            raise InputError("A transform is six numbers, with commas between them.") from None

    with st.container(border=True, horizontal=True):
        truth = files.truth_first(list(roads.values()))[0].key
        bound(
            st.selectbox,
            "The true roads",
            truth,
            lambda key: change(truth=key),
            "true roads",
            options=list(roads),
            format_func={key: base_name(upload.name) for key, upload in roads.items()}.__getitem__,
        )
        if not all(getattr(upload.document, "in_degrees", True) for upload in roads.values()):
            bound(
                st.number_input,
                "Metres a pixel",
                files.metres_per_unit,
                lambda scale: change(metres_per_unit=scale),
                "scale",
                min_value=0.0,
                step=0.1,
                format="%g",
            )
            order = "longitude, degrees a pixel, 0, latitude, 0, degrees a pixel"
            bound(
                st.text_input,
                "Or a transform to degrees",
                ", ".join(map(str, files.transform or ())),
                transform,
                "transform",
                placeholder=order,
                help=f"In GDAL’s order: {order} (negative).",
            )
