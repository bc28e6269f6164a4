"""The command line: flags in, summary out. Nothing heavy is imported until a command needs it."""

import logging
import os
import sys

from modelsel.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    # Work is shared out by fold, so BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from modelsel.cli.commands import app
    from modelsel.cli.terminal import NoteHandler, warn

    logging.getLogger("modelsel").handlers = [NoteHandler()]
    try:
        app(arguments, prog_name="modelsel")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except MemoryError:
        warn("Error: the memory ran out. Use fewer predictors, --jobs 1, or --out-of-core with the dask extra.")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
