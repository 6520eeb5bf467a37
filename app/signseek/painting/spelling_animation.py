"""The animations of a spelled text, and of one letter. Create them on a worker thread."""

from PySide6.QtCore import QCoreApplication

from signseek.painting.figure_animation import FigureAnimation
from signseek_engine.figure.animation import Animation
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.close_up import CloseUpRenderer
from signseek_engine.figure.fingerspelling import get_character_animation, spell_text
from signseek_engine.figure.renderer import FigureRenderer
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS


class SpellingAnimation(FigureAnimation):
    """It is seen from the front, because a turned view would misstate the palm's direction."""

    def __init__(self, text: str, letters_per_second: float) -> None:
        self.spelling = spell_text(text, letters_per_second)
        tag = QCoreApplication.translate("AnimationLoading", "Computed")
        super().__init__(FigureRenderer(self.spelling.animation), "", tag, angle=ViewAngle())

    def find_character_index(self, frame_index: int) -> int:
        return self.spelling.find_character_index(frame_index / MAX_PLAYBACK_FPS)


def create_character_animation(character: str) -> FigureAnimation:
    """Return a single frame, except for a letter that moves."""
    animation = get_character_animation(character)
    if (animation.channels == animation.channels[0]).all():
        animation = Animation(animation.channels[:1])
    return FigureAnimation(CloseUpRenderer(animation), "", "", angle=ViewAngle())
