"""A command line, composed and checked before any slow import."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, NoReturn

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType, Quote, QuotedString
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dialexp import credentials, settings
from dialexp.errors import DialexpError
from dialexp.runner.checks import diagnose

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
URI_KEYS = ("tracking.uri", "dataset.path")


@dataclass
class Command:
    """`overrides` hold no credentials; `secrets` are the URIs that did."""

    hydra: Hydra
    config_name: str
    flags: Any
    overrides: list[str]
    secrets: list[str]

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Command":
        def refuse(message: str) -> NoReturn:
            raise DialexpError(f"{message}. Settings are written KEY=VALUE; --help lists them.")

        parser = get_args_parser()
        parser.error = refuse  # type: ignore[method-assign]
        flags = parser.parse_intermixed_args(list(arguments))
        search = create_config_search_path(str(Path(flags.config_path).resolve() if flags.config_path else CONF))
        schemas = SearchPathQuery(provider="schema")  # which Hydra wants last
        if flags.config_path:
            search.prepend("dialexp", f"file://{CONF}", schemas)
        if flags.config_dir:
            search.prepend("command-line", f"file://{_own_folder(flags.config_dir)}", schemas)
        _register_settings()
        hydra = Hydra(task_name="dialexp", config_loader=ConfigLoaderImpl(search))
        overrides = [_quoted(override) for override in flags.overrides]
        return cls(hydra, flags.config_name or "config", flags, overrides, [])

    @property
    def parsed(self) -> list[Override]:
        return OverridesParser.create(self.hydra.config_loader).parse_overrides(self.overrides)

    @property
    def anchored(self) -> list[str]:
        """The overrides, with a swept group's first option before it: Hydra would not know that option's keys."""
        overrides = []
        for text, own in zip(self.overrides, self.parsed, strict=True):
            swept = own.is_discrete_sweep() and own.type == OverrideType.CHANGE
            if swept and self.hydra.config_loader.get_group_options(own.key_or_group):
                overrides.append(f"{own.key_or_group}={next(own.sweep_string_iterator())}")
            overrides.append(text)
        return overrides

    def compose(self) -> DictConfig:
        """The config; for a sweep, without the values that are swept."""
        config = self.load(self.anchored, RunMode.MULTIRUN)
        for key in URI_KEYS:
            uri = OmegaConf.select(config, key, throw_on_resolution_failure=False)
            if isinstance(uri, str) and credentials.public(uri) != uri:
                self.secrets.append(uri)
                self.overrides = [own for own in self.overrides if own.lstrip("+").partition("=")[0] != key]
                self.overrides.append(f"{key}={quote(credentials.public(uri))}")
                return self.compose()
        return config

    def load(self, overrides: list[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        loader = self.hydra.config_loader
        try:
            return loader.load_configuration(self.config_name, overrides, mode)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            raise DialexpError(diagnose(error, loader, self.config_name, overrides)) from None

    def is_sweep(self, config: DictConfig) -> bool:
        return bool(self.flags.multirun or config.hydra.mode == RunMode.MULTIRUN)

    def check_single(self) -> None:
        """Refuses what only a sweep can use."""
        for override in self.parsed:
            key, _, value = str(override.input_line).partition("=")
            if override.is_sweep_override():
                raise DialexpError(
                    f"{key}={value} has several values. Add -m to run each, write '{key}=[{value}]' for a list, "
                    f"or \"{key}='{value}'\" for one text with a comma."
                )
            if key == "hydra/launcher" and value != "basic":
                raise DialexpError(f"{key}={value} has no effect on a single run. Add -m.")

    def run(self, job: Callable[[DictConfig], Any]) -> Any:
        def quietly(config: DictConfig) -> Any:
            """Hydra would print a line of its own before the error."""
            try:
                return job(config)
            except Exception as error:
                return error

        outcome = self.hydra.run(self.config_name, quietly, self.overrides, with_log_configuration=False).return_value
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @property
    def program(self) -> list[str]:
        """What precedes a job's overrides in the command that runs it again."""
        words = ["python", "-m", "dialexp"]
        for flag in ("config_name", "config_path", "config_dir"):
            words += [f"--{flag.replace('_', '-')}", getattr(self.flags, flag)] if getattr(self.flags, flag) else []
        return words


def quote(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _quoted(override: str) -> str:
    """Hydra's grammar refuses accents, brackets and `=` in a bare value, though paths and headers have them."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise DialexpError(
            f"'{override}' is not KEY=VALUE. For a file, write dataset.path={override}; --help lists the keys."
        )
    listed = value.startswith("[") and value.endswith("]")
    safe = f"[{','.join(quote(item.strip()) for item in value[1:-1].split(','))}]" if listed else quote(value)
    for attempt in (override, f"{key}={safe}"):
        try:
            OverridesParser.create().parse_overrides([attempt])
            return attempt
        except HydraException:
            continue
    raise DialexpError(f"'{key}' is not a setting's name. Write KEY=VALUE; --help lists the keys.")


def _own_folder(name: str) -> Path:
    folder = Path(name).expanduser().resolve()
    if not folder.is_dir():
        raise DialexpError(f"--config-dir: there is no folder '{name}'. Correct the path.")
    for file in folder.rglob("*.yaml"):
        if folder != CONF and (CONF / file.relative_to(folder)).exists():
            raise DialexpError(f"{file} has the name of a built-in option, so Hydra would ignore it. Rename it.")
    return folder


def importable(hydra: Any) -> None:
    """Lets `_target_` name a module in the working folder or beside the user's configs."""
    folders = [source.path for source in hydra.runtime.config_sources if source.provider == "command-line"]
    sys.path += [folder for folder in [str(Path.cwd()), *folders] if folder not in sys.path]


def _register_settings() -> None:
    """`FileSettings` becomes the schema `file_settings`."""
    version.setbase("1.3")
    for name, kind in vars(settings).items():
        if is_dataclass(kind) and isinstance(kind, type):
            words = re.findall("[A-Z][a-z]+", name.removesuffix("Settings"))
            ConfigStore.instance().store(name="_".join([*words, "settings"]).lower(), node=kind)
