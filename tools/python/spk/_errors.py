"""The compiler's diagnostics, as exceptions and warnings."""

import inspect
import warnings


class Error(Exception):
    """A fault in a program or its data. `str()` gives the whole diagnostic, with its source line.

    `code` is the word that ends the message, such as "syntax" or "target". `line` and `column`
    count from 1, and are 0 where they are not known.
    """

    __module__ = "spk"

    def __init__(
        self,
        diagnostic: str,
        code: str = "",
        message: str = "",
        file: str = "",
        line: int = 0,
        column: int = 0,
    ) -> None:
        super().__init__(diagnostic)
        self.code = code
        self.message = message
        self.file = file
        self.line = line
        self.column = column


class ProgramWarning(UserWarning):
    """Something in a program that is probably not meant."""

    __module__ = "spk"


def warn(text: str) -> None:
    """Blames the nearest caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text.rstrip(), ProgramWarning, stacklevel=level)
