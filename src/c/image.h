// Data images: the bytes and addresses that a static object starts with.
#ifndef VITRO_C_IMAGE_H
#define VITRO_C_IMAGE_H

#include "c/expression.h"

// A zeroed builder is ready. A later write replaces what an earlier one put in the same place.
typedef struct {
  Buffer bytes;

  // In order of writing. An entry with no target says that `addend` bytes were overwritten.
  VECTOR(DataAddress) log;
  bool has_overwrites;
} ImageBuilder;

void image_clear(ImageBuilder *builder, uint64_t offset, uint64_t size);
void image_write_bytes(ImageBuilder *builder, uint64_t offset, const void *bytes, uint64_t size);

// `bit_field` may be NULL. Its own offset is already counted.
void image_write(ImageBuilder *builder, uint64_t offset, const Member *bit_field,
                 const Constant *constant);
void image_copy(ImageBuilder *builder, uint64_t offset, const DataImage *from, uint64_t from_offset,
                uint64_t size);

// Moves the result to the arena, and empties the builder.
DataImage image_finish(ImageBuilder *builder, Arena *arena);

// Reads a value of the type of `lvalue`. Fails for a piece of an address.
bool image_read(Parser *parser, const DataImage *image, uint64_t offset, const Expr *lvalue,
                const Member *bit_field, Constant *constant);

#endif
