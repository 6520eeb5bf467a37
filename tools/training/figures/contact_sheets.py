"""Render numbered contact sheets with no gloss on them, for a blind test of the figures.

The answer key and the video sheets go to another directory, which the viewer must not see.
"""

import csv
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from signseek_engine.figure.animation import FRAME_RATE, Animation
from signseek_engine.figure.renderer import FigureRenderer, composite_over
from signseek_engine.figure.skeleton import FINGER_ANGLES, STRONG
from signseek_engine.figure.store import load_built_in_figures
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video.decoder import read_frames
from tools.training.form_keys import KeyRecord, read_registry, select_active_records

_TILE_SIZE = (256, 256)
_COLUMN_COUNT = 6
_MAX_HANDSHAPE_COUNT = 4  # for each hand
_MIN_HANDSHAPE_CHANGE = 1  # radians, summed over the joints
_BACKGROUND = (245, 245, 245)


def render_figure_sheet(animation: Animation) -> ImageArray:
    """Return RGB: 12 frames from the best angle, 6 from the second, and handshape close-ups."""
    renderer, duration = FigureRenderer(animation), animation.duration_seconds
    tiles = [
        _add_caption(
            renderer.render_frame(seconds, _TILE_SIZE, angle=angle), f"{name} {seconds:.2f} s"
        )
        for name, angle, count in (
            ("view 1,", renderer.best_angle, 2 * _COLUMN_COUNT),
            ("view 2,", renderer.second_angle, _COLUMN_COUNT),
        )
        for seconds in np.linspace(0, duration, count)
    ]
    for arm in range(animation.hand_count):
        for frame_index in _select_handshape_frames(animation, arm):
            seconds = frame_index / FRAME_RATE
            pixels = renderer.render_handshape(_TILE_SIZE, seconds=seconds, arm=arm)
            name = "strong" if arm == STRONG else "weak"
            tiles.append(_add_caption(pixels, f"{name} hand, {seconds:.2f} s"))
    return _arrange_tiles(tiles)


def render_video_sheet(path: Path) -> ImageArray:
    """Return RGB: 24 evenly spaced frames of a video, cropped to their central square."""
    frames = [frame.pixels for frame in read_frames(path)]
    height, width = frames[0].shape[:2]
    left = max(width - height, 0) // 2
    indices = np.linspace(0, len(frames) - 1, 4 * _COLUMN_COUNT + 4)[2:-2].astype(int)
    tiles = [cv2.resize(frames[i][:, left : left + height], _TILE_SIZE) for i in indices]
    return _arrange_tiles([tile.astype(np.uint8) for tile in tiles])


def select_form(
    gloss: str, clip_id: str, records: Sequence[KeyRecord], figures: Mapping[str, Animation]
) -> str:
    """Return the key of the form that has `clip_id`, or else of the gloss's largest form.

    As in the product, another form with an animation replaces a form without one.
    """
    candidates = [record for record in records if record.gloss == gloss and record.key in figures]
    if not candidates:
        raise ValueError(f"No form of {gloss!r} has a figure.")
    return max(
        candidates,
        key=lambda r: (not figures[r.key].is_still, clip_id in r.clip_ids, len(r.clip_ids)),
    ).key


def _select_handshape_frames(animation: Animation, arm: int) -> list[int]:
    """Return the key frame, and the frames whose handshape is not between two selected ones."""
    angles = animation.channels[:, arm, FINGER_ANGLES]
    indices = [animation.key_frame_index]
    for _ in range(_MAX_HANDSHAPE_COUNT - 1):
        selected = angles[indices]
        changes = np.abs(angles - angles.clip(selected.min(axis=0), selected.max(axis=0))).sum(
            axis=1
        )
        if changes.max() > _MIN_HANDSHAPE_CHANGE:
            indices.append(int(changes.argmax()))
    return sorted(indices)


def _add_caption(pixels: ImageArray, caption: str) -> ImageArray:
    tile = composite_over(pixels, _BACKGROUND)
    tile[:17, : 7 * len(caption)] = _BACKGROUND
    cv2.putText(tile, caption, (4, 13), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (0, 0, 0))
    tile[:, -1] = tile[-1] = 160
    return tile


def _arrange_tiles(tiles: list[ImageArray]) -> ImageArray:
    tiles = tiles + [np.full_like(tiles[0], 255)] * (-len(tiles) % _COLUMN_COUNT)
    starts = range(0, len(tiles), _COLUMN_COUNT)
    return np.vstack([np.hstack(tiles[start : start + _COLUMN_COUNT]) for start in starts])


def main(
    sheet_directory: Path,
    answer_directory: Path,
    forms: Annotated[list[str] | None, typer.Argument(help="Glosses or form keys.")] = None,
    *,
    gallery: Annotated[Path, typer.Option(help="A directory of videos with an index.csv.")],
    random_count: Annotated[int, typer.Option(help="Further glosses from the gallery.")] = 0,
    seed: int = 0,
) -> None:
    """Render shuffled sheets of the bundled figures, and their answer key."""
    store, records = load_built_in_figures(), select_active_records(read_registry())
    figures = {r.key: figure.animation for r in records if (figure := store.get_figure(r.key))}
    with (gallery / "index.csv").open(newline="", encoding="utf-8") as file:
        videos = {row["gloss"]: gallery / row["file"] for row in csv.DictReader(file)}
    generator = random.Random(seed)
    others = sorted(videos.keys() - set(forms or []))
    names = [*(forms or []), *generator.sample(others, random_count)]
    generator.shuffle(names)
    record_by_key = {record.key: record for record in records}

    rows: list[Sequence[object]] = [("number", "gloss", "key", "kind", "video", "video_is_in_form")]
    for directory in (sheet_directory, answer_directory):
        directory.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names, start=1):
        gloss = record_by_key[name].gloss if name in record_by_key else name
        video = videos.get(gloss)
        clip_id = f"wlasl/{video.stem}" if video else ""
        key = name if name in record_by_key else select_form(gloss, clip_id, records, figures)
        animation = figures[key]
        sheet_path = sheet_directory / f"{number:02}.png"
        cv2.imwrite(str(sheet_path), render_figure_sheet(animation)[..., ::-1])
        if video:
            video_sheet_path = answer_directory / f"{number:02}-video.jpg"
            cv2.imwrite(str(video_sheet_path), render_video_sheet(video)[..., ::-1])
        kind = "still" if animation.is_still else "animation"
        rows.append((number, gloss, key, kind, video or "", clip_id in record_by_key[key].clip_ids))
    with (answer_directory / "key.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    typer.run(main)
