import pytest
from PySide6.QtWidgets import QApplication


@pytest.fixture(scope="session")
def qt():
    return QApplication.instance() or QApplication(["tests", "-platform", "offscreen"])
