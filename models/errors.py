"""The errors that users are meant to see."""


class InputError(Exception):
    """Something the user can mend. The message names the file or setting, the cause and the mend."""


class TooLittleData(InputError):
    """The inputs are sound, but too short or sparse to fit a model. A run leaves its tables out, with this reason."""


class SourceFailed(InputError):
    """A public source gave no usable file. A run publishes the tables that do not need it."""
