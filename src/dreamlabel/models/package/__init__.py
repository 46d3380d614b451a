"""A model as a folder that predicts without dreamlabel or torch. `predict.py` is copied into it."""
