"""The command line: flags in, summary out. Nothing heavy is imported until a command needs it."""

import atexit
import gc
import io
import logging
import os
import sys

from modelsel.errors import InputError, naming_flags

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    # Work is shared out by fold, so BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Full collections, and the last at exit, walk every imported object: a sixth of a small report's time.
    gc.set_threshold(2000, 10, 500)
    atexit.register(gc.freeze)
    from modelsel.cli.commands import application
    from modelsel.cli.terminal import NoteHandler, warn

    logging.getLogger("modelsel").handlers = [NoteHandler()]
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an old console lacks Greek letters
    try:
        with naming_flags():
            try:
                # Given the arguments, Click does not expand `-x 'Channel*'` against the files, as on Windows it would.
                application(arguments)(arguments, prog_name="modelsel")
            finally:
                sys.stdout.flush()
    except InputError as error:
        warn(f"Error: {error.args[0]}")
        sys.exit(BAD_INPUT)
    except OSError as error:
        warn(f"Error: {error.filename or 'the output could not be written'}: {error.strerror or error}.")
        sys.stdout = None  # or Python would try the same write again as it exits
        sys.exit(BAD_INPUT)
    except MemoryError:
        warn("Error: the memory ran out. Use fewer predictors, --jobs 1, or --out-of-core with the dask extra.")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
