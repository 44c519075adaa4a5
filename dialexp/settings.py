"""The types and valid ranges of all settings. The files in conf/ explain them.

The parts that `_target_` names are these classes, or inherit from them. They live apart, with no heavy import,
so that a config is checked before NumPy or pandas load.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar

from dialexp.errors import DialexpError

NONE = "none"  # as the time, the task, the group or the expected answer: there is none, so none is looked for


def require(holds: bool, key: str, value: object, wanted: str) -> None:
    """Refuse a setting unless its condition holds, and say what is wanted."""
    if not holds:
        raise DialexpError(f"{key} is {value!r}, but must be {wanted}.")


def as_list(value: Any) -> list[Any]:
    """Many settings take nothing, one value or a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def dotted(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as `outer.inner`."""
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat |= dotted(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


@dataclass(kw_only=True)
class Part:
    _target_: str = field(default="", repr=False)


@dataclass(kw_only=True)
class DatasetSettings(Part):
    # Whether the version, the outcome and the task are looked for under all usual names, unless they are set.
    GUESSES: ClassVar[bool] = False

    system: str | None = "system"
    baseline: Any = None
    alternate: Any = None
    time: str | None = None
    split_at: Any = None
    where: Any = None
    outcome: Any = "success"
    success_labels: Any = None
    failure_labels: Any = None
    lower_is_better: Any = None
    id: str | None = None
    task: str | None = None
    group: str | None = None
    question: Any = None
    answer: Any = None
    expected: str | None = None
    segments: Any = None
    missing: str = "skip"
    allocation: float | None = None
    comparable: bool = False
    writes: Any = None
    exclude: Any = None
    sample: int | None = None
    seed: int = 0
    timezone: str = "UTC"
    date_order: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for role in ("time", "task", "group", "question", "answer", "expected"):
            setattr(self, role, NONE if str(getattr(self, role) or "").casefold() == NONE else getattr(self, role))
        require(self.sample is None or self.sample >= 4, "dataset.sample", self.sample, "at least 4")
        alone = as_list(self.failure_labels) and not as_list(self.success_labels)
        require(not alone, "dataset.success_labels", self.success_labels, "set beside dataset.failure_labels")
        require(self.missing in ("skip", "fail"), "dataset.missing", self.missing, "skip or fail")
        is_share = self.allocation is None or 0 < self.allocation < 1
        require(is_share, "dataset.allocation", self.allocation, "between 0 and 1, such as 0.5")
        require(self.seed >= 0, "dataset.seed", self.seed, "at least 0")
        require(isinstance(self.where, dict | None), "dataset.where", self.where, "like {field: value}")
        require(self.date_order in (None, "dmy", "mdy"), "dataset.date_order", self.date_order, "dmy or mdy")
        require(self.decimal in (None, "point", "comma"), "dataset.decimal", self.decimal, "point or comma")


@dataclass(kw_only=True)
class SimulatedSettings(DatasetSettings):
    change: str = "architecture"
    size: int = 86

    def __post_init__(self) -> None:
        super().__post_init__()
        changes = ("recogniser", "architecture", "nothing")
        require(self.change in changes, "dataset.change", self.change, " or ".join(changes))
        require(self.size >= 20, "dataset.size", self.size, "at least 20")


@dataclass(kw_only=True)
class FileSettings(DatasetSettings):
    FORMAT: ClassVar[str] = "auto"  # the option of `dataset` that reads the files

    path: Any = None
    records: str | None = None
    include: Any = None
    join: Any = None
    join_id: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip_broken: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not as_list(self.path):
            raise DialexpError(f"dataset.path is not set. {self.where_to_find()}")

    def where_to_find(self) -> str:
        return "Add dataset.path=FILE, or 'dataset.path=[OLD,NEW]' for one file per version."


@dataclass(kw_only=True)
class ExportSettings(FileSettings):
    """For another tool's export, which says itself where its scores are."""

    GUESSES: ClassVar[bool] = True

    system: str | None = None
    outcome: Any = None


@dataclass(kw_only=True)
class DstcSettings(FileSettings):
    def where_to_find(self) -> str:
        return (
            "DSTC2 is published at https://github.com/matthen/dstc (release v1): download both archives "
            "and add 'dataset.path=[dstc2_traindev.tar.gz,dstc2_test.tar.gz]'."
        )


@dataclass(kw_only=True)
class ChatSettings(FileSettings):
    messages: str | None = None
    role: str | None = None
    text: str | None = None
    user_labels: Any = None


@dataclass(kw_only=True)
class TurnsSettings(FileSettings):
    user_labels: Any = None
    system_first: bool | None = None
    columns: dict[str, str | None] = field(default_factory=dict)  # the keys are in conf/dataset/turns.yaml


@dataclass(kw_only=True)
class TracesSettings(FileSettings):
    experiment: Any = None


@dataclass(kw_only=True)
class AutoSettings(ExportSettings, ChatSettings, TurnsSettings, TracesSettings):
    """Those of any format."""

    system: str | None = None
    outcome: Any = None


@dataclass(kw_only=True)
class FeatureSettings(Part):
    families: Any = None
    paper_only: bool = False
    early_only: bool = False
    window: int = 5
    min_dialogues: int = 3
    define: dict[str, Any] = field(default_factory=dict)
    propose: int = 0

    def __post_init__(self) -> None:
        require(0 <= self.propose <= 20, "features.propose", self.propose, "from 0 to 20")
        require(self.window >= 1, "features.window", self.window, "at least 1")
        require(self.min_dialogues >= 1, "features.min_dialogues", self.min_dialogues, "at least 1")


@dataclass(kw_only=True)
class JudgeSettings(Part):
    base_url: str = ""
    model: str = ""
    key_variable: str = "OPENAI_API_KEY"
    options: dict[str, Any] = field(default_factory=lambda: {"temperature": 0, "max_tokens": 100})
    columns: Any = None
    max_requests: int = 2000
    max_characters: int = 12000
    concurrency: int = 8
    timeout: float = 60
    retries: int = 3
    cache: str | None = None

    def __post_init__(self) -> None:
        is_address = self.base_url.startswith(("http://", "https://"))
        require(is_address, "judge.base_url", self.base_url, "an address such as http://127.0.0.1:8000/v1")
        require(bool(self.model), "judge.model", self.model, "a model's name")
        for key, least in {"max_requests": 0, "max_characters": 200, "concurrency": 1, "retries": 0}.items():
            require(getattr(self, key) >= least, f"judge.{key}", getattr(self, key), f"at least {least}")
        require(self.timeout > 0, "judge.timeout", self.timeout, "positive")


@dataclass(kw_only=True)
class JointSettings(Part):
    norm: float = 2

    def __post_init__(self) -> None:
        require(self.norm in (2, float("inf")), "selector.norm", self.norm, "2 or inf")


@dataclass(kw_only=True)
class GridSettings(Part):
    target_size: int = 5
    max_features: int = 15
    refit: float = 1.0

    def __post_init__(self) -> None:
        fits = 1 <= self.target_size <= self.max_features
        require(fits, "lambdas.target_size", self.target_size, f"from 1 to lambdas.max_features ({self.max_features})")
        require(0 < self.refit < float("inf"), "lambdas.refit", self.refit, "positive")


@dataclass(kw_only=True)
class RelativeGridSettings(GridSettings):
    steps: int = 50
    smallest: float = 0.02

    def __post_init__(self) -> None:
        super().__post_init__()
        require(2 <= self.steps <= 1000, "lambdas.steps", self.steps, "from 2 to 1000")
        require(0 < self.smallest < 1, "lambdas.smallest", self.smallest, "between 0 and 1")


@dataclass(kw_only=True)
class FixedGridSettings(GridSettings):
    grid: Any = field(default_factory=list)  # numbers, or a `_target_` that gives them

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.grid, dict) and "_target_" in self.grid:
            return
        self.grid = self.grid.tolist() if hasattr(self.grid, "tolist") else self.grid
        is_list = isinstance(self.grid, list | tuple) and bool(self.grid)
        positive = is_list and all(isinstance(lam, Real) and 0 < float(lam) < float("inf") for lam in self.grid)
        require(positive, "lambdas.grid", self.grid, "a list of positive numbers")


