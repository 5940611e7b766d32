"""What the command-line tools share: errors without tracebacks, and a clean end when stopped."""

import signal
import sys
import threading
from typing import Any

import click

from tig_data.errors import TigError


class Tool(click.Group):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["context_settings"] = {"help_option_names": ["-h", "--help"], "show_default": True}
        super().__init__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that unfinished output goes
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except TigError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from None
        except Exception as error:
            polars = sys.modules.get("polars")
            if polars and isinstance(error, polars.exceptions.PolarsError):
                raise click.ClickException(str(error).partition("\n")[0]) from None
            raise
