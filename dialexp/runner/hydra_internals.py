"""All that is used of Hydra beyond its public interface. A new release of Hydra can break this module only.

The public `hydra.main` and `hydra.compose` give no clear errors, and cannot run again and again in one process.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType, Quote, QuotedString
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

__all__ = ["ConfigLoader", "Hydra", "Override"]


def argument_parser() -> ArgumentParser:
    """Hydra's parser for the command line."""
    return get_args_parser()


def new_hydra(main: Path, more: Mapping[str, Path]) -> Hydra:
    """Looks for configs in `main` and in the folders of `more`, which are named by who gave them.

    That of the command line comes before the built-in options, so that a later release's cannot hide the user's.
    """
    version.setbase("1.3")
    search = create_config_search_path(str(main))
    for provider, folder in more.items():
        built_in = "dialexp" if "dialexp" in more else "main"
        before = built_in if provider == "command-line" else "schema"  # Hydra wants schemas last
        search.prepend(provider, f"file://{folder}", SearchPathQuery(provider=before))
    return Hydra(task_name="dialexp", config_loader=ConfigLoaderImpl(search))


def run(hydra: Hydra, config: DictConfig, job: Callable[[DictConfig], Any], folder: Path) -> Any:
    """What the job returns when it is run in this folder. `Hydra.run` would compose the config a second time."""
    config.hydra.mode, config.hydra.run.dir = RunMode.RUN, str(folder)
    callbacks, name = Callbacks(config), config.hydra.job.config_name
    callbacks.on_run_start(config=config, config_name=name)
    context = HydraContext(config_loader=hydra.config_loader, callbacks=callbacks)
    done = run_job(job, config, "hydra.run.dir", None, context, configure_logging=False)
    callbacks.on_run_end(config=config, config_name=name, job_return=done)
    return done.return_value


def store_schema(name: str, schema: type) -> None:
    """Lets a config start from this class of settings."""
    ConfigStore.instance().store(name=name, node=schema)


def store(name: str, config: Mapping[str, Any], group: str | None = None) -> None:
    """Lets a config that is in no file be composed. A group's option sets keys at the top."""
    ConfigStore.instance().store(name=name, node=dict(config), group=group, package="_global_")


def parse_overrides(overrides: list[str], loader: ConfigLoader | None = None) -> list[Override]:
    """The overrides, parsed by Hydra's grammar."""
    return OverridesParser.create(loader).parse_overrides(overrides)


def first_of_sweep(override: Override) -> str | None:
    """The first value of `key=a,b`; None for any other kind of override."""
    swept = override.is_discrete_sweep() and override.type == OverrideType.CHANGE
    return next(override.sweep_string_iterator()) if swept else None


def jobs_of_sweep(overrides: list[Override]) -> list[list[str]]:
    """The overrides of each job that a grid sweep has."""
    return [list(job) for batch in BasicSweeper.split_arguments(overrides, None) for job in batch]


def quote(text: str) -> str:
    """The text as a quoted value for an override."""
    return QuotedString(text, Quote.single).with_quotes()


def current_job() -> Any:
    """The `hydra` node of the job that is running."""
    return HydraConfig.get()


@contextmanager
def as_if_running(config: DictConfig) -> Iterator[None]:
    """Lets settings that refer to the `hydra` node be resolved before any job has begun."""
    state = HydraConfig.instance()
    before = state.cfg
    state.set_config(config.copy())
    try:
        yield
    finally:
        state.cfg = before
