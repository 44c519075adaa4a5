"""A command line, composed and checked before any slow import."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dialexp import credentials, settings
from dialexp.errors import DialexpError
from dialexp.runner import hydra_internals
from dialexp.runner.checks import diagnose
from dialexp.runner.hydra_internals import Hydra, Override, quote

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
# The values of these are names, even where they look like numbers: 1.10 is not 1.1, nor 007 the number 7.
NAME_KEYS = re.compile(
    r"\+*(dataset\.(path|join|baseline|alternate|experiment|sheet|where.*)|hydra\.(run|sweep)\.dir|released|earlier|upstream|usage"
    r"|task\.(gold|submissions|items|annotations|reference|sheet)|tracking\.(uri|experiment))"
)
NUMBER_LIKE = re.compile(r"(?:^|(?<=[\[,:]))(\s*)([+-]?\.?\d[\d_.]*(?:[eE][+-]?\d+)?)(?=\s*(?:[,\]}]|$))")
RERUN = "rerun"  # the name of the config that is made from a folder
URI_KEYS = ("tracking.uri", "dataset.path", "judge.base_url")
# The values of these are taken as they are typed: Hydra would read their brackets, commas and question marks.
TEXT_KEYS = re.compile(r"\+*features\.define\.[^=]+\.(user|reply|arguments|result|sql|ask|description)")


@dataclass
class Command:
    """`overrides` hold no credentials; `secrets` are the URIs that did."""

    hydra: Hydra
    config_name: str
    flags: Any
    overrides: list[str]
    secrets: list[str]
    again: str | None = None  # the folder that it runs again
    labels: list[list[str]] = field(default_factory=list)  # the overrides that gave that folder's jobs

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Command":
        def refuse(message: str) -> NoReturn:
            raise DialexpError(f"{message}. Settings are written KEY=VALUE; --help lists them.")

        parser = hydra_internals.argument_parser()
        parser.error = refuse  # type: ignore[method-assign]
        flags = parser.parse_intermixed_args(list(arguments))
        _check_flags(flags)
        more = {"dialexp": CONF} if flags.config_path else {}
        if flags.config_dir:
            more["command-line"] = _users_folder(flags.config_dir)
        main = Path(flags.config_path).resolve() if flags.config_path else CONF
        _store_schemas()
        hydra = hydra_internals.new_hydra(main, more)
        overrides = [_quoted(override, flags.multirun) for override in flags.overrides]
        return cls(hydra, flags.config_name or "config", flags, overrides, [])

    @property
    def parsed(self) -> list[Override]:
        return hydra_internals.parse_overrides(self.overrides, self.hydra.config_loader)

    @property
    def anchored(self) -> list[str]:
        """The overrides, with a swept group's first option before it: Hydra would not know that option's keys."""
        overrides = []
        for text, override in zip(self.overrides, self.parsed, strict=True):
            first = hydra_internals.first_of_sweep(override)
            if first is not None and self.hydra.config_loader.get_group_options(override.key_or_group):
                overrides.append(f"{override.key_or_group}={first}")
            overrides.append(text)
        return overrides

    def compose(self) -> DictConfig:
        """The config; for a sweep, without the values that are swept."""
        try:
            config = self.load(self.overrides)
        except DialexpError:  # only a sweep may give a key several values, or leave a group open
            config = self.load(self.anchored, RunMode.MULTIRUN)
            if not (self.is_sweep(config) or any(override.is_sweep_override() for override in self.parsed)):
                raise
        for key in URI_KEYS:
            uri = OmegaConf.select(config, key, throw_on_resolution_failure=False)
            if isinstance(uri, str) and credentials.public(uri) != uri:
                self.secrets.append(uri)
                self.overrides = [text for text in self.overrides if text.lstrip("+").partition("=")[0] != key]
                self.overrides.append(f"{key}={quote(credentials.public(uri))}")
                return self.compose()
        return config

    def load(self, overrides: list[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        loader = self.hydra.config_loader
        try:
            return loader.load_configuration(self.config_name, overrides, mode)
        except RecursionError:
            raise DialexpError(
                "A config starts from itself. A file of yours hides the built-in option of its name, "
                "so to start from that option in its defaults, give your file another name."
            ) from None
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            raise DialexpError(diagnose(error, loader, self.config_name, overrides)) from None

    def is_sweep(self, config: DictConfig) -> bool:
        if self.flags.run and config.hydra.mode == RunMode.MULTIRUN:
            raise DialexpError("This config is a sweep, which --run cannot make one run. Leave --run out.")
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
            if key in ("hydra/launcher", "hydra/sweeper") and value != "basic":
                raise DialexpError(f"{key}={value} has no effect on a single run. Add -m.")

    def run(self, config: DictConfig, job: Callable[[DictConfig], Any], folder: Path) -> Any:
        def quietly(config: DictConfig) -> Any:
            """Hydra would print a line of its own before the error."""
            try:
                return job(config)
            except Exception as error:
                return error

        outcome = hydra_internals.run(self.hydra, config, quietly, folder)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @property
    def program(self) -> list[str]:
        """What precedes a job's overrides in the command that runs it again."""
        words = ["python", "-m", "dialexp"]
        if self.again:
            return [*words, RERUN, self.again]
        for flag in ("config_name", "config_path", "config_dir"):
            words += [f"--{flag.replace('_', '-')}", getattr(self.flags, flag)] if getattr(self.flags, flag) else []
        return words


