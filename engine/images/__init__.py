"""Files to pixels. Any subject may use this."""

from noisescope.engine.images.preprocessing import Preprocessing
from noisescope.engine.images.sets import ImageSet, open_images

__all__ = ["ImageSet", "Preprocessing", "open_images"]
