# This file says what PyInstaller puts in the app. build.py runs it.
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_delvewheel_libs_directory,
    collect_submodules,
    copy_metadata,
)
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

UNUSED_MODULES = [
    *("tkinter", "readline", "setuptools", "pkg_resources", "hf_xet"),
    *("jieba.analyse", "jieba.lac_small", "jieba.posseg"),
    *(f"PySide6.Qt{name}" for name in ("Qml", "Quick", "QuickWidgets", "OpenGL", "Positioning")),
]
UNUSED_FILES = re.compile(
    r"""
      jieba/(analyse|lac_small|posseg)/
    | opencc/clib/(bin|include|lib|lib64)/
    | direct_url\.json
    | opencv_videoio_ffmpeg
    | qtwebengine_devtools
    | qtwebengine_locales/(?!en-US|zh-CN)
    | PySide6/(Qt/)?translations/(?!qtbase_zh_CN|qtwebengine_locales)
    | PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|networkinformation|position|printsupport|tls)/
    | plugins/platforms/libq(eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc)
    | Qt6EglFS | qpdf\. | Qt6?Pdf
    | VirtualKeyboard  # which is under the GPL alone
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Linux's other libraries must match its drivers and themes, so they come from the system.
PYTHONS_LIBRARIES = re.compile(r"lib(python|ssl|crypto|sqlite3|ffi|bz2|lzma|uuid|expat|mpdec)")


def is_wanted(name, source, kind):
    is_systems = sys.platform == "linux" and kind == "BINARY" and source.startswith(("/lib", "/usr/lib"))
    if is_systems and not PYTHONS_LIBRARIES.match(name):
        return False
    return not UNUSED_FILES.search(Path(source if kind == "SYMLINK" else name).as_posix())


def draw_icon():
    reader = QImageReader(str(Path(SPECPATH).parent / "resources/icons/kbtray.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    picture = Path(workpath) / "kbtray.png"
    assert reader.read().save(str(picture)), reader.errorString()
    icon = picture.with_suffix(".icns" if sys.platform == "darwin" else ".ico")
    Image.open(picture).save(icon)
    return str(icon)


ICON = None if sys.platform == "linux" else draw_icon()
analysis = Analysis(
    ["launcher.py"],
    # WORKAROUND: On Windows these bring the same DLL as NumPy, and PyInstaller would keep only NumPy's copy.
    # They could then be imported only after NumPy.
    binaries=[file for name in ("opencc", "onnx") for file in collect_delvewheel_libs_directory(name)[1]],
    datas=[
        *collect_data_files("kbtray"),
        *collect_data_files("chardet"),
        *collect_data_files("rapidocr"),
        *collect_data_files("ziamath"),
        *collect_data_files("ziafont"),
        *collect_data_files("latex2mathml"),
        *collect_data_files("pypinyin", includes=["pinyin_dict.json"]),
        *collect_data_files("symspellpy", includes=["frequency_dictionary_en_82_765.txt"]),
        # The metadata holds each library's licence.
        *copy_metadata("kbtray", recursive=True),
        *copy_metadata("rapidocr", recursive=True),
        *copy_metadata("av"),
    ],
    hiddenimports=[
        *collect_submodules("kbtray"),
        *collect_submodules("chardet"),  # Its compiled modules hide their imports.
        *collect_submodules("rapidocr.inference_engine.onnxruntime"),
        *collect_submodules("pygments.lexers"),
        *("ziamath.fonts", "ziafont.fonts"),  # They are packages, which only their names lead to.
        *("rapidocr.main", "pypinyin", "symspellpy"),
        *("sentencepiece", "tiktoken", "tokenizers"),
    ],
    excludes=UNUSED_MODULES,
)
# This hook loads Qt for every command, and names the bundle's plugins to every program that kbtray opens.
# Only a macOS bundle moves PySide6's files so that it is needed.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_pyside6" or sys.platform == "darwin"]
modules = PYZ(analysis.pure)


def program(name, *, console):
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


programs = [program("kbtray", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("kbtray-tray", console=False))
files = [file for file in (*analysis.binaries, *analysis.datas) if is_wanted(*file)]
folder = COLLECT(*programs, files, name="kbtray", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="kbtray.app",
        icon=ICON,
        bundle_identifier="local.kbtray",
        version=version("kbtray"),
        info_plist={
            "LSUIElement": True,  # no Dock icon
            "LSMinimumSystemVersion": "14.0",
            "CFBundleLocalizations": ["en", "zh-Hans"],
        },
    )