@dataclass(kw_only=True)
class FoldSettings(Part):
    folds: int = 5
    repeats: int = 1

    def __post_init__(self) -> None:
        require(self.folds >= 2, "cv.folds", self.folds, "at least 2")
        require(self.repeats >= 1, "cv.repeats", self.repeats, "at least 1")


@dataclass(kw_only=True)
class CalibratedSettings(Part):
    permutations: int = 199
    max_dialogues: int = 500
    max_values: int = 30_000

    def __post_init__(self) -> None:
        require(self.permutations >= 19, "significance.calibrated.permutations", self.permutations, "at least 19")


@dataclass(kw_only=True)
class ReportSettings:
    transcripts: bool = True


@dataclass(kw_only=True)
class ComparisonReportSettings(ReportSettings):
    figures: bool = False


@dataclass(kw_only=True)
class TrackingSettings:
    enabled: bool = True
    uri: str | None = None
    experiment: str = "dialexp"
    upload_explorer: bool = False

    def __post_init__(self) -> None:
        require(bool(self.experiment.strip()), "tracking.experiment", self.experiment, "a name")


@dataclass(kw_only=True)
class RunSettings:
    seed: int = 0
    alpha: float = 0.05
    policy: str | None = None
    dataset: Any = None
    features: Any = None
    judge: Any = None
    selector: Any = None
    lambdas: Any = None
    cv: Any = None
    significance: Any = None
    tracking: Any = None
    objective: str | None = None
    report: ReportSettings = field(default_factory=ReportSettings)

    def __post_init__(self) -> None:
        require(0 <= self.seed < 2**32, "seed", self.seed, "from 0 to 4294967295")
        require(0 < self.alpha <= 0.5, "alpha", self.alpha, "above 0 and at most 0.5, such as 0.05")
        require(self.policy in (None, "agent", "plain"), "policy", self.policy, "agent or plain")
        proposals = self.features.get("propose") if isinstance(self.features, dict) else 0
        report = self.report if isinstance(self.report, dict) else vars(self.report)
        may_quote = not proposals or report.get("transcripts", True)
        require(may_quote, "features.propose", proposals, "0 with report.transcripts=false: a proposal may quote")


