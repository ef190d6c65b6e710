"""How long jobs tell a caller what they do. The library itself never prints."""


class Observer:
    """Ignores everything. Subclass it to show notes and progress."""

    def note(self, text: str) -> None:
        """A sentence that the user should see."""

    def progress(self, task: str, done: float, total: float) -> None:
        """`done` out of `total` of `task` is finished."""


SILENT = Observer()
