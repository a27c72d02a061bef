"""The commands: one thin file each. This file runs first, before a command's imports."""

import gc
from signal import SIG_DFL, SIGINT, default_int_handler, getsignal
from signal import signal as set_handler

# At Python's own rate of garbage collection, imports take a third longer.
gc.set_threshold(200_000)

# Until a command has started there is nothing to tidy up, so Ctrl-C ends it at once, with no traceback.
if getsignal(SIGINT) is default_int_handler:
    set_handler(SIGINT, SIG_DFL)
