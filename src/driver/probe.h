// What vitro-cc says about itself, to people and to build systems.
#ifndef VITRO_DRIVER_PROBE_H
#define VITRO_DRIVER_PROBE_H

#include "driver/installation.h"

// Appends the answer to options->probe.
void probe_answer(Options *options, const Installation *installation, Buffer *out);

// Appends the lines that -v starts with.
void probe_identity(const Options *options, const Installation *installation, Buffer *out);

// Appends a command as a line that a shell would read back.
void probe_command(const StringVector *words, Buffer *out);

#endif
