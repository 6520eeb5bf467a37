"""The features whose cost depends on the size, length or number of videos."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtMultimedia import QVideoFrame

from signseek.gui.capture.screen_capture import CaptureSource, _encode_frame
from signseek.gui.capture.view_scanner import SCAN_DELAY_MS
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.popsign_table import load_popsign_clips
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.video import Frame, encode_video, read_frames
from signseek_engine.video.region import WHOLE_FRAME
from tools.benchmarks.scaling.trial import Trial
from tools.benchmarks.video_arrival import redirect_downloads
from tools.page_tour import run_event_loop

SIGN_CLIP_NAME = "queries-home/a-dragon.mp4"
LETTER_CLIP_NAME = "fingerspelling/letters/letter-k.mp4"
LOOP_SECONDS = 2


def measure_screen_capture(trial: Trial) -> None:
    """Start from the frames that the desktop delivers. `scale` multiplies their area."""
    width, height = (round(side * trial.scale**0.5) for side in (1216, 684))
    lexicon = open_lexicon()
    jpeg_frames = []
    for frame in read_frames(trial.data_directory / SIGN_CLIP_NAME, FEATURE_FPS):
        row_count, column_count = frame.pixels.shape[:2]
        image = QImage(
            frame.pixels.data,
            column_count,
            row_count,
            3 * column_count,
            QImage.Format.Format_RGB888,
        )
        video_frame = QVideoFrame(
            image.convertedTo(QImage.Format.Format_RGB32).scaled(width, height)
        )
        encode_frame = partial(
            _encode_frame, frame.time, video_frame, WHOLE_FRAME, with_preview=True
        )
        jpeg_frames.append(encode_frame()[0])
    trial.measure_actions(f"Capturing a second of {width}x{height}", *[encode_frame] * FEATURE_FPS)
    with trial.open_window(lexicon) as window:
        capture = window.input_panel.screen_capture
        capture.source = CaptureSource("", "", window.screen())
        capture.buffer.frames.extend(filter(None, jpeg_frames))
        trial.measure_actions("Looking up the sign just seen", window.input_panel.look_up_last_sign)


def measure_spelling(trial: Trial) -> None:
    lexicon = open_lexicon()
    seconds = LOOP_SECONDS * trial.scale
    path = _write_looped_video(trial, LETTER_CLIP_NAME, seconds)
    trial.measure_command(f"{seconds} s of spelling", "lookup", "--spelling", path)
    with trial.open_window(lexicon) as window:
        word = "jazzed" * trial.scale
        name = f"Spelling {len(word)} typed letters"
        trial.measure_actions(name, partial(window.spelling.spell_word, word))


def measure_downloads(trial: Trial) -> None:
    """The figures include the loopback server's CPU time."""
    clip_count = 10 * trial.scale
    clips = [clip for clip in load_popsign_clips() if clip.form_keys][:clip_count]
    lexicon = open_lexicon()
    with redirect_downloads(trial.data_directory, clips):
        copy_path = lexicon.path.copy_into(trial.directory)
        arguments = "--all", "--yes", "--source", "popsign", "--lexicon", copy_path
        trial.measure_command(f"{clip_count} videos", "download", *arguments)
        with trial.open_window(lexicon) as window:
            manager = window.download_controls.manager

            def download_clips() -> None:
                manager.accept_offer([DownloadConsent(source=DownloadSource.POPSIGN)])
                while manager.queue.batches and not manager.queue.retry_timer.isActive():
                    run_event_loop(100)

            trial.measure_actions(f"Downloading {clip_count} videos", download_clips)


def measure_long_video(trial: Trial) -> None:
    lexicon = open_lexicon()
    seconds = 360 * trial.scale
    path = _write_looped_video(trial, SIGN_CLIP_NAME, seconds)
    start = seconds - 10 * LOOP_SECONDS
    arguments = path, "--start", start, "--end", start + LOOP_SECONDS
    trial.measure_command(f"near the end of {seconds // 60} minutes", "lookup", *arguments)
    with trial.open_window(lexicon) as window:
        page = window.input_panel.file_page
        name = f"Opening {seconds // 60} minutes, and finding the signs in view"
        actions: list[Callable[[], object]] = [partial(window.input_panel.open_file, path)]
        trial.measure_actions(name, *actions, partial(run_event_loop, 2 * SCAN_DELAY_MS))
        page.scanner.set_enabled(enabled=False)
        # The sign that is found would loop, and keep the panel busy.
        window.input_panel.attempt_captured.connect(
            lambda: QTimer.singleShot(0, partial(page.view.player.set_playing, playing=False))
        )
        actions = [partial(page.view.player.seek, start), page.look_up_button.click]
        trial.measure_actions("Looking up a sign near the end", *actions)


def _write_looped_video(trial: Trial, clip_name: str, duration_seconds: int) -> Path:
    """Repeat the middle `LOOP_SECONDS` of a clip, which are encoded only once."""
    frames = list(read_frames(trial.data_directory / clip_name))
    start_seconds = max(frames[-1].time - LOOP_SECONDS, 0) / 2
    frames = [frame for frame in frames if 0 <= frame.time - start_seconds < LOOP_SECONDS - 0.02]
    video = encode_video(Frame(frame.time - frames[0].time, frame.pixels) for frame in frames)
    path = trial.directory / "looped.mp4"
    with av.open(io.BytesIO(video), "r") as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        for offset_seconds in range(0, duration_seconds, LOOP_SECONDS):
            for packet in packets:
                offset = int(offset_seconds / packet.time_base)
                copy = av.Packet(bytes(packet))
                copy.stream, copy.time_base = stream, packet.time_base
                copy.pts, copy.dts = (offset + (time or 0) for time in (packet.pts, packet.dts))
                copy.is_keyframe = packet.is_keyframe
                target.mux(copy)
    return path
