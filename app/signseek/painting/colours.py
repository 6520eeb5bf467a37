"""The colours of the light and dark themes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ThemeColours:
    window: str
    base: str
    alternate_base: str
    border: str
    text: str
    secondary_text: str
    accent: str
    on_accent: str
    notification: str
    danger: str
    right: str
    right_base: str
    nearly: str
    danger_base: str


LIGHT_COLOURS = ThemeColours(
    window="#f4f5f7",
    base="#ffffff",
    alternate_base="#e6ebf0",
    border="#cfd5dd",
    text="#1a2028",
    secondary_text="#566170",
    accent="#0b6b86",
    on_accent="#ffffff",
    notification="#fdf0cf",
    danger="#b3261e",
    right="#1b7a3d",
    right_base="#d9f3df",
    nearly="#a86a00",
    danger_base="#fcdedb",
)
DARK_COLOURS = ThemeColours(
    window="#15181d",
    base="#20252c",
    alternate_base="#2a313a",
    border="#3c4550",
    text="#e9edf2",
    secondary_text="#a2adba",
    accent="#5cc4e0",
    on_accent="#08222b",
    notification="#43391c",
    danger="#ff9d94",
    right="#6fd490",
    right_base="#173d24",
    nearly="#f0bd55",
    danger_base="#4d2220",
)
