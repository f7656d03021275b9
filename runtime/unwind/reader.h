// Reading the numbers and pointers of .eh_frame and of exception tables.
//
// These are the running program's own tables, so they are trusted: nothing is checked for bounds.
#ifndef VITRO_RUNTIME_UNWIND_READER_H
#define VITRO_RUNTIME_UNWIND_READER_H

#include "../runtime.h"

typedef const uint8_t *Cursor;

// A pointer's encoding is a form in the low four bits, and what it is relative to above them.
enum {
  FORM_WORD = 0x0,
  FORM_ULEB = 0x1,
  FORM_U16 = 0x2,
  FORM_U32 = 0x3,
  FORM_U64 = 0x4,
  FORM_SLEB = 0x9,
  FORM_S16 = 0xa,
  FORM_S32 = 0xb,
  FORM_S64 = 0xc,
  FORM_MASK = 0xf,
  BASE_ITSELF = 0x10,
  BASE_DATA = 0x30,
  BASE_MASK = 0x70,
  POINTER_INDIRECT = 0x80,
  POINTER_OMITTED = 0xff,
};

static inline uint8_t read_byte(Cursor *cursor) { return *(*cursor)++; }

static inline uintptr_t read_fixed(Cursor *cursor, size_t size, bool is_signed) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) value |= (uint64_t)read_byte(cursor) << 8 * i;
  uint64_t sign = is_signed ? (uint64_t)1 << (8 * size - 1) : 0;
  return (uintptr_t)((value ^ sign) - sign);
}

// Seven bits a byte, lowest first; the top bit says that more follow.
static inline uintptr_t read_leb(Cursor *cursor, bool is_signed) {
  uint64_t value = 0;
  uint64_t weight = 1;
  for (uint8_t byte = 0x80; byte & 0x80; weight <<= 7) {
    byte = read_byte(cursor);
    value += (byte & 0x7f) * weight;
  }
  return (uintptr_t)(is_signed && value & weight >> 1 ? value - weight : value);
}

static inline uintptr_t read_unsigned(Cursor *cursor) { return read_leb(cursor, false); }
static inline intptr_t read_signed(Cursor *cursor) { return (intptr_t)read_leb(cursor, true); }

static inline uintptr_t word_at(uintptr_t address) {
  Cursor cursor = (Cursor)address;
  return read_fixed(&cursor, sizeof(uintptr_t), false);
}

static inline uintptr_t read_form(Cursor *cursor, unsigned form) {
  switch (form) {
  case FORM_WORD:
    return read_fixed(cursor, sizeof(uintptr_t), false);
  case FORM_ULEB:
  case FORM_SLEB:
    return read_leb(cursor, form == FORM_SLEB);
  case FORM_U16:
  case FORM_S16:
    return read_fixed(cursor, 2, form == FORM_S16);
  case FORM_U32:
  case FORM_S32:
    return read_fixed(cursor, 4, form == FORM_S32);
  case FORM_U64:
  case FORM_S64:
    return read_fixed(cursor, 8, false);
  default:
    __builtin_abort();
  }
}

// Zero stays a null pointer, whatever it is relative to.
static inline uintptr_t read_pointer(Cursor *cursor, unsigned encoding) {
  if (encoding == POINTER_OMITTED) return 0;
  uintptr_t place = (uintptr_t)*cursor;
  uintptr_t value = read_form(cursor, encoding & FORM_MASK);
  if (!value) return 0;
  if ((encoding & BASE_MASK) == BASE_ITSELF) {
    value += place;
  } else if (encoding & BASE_MASK) {
    __builtin_abort();
  }
  return encoding & POINTER_INDIRECT ? word_at(value) : value;
}

#endif
