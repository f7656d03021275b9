// The layout of a profile, which the compiler and the runtime library share.
//
// A file is a ProfileHeader, an entry for each function, and then the counters of each in turn.
// A program holds the same bytes, between a ProfileImage and the file's path.
#ifndef VITRO_OPT_PROFILE_FORMAT_H
#define VITRO_OPT_PROFILE_FORMAT_H

#include <stdint.h>

#define PROFILE_MAGIC "VITROPRF"
#define PROFILE_SECTION "vitro_profiles"

enum { PROFILE_VERSION = 1 };

typedef struct {
  char magic[sizeof PROFILE_MAGIC - 1];
  uint32_t version;
  uint32_t function_count;
  uint64_t program_total; // the sum of the counters of all units
} ProfileHeader;

typedef struct {
  uint64_t name_checksum;
  uint32_t shape_checksum; // of its graph of blocks
  uint32_t counter_count;
} ProfileEntry;

typedef struct {
  uint64_t anchor; // an address that draws the runtime's part into the link
  uint64_t file_size;
  uint64_t image_size;
} ProfileImage;

#endif
