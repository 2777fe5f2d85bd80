"""The one error that users are meant to see."""


class InputError(Exception):
    """Something the user can mend. The message names the file or setting, the cause and the mend."""
