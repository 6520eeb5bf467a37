"""A MediaPipe Holistic worker. It runs in Holistic's environment, so it cannot import SignSeek.

For each clip path on a line of standard input, it prints a line of JSON: the CPU time and, with
--landmarks, each frame's left hand, right hand and body, in frame heights.
"""

import json
import math
import sys
import time
from typing import Any

import cv2
import mediapipe

LANDMARK_COUNTS = {"left_hand_landmarks": 21, "right_hand_landmarks": 21, "pose_landmarks": 33}


def main() -> None:
    with mediapipe.solutions.holistic.Holistic(model_complexity=1) as holistic:
        for clip_index, line in enumerate(sys.stdin):
            if clip_index:
                holistic.reset()
            start_cpu_time = time.process_time()
            video = cv2.VideoCapture(line.rstrip("\n"))
            frame_landmarks = []
            while (image := video.read()[1]) is not None:
                result = holistic.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
                frame_landmarks.append([getattr(result, part) for part in LANDMARK_COUNTS])
            response: dict[str, object] = {"cpu": time.process_time() - start_cpu_time}
            if "--landmarks" in sys.argv:
                aspect_ratio = video.get(cv2.CAP_PROP_FRAME_WIDTH) / video.get(
                    cv2.CAP_PROP_FRAME_HEIGHT
                )
                response["rate"] = video.get(cv2.CAP_PROP_FPS)
                response["points"] = [
                    _convert_landmarks(parts, aspect_ratio) for parts in frame_landmarks
                ]
            print(json.dumps(response), flush=True)


def _convert_landmarks(parts: list[Any], aspect_ratio: float) -> list[list[float]]:
    points: list[list[float]] = []
    for part, landmark_count in zip(parts, LANDMARK_COUNTS.values(), strict=True):
        missing_points = [[math.nan] * 3] * landmark_count
        points += (
            [[point.x * aspect_ratio, point.y, point.z * aspect_ratio] for point in part.landmark]
            if part
            else missing_points
        )
    return points


if __name__ == "__main__":
    main()