def _check_flags(flags: Any) -> None:
    """Refuses those of Hydra's flags that would have no effect."""
    if flags.experimental_rerun:
        raise DialexpError("--experimental-rerun is not supported. Write: dialexp rerun FOLDER, with the run's folder.")
    if (flags.resolve or flags.package) and not flags.cfg:
        raise DialexpError(f"--{'resolve' if flags.resolve else 'package'} only goes with --cfg. Add --cfg job.")
    modes = [name for name in ("run", "multirun", "cfg", "info", "shell_completion") if getattr(flags, name)]
    if len(modes) > 1 and modes != ["multirun", "cfg"]:
        raise DialexpError(f"--{modes[0]} and --{modes[1].replace('_', '-')} exclude each other. Keep one.")
    if flags.config_path and not Path(flags.config_path).is_dir():
        raise DialexpError(f"--config-path: there is no folder '{flags.config_path}'. Correct the path.")


def _quoted(override: str, is_sweep: bool) -> str:
    """Hydra's grammar refuses accents, brackets and `=` in a bare value, though paths and headers have them."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise DialexpError(
            f"'{override}' is not KEY=VALUE. For files, write: dialexp compare OLD NEW, "
            f"or dataset.path={override}; --help lists the keys."
        )
    has_several = re.fullmatch(r"\[[\w ]{2,}(,[\w ]{2,})+\]", value) or (is_sweep and "," in value)
    if TEXT_KEYS.fullmatch(key) and not has_several and not re.fullmatch(r"(['\"]).*\1", value, re.DOTALL):
        return f"{key}={quote(value)}"
    if NAME_KEYS.fullmatch(key) and not re.search("['\"(/]", value):
        override = f"{key}={NUMBER_LIKE.sub(_as_name, value)}"
    listed = value.startswith("[") and value.endswith("]")
    safe = f"[{','.join(quote(item.strip()) for item in value[1:-1].split(','))}]" if listed else quote(value)
    for attempt in (override, f"{key}={safe}"):
        try:
            hydra_internals.parse_overrides([attempt])
            return attempt
        except HydraException:
            continue
    raise DialexpError(f"'{key}' is not a setting's name. Write KEY=VALUE; --help lists the keys.")


def _as_name(number: re.Match[str]) -> str:
    """A plain whole number reads the same either way."""
    return number[0] if re.fullmatch(r"0|[1-9]\d*", number[2]) else f"{number[1]}'{number[2]}'"


def setting(key: str, value: str | list[str] | None) -> str:
    """An override that gives just these names, whatever signs they hold."""

    def typed(name: str) -> str:
        is_plain = re.fullmatch(r"[A-Za-z_/.][\w./*-]*", name, re.ASCII) and not re.fullmatch(
            r"(?i)null|true|false|inf|nan|\.\d.*", name
        )
        return name if is_plain else quote(name)

    names = [typed(name) for name in settings.as_list(value)]
    return f"{key}=[{','.join(names)}]" if len(names) > 1 else f"{key}={names[0] if names else 'null'}"


def own_options(hydra: Any) -> list[str]:
    """A note for each option of the user's that was chosen in place of a built-in one."""
    folders = [Path(source.path) for source in hydra.runtime.config_sources if source.provider == "command-line"]
    files = [f"{group}/{option}.yaml" for group, option in hydra.runtime.choices.items()]
    return [
        f"Took your {name} in place of the built-in option of that name."
        for name in files
        if (CONF / name).is_file() and any((folder / name).is_file() for folder in folders if folder != CONF)
    ]


def _users_folder(name: str) -> Path:
    folder = Path(name).expanduser().resolve()
    if not folder.is_dir():
        raise DialexpError(f"--config-dir: there is no folder '{name}'. Correct the path.")
    return folder


def importable(hydra: Any) -> None:
    """Lets `_target_` name a module in the working folder or beside the user's configs."""
    folders = [source.path for source in hydra.runtime.config_sources if source.provider == "command-line"]
    sys.path += [folder for folder in [str(Path.cwd()), *folders] if folder not in sys.path]


@cache
def _store_schemas() -> None:
    """Gives Hydra the classes of settings by their names in conf/, such as `file_settings` for `FileSettings`."""
    for name, kind in vars(settings).items():
        if is_dataclass(kind) and isinstance(kind, type):
            words = re.findall("[A-Z][a-z]+", name.removesuffix("Settings"))
            hydra_internals.store_schema("_".join([*words, "settings"]).lower(), kind)
