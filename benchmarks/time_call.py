"""Times one Python call in a fresh process, imports aside, and prints one line of JSON.

python -m benchmarks.time_call evaluate gt.json pred.json
python -m benchmarks.time_call compare gt.json pred.json other_pred.json
"""

import json
import resource
import sys
import time

from reporter import compare, diagnose, evaluate

JOBS = {
    "evaluate": lambda truth, predictions: evaluate(truth, predictions).summary,
    "diagnose": lambda truth, predictions: diagnose(truth, predictions).summary,
    "compare": lambda truth, old, new: compare(diagnose(truth, old), diagnose(truth, new)).summary,
}

if __name__ == "__main__":
    job, *paths = sys.argv[1:]
    start = time.perf_counter()
    summary = JOBS[job](*paths)
    seconds = time.perf_counter() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    stats = [] if job == "compare" else list(summary["coco"].values())
    print(json.dumps({"seconds": seconds, "peak_mb": peak_mb, "stats": stats}))
