"""Many systems on one control task, after the ELSE blueprint."""

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.constituency import Constituency
from dialexp.campaign.tasks.coreference import Coreference, CoreferenceMeasure
from dialexp.campaign.tasks.dependencies import Attachment, Dependencies
from dialexp.campaign.tasks.detection import Detection, DetectionCost, EqualErrorRate
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.entities import Entities
from dialexp.campaign.tasks.labelling import Accuracy, CrossEntropy, Decision, Labelling, Precision
from dialexp.campaign.tasks.language_model import LanguageModel, Perplexity
from dialexp.campaign.tasks.overlap import SpanMeasure
from dialexp.campaign.tasks.ratings import Ratings
from dialexp.campaign.tasks.retrieval import Retrieval, TrecMeasure
from dialexp.campaign.tasks.segmentation import Segmentation, WindowError
from dialexp.campaign.tasks.summarisation import Rouge, Summarisation
from dialexp.campaign.tasks.templates import Templates
from dialexp.campaign.tasks.transcription import ErrorRate, Transcription
from dialexp.campaign.tasks.translation import Bleu, Chrf, Translation
from dialexp.campaign.tasks.word_alignment import AlignmentMeasure, WordAlignment

__all__ = [
    "Accuracy",
    "AlignmentMeasure",
    "Attachment",
    "Bleu",
    "Chrf",
    "Constituency",
    "Coreference",
    "CoreferenceMeasure",
    "CrossEntropy",
    "Decision",
    "Dependencies",
    "Detection",
    "DetectionCost",
    "Dialogue",
    "Entities",
    "EqualErrorRate",
    "ErrorRate",
    "Labelling",
    "LanguageModel",
    "Measure",
    "Perplexity",
    "Precision",
    "Ratings",
    "Retrieval",
    "Rouge",
    "Segmentation",
    "SpanMeasure",
    "Summarisation",
    "Templates",
    "Transcription",
    "Translation",
    "TrecMeasure",
    "WindowError",
    "WordAlignment",
]
