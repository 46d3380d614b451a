"""ONNX Runtime, with its telemetry off."""

import os
from typing import Any

import onnx

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its official builds report to their maker otherwise

import onnxruntime

OPSET, IR_VERSION = 20, 9


def session(model: onnx.ModelProto) -> Any:
    """It runs on the thread that calls it, and several may do so at once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
