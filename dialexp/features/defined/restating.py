"""Which features only say again what an outcome says, where that outcome is itself made from the transcripts."""

from dialexp.features.defined.conditions import names_tool
from dialexp.features.defined.definitions import Condition, Definition
from dialexp.model.feature import Feature, Stage

# For a dialogue's own measures, the families and topics that tell its size in another way.
SIZES = {
    "turns": {"turns", "duration", "step_limit"},
    "tool_calls": {"calls", "reads", "no_call", "duration", "step_limit"},
    "duration": {"duration"},
}
FAILURES = {"tool_error", "tool_errors", "failed", "failed_write", "unrecovered_error", "failed_program", "failed_edit"}


def restates(feature: Feature, outcome: str, definition: Definition | None) -> bool:
    """Whether the feature is the outcome, or reads the same words or calls as its definition does."""
    if feature.tier == "own":
        return feature.name == outcome
    if definition is None:
        return bool({feature.family, feature.topic} & SIZES.get(outcome, set()))
    if definition.condition:
        return _reads_the_same(feature, definition.condition)
    return bool(definition.ask) and _reads_replies(feature)


def _reads_replies(feature: Feature) -> bool:
    return feature.source == "turns" and (feature.is_wording or feature.stage in (Stage.REPLY, Stage.SENTENCE))


def _reads_the_same(feature: Feature, condition: Condition) -> bool:
    """A tool's message says why a call failed, and so stays unless the condition reads results itself."""
    patterns, tool = condition.patterns, (feature.term or "") if feature.topic == "tool" else ""
    return (
        ("reply" in patterns and _reads_replies(feature))
        or ("user" in patterns and feature.family == "word")
        or ("arguments" in patterns and feature.family.startswith(("argument", "program")))
        or ("result" in patterns and feature.family.startswith(("result", "error", "exit_code")))
        or ((condition.failed is not None or "result" in patterns) and feature.family in FAILURES)
        or (condition.failed is not None and feature.family.startswith("result_") and feature.stage == Stage.PHRASE)
        or (
            bool(tool)
            and any(names_tool(own, tool) for own in (condition, condition.after, condition.not_after) if own)
        )
    )
