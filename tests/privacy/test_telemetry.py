"""No library reports to its maker."""

import os
import subprocess
import sys

import pytest

from kbtray.capture.files.readers import ocr

# It stops ahead of the library, so that a failure sends nothing either.
READING_A_PICTURE = """
import os, sys
def stop(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(stop)
from PIL import Image
from kbtray.capture.files.readers import ocr
ocr.recognise(Image.new("RGB", (8, 8)))
"""


@pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
def test_onnx_runtimes_telemetry_is_off_before_it_loads_to_read_a_picture():
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", READING_A_PICTURE]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "1"
