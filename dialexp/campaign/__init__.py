"""Many systems on one control task, after the ELSE blueprint."""

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.coreference import Coreference, CoreferenceMeasure
from dialexp.campaign.tasks.dependencies import Attachment, Dependencies
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.entities import Entities, SpanMeasure
from dialexp.campaign.tasks.labelling import Accuracy, CrossEntropy, Decision, Labelling, Precision
from dialexp.campaign.tasks.language_model import LanguageModel, Perplexity
from dialexp.campaign.tasks.ratings import Ratings
from dialexp.campaign.tasks.retrieval import Retrieval, TrecMeasure
from dialexp.campaign.tasks.summarisation import Rouge, Summarisation
from dialexp.campaign.tasks.transcription import ErrorRate, Transcription
from dialexp.campaign.tasks.translation import Bleu, Chrf, Translation

__all__ = [
    "Accuracy",
    "Attachment",
    "Bleu",
    "Chrf",
    "Coreference",
    "CoreferenceMeasure",
    "CrossEntropy",
    "Decision",
    "Dependencies",
    "Dialogue",
    "Entities",
    "ErrorRate",
    "Labelling",
    "LanguageModel",
    "Measure",
    "Perplexity",
    "Precision",
    "Ratings",
    "Retrieval",
    "Rouge",
    "SpanMeasure",
    "Summarisation",
    "Transcription",
    "Translation",
    "TrecMeasure",
]