@dataclass(kw_only=True)
class ComparisonSettings(RunSettings):
    report: ComparisonReportSettings = field(default_factory=ComparisonReportSettings)
    gate: Any = None
    resume: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        margins = self.gate.values() if isinstance(self.gate, dict) else [0 if self.gate is None else self.gate]
        valid = all(isinstance(margin, int | float) and margin is not True and margin >= 0 for margin in margins)
        wanted = "a margin in the outcome's units, such as 0 or 0.02, or one per outcome: '{success: 0.02}'"
        require(valid and self.gate is not False, "gate", self.gate, wanted)


@dataclass(kw_only=True)
class ExplainSettings(RunSettings):
    max_patterns: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.max_patterns <= 20, "max_patterns", self.max_patterns, "from 1 to 20")


@dataclass(kw_only=True)
class HistorySettings(ComparisonSettings):
    by: str | None = None
    order: str | None = None
    size: str | None = None
    events: str | None = None
    window: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.by in (None, "time", "version"), "by", self.by, "time or version")
        require(self.order in (None, "natural", "paths", "time"), "order", self.order, "natural, paths or time")
        require(self.window is None or self.window >= 1, "window", self.window, "at least 1")


@dataclass(kw_only=True)
class TaskSettings(Part):
    gold: Any = None
    submissions: Any = None
    items: Any = None
    public: Any = None
    group: str | None = None
    phase: str | None = None
    id: str | None = None
    answer: str | None = None
    response: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    measures: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class TranscriptionSettings(TaskSettings):
    ignore_case: bool = True
    null_word: str | None = "@"


