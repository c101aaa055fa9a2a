"""The methods that train. A new one needs a definition and a place in the table at the end."""

from dataclasses import dataclass
from enum import Enum

from noisescope.engine.ood.data.description import CORRECTIONS
from noisescope.engine.ood.detectors import scorers
from noisescope.engine.ood.detectors.confidence import MSP
from noisescope.engine.ood.detectors.detector import Detector


class Material(Enum):
    """What the user must have. The methods are offered in these groups."""

    LABELLED = "With labelled images"
    UNLABELLED = "With unlabelled images"
    OUTLIERS = "With some outliers too"


@dataclass(frozen=True)
class Variant:
    """Runs that differ in this choice's value, `key`, are shown side by side."""

    key: str
    label: str
    tone: int
    shows: str = ""  # In place of the method's.


@dataclass(frozen=True, eq=False)
class Method:
    """All that differs between one method and another."""

    key: str
    label: str
    summary: str
    material: Material
    steps: int  # Unless the user gives the epochs.
    seconds: tuple[float, float]  # For those steps on one core, at 28×28: in grey, and in colour.
    shows: str  # The title of its sample pictures.
    learner: str = ""  # In torch_backend.training. By name, since importing it starts torch.
    batch_size: int = 64
    choices: tuple[str, ...] = ()  # The fields of TrainingSettings that it reads.
    detector: Detector | None = None  # That its model is tested with. None is every detector.
    fine_tunes: bool = False
    becomes_model: bool = False  # It learns the folders' classes, and takes the model's place.
    compares: tuple["Method", ...] = ()  # It keeps no model, but runs these on each class in turn.
    variants: tuple[Variant, ...] = ()
    tone: int = 9  # Shared with a detector that is seldom drawn beside it.

    @property
    def stands_alone(self) -> bool:
        """Its results are shown without those of the present model."""
        return self.becomes_model or bool(self.compares)

    @property
    def detectors(self) -> tuple[str, ...] | None:
        """The keys of its detector, and of each correction of that."""
        if self.detector is None:
            return None
        return self.detector.key, *CORRECTIONS.get(self.detector.key, ())


CLASSIFIER = Method(
    "classifier",
    "Small classifier",
    "A new model, from a folder with a subfolder for each class.",
    Material.LABELLED,
    steps=500,
    seconds=(20, 22),
    shows="Training images",
    learner="classifying:Classifier",
    becomes_model=True,
)
OUTLIER_EXPOSURE = Method(
    "outlier-exposure",
    "Outlier Exposure",
    "Teach a copy of the model to be unsure about a folder of outliers.",
    Material.OUTLIERS,
    steps=400,
    seconds=(25, 27),
    shows="Auxiliary outliers",
    learner="classifying:Exposure",
    choices=("auxiliary", "weight"),
    detector=MSP,
    fine_tunes=True,
    tone=8,
)
GENERATED_OUTLIERS = Method(
    "generated-outliers",
    "Generated outliers",
    "Teach a copy of the model to be unsure about outliers that it makes.",
    Material.LABELLED,
    steps=300,
    seconds=(17, 19),
    shows="Its outliers",
    learner="generating:generated",
    choices=("outliers", "weight"),
    detector=MSP,
    fine_tunes=True,
    variants=(
        Variant("spoiled", "Spoiled images", 7, "The spoiled images"),
        Variant("features", "Feature outliers", 4, "Images whose features are changed"),
        Variant("gan", "GAN outliers", 6, "What the generator draws"),
    ),
    tone=6,
)
SELF_SUPERVISED = Method(
    "self-supervised",
    "Self-supervised",
    "Learn to tell how an image was turned and shifted.",
    Material.UNLABELLED,
    steps=700,
    seconds=(11, 12),
    shows="Its puzzles",
    learner="unlabelled:SelfSupervised",
    choices=("tasks",),
    detector=scorers.SELF_SUPERVISED,
    tone=11,
)
LIKELIHOOD = Method(
    "likelihood",
    "Likelihood",
    "Learn how likely each image is, with a small VAE.",
    Material.UNLABELLED,
    steps=1000,
    seconds=(6, 16),
    shows="What the VAE draws",
    learner="likelihoods:Likelihood",
    choices=("likelihood",),
    detector=scorers.LIKELIHOOD,
    variants=(Variant("gaussian", "Gaussian VAE", 10), Variant("bernoulli", "Bernoulli VAE", 12)),
)
FLOW = Method(
    "flow",
    "Flow",
    "Learn a reversible map from images to noise, and so their likelihood.",
    Material.UNLABELLED,
    steps=600,
    seconds=(30, 50),
    shows="What the flow draws",
    learner="likelihoods:Flowing",
    batch_size=32,
    detector=scorers.FLOW,
    tone=scorers.FLOW.tone,
)
AUTOREGRESSIVE = Method(
    "autoregressive",
    "Autoregressive",
    "Learn to predict each pixel from those before it.",
    Material.UNLABELLED,
    steps=800,
    seconds=(25, 75),
    shows="What it draws, pixel by pixel",
    learner="likelihoods:Autoregressive",
    batch_size=32,
    detector=scorers.AUTOREGRESSIVE,
    tone=scorers.AUTOREGRESSIVE.tone,
)
ENERGY_MODEL = Method(
    "energy-model",
    "Energy model",
    "Learn an energy that is low on your images and high elsewhere.",
    Material.UNLABELLED,
    steps=500,
    seconds=(45, 60),
    shows="Where its samples have got to",
    learner="likelihoods:Energy",
    batch_size=32,
    detector=scorers.ENERGY_MODEL,
)
ONE_CLASS = Method(
    "one-class",
    "One-class benchmark",
    "Each class in turn is familiar, and the rest are unfamiliar.",
    Material.LABELLED,
    steps=150,
    seconds=(4, 6),  # For each class.
    shows="What the method works with",
    choices=("tasks", "likelihood"),
    compares=(SELF_SUPERVISED, LIKELIHOOD),
)

METHODS = {
    method.key: method
    for method in (
        *(CLASSIFIER, GENERATED_OUTLIERS, ONE_CLASS),
        *(SELF_SUPERVISED, LIKELIHOOD, FLOW, AUTOREGRESSIVE, ENERGY_MODEL),
        OUTLIER_EXPOSURE,
    )
}
