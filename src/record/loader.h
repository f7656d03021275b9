// Reads the segments of the ELF files that a recorded program is made of.
#ifndef VITRO_RECORD_LOADER_H
#define VITRO_RECORD_LOADER_H

#include "record/model.h"

// Adds the file as a module whose lowest page is at `address`. Returns false if it is not ELF.
bool add_library_module(Recording *recording, const char *path, Text bytes, uint64_t address);

#endif
