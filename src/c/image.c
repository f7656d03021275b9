// Writing and reading data images.
//
// Designators can come in any order and overwrite each other. Bytes simply take the last write.
// Addresses are logged, and if anything was overwritten one backward pass drops the dead ones.
#include "c/image.h"

#include "base/search.h"

// Returns the place of bytes that are about to be written.
static uint8_t *claim(ImageBuilder *builder, uint64_t offset, uint64_t size) {
  Buffer *bytes = &builder->bytes;
  if (offset < bytes->length && builder->log.count) {
    builder->has_overwrites = true;
    VECTOR_PUSH(&builder->log, (DataAddress){.offset = offset, .addend = size});
  }
  if (offset + size > bytes->length) buffer_fill(bytes, 0, offset + size - bytes->length);
  return (uint8_t *)bytes->bytes + offset;
}

void image_clear(ImageBuilder *builder, uint64_t offset, uint64_t size) {
  if (offset >= builder->bytes.length) return;
  size = MIN(size, builder->bytes.length - offset);
  memset(claim(builder, offset, size), 0, size);
}

void image_write_bytes(ImageBuilder *builder, uint64_t offset, const void *bytes, uint64_t size) {
  if (size) memcpy(claim(builder, offset, size), bytes, size);
}

static void write_bit_field(ImageBuilder *builder, uint64_t offset, const Member *field,
                            Wide value) {
  unsigned end = field->bit_offset + field->bit_width;
  uint8_t *bytes = claim(builder, offset, (end + 7) / 8);
  for (unsigned bit = field->bit_offset; bit < end; bit++, value >>= 1)
    bytes[bit / 8] = (bytes[bit / 8] & ~(1U << bit % 8)) | (unsigned)(value & 1) << bit % 8;
}

static void write_number(ImageBuilder *builder, uint64_t offset, const Expr *number) {
  uint64_t size = number->type->size;
  if (number->kind == EXPR_BUILTIN) {
    write_number(builder, offset, number->arguments[0]);
    write_number(builder, offset + size / 2, number->arguments[1]);
    return;
  }
  uint64_t words[2] = {number->value, number->value_high};
  if (number->kind == EXPR_REAL) {
    words[0] = number->real.low;
    words[1] = number->real.high;
  }
  // Zeros past the end are there already, so `int a[1000000] = {0}` costs nothing.
  if ((words[0] | words[1]) || offset < builder->bytes.length)
    image_write_bytes(builder, offset, words, size);
}

static void write_address(ImageBuilder *builder, DataAddress address) {
  memset(claim(builder, address.offset, address.size), 0, address.size);
  VECTOR_PUSH(&builder->log, address);
}

void image_write(ImageBuilder *builder, uint64_t offset, const Member *bit_field,
                 const Constant *constant) {
  const Expr *number = constant->number;
  if (bit_field)
    write_bit_field(builder, offset, bit_field, integer_value(number));
  else if (!constant->target)
    write_number(builder, offset, number);
  else
    write_address(builder, (DataAddress){offset, sign_extend(number->value, number->type->size * 8),
                                         constant->target, constant->minus, number->type->size});
}

void image_copy(ImageBuilder *builder, uint64_t offset, const DataImage *from, uint64_t from_offset,
                uint64_t size) {
  image_clear(builder, offset, size);
  if (from_offset >= from->length) return;
  image_write_bytes(builder, offset, from->bytes + from_offset,
                    MIN(size, from->length - from_offset));
  for (const DataAddress *address = image_address_after(from, from_offset);
       address && address < from->addresses + from->address_count; address++) {
    if (address->offset >= from_offset + size) break;
    DataAddress moved = *address;
    moved.offset += offset - from_offset;
    if (address->offset >= from_offset) write_address(builder, moved);
  }
}

static uint64_t offset_of(const void *address) { return ((const DataAddress *)address)->offset; }

static void drop_dead_addresses(ImageBuilder *builder) {
  DataAddress *log = builder->log.items;
  uint8_t *is_overwritten = heap_zeroed(builder->bytes.length, 1);
  uint32_t first_live = builder->log.count;
  for (uint32_t i = builder->log.count; i--;) {
    if (!log[i].target)
      memset(is_overwritten + log[i].offset, true, log[i].addend);
    else if (!memchr(is_overwritten + log[i].offset, true, log[i].size))
      log[--first_live] = log[i];
  }
  heap_free(is_overwritten);
  builder->log.count -= first_live;
  memmove(log, log + first_live, builder->log.count * sizeof *log);
  SORT_BY(&builder->log, offset_of);
}

DataImage image_finish(ImageBuilder *builder, Arena *arena) {
  if (builder->has_overwrites) drop_dead_addresses(builder);
  DataImage image = {.length = builder->bytes.length, .address_count = builder->log.count};
  uint64_t shortest = 0;
  if (image.address_count) {
    image.addresses =
        arena_copy(arena, builder->log.items, image.address_count * sizeof(DataAddress));
    shortest = VECTOR_LAST(&builder->log).offset + VECTOR_LAST(&builder->log).size;
  }
  while (image.length > shortest && !builder->bytes.bytes[image.length - 1]) image.length--;
  if (image.length) image.bytes = arena_copy(arena, builder->bytes.bytes, image.length);
  buffer_free(&builder->bytes);
  VECTOR_FREE(&builder->log);
  return image;
}

// ---- Reading

static Wide read_bits(const DataImage *image, uint64_t offset, unsigned first, unsigned count) {
  Wide value = 0;
  for (unsigned i = 0; i < count; i++) {
    uint64_t byte = offset + (first + i) / 8;
    if (byte < image->length) value |= (Wide)(image->bytes[byte] >> (first + i) % 8 & 1) << i;
  }
  return value;
}

static const Expr *read_number(Parser *parser, const DataImage *image, uint64_t offset,
                               const Type *type, SourceLoc loc) {
  if (type_is_complex(type))
    return complex_node(parser, read_number(parser, image, offset, type->base, loc),
                        read_number(parser, image, offset + type->base->size, type->base, loc),
                        loc);
  Wide bits = read_bits(image, offset, 0, type->size * 8);
  if (!type_is_real(type)) return integer_node(parser, type, bits, loc);
  return real_node(parser, type, real_decode(real_format_of(type), &bits), loc);
}

bool image_read(Parser *parser, const DataImage *image, uint64_t offset, const Expr *lvalue,
                const Member *bit_field, Constant *constant) {
  const Type *type = unqualified(parser, lvalue->type);
  SourceLoc loc = lvalue->loc;
  if (bit_field) {
    Type shape = {.width = bit_field->bit_width, .is_unsigned = type->is_unsigned};
    Wide bits = read_bits(image, offset, bit_field->bit_offset, bit_field->bit_width);
    *constant = (Constant){.number = integer_node(parser, type, wrap_to_type(bits, &shape), loc)};
    return true;
  }
  const DataAddress *address = image_address_after(image, offset);
  if (!address || address->offset >= offset + type->size) {
    *constant = (Constant){.number = read_number(parser, image, offset, type, loc)};
    return true;
  }
  if (address->offset != offset || address->size != type->size ||
      !mt_is_integer(type->machine_type))
    return false;
  *constant = (Constant){integer_node(parser, type, (Wide)address->addend, loc), address->target,
                         address->minus};
  return true;
}
