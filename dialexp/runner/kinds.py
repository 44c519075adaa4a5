"""The kinds of run, which their configs tell apart."""

from collections.abc import Callable, Container
from importlib import import_module
from typing import TYPE_CHECKING

from omegaconf import DictConfig

if TYPE_CHECKING:
    from dialexp.result import Result

OWN_KEYS = {"campaign": "task", "history": "events", "explain": "max_patterns"}


def kind_of(config: Container[str]) -> str:
    """campaign, history, explain or comparison."""
    return next((kind for kind, key in OWN_KEYS.items() if key in config), "comparison")


def job_for(config: DictConfig) -> Callable[..., "Result"]:
    """The function that carries out this config inside Hydra's job. Only that one is imported."""
    name = kind if (kind := kind_of(config)) in OWN_KEYS else "job"
    job: Callable[..., Result] = getattr(import_module(f"dialexp.runner.{name}"), f"run_{name}")
    return job
