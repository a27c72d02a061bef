"""Running a loaded network: the device, the precision and the threads."""
