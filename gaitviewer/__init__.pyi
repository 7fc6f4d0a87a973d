from . import editing as editing
from .biped.fit import Fit as Fit
from .corrections.entries import Corrections as Corrections
from .errors import CancelledError as CancelledError
from .errors import GaitviewerError as GaitviewerError
from .errors import NoWalkError as NoWalkError
from .export.formats import export_results as export_results
from .export.summary import write_summary as write_summary
from .gait.events import Event as Event
from .gait.measures import Measures as Measures
from .gait.strides import Stride as Stride
from .pipeline.analysis import ClipAnalysis as ClipAnalysis
from .pipeline.analysis import WalkAnalysis as WalkAnalysis
from .pipeline.batch import Outcome as Outcome
from .pipeline.batch import analyze_many as analyze_many
from .pipeline.stages import analyze as analyze
from .pipeline.stages import revise as revise
from .recognition.evaluation.experiment import evaluate as evaluate
from .recognition.evaluation.results import Evaluation as Evaluation
from .recognition.evaluation.results import MethodResult as MethodResult
from .recognition.gallery import Gallery as Gallery
from .recognition.identification import Candidate as Candidate
from .recognition.identification import Identification as Identification
from .settings import Settings as Settings
from .storage.erasure import forget_clip as forget_clip

__version__: str
