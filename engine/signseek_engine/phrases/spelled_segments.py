"""The replacement of a phrase's segments by the words that are spelled there."""

from collections.abc import Sequence
from dataclasses import replace

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser, RecognisedSegment
from signseek_engine.phrases.segment_editing import MIN_SEGMENT_SECONDS
from signseek_engine.spelling.spelled_words import MAX_SIGN_OVERLAP, SpelledWord


def insert_spelled_segments(
    segments: Sequence[RecognisedSegment],
    words: Sequence[SpelledWord],
    recogniser: PhraseRecogniser,
    phrase_clip: PhraseClip,
) -> list[RecognisedSegment]:
    """Return `segments` with one segment for each of `words`, in time order and without overlap."""
    result = list(segments)
    for word in words:
        kept_segments = [
            segment for segment in result if segment.spelled_word or not _is_replaced(segment, word)
        ]
        start, end = word.start_seconds, word.end_seconds
        for segment in kept_segments:
            if segment.start_seconds + segment.end_seconds < word.start_seconds + word.end_seconds:
                start = max(start, segment.end_seconds + 1 / FEATURE_FPS)
            else:
                end = min(end, segment.start_seconds - 1 / FEATURE_FPS)
        if end - start >= MIN_SEGMENT_SECONDS:
            segment = recogniser.recognise_time_range(phrase_clip, start, end)
            result = [*kept_segments, replace(segment, is_known=False, spelled_word=word)]
    return sorted(result, key=lambda segment: segment.start_seconds)


def _is_replaced(segment: RecognisedSegment, word: SpelledWord) -> bool:
    overlap = word.measure_overlap(segment.start_seconds, segment.end_seconds)
    return overlap > (MAX_SIGN_OVERLAP if segment.is_known else 0)
