"""Many systems on one control task, after the ELSE blueprint."""

from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.coreference import Coreference, CoreferenceMeasure
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.labelling import Accuracy, CrossEntropy, Decision, Labelling, Precision
from dialexp.campaign.tasks.ratings import Ratings
from dialexp.campaign.tasks.retrieval import Retrieval, TrecMeasure
from dialexp.campaign.tasks.transcription import ErrorRate, Transcription

__all__ = [
    "Accuracy",
    "Coreference",
    "CoreferenceMeasure",
    "CrossEntropy",
    "Decision",
    "Dialogue",
    "ErrorRate",
    "Labelling",
    "Measure",
    "Precision",
    "Ratings",
    "Retrieval",
    "Transcription",
    "TrecMeasure",
]
