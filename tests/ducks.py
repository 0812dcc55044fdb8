"""Stand-ins for the frameworks' types. tests/integrations checks the real ones."""

import numpy as np


class Tensor:
    """On a GPU, and tracking gradients: NumPy can have it only after `detach` and `cpu`."""

    def __init__(self, values, obstacles=frozenset({"gradient", "device"})):
        self.values, self.obstacles = values, obstacles

    def detach(self):
        return Tensor(self.values, self.obstacles - {"gradient"})

    def cpu(self):
        return Tensor(self.values, self.obstacles - {"device"})

    def float(self):
        return Tensor(self.values, self.obstacles - {"bfloat16"})

    def numpy(self):
        if self.obstacles:
            raise TypeError(f"cannot convert: {set(self.obstacles)}")
        return np.asarray(self.values)

    def __array__(self, *arguments, **keywords):
        return self.numpy()
