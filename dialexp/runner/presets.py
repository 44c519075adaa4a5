"""Formats that are only a matter of field names, and so only a file in conf/dataset."""

from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import yaml

from dialexp.errors import DialexpError
from dialexp.io.json_records import JSON_ENDINGS, at, first_documents, lists_in
from dialexp.io.options import ReadOptions
from dialexp.io.paths import expand
from dialexp.io.sources import sources
from dialexp.io.tables import holds_json
from dialexp.runner.command import CONF
from dialexp.settings import AutoSettings, as_list

Settings = TypeVar("Settings")
FILES_LOOKED_AT = 3


def with_preset(dataset: Settings) -> Settings:
    """For `dataset=auto`, with the keys of the file whose `answer` the logs have. Keys that are set stay."""
    if not isinstance(dataset, AutoSettings) or dataset.answer or dataset.messages:
        return dataset
    first = _first_records(dataset)
    for file in sorted((CONF / "dataset").glob("*.yaml")):
        if "\nanswer:" in (text := file.read_text("utf-8")):
            keys = {key: value for key, value in yaml.safe_load(text).items() if key not in ("defaults", "_target_")}
            if any(at(record, keys["answer"]) is not None for record in first):
                return replace(dataset, **{key: value for key, value in keys.items() if getattr(dataset, key) is None})
    return dataset


def _first_records(dataset: AutoSettings) -> list[Any]:
    """That of each of the first files, and the first in each list that it holds."""
    found, options = [], ReadOptions(True, dataset.encoding)
    with (
        suppress(DialexpError, OSError),  # the reader will say what is wrong
        closing(sources(expand(as_list(dataset.path)[0], "dataset.path")[0], JSON_ENDINGS)) as files,
    ):
        for source in filter(holds_json, islice(files, FILES_LOOKED_AT)):
            for _, value in first_documents(source, options):
                found += [*as_list(value)[:1], *(items[0] for _, items in lists_in(value))]
    return found