@dataclass(kw_only=True)
class LabellingSettings(TaskSettings):
    separator: str | None = "|"
    annotations: Any = None
    annotators: Any = None
    scale: Any = None

    def __post_init__(self) -> None:
        require(self.separator != "", "task.separator", self.separator, "a sign that no label holds, or null")


@dataclass(kw_only=True)
class SummarisationSettings(TaskSettings):
    stem: bool = False
    any_script: bool | None = None


@dataclass(kw_only=True)
class LanguageModelSettings(TaskSettings):
    base: float | None = None

    def __post_init__(self) -> None:
        require(self.base is None or self.base > 1, "task.base", self.base, "a logarithm's base, such as 2 or 10")


@dataclass(kw_only=True)
class JudgedSettings(TaskSettings):
    same_items: bool | None = None


@dataclass(kw_only=True)
class RatingsSettings(JudgedSettings):
    system: str | None = None
    rater: str | None = None
    scale: list[float] = field(default_factory=lambda: [1.0, 5.0])
    criteria: Any = None
    standardise: bool | None = None
    lower_is_better: Any = None

    def __post_init__(self) -> None:
        require(len(self.scale) == 2 and self.scale[0] < self.scale[1], "task.scale", self.scale, "like [1,5]")


@dataclass(kw_only=True)
class DialogueSettings(JudgedSettings):
    reference: Any = None

    def __post_init__(self) -> None:
        if self.gold or self.submissions:
            raise DialexpError(
                "task=dialogue reads a dataset. Give dataset=FORMAT dataset.path=..., and no key or submissions."
            )


@dataclass(kw_only=True)
class SplitSettings:
    training: float = 0.6
    dry_run: float = 0.2
    test: float = 0.2
    scored: float = 0.5

    def __post_init__(self) -> None:
        shares = [self.training, self.dry_run, self.test]
        require(min(shares) >= 0 < sum(shares), "splits", shares, "shares of at least 0")
        require(0 < self.scored <= 1, "splits.scored", self.scored, "above 0 and at most 1")


@dataclass(kw_only=True)
class CoherenceSettings:
    tries: int = 5
    low: float = 0.3

    def __post_init__(self) -> None:
        require(self.tries >= 1, "coherence.tries", self.tries, "at least 1")
        require(0 <= self.low < 1, "coherence.low", self.low, "from 0 to below 1")


@dataclass(kw_only=True)
class CampaignSettings(RunSettings):
    task: Any = None
    step: str = "score"
    phase: str = "all"
    splits: SplitSettings = field(default_factory=SplitSettings)
    deadline: Any = None
    received: Any = None
    timezone: str = "UTC"
    anonymous: Any = None
    released: str | None = None
    sealed: bool = False
    earlier: str | None = None
    upstream: str | None = None
    usage: str | None = None
    usable: Any = None
    breakdown: Any = None
    capacities: Any = None
    marks: Any = None
    summary: str | None = None
    coherence: CoherenceSettings = field(default_factory=CoherenceSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        choices = {
            "step": ("score", "release", "validate", "publish"),
            "phase": ("all", "training", "dry_run", "test"),
            "summary": (None, "minimum", "arithmetic", "harmonic"),
        }
        for key, options in choices.items():
            require(getattr(self, key) in options, key, getattr(self, key), " or ".join(filter(None, options)))
        limits = self.usable.values() if isinstance(self.usable, dict) else [self.usable or 0]
        require(
            all(isinstance(limit, int | float) for limit in limits), "usable", self.usable, "like 3.5 or {name: 3.5}"
        )
        for key in ("received", "capacities", "marks"):
            require(isinstance(getattr(self, key), dict | None), key, getattr(self, key), "like {name: value}")
