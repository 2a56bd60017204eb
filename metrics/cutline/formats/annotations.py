"""Boxes as labelling tools and detectors save them: COCO JSON, Pascal VOC XML, and a text file for each image."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from cutline.data.table import Picture, Table, base_name, stem
from cutline.errors import InputError, blaming
from cutline.formats.delimited import as_utf8
from cutline.formats.records import read_frame
from cutline.formats.sources import Source

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_TEXT_BOX = re.compile(r"\s*(\S+(?: +[^\s\d.+-]\S*)*)((?:[ \t]+[-+]?[\d.]+(?:[eE][-+]?\d+)?){4,5})\s*")
_CLASS_LISTS = re.compile(r"(?i)(classes|labels|names|predefined_classes)\.txt|.*\.(names|labels|ya?ml)")


def read_coco(name: str, document: Any) -> Table:
    """A dataset with annotations, and perhaps images and categories, or a list of results."""
    document = {"annotations": document} if isinstance(document, list) else document
    try:
        records = document["annotations"]
        keys = ["image_id", "category_id", "bbox"]
        keys += [key for key in ("score", "area", "iscrowd") if any(key in record for record in records)]
        table = read_frame(name, {key: [record.get(key) for record in records] for key in keys})
        images = {
            str(image["id"]): Picture(
                str(image.get("file_name", "")), float(image.get("width") or 0), float(image.get("height") or 0)
            )
            for image in document.get("images", [])
        }
        names = {str(entry["id"]): str(entry.get("name", entry["id"])) for entry in document.get("categories", [])}
    except KeyError, TypeError, AttributeError, ValueError:
        cause = "It is not COCO JSON: each image, category and annotation must be a record with its ids."
        raise InputError(cause) from None
    return replace(table, images=images or None, class_names=names)


def is_voc(source: Source) -> bool:
    return re.match(rb"(?s)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<annotation\b", source.data) is not None


def read_voc(name: str, sources: Sequence[Source]) -> Table:
    """An image is known by the name of its XML file, since the `filename` inside is often out of date."""
    records, images = [], {}
    for source in sources:
        with blaming(source.name):
            try:
                root = ElementTree.fromstring(source.data)
                size = [float(root.findtext(f"size/{side}") or 0) for side in ("width", "height")]
            except (ElementTree.ParseError, ValueError, LookupError) as error:
                raise InputError(f"It is not valid Pascal VOC XML: {str(error)[:120]}.") from None
        images[stem(source.name)] = Picture(root.findtext("filename") or "", *size)
        for item in root.findall("object"):
            corners = [item.findtext(f"bndbox/{corner}") for corner in _CORNERS]
            score = item.findtext("score") or item.findtext("confidence")
            records.append([stem(source.name), item.findtext("name"), *corners, score])
    headers = ["image", "class", *_CORNERS, *(["score"] if any(record[-1] for record in records) else [])]
    return replace(_table(name, headers, records), images=images)


def is_class_list(source: Source) -> bool:
    return _CLASS_LISTS.fullmatch(base_name(source.name)) is not None


def is_box_text(source: Source) -> bool:
    lines = source.data[:4096].decode("utf-8-sig", errors="replace").strip().splitlines()
    return source.name.lower().endswith(".txt") and all(map(_TEXT_BOX.fullmatch, lines[:1]))


def read_box_texts(name: str, sources: Sequence[Source], class_names: Mapping[str, str]) -> Table:
    """Each line is a class and four or five numbers. An empty file is an image with no boxes."""
    records: list[list[str | None]] = []
    for source in sources:
        with blaming(source.name):
            lines = [line for line in as_utf8(source.data).decode().splitlines() if line.strip()]
            records += [] if lines else [[stem(source.name)]]
            for line in lines:
                if not (match := _TEXT_BOX.fullmatch(line)):
                    raise InputError("Each line must be a class and four numbers, with perhaps a confidence.")
                records.append([stem(source.name), match[1], *match[2].split()])
    width = max(6, *map(len, records))
    table = _table(name, ["image", "class", *(f"number {index}" for index in range(1, width - 1))], records)
    return replace(table, class_names=class_names)


def read_class_list(source: Source) -> dict[str, str]:
    """YOLO's class names, by number: one a line, or under `names` in YAML."""
    names: Any = [line.strip() for line in as_utf8(source.data).decode().splitlines() if line.strip()]
    if source.name.lower().endswith((".yaml", ".yml")):
        import yaml

        try:
            names = yaml.safe_load(source.data)["names"]
        except yaml.YAMLError, RecursionError, ValueError, LookupError, TypeError:
            return {}
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
    return {str(number): str(name) for number, name in pairs if isinstance(name, str | int)}


def _table(name: str, headers: list[str], records: list[list[Any]]) -> Table:
    padded = [record + [None] * (len(headers) - len(record)) for record in records]
    return read_frame(name, {header: [record[index] for record in padded] for index, header in enumerate(headers)})
