"""Finds what is wrong with a config, and says it in a line or two."""

import re
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException, ValidationError

from dialexp.errors import DialexpError, suggestion
from dialexp.io.paths import expand
from dialexp.runner.hydra_internals import ConfigLoader, as_if_running

FILE_KEYS = ("dataset.path", "dataset.join", "task.gold", "task.submissions", "task.items", "task.annotations")
TYPE_WORDS = {"Integer": "a whole number", "Float": "a number", "bool": "true or false", "string": "one text"}


def check(config: DictConfig) -> None:
    """Keys that `+` forced past the schema, values out of range, and missing files."""
    try:
        if missing := min(OmegaConf.missing_keys(config), default=None):
            raise DialexpError(f"{missing} is not set. Add {missing}=VALUE.")
        _check_node(config, "")
        for key in FILE_KEYS:
            owner = OmegaConf.select(config, key.partition(".")[0])
            value = plain(OmegaConf.select(config, key))
            if (
                owner is not None
                and is_dataclass(OmegaConf.get_type(owner))
                and not re.search(r"://|\barn:|\w\w:\d", str(value))
            ):
                expand(value, key)
    except OmegaConfBaseException as error:
        raise DialexpError(f"{error.full_key or 'A setting'} is not valid: {_first_line(error)}. Correct it.") from None


def check_composed(config: DictConfig) -> None:
    """`check`, for a config that still has its `hydra` node, to which settings may refer."""
    settings = config.copy()
    with open_dict(settings):
        del settings["hydra"]
    with as_if_running(config):
        check(settings)


def plain(node: Any) -> Any:
    """A config node as dictionaries and lists, with its interpolations resolved."""
    return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node


def is_borrowed(node: DictConfig) -> bool:
    """Whether its `_target_` is another library's, whose keys only that library knows."""
    return str(node.get("_target_")).startswith(("sklearn.", "numpy.", "scipy."))


def _check_node(node: DictConfig, prefix: str) -> None:
    kind = OmegaConf.get_type(node)
    if is_dataclass(kind) and isinstance(kind, type) and not is_borrowed(node):
        known = [field.name for field in fields(kind)]
        for key in node:
            if key not in known:
                raise DialexpError(_unknown(prefix, str(key), known))
        kind(**plain(node))
    for key, child in node.items():
        if isinstance(child, DictConfig):
            _check_node(child, f"{prefix}{key!s}.")


def _unknown(prefix: str, key: str, known: list[Any]) -> str:
    if prefix + key == "dataset.path":
        return (
            "This dataset reads no files. Add dataset=auto, or the logs' format, such as dataset=table or dataset=chat."
        )
    names = [name for name in known if name not in ("_target_", "hydra")]
    return f"There is no setting {prefix}{key}. " + (
        suggestion(key, names) if names else f"{prefix[:-1]} has none; remove it."
    )


def diagnose(error: Exception, loader: ConfigLoader, config_name: str, overrides: list[str]) -> str:
    """Hydra's own advice for a mistyped key, to add a `+`, would only hide the mistake."""
    if isinstance(error, MissingConfigException):
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        options = loader.get_group_options(group)
        if option.startswith("submitit"):
            return f"{group}={option} needs an extra. In dialexp's folder, run: pip install '.[slurm]'"
        if not group:
            return f"There is no config '{option}'. {suggestion(option, [o for o in options if 'settings' not in o])}"
        return f"There is no option {group}={option}. {suggestion(option, options)}"
    cause = error.__cause__
    if isinstance(cause, ValidationError):
        wanted = next((words for kind, words in TYPE_WORDS.items() if kind in str(cause)), None)
        problem = f"must be {wanted}" if wanted else f"is not valid: {_first_line(cause)}"
        given = _first_line(error).removeprefix("Error merging override ")
        return f"{given}: {cause.full_key or 'the value'} {problem}."
    with suppress(HydraException, OmegaConfBaseException):
        keys = {override.partition("=")[0]: override for override in overrides if override[0] not in "+~"}
        choices = [override for key, override in keys.items() if loader.get_group_options(key)]
        config = (
            plain_tree(loader.load_configuration(config_name, choices, RunMode.MULTIRUN))
            if "override" in str(error)
            else None
        )
        for key in [key for key in keys if config and keys[key] not in choices]:
            node, prefix = config, ""
            for part in key.split("."):
                if not isinstance(node, dict):
                    return f"{prefix[:-1]} has no keys of its own. Set it whole: '{prefix[:-1]}={{{part}: VALUE}}'."
                if part not in node:
                    return _unknown(prefix, part, [*node, *([] if prefix else ["experiment"])])
                node, prefix = node[part], f"{prefix}{part}."
    return f"The config is not valid: {' '.join(str(error).split()[:60])}"


def plain_tree(config: DictConfig) -> Any:
    """The same, with its interpolations as they are written."""
    return OmegaConf.to_container(config, resolve=False)


def _first_line(error: BaseException) -> str:
    return str(error).splitlines()[0]
