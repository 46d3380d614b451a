"""ASReview's default model, in the steps of its own simulator. It needs other libraries, so it has a process.

A job comes as JSON on standard input. For each start, the last line of output has the texts in the order
read, until `wanted` hits or so many `rounds`, and each round's seconds.
"""

import json
import sys
from time import perf_counter


def main():
    import numpy as np
    import pandas as pd
    from asreview.learner import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    job, runs = json.load(sys.stdin), []
    cycle, is_hit = ActiveLearningCycle.from_meta(get_ai_config()["value"]), np.array(job["is_hit"], int)
    began = perf_counter()
    features = cycle.transform(pd.DataFrame({"title": "", "abstract": job["texts"]}))
    reading = perf_counter() - began
    for read in job["starts"]:
        seconds = []
        while is_hit[read].sum() < job["wanted"] and len(seconds) < job["rounds"]:
            began = perf_counter()
            cycle.fit(features[read], is_hit[read])
            unread = np.setdiff1d(np.arange(len(is_hit)), read)
            read += unread[cycle.rank(features[unread])][: job["batch"]].tolist()
            seconds.append(perf_counter() - began)
        runs.append({"read": read, "seconds": seconds})
    print(json.dumps({"reading": reading, "runs": runs}))


if __name__ == "__main__":
    main()
