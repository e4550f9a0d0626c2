/* The two kinds of `profview record`. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "cli/command.h"

#define DEFAULT_SAMPLE_RATE "1e-4"
#define DEFAULT_PROBE_RATE "100"
#define DEFAULT_CAPTURE "capture.pico"

/* Runs the operands as a program. */
bool record_program(struct arguments *arguments, struct error *err);

/* Captures samples from the RP2040 probe at --pico. */
bool record_probe(struct arguments *arguments, struct error *err);

#endif
