// The contents of a debug section in the making: bytes, with holes for what depends on labels.
//
// A stream can be filled at any time, and reaches the output, as an object or as text, at the end.
#ifndef VITRO_DEBUG_STREAM_H
#define VITRO_DEBUG_STREAM_H

#include "codegen/output.h"

// A hole of a fixed size has that many bytes kept for it. The other two have none.
enum { HOLE_LEB128 = 0, HOLE_LABEL = UINT8_MAX };

typedef struct {
  ObjValue value;
  uint32_t offset;
  uint8_t size;
} Hole;

// A zeroed Stream is empty and ready.
typedef struct {
  Buffer bytes;
  VECTOR(Hole) holes;
} Stream;

static inline void stream_byte(Stream *stream, int byte) { buffer_byte(&stream->bytes, byte); }

static inline void stream_integer(Stream *stream, uint64_t value, unsigned size) {
  store64(buffer_reserve(&stream->bytes, sizeof value), value);
  stream->bytes.length += size;
}

static inline void stream_unsigned(Stream *stream, uint64_t value) {
  obj_append_leb128(&stream->bytes, (int64_t)value, false);
}

static inline void stream_signed(Stream *stream, int64_t value) {
  obj_append_leb128(&stream->bytes, value, true);
}

// `size` may be HOLE_LEB128.
void stream_value(Stream *stream, ObjValue value, unsigned size);

static inline void stream_symbol(Stream *stream, ObjSymbolId symbol, unsigned size) {
  stream_value(stream, (ObjValue){.symbol = symbol}, size);
}

// Returns a new label at the end of the stream.
ObjSymbolId stream_label(Stream *stream, Object *object);

// Adds the length of `block` and then its contents, which have no holes but of a fixed size.
void stream_block(Stream *stream, const Stream *block);

static inline void stream_clear(Stream *stream) { stream->bytes.length = stream->holes.count = 0; }

// Moves the stream into the named section, unless it is empty. With `has_length`, it is a unit
// whose first bytes are kept for its length.
void stream_write(Stream *stream, Output *output, const char *section, bool has_length);
void stream_free(Stream *stream);

#endif
