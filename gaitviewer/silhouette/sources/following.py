"""Silhouettes from the person network, which follows each person from wherever they are first noticed."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np

from gaitviewer.common.progress import Progress, scale_progress
from gaitviewer.silhouette.framing import Framing
from gaitviewer.silhouette.linking import LONGEST_GAP_S
from gaitviewer.silhouette.network import AT_ONCE, Answer, Question, Square, person_network
from gaitviewer.silhouette.passes import FEWEST_FRAMES, Pass, passes
from gaitviewer.silhouette.sighting import Sighting, Track
from gaitviewer.silhouette.sources.source import Source
from gaitviewer.silhouette.survey import Survey
from gaitviewer.silhouette.viewing import turn_deg
from gaitviewer.silhouette.walk import BODY_PX

_SURVEY_SHARE = 0.15  # of the time that all this takes
_FEW_STRETCHES = 4
_SEEDS_EVERY_S = 0.4
_DETECT_EVERY_S = 1.0
_RECENT_S = 0.5
_FORESIGHT_S = 0.17  # how far ahead a square can be placed, which lets several frames run at once
_SAME_PLACE = 0.2  # body heights
_LEAST_FILL = 0.045  # a mask's area over the height squared; half of a slim person
_FACE_ON_DEG = 50
_OTHER_CLOTHES = 45.0  # distance in RGB


class Following(Source):
    def __init__(self, survey: Survey, progress: Progress) -> None:
        super().__init__(survey, progress)
        self._network = person_network()
        self._followed: defaultdict[int, list[Square]] = defaultdict(list)
        self._reached = 0

    def passes(self) -> Iterator[Pass]:
        rough = list(self.survey.tracks(scale_progress(self.progress, 0, _SURVEY_SHARE)))
        if len(self.footage.stretches) > _FEW_STRETCHES:
            self.footage.forget()  # what is in memory is the end of the clip, and the work starts at its beginning
        for frame, square in self._seeds(rough):
            seed = None if self._is_followed(frame, square) else self._settle(frame, square)
            if seed and not self._is_followed(frame, seed.square):
                later = self._follow([seed], 1)
                answers = self._follow(later[::-1], -1)[::-1]
                for answer in answers:
                    self._followed[answer.sighting.frame].append(answer.square)
                track = [answer.sighting for answer in answers]
                if _is_face_on(track, self.footage.rate_hz):
                    self.face_on.append(track)
                yield from passes(track, self.footage)

    def outline(self, framing: Framing) -> Track:
        squares = [Square.around(x, y, BODY_PX * s) for (x, y), s in zip(framing.origins, framing.scales, strict=True)]
        asked = list(zip(framing.frames, squares, strict=True))
        batches = (self._look(asked[start : start + AT_ONCE]) for start in range(0, len(asked), AT_ONCE))
        return [answer.sighting for batch in batches for answer in batch if answer]

    def _seeds(self, rough: list[Track]) -> Iterator[tuple[int, Square]]:
        """Where to try: on whatever crosses the scene, then wherever the detector sees someone while anything moves."""
        footage = self.footage
        width, height = footage.clip.size
        spacing = max(round(_SEEDS_EVERY_S * footage.rate_hz / self.survey.spacing), 1)
        for found in sorted((found for track in rough for found in passes(track, footage)), key=_start):
            tall = float(np.quantile([seen.height for seen in found.track], 0.6))
            inside = [seen for seen in found.track if min(seen.x, width - seen.x) > 0.3 * tall] or found.track
            for seen in inside[min(spacing, len(inside)) // 2 :: spacing]:
                yield seen.frame, Square.around(seen.x, seen.bottom, max(seen.height, tall))
        spacing = max(round(_DETECT_EVERY_S * footage.rate_hz), 1)
        stirring: defaultdict[int, list[Sighting]] = defaultdict(list)
        for track in (track for track in rough if len(track) >= FEWEST_FRAMES):
            for interval, seen in {seen.frame // spacing: seen for seen in track}.items():
                stirring[min(interval * spacing + spacing // 2, len(footage) - 1)].append(seen)
        for frame, shapes in sorted(stirring.items()):
            if any(all(abs(seen.x - known.x) > known.side / 2 for known in self._followed[frame]) for seen in shapes):
                self._report(frame)
                everything = Square(width / 2, height / 2, max(width, height))
                for square in self._network.detect(footage[frame], footage.from_picture, everything):
                    if any(abs(seen.x - square.x) < square.side / 2 for seen in shapes):
                        yield frame, square

    def _is_followed(self, frame: int, square: Square) -> bool:
        return any(
            abs(square.x - known.x) < _SAME_PLACE * known.body_height and abs(square.y - known.y) < known.side / 3
            for known in self._followed[frame]
        )

    def _settle(self, frame: int, square: Square) -> Answer | None:
        """Look again where the network says that it should have looked, until it agrees with itself."""
        for _ in range(4):
            (answer,) = self._look([(frame, square)])
            if answer is None:
                return None
            if np.abs(np.subtract(answer.square, square)).max() < 0.08 * square.side:
                return answer if _is_a_body(answer) else None
            square = answer.square
        return None

    def _follow(self, answers: list[Answer], way: int) -> list[Answer]:
        """Extend the answers forwards or backwards in time until the person has gone."""
        footage = self.footage
        frame, recent = answers[-1].sighting.frame, max(round(_RECENT_S * footage.rate_hz), 2)
        while True:
            latest = answers[-recent:]
            ahead = int(np.clip(min(_FORESIGHT_S * footage.rate_hz, len(latest) / 2), 1, AT_ONCE))
            frames = [
                later for later in range(frame + way, frame + way * (ahead + 1), way) if 0 <= later < len(footage)
            ]
            patience_s = min(LONGEST_GAP_S, (1 + len(answers)) / footage.rate_hz)
            if not frames or abs(footage.times_s[frame] - footage.times_s[latest[-1].sighting.frame]) > patience_s:
                return answers
            asked = [(later, self._expected(latest, later)) for later in frames]
            asked = [(later, square) for later, square in asked if 0 < square.x < footage.clip.size[0]]
            if not asked:
                return answers
            for (_, square), answer in zip(asked, self._look(asked), strict=True):
                if answer and _is_a_body(answer) and _is_expected(answer, square, latest):
                    answers.append(answer)
            frame = frames[-1]
            if all(self._is_followed(*question) for question in asked) and self._has_merged(answers[-2 * recent :]):
                return answers

    def _has_merged(self, answers: list[Answer]) -> bool:
        """Whether this has become someone who was followed before, rather than someone who crosses them."""
        return all(self._is_followed(answer.sighting.frame, answer.square) for answer in answers)

    def _expected(self, latest: list[Answer], frame: int) -> Square:
        frames = [answer.sighting.frame for answer in latest]
        shifts, times_s = self.footage.camera_shifts, self.footage.times_s
        squares = np.array([answer.square for answer in latest])
        squares[:, :2] += shifts[frame] - shifts[frames]
        ago_s = times_s[frames] - times_s[frames].mean()
        speed = ago_s @ squares[:, 0] / (ago_s @ ago_s + 1e-9)
        x = np.mean((squares[:, 0] + speed * (times_s[frame] - times_s[frames]))[-AT_ONCE:])
        return Square(float(x), *np.median(squares[len(latest) // 3 :, 1:], axis=0).tolist())

    def _look(self, asked: list[tuple[int, Square]]) -> list[Answer | None]:
        self._report(asked[0][0])
        footage = self.footage
        return self._network.look([Question(f, footage[f], footage.from_picture, square) for f, square in asked])

    def _report(self, frame: int) -> None:
        self._reached = max(self._reached, frame)
        scale_progress(self.progress, _SURVEY_SHARE, 1)(
            self._reached / len(self.footage), "Outlining with the person network"
        )


def _start(found: Pass) -> int:
    return found.track[0].frame


def _is_face_on(track: Track, rate_hz: float) -> bool:
    """Whether someone who is in view for a second shows the camera their chest or their back."""
    turns = (turn_deg(seen.landmarks[None] * BODY_PX / seen.height, 1) for seen in track if seen.landmarks is not None)
    return len(track) > rate_hz and median(map(abs, turns)) > _FACE_ON_DEG


def _is_a_body(answer: Answer) -> bool:
    height = answer.square.body_height
    return answer.sighting.area > _LEAST_FILL * height**2 and answer.sighting.height > 0.6 * height


def _is_expected(answer: Answer, square: Square, latest: list[Answer]) -> bool:
    """Where two people cross, the network may take the other; they are elsewhere, of another size or other colours."""
    miss = np.hypot(answer.square.x - square.x, answer.square.y - square.y) / square.body_height
    miss /= _SAME_PLACE * (1 + 1 / len(latest))
    resized = abs(np.log(answer.square.side / square.side))
    clothes = np.array([known.colours for known in latest])
    changed = np.linalg.norm(answer.colours - [np.median(clothes, axis=0), clothes[-1]], axis=2).max(axis=1).min()
    # A coat that swings open changes the colours too, so someone who is just where they should be is let off more.
    return bool(miss < 1 and resized < 0.3 and changed < _OTHER_CLOTHES * max(2.2 - 2.5 * miss, 1))
