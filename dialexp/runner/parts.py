"""From a config's `_target_`s to the parts that they name."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from dialexp.comparison import Comparison
from dialexp.errors import DialexpError
from dialexp.features import FeatureSet
from dialexp.runner.checks import is_borrowed, plain
from dialexp.selection.borrowed import FoldTest, SklearnSelector
from dialexp.selection.experiment import Experiment
from dialexp.selection.grids import FixedGrid


def build(node: Any, key: str, method: str | None = None) -> Any:
    """The part that `node` describes, which must have `method`."""
    try:
        part = instantiate(node, _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__
        if isinstance(cause, DialexpError):
            raise cause from None
        if "Error locating target" in str(error):
            why = cause.__cause__ or cause if cause else error
            raise DialexpError(
                f"{key}._target_ cannot be imported ({why}). Correct it, or put its module in the --config-dir folder."
            ) from None
        raise DialexpError(f"{key} could not be built: {cause!r}. Check its _target_ and its keys.") from cause
    return _having(part, key, method) if method else part


def _having(part: Any, key: str, method: str) -> Any:
    if not hasattr(part, method):
        raise DialexpError(
            f"{key} gave a {type(part).__name__}, which has no method {method}(). See docs/extending.md."
        )
    return part


def build_comparison(config: DictConfig, selector_name: str) -> Comparison:
    """The comparison that the config describes. A config that an earlier release saved has no `policy`."""
    features = build_features(config)
    selector, grid, folds = _selector(config.selector), _grid(config.lambdas), build(config.cv, "cv", "assign")
    experiment = Experiment(selector, selector_name, grid, folds, _tests(config.significance))
    return Comparison(features, experiment, config.seed, config.alpha, plain(config.get("gate")), config.get("policy"))


def build_features(config: DictConfig) -> Any:
    """The config's features. A function among the definitions is called later. A saved config may have no `judge`."""
    node = plain(config.features)
    for name, entry in (node.get("define") or {}).items():
        if isinstance(entry, dict) and "_target_" in entry:
            described = {"description": entry.pop("description")} if "description" in entry else {}
            node["define"][name] = {
                "function": build(entry | {"_partial_": True}, f"features.define.{name}")
            } | described
    if node.get("_target_") == "dialexp.features.FeatureSet":
        known = {key: value for key, value in node.items() if key != "_target_"}
        judge = build(config.judge, "judge", "answers") if config.get("judge") else None
        return FeatureSet(**known, judge=judge, seed=config.seed)
    return build(config.features, "features", "extract")


def _own_keys(node: DictConfig) -> Any:
    """Without those of the built-in option in which only the `_target_` was replaced by another library's."""
    if not is_borrowed(node):
        return node
    kind = OmegaConf.get_type(node)
    left_over = {setting.name for setting in fields(kind)} - {"_target_"} if is_dataclass(kind) else set()
    return {name: value for name, value in plain(node).items() if name not in left_over}


def _selector(node: DictConfig) -> Any:
    part = build(_own_keys(node), "selector")
    return (
        SklearnSelector(part)
        if hasattr(part, "get_support") and not hasattr(part, "select")
        else _having(part, "selector", "select")
    )


def _grid(node: DictConfig) -> Any:
    """A NumPy function gives the values, and the keys that all grids have may stand beside its own."""
    given, shared = _own_keys(node), {}
    if is_borrowed(node):
        shared = {name: node[name] for name in ("target_size", "max_features", "refit") if name in node}
        given = {name: value for name, value in given.items() if name not in shared}
    part = build(given, "lambdas")
    return (
        FixedGrid(grid=part, **shared) if isinstance(part, np.ndarray | list) else _having(part, "lambdas", "headline")
    )


def _tests(group: DictConfig) -> list[Any]:
    """Each key holds a test; a file with one test needs no key."""
    nodes = plain(group)
    nodes = {nodes["_target_"].rpartition(".")[2]: nodes} if "_target_" in nodes else nodes
    tests = []
    for name, node in nodes.items():
        key = f"significance.{name}"
        is_scipys = isinstance(node, dict) and str(node.get("_target_")).startswith("scipy.")
        part = build(node | {"_partial_": True} if is_scipys else node, key)
        tests.append(
            FoldTest(name, part) if callable(part) and not hasattr(part, "test") else _having(part, key, "test")
        )
    return tests
