# The trace builder library.
