"""The share of the window's width that the input panel requests."""

from enum import Enum, auto


class PanelSize(Enum):
    COLLAPSED = auto()  # there is no camera and no other source
    SIDE = auto()  # beside the page
    FULL_WIDTH = auto()  # in place of the welcome page, and beside a column of results
