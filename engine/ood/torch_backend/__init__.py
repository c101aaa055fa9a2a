"""Loading and running models: the only importer of torch."""

import numpy as np
from scipy.special import logsumexp

# Once torch is in sys.modules, SciPy asks of each type that it meets whether that is a Tensor. On
# another thread, that fails while torch is half imported. It keeps its answers, so let it ask now.
for _value in (0, 0.0, [0], (0,), np.zeros(1), np.int64(0), np.float32(0), np.float64(0)):
    logsumexp(_value)
