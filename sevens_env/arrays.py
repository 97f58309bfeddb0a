"""Short names for the types of arrays."""

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Masks = NDArray[np.int8]
Records = NDArray[np.void]
