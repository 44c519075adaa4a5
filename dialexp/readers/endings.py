"""How a run ended: it finished, the agent crashed, or it is void because something else failed.

Each reader maps its maker's own endings to these. They are columns of `Logs.index`.
"""

import re
from typing import Any

Ending = dict[str, Any]
FINISHED: Ending = {"crashed": False, "crash": None, "void": None, "unlisted": None}
# Why a run is void. They are counted by these words.
CANCELLED = "cancelled"
INVALIDATED = "invalidated"
GRADER_FAILED = "the grader failed"
SETUP_FAILED = "the environment failed"
SERVICE_FAILED = "the model's service failed"
NO_CREDIT = "no credit or capacity"
NOBODY_JOINED = "nobody joined"

# Any harness passes these on in the words of Python or of a model's provider.
IS_CANCELLED = re.compile(r"(?:[\w.]+\.)?(?:CancelledError|KeyboardInterrupt)\b|Cancelled\(")
HAS_NO_CREDIT = re.compile(
    r"(?i)insuffici?ent[ _-](?:quota|credit|fund|balance)|exceeded[ -](?:your current )?quota|credit balance"
    r"|payment required|HTTP 402"
)
# Exceptions by their name, after Harbor's table. It gives the first group a valid reward, and the others none.
THE_AGENTS = re.compile(
    r"NonZeroAgentExitCode|RepeatedFormat|AgentTimeout|(Context|Output)\w+Exceeded|AgentSafetyRefusal|ContentPolicy"
)
NOT_THE_AGENTS = {
    CANCELLED: re.compile("Cancelled"),
    NO_CREDIT: re.compile("ApiUsageLimit|BudgetExceeded"),
    GRADER_FAILED: re.compile("Verifier|RewardFile|AddTestsDir|DownloadVerifierDir|Regrade"),
    SETUP_FAILED: re.compile(
        "EnvironmentStart|Sandbox|AgentSetup|Healthcheck|MemoryLimit|SSHAccess|GKE|RuntimeRequest|ServiceOperations|VercelScope|DspyImport|MissingExtra"
    ),
    SERVICE_FAILED: re.compile(
        r"(Unknown)?(Api|API)|Network|RateLimit|InternalServer|ServiceUnavailable|Timeout$|Unsupported\w*Param|BadRequest"
        "|UnprocessableEntity|(Agent)?Authentication|(Model)?NotFound|PermissionDenied"
    ),
}


def void(reason: str) -> Ending:
    """The ending of a run whose result says nothing about the agent. It has no outcome, even if one was logged."""
    return FINISHED | {"void": reason}


def crashed(message: str | None) -> Ending:
    """The ending of a run that stopped with this error, which is the agent's unless the message shows otherwise."""
    if IS_CANCELLED.match(message or ""):
        return void(CANCELLED)
    return void(NO_CREDIT) if HAS_NO_CREDIT.search(message or "") else FINISHED | {"crashed": True, "crash": message}


def unlisted(name: str, *, is_error: bool = False, message: str | None = None) -> Ending:
    """An ending that is not on the maker's list. The run is void unless it has a score."""
    return (crashed(message or name) if is_error else FINISHED) | {"unlisted": f"the unknown ending {name}"}


def of_exception(name: str, message: str | None = None) -> Ending:
    """The ending of a run that an exception of this name stopped."""
    if reason := next((reason for reason, pattern in NOT_THE_AGENTS.items() if pattern.match(name)), None):
        return void(reason)
    said = ": ".join(filter(None, [name, message]))
    return crashed(said) if THE_AGENTS.match(name) else unlisted(name, is_error=True, message=said)
