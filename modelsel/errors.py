"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Bad data or options. The message names the cause and, where there is one, the option that settles it."""
