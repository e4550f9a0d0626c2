/* The numbers of the fields that are written, from Perfetto's protobuf schema. Each enum is one
 * message. */
#ifndef PFTRACE_SCHEMA_H
#define PFTRACE_SCHEMA_H

enum {
    TRACE_PACKET = 1
};

enum {
    PACKET_CLOCK_SNAPSHOT = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_HEAP_PROFILE = 37,
    PACKET_COMPRESSED = 50,
    PACKET_TRACK = 60,
    PACKET_SAMPLE = 66,
    PACKET_TIMELINE = 76,
};

enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
};
enum {
    PROCESS_PID = 1,
    PROCESS_NAME = 6
};
enum {
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5
};
enum {
    COUNTER_UNIT = 3,
    COUNTER_UNIT_NAME = 6
};

enum {
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_NAME = 23,
    EVENT_COUNT = 30,
    EVENT_COUNT_DOUBLE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
};

enum {
    ANNOTATION_KEY_ID = 1,
    ANNOTATION_BOOL = 2,
    ANNOTATION_UINT = 3,
    ANNOTATION_INT = 4,
    ANNOTATION_DOUBLE = 5,
    ANNOTATION_STRING = 6,
    ANNOTATION_POINTER = 7,
    ANNOTATION_KEY = 10,
    ANNOTATION_DICT_ENTRY = 11,
    ANNOTATION_ARRAY_ITEM = 12,
    ANNOTATION_STRING_ID = 17,
};

enum {
    INTERNED_EVENT_NAME = 2,
    INTERNED_KEY = 3,
    INTERNED_FUNCTION = 5,
    INTERNED_FRAME = 6,
    INTERNED_STACK = 7,
    INTERNED_BUILD_ID = 16,
    INTERNED_MAPPING_PATH = 17,
    INTERNED_MAPPING = 19,
    INTERNED_STRING = 29,
};
enum {
    ENTRY_ID = 1,
    ENTRY_TEXT = 2
}; /* whatever is interned has its id first */
enum {
    MAPPING_BUILD_ID = 2,
    MAPPING_PATH = 7
};
enum {
    FRAME_FUNCTION = 2,
    FRAME_MAPPING = 3,
    FRAME_OFFSET = 4
};
enum {
    STACK_FRAME = 2
};

enum {
    SAMPLE_CPU = 1,
    SAMPLE_PID = 2,
    SAMPLE_TID = 3,
    SAMPLE_STACK = 4,
    SAMPLE_CPU_MODE = 5
};

enum {
    SNAPSHOT_CLOCK = 1
};
enum {
    CLOCK_ID = 1,
    CLOCK_TIME = 2
};
enum {
    HEAP_PROFILE_DUMP = 5,
    HEAP_PROFILE_INDEX = 7
};
enum {
    DUMP_PID = 1,
    DUMP_TOTALS = 2,
    DUMP_TIME = 9,
    DUMP_HEAP_NAME = 11
};
enum {
    TOTALS_STACK = 1,
    TOTALS_ALLOCATED_BYTES = 2,
    TOTALS_FREED_BYTES = 3,
    TOTALS_ALLOCATED_BLOCKS = 5,
    TOTALS_FREED_BLOCKS = 6,
};

/* The four starts have the numbers of enum pftrace_timeline. timeline.c has those of the details.
 */
enum {
    TIMELINE_END = 5
};
enum {
    TIMELINE_COOKIE = 1,
    TIMELINE_TOKEN = 2,
    DISPLAY_PID = 3,
    SURFACE_DISPLAY_TOKEN = 3,
    SURFACE_PID = 4,
    SURFACE_LAYER = 5,
};

#endif
