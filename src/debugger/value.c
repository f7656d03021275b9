// Values: reading them, taking them apart, and storing them.
#include "debugger/value.h"

#include "debugger/types.h"

Inquiry inquiry_at(Debuggee *debuggee, Cursor *cursor, Arena *arena) {
  return (Inquiry){debuggee, cursor, arena, .frame = frame_at_level(debuggee, cursor, 0)};
}

Value inquiry_fail(Inquiry *inquiry, const char *format, ...) {
  if (!inquiry->error) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    inquiry->error = arena_string(inquiry->arena, text.bytes, text.length);
    buffer_free(&text);
  }
  return value_of_integer(inquiry, DEBUG_INT, 0);
}

// ---- Making values

Value value_in_memory(const DataType *type, uint64_t address) {
  return (Value){type, HOME_MEMORY, .address = address};
}

Value value_of_bytes(Inquiry *inquiry, const DataType *type, const void *bytes) {
  return (Value){type, .bytes = arena_copy(inquiry->arena, bytes, type->size)};
}

Value value_of_integer(Inquiry *inquiry, const DataType *type, Wide bits) {
  if (type->size > sizeof bits)
    return inquiry_fail(inquiry, "That type is too wide for arithmetic.");
  return value_of_bytes(inquiry, type, &bits);
}

static Value too_large(Inquiry *inquiry, const DataType *type) {
  return inquiry_fail(inquiry, "The value takes %llu bytes, and the limit is %d.",
                      (unsigned long long)type->size, LARGEST_VALUE);
}

Value value_missing(Inquiry *inquiry, const DataType *type) {
  if (type->size > LARGEST_VALUE) return too_large(inquiry, type);
  return (Value){type, .bytes = arena_zeroed(inquiry->arena, type->size),
                 .missing = memset(arena_alloc(inquiry->arena, type->size + 1), 1, type->size + 1)};
}

bool value_is_missing(Value value) {
  return value.missing && memchr(value.missing, 1, MAX(value.type->size, 1));
}

// ---- Reading

static Wide extended(Wide bits, unsigned width, bool is_signed) {
  if (!width || width >= WIDE_BITS) return bits;
  bits <<= WIDE_BITS - width;
  return is_signed ? (Wide)((__int128)bits >> (WIDE_BITS - width)) : bits >> (WIDE_BITS - width);
}

static size_t field_span(Value field) { return (field.bit_offset + field.bit_size + 7U) / 8; }

uint64_t value_span(Value value) { return value.bit_size ? field_span(value) : value.type->size; }

static const uint8_t *field_bytes(Inquiry *inquiry, Value field, const uint8_t *span) {
  Wide bits = 0;
  memcpy(&bits, span, field_span(field));
  bits =
      extended(bits >> field.bit_offset, field.bit_size, data_type_plain(field.type)->is_negatable);
  return arena_copy(inquiry->arena, &bits, sizeof bits);
}

static const uint8_t *read_memory(Inquiry *inquiry, uint64_t address, size_t size) {
  uint8_t *bytes = arena_zeroed(inquiry->arena, size);
  if (inquiry->is_dry || !size) return bytes;
  size_t count = cursor_read(inquiry->cursor, address, bytes, size);
  if (count < size) {
    inquiry_fail(inquiry, "Cannot access memory at address 0x%llx",
                 (unsigned long long)address + count);
  } else {
    VECTOR_PUSH_IN(inquiry->arena, &inquiry->reads, (AddressRange){address, address + size});
  }
  return bytes;
}

Value value_loaded(Inquiry *inquiry, Value value) {
  if (value.bytes) return value;
  if (value.type->size > LARGEST_VALUE) return too_large(inquiry, value.type);
  value.bytes = read_memory(inquiry, value.address, value_span(value));
  if (value.bit_size) value.bytes = field_bytes(inquiry, value, value.bytes);
  return value;
}

static Wide scalar_bits(Inquiry *inquiry, Value value) {
  value = value_loaded(inquiry, value);
  if (value_is_missing(value) && !inquiry->is_dry)
    inquiry_fail(inquiry, "value has been optimized out");
  Wide bits = 0;
  memcpy(&bits, value.bytes, MIN(value.type->size, sizeof bits));
  return bits;
}

Wide value_integer(Inquiry *inquiry, Value value) {
  const DataType *type = data_type_plain(value.type);
  if (type->kind != DATA_FLOATING) {
    return extended(scalar_bits(inquiry, value), (unsigned)type->size * 8, type->is_negatable);
  }
  Real number = value_floating(inquiry, value);
  unsigned flags = 0;
  Wide bits = real_to_integer(number, WIDE_BITS, real_sign(number), &flags);
  if (flags & REAL_INVALID) inquiry_fail(inquiry, "The number does not fit in an integer.");
  return bits;
}

