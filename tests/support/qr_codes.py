"""Reads QR codes as a phone would, with a decoder that shares no code with the library that draws them."""

import io
import subprocess

import zxingcpp
from PIL import Image

# The two halves of each character, with 255 where it is inked. A terminal shows the ink in white.
_HALVES = {" ": (0, 0), "▀": (255, 0), "▄": (0, 255), "█": (255, 255)}


def read_picture(picture):
    found = zxingcpp.read_barcodes(picture, try_invert=False)
    return found[0].text if found else None


def read_window(window_id):
    """Read the code that is visible in a window of the X desktop, or return None."""
    shot = subprocess.run(["import", "-window", window_id, "png:-"], capture_output=True, check=True)
    return read_picture(Image.open(io.BytesIO(shot.stdout)).convert("L"))


def read_drawing(text):
    """Read the code that a terminal shows among other lines."""
    lines = [line for line in text.splitlines() if line and set(line) <= set(_HALVES)]
    pixels = bytes(_HALVES[each][half] for line in lines for half in (0, 1) for each in line)
    picture = Image.frombytes("L", (len(lines[0]), 2 * len(lines)), pixels)
    return read_picture(picture.resize((4 * picture.width, 4 * picture.height), Image.Resampling.NEAREST))
