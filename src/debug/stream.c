#include "debug/stream.h"

#include "dwarf/constants.h"

static void add_hole(Stream *stream, ObjValue value, size_t offset, unsigned size) {
  if (offset > UINT32_MAX) out_of_memory();
  *VECTOR_ADD(&stream->holes) = (Hole){value, (uint32_t)offset, (uint8_t)size};
}

void stream_value(Stream *stream, ObjValue value, unsigned size) {
  add_hole(stream, value, stream->bytes.length, size);
  stream_integer(stream, 0, size);
}

ObjSymbolId stream_label(Stream *stream, Object *object) {
  ObjSymbolId label = obj_new_label(object);
  add_hole(stream, (ObjValue){.symbol = label}, stream->bytes.length, HOLE_LABEL);
  return label;
}

void stream_block(Stream *stream, const Stream *block) {
  stream_unsigned(stream, block->bytes.length);
  for (uint32_t i = 0; i < block->holes.count; i++) {
    const Hole *hole = &block->holes.items[i];
    add_hole(stream, hole->value, stream->bytes.length + hole->offset, hole->size);
  }
  buffer_text(&stream->bytes, buffer_contents(&block->bytes));
}

void stream_write(Stream *stream, Output *output, const char *section, bool has_length) {
  if (!stream->bytes.length) return;
  const uint8_t *bytes = (const uint8_t *)stream->bytes.bytes;
  size_t written = 0;
  output_section(output, obj_section(output->object, text_of(section)));
  ObjValue length = {0};
  if (has_length) {
    length =
        (ObjValue){.symbol = obj_new_label(output->object), .minus = obj_new_label(output->object)};
    output_value(output, length, DWARF_OFFSET_SIZE, 0);
    output_label(output, length.minus);
    written = DWARF_OFFSET_SIZE;
  }
  for (uint32_t i = 0; i < stream->holes.count; i++) {
    const Hole *hole = &stream->holes.items[i];
    output_bytes(output, bytes + written, hole->offset - written, 1);
    written = hole->offset;
    if (hole->size == HOLE_LABEL) {
      output_label(output, hole->value.symbol);
    } else if (hole->size == HOLE_LEB128) {
      output_leb128(output, hole->value);
    } else {
      output_value(output, hole->value, hole->size, 0);
      written += hole->size;
    }
  }
  output_bytes(output, bytes + written, stream->bytes.length - written, 1);
  if (has_length) output_label(output, length.symbol);
  stream_free(stream);
}

void stream_free(Stream *stream) {
  buffer_free(&stream->bytes);
  VECTOR_FREE(&stream->holes);
}
