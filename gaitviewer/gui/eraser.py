"""Closing clips and then erasing what the app holds of them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gaitviewer.common.progress import Progress
from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import Runner, wait_for_abandoned
from gaitviewer.gui.recent import forget_recent


def erase_clips(
    document: Document, paths: Sequence[Path], with_footage: bool, then: Callable[[], object] = lambda: None
) -> None:
    """Forget these clips, and delete the video files too if asked, once nothing in the window has them open."""
    unwanted = {path.resolve() for path in paths}
    for clip in [clip for clip in document.clips if clip.path.resolve() in unwanted]:
        document.close(clip)
    forget_recent(paths)

    def erase(progress: Progress) -> list[str]:
        from gaitviewer.storage.erasure import forget_clip

        wait_for_abandoned(progress)
        failures = []
        for path in paths:
            try:
                forget_clip(path)
                if with_footage:
                    path.unlink(missing_ok=True)
            except GaitviewerError as error:
                failures.append(str(error))
            except OSError as error:
                failures.append(f"{path} could not be deleted: {error.strerror}.")
        return failures

    def report(failures: list[str]) -> None:
        runner.deleteLater()
        if failures:
            document.problem.emit("\n".join(failures))
        else:
            then()

    runner = Runner(document)
    runner.queue(erase, report)