Real value_floating(Inquiry *inquiry, Value value) {
  const DataType *type = data_type_plain(value.type);
  if (type->kind != DATA_FLOATING)
    return real_from_integer(REAL_BINARY128, value_integer(inquiry, value), type->is_negatable,
                             NULL);
  Wide bits = scalar_bits(inquiry, value);
  return real_decode(floating_format(inquiry->debuggee, type), &bits);
}

Value value_of_floating(Inquiry *inquiry, const DataType *type, Real number) {
  Wide bits = 0;
  real_encode(real_convert(floating_format(inquiry->debuggee, type), number, NULL), &bits);
  return value_of_integer(inquiry, type, bits);
}

// ---- Parts

static Value part_of(Value whole, const DataType *type, uint64_t offset, uint64_t size) {
  Value part = {type, whole.home, whole.address + offset, .reg = whole.reg};
  if (!whole.bytes || offset > whole.type->size || size > whole.type->size - offset) return part;
  part.bytes = whole.bytes + offset;
  part.missing = whole.missing && size ? whole.missing + offset : NULL;
  return part;
}

static Value checked(Inquiry *inquiry, Value part) {
  return part.bytes || part.home == HOME_MEMORY ? part
                                                : inquiry_fail(inquiry, "no such vector element");
}

Value value_member(Inquiry *inquiry, Value whole, const DataMember *member) {
  uint64_t offset = member->bit_offset / 8;
  if (!member->bit_size)
    return checked(inquiry, part_of(whole, member->type, offset, member->type->size));
  if (member->bit_size > WIDE_BITS - 8 || member->type->size > sizeof(Wide)) {
    return inquiry_fail(inquiry, "That bit-field is too wide.");
  }
  Value shape = {.bit_offset = member->bit_offset % 8, .bit_size = (uint8_t)member->bit_size};
  Value field = part_of(whole, member->type, offset, field_span(shape));
  field.bit_offset = shape.bit_offset;
  field.bit_size = shape.bit_size;
  if (field.missing && memchr(field.missing, 1, field_span(field)))
    return value_missing(inquiry, field.type);
  field.missing = NULL;
  if (field.bytes) field.bytes = field_bytes(inquiry, field, field.bytes);
  return checked(inquiry, field);
}

Value value_element(Inquiry *inquiry, Value array, int64_t index) {
  const DataType *type = data_type_plain(array.type)->target;
  return checked(inquiry, part_of(array, type, (uint64_t)index * type->size, type->size));
}

// ---- Storing

static void merge_field(uint8_t *span, Value field, Wide bits) {
  Wide mask = extended(~(Wide)0, field.bit_size, false) << field.bit_offset;
  Wide merged = 0;
  memcpy(&merged, span, field_span(field));
  merged = (merged & ~mask) | (bits << field.bit_offset & mask);
  memcpy(span, &merged, field_span(field));
}

static const char *store_in_register(Inquiry *inquiry, Value target, Value source) {
  const RegisterInfo *info = &inquiry->debuggee->cpu->registers[target.reg];
  uint8_t bytes[2 * MAX_REGISTER_SIZE] = {0};
  memcpy(bytes, cursor_registers(inquiry->cursor)->bytes + info->offset, info->size);
  if (target.bit_size) {
    merge_field(bytes + target.address, target, value_integer(inquiry, source));
  } else {
    memcpy(bytes + target.address, source.bytes, MIN(source.type->size, MAX_REGISTER_SIZE));
  }
  return cursor_set_register(inquiry->cursor, target.reg, bytes);
}

static const char *store_in_memory(Inquiry *inquiry, Value target, Value source) {
  Text bytes = {(const char *)source.bytes, source.type->size};
  uint8_t span[sizeof(Wide)] = {0};
  if (target.bit_size) {
    bytes = (Text){(const char *)span, field_span(target)};
    cursor_read(inquiry->cursor, target.address, span, bytes.length);
    merge_field(span, target, value_integer(inquiry, source));
  }
  return cursor_set_memory(inquiry->cursor, target.address, bytes);
}

static const char *obstacle_to_storing(Inquiry *inquiry, Value target, Value source) {
  if (target.home == HOME_NONE) return "Left operand of assignment is not an lvalue.";
  if (value_is_missing(source)) return "value has been optimized out";
  if (target.home == HOME_REGISTER && inquiry->frame.level) {
    return "A register can be changed only in the innermost frame.";
  }
  if (!inquiry->before_change) return "The program cannot be changed here.";
  return inquiry->before_change(inquiry->context);
}

void value_store(Inquiry *inquiry, Value target, Value source) {
  source = value_loaded(inquiry, source);
  value_loaded(inquiry, target);
  if (inquiry->error || inquiry->is_dry) return;
  const char *obstacle = obstacle_to_storing(inquiry, target, source);
  if (!obstacle) {
    debuggee_drop_scout(inquiry->debuggee);
    obstacle =
        (target.home == HOME_MEMORY ? store_in_memory : store_in_register)(inquiry, target, source);
  }
  if (obstacle) inquiry_fail(inquiry, "%s", obstacle);
}
