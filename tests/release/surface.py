"""What a program can rely on, described as plain data. Run it on a release to write that release's surface.json."""

import inspect
import json
import sys
from pathlib import Path

import yaml
from helpers import sides
from hydra.utils import get_object

import dialexp
from dialexp.features import FeatureSet
from dialexp.readers import Chat, Simulated, Turns

ROOT = Path(dialexp.__file__).parents[1]
METHODS = {
    "dialexp.Result": ["load", "to_dict", "tables", "to_html", "to_markdown"],
    "dialexp.JEDI": ["fit", "transform", "get_support"],
    "dialexp.SERENA": ["fit", "transform", "get_support"],
    "dialexp.features.Features": ["from_frame"],
    "dialexp.campaign.Measure": ["statistics", "value"],
}
# Keyed by what the data holds, such as a feature or a participant, and not by the names of fields.
DATA_KEYED = {"features", "features_by_task", "skipped", "config", "texts", "findings", "jedi", "same_task"}


def keys_in(tree, prefix=""):
    for key, value in tree.items():
        if key != "defaults":
            yield prefix + key
            if isinstance(value, dict):
                yield from keys_in(value, f"{prefix}{key}.")


def targets_in(tree):
    for key, value in tree.items():
        if key == "_target_":
            yield value
        elif isinstance(value, dict):
            yield from targets_in(value)


def parameters(name):
    """Each parameter's kind and default, in order."""
    return {
        parameter.name: [
            parameter.kind.name,
            "required" if parameter.default is parameter.empty else repr(parameter.default),
        ]
        for parameter in inspect.signature(get_object(name)).parameters.values()
        if parameter.name != "_target_"
    }


def fields_in(content, prefix=""):
    """The dotted names of a result's fields, such as `gaps[].interval`."""
    if isinstance(content, list):
        return {name for item in content for name in fields_in(item, f"{prefix}[]")}
    if not isinstance(content, dict) or (prefix.rpartition(".")[2] in DATA_KEYED and prefix != ".jedi"):
        return set()
    return {
        name for key, value in content.items() for name in {f"{prefix}.{key}", *fields_in(value, f"{prefix}.{key}")}
    }


def feature_names():
    examples = ROOT / "examples"
    datasets = {
        "setB": Simulated(),
        "chat": Chat(path=[str(examples / "old.jsonl"), str(examples / "new.jsonl")], outcome="solved"),
        "turns": Turns(path=str(examples / "calls.csv")),
    }
    return {name: " ".join(FeatureSet().extract(sides(dataset)).names) for name, dataset in datasets.items()}


def with_shared(config, configs):
    """With the keys that it takes from conf/shared."""
    shared = [entry for entry in config.get("defaults", []) if str(entry).startswith("/shared/")]
    return config | {
        key: value for entry in shared for key, value in configs[f"{entry[1:].partition('@')[0]}.yaml"].items()
    }


def describe():
    configs = {
        file.relative_to(ROOT / "conf").as_posix(): yaml.safe_load(file.read_text("utf-8"))
        for file in sorted((ROOT / "conf").rglob("*.yaml"))
    }
    targets = sorted({target for config in configs.values() for target in targets_in(config)})
    functions = [f"dialexp.{name}" for name in dialexp.__all__ if name not in ("__version__", "DialexpError")]
    methods = [f"{owner}.{method}" for owner, names in METHODS.items() for method in names]
    return {
        "signatures": {name: parameters(name) for name in [*functions, *methods, *targets]},
        "config_keys": {name: " ".join(keys_in(with_shared(config, configs))) for name, config in configs.items()},
        "feature_names": feature_names(),
    }


if __name__ == "__main__":
    lines = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f" {json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in entries.items())
        + "\n}"
        for part, entries in describe().items()
    )
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
