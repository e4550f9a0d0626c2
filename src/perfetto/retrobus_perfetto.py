"""pftrace under the name of retrobus-perfetto's package, for programs that import that name.

This file is installed outside Python's search path, so that it never hides the real package.
"""
# SPDX-License-Identifier: MIT

from pftrace import DebugAnnotationBuilder, PerfettoTraceBuilder, TrackEventWrapper

__all__ = ["DebugAnnotationBuilder", "PerfettoTraceBuilder", "TrackEventWrapper"]
__version__ = "0.3.1"  # the version whose builder this one can stand in for
