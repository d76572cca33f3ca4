"""kbtray turns what you copy into Markdown notes that you can find again. `docs/architecture.md` is the map."""

import os

# ONNX Runtime starts an uploader when it is imported, which its own switch comes too late to stop.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
