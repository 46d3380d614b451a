"""SetFit, as its own examples run it. It may need other versions of the libraries, so it has a process.

A job comes as JSON on standard input, and the last line of output is the result.
"""

import json
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

PAIRS_A_TEXT = 20  # as in Tunstall et al. 2022


def main():
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    job = json.load(sys.stdin)
    model, began = SetFitModel.from_pretrained(job["encoder"]), perf_counter()
    with TemporaryDirectory() as scratch:
        settings = TrainingArguments(
            scratch,
            num_iterations=PAIRS_A_TEXT,
            seed=job["seed"],
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, settings, Dataset.from_dict({"text": job["texts"], "label": job["labels"]})).train()
    seconds = perf_counter() - began
    print(
        json.dumps({"seconds": seconds, "predictions": [str(label) for label in model.predict(job["test"])]})
    )


if __name__ == "__main__":
    main()
