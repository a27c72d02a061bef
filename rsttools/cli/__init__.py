"""The commands: one thin file each. This file runs first, before a command's imports."""

import gc
import signal

# At Python's own rate of garbage collection, imports take a third longer.
gc.set_threshold(200_000)

# Until a command has started there is nothing to tidy up, so Ctrl-C ends it at once, with no traceback.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
