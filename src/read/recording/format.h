/* The file that `profview record` writes. docs/recording-format.md describes it.
 *
 * Released recordings must keep opening. So never renumber anything here, and raise the version
 * with each new kind of record. */
#ifndef READ_RECORDING_FORMAT_H
#define READ_RECORDING_FORMAT_H

#include <stdint.h>

#define RECORDING_MAGIC "PROFVIEW\r\n\032\n"
#define RECORDING_MAGIC_SIZE 12
#define RECORDING_HEAD_SIZE 16 /* with the version */
#define RECORDING_VERSION 2

#define PACKET_HEAD_SIZE 8 /* the size of its records, and their CRC-32 */
#define PACKET_SIZE_LIMIT (16 << 20)

#define RECORDING_LEAST_RATE 1e-9
#define RECORDING_AMOUNT_LIMIT (INT64_C(1) << 56) /* of a size, or of a value in a reading */

enum record_kind {
    RECORD_START = 1,
    RECORD_FACT,
    RECORD_WARNING,
    RECORD_NAME,
    RECORD_FRAME,
    RECORD_STACKS,
    RECORD_ALLOCATION,
    RECORD_PROMOTION,
    RECORD_RELEASE,
    RECORD_FINALISATION,
    RECORD_READING,
    RECORD_HANDOVER,
    RECORD_END,
    /* From version 2. */
    RECORD_HOLDER,
    RECORD_HOLDING,
    RECORD_HELD_SAMPLES,
    RECORD_HEAP_SNAPSHOT,
};

/* What a recording has, beside the process's size. */
enum recorded_part {
    RECORDS_OCAML = 1,
    RECORDS_MALLOC = 2,
    RECORDS_COLLECTOR = 4,
    RECORDS_FROM_OUTSIDE = 8, /* of the collector's values, it has only the heap's size */
};

enum recorded_frame_flag {
    RECORDED_NATIVE = 1, /* not OCaml code */
    RECORDED_SYSTEM = 2,
};

enum recorded_heap {
    RECORDED_MINOR,
    RECORDED_MAJOR,
    RECORDED_MALLOC,
};

/* The values of a reading, in order. */
enum reading_value {
    READING_RESIDENT_BYTES,
    READING_PEAK_BYTES,
    READING_FILE_BYTES,
    /* The rest are 0 without RECORDS_COLLECTOR. */
    READING_HEAP_BYTES,
    READING_RESERVE_BYTES,
    READING_MAJOR_COLLECTIONS,
    READING_MINOR_COLLECTIONS,
    READING_GC_MICROSECONDS,
    READING_COMPACTIONS,
    READING_SPACE_OVERHEAD,
    READING_MAX_OVERHEAD,
    READING_VALUES,
};

#endif
