"""Average-linkage clustering. SciPy's gives the same groups, but takes longer to import than this to run."""

import numpy as np

from reporter.arrays import Floats, Ints


def average_linkage(points: Floats, limit: float) -> Ints:
    """Per point, the first of its group. Groups merge while their mean distance is within `limit`.

    It follows nearest neighbours until two are each other's, which may merge whatever happens elsewhere.
    """
    distance = np.sqrt(sum(np.square(column[:, None] - column) for column in points.T))
    np.fill_diagonal(distance, np.inf)
    group, size = np.arange(len(points)), np.ones(len(points))
    for start in range(len(points)):
        chain: list[int] = []
        while chain or (group[start] == start and distance[start].min() <= limit):
            chain = chain or [start]
            from_last = distance[chain[-1]]
            nearest = int(from_last.argmin())
            if from_last[nearest] > limit:
                chain.pop()
            elif len(chain) == 1 or from_last[nearest] < from_last[chain[-2]]:
                chain.append(nearest)
            else:
                kept, gone = sorted((chain.pop(), chain.pop()))
                total = size[kept] * distance[kept] + size[gone] * distance[gone]
                size[kept] += size[gone]
                distance[kept] = distance[:, kept] = total / size[kept]
                distance[:, gone] = np.inf
                group[group == gone] = kept
    return group
