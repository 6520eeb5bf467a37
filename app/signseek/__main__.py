"""Entry point of the `signseek` program."""

import gc
import io
import os
import sys

from signseek_engine.errors import SignSeekError

EXIT_STATUS_INTERRUPTED = 130  # 128 + SIGINT
# Allocations between garbage collections. With Python's default, importing the libraries triggers
# several full collections, each of which pauses every thread for about 0.1 s.
GC_ALLOCATION_THRESHOLD = 10_000


def main() -> None:
    # The matrices are small and SignSeek has its own threads, so library pools would only spin.
    # Must be set before numpy and OpenCV load, so the commands import the engine lazily.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A gloss may be in any script. Line buffering raises a broken pipe where typer handles it.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if sys.stderr is not None:
        # Descriptor 2 is redirected while a thread loads a network, so write to a duplicate.
        encoding = sys.stderr.encoding
        errors = sys.stderr.errors
        sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding=encoding, errors=errors)
    try:
        _run_cli()
    except KeyboardInterrupt:
        os._exit(EXIT_STATUS_INTERRUPTED)
    except SystemExit as system_exit:
        if system_exit.code == EXIT_STATUS_INTERRUPTED:
            # A normal exit would join the threads that are still tracking.
            os._exit(EXIT_STATUS_INTERRUPTED)
        raise
    finally:
        gc.freeze()  # skips the garbage collection at interpreter exit


def _run_cli() -> None:
    from signseek.cli.main import cli_app
    from signseek.cli.output import print_error

    if len(sys.argv) == 2 and sys.argv[1].lower().endswith(".signseek") and sys.argv[1][0] != "-":
        sys.argv.insert(1, "--package")  # a file manager passes only the path
    try:
        cli_app(prog_name="signseek")
    except SignSeekError as error:
        print_error(error)
        sys.exit(1)
    except OSError as error:
        print_error(f"{error.strerror or error}.", path=error.filename)
        sys.exit(1)
    except Exception as error:
        from signseek.error_log import log_unexpected_error

        print_error(log_unexpected_error(error))
        sys.exit(1)


if __name__ == "__main__":
    main()
