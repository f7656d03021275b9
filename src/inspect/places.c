// DWARF's location expressions are programs for a stack machine. Compilers write only a few shapes
// for a value that is really stored somewhere; any other is PLACE_COMPUTED.
#include "inspect/entries.h"

typedef struct {
  const Dwarf_Op *next;
  const Dwarf_Op *end;
} Steps;

static bool take(Steps *steps, unsigned atom) {
  if (steps->next == steps->end || steps->next->atom != atom) return false;
  steps->next++;
  return true;
}

static bool take_constant(Steps *steps, int64_t *number) {
  if (steps->next == steps->end) return false;
  unsigned atom = steps->next->atom;
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    *number = atom - DW_OP_lit0;
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    *number = (int64_t)steps->next->number;
  } else {
    return false;
  }
  steps->next++;
  return true;
}

// Takes "constant, operation" if both are there.
static bool take_operation(Steps *steps, unsigned atom, int64_t *operand) {
  Steps ahead = *steps;
  if (!take_constant(&ahead, operand) || !take(&ahead, atom)) return false;
  *steps = ahead;
  return true;
}

static int64_t wrapping_sum(int64_t a, uint64_t b) { return (int64_t)((uint64_t)a + b); }

static Place register_place(PlaceKind kind, uint64_t reg, uint64_t number) {
  if (reg > INT8_MAX) return (Place){.kind = PLACE_COMPUTED};
  return (Place){kind, .reg = (int16_t)reg, .number = (int64_t)number};
}

static Place take_base(Steps *steps, Place frame_base) {
  const Dwarf_Op *step = steps->next++;
  if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31) {
    return register_place(PLACE_ADDRESS, step->atom - DW_OP_breg0, step->number);
  }
  if (step->atom == DW_OP_bregx) return register_place(PLACE_ADDRESS, step->number, step->number2);
  if (step->atom == DW_OP_call_frame_cfa) return (Place){PLACE_ADDRESS, .reg = CFA_REGISTER};
  if (step->atom != DW_OP_fbreg) return (Place){.kind = PLACE_COMPUTED};
  frame_base.number = wrapping_sum(frame_base.number, step->number);
  return frame_base;
}

static Place take_relative(Steps *steps, Place frame_base) {
  Place place = take_base(steps, frame_base);
  if (place.kind != PLACE_ADDRESS) return place;
  int64_t operand;
  if (take(steps, DW_OP_plus_uconst)) {
    place.number = wrapping_sum(place.number, steps->next[-1].number);
  }
  if (!fits_int32(place.number)) return (Place){.kind = PLACE_COMPUTED};
  if (take_operation(steps, DW_OP_and, &operand)) place.rounding = -(uint64_t)operand;
  if (take(steps, DW_OP_stack_value)) return place;
  place.kind = take(steps, DW_OP_deref) ? PLACE_INDIRECT : PLACE_MEMORY;
  if (place.kind == PLACE_INDIRECT && take(steps, DW_OP_stack_value)) place.kind = PLACE_MEMORY;
  return place;
}

// DWARF 5 may keep an address in .debug_addr, and give its index.
static bool take_address(Steps *steps, Dwarf_Attribute *attribute, int64_t *address) {
  const Dwarf_Op *step = steps->next;
  *address = (int64_t)step->number;
  if (take(steps, DW_OP_addr)) return true;
  Dwarf_Attribute entry;
  return attribute && take(steps, DW_OP_addrx) &&
         dwarf_getlocation_attr(attribute, step, &entry) == 0 &&
         dwarf_formaddr(&entry, (Dwarf_Addr *)address) == 0;
}

static Place place_of_bytes(const Dwarf_Block *block) {
  Place place = {.kind = block->length <= sizeof(int64_t) ? PLACE_CONSTANT : PLACE_COMPUTED};
  memcpy(&place.number, block->data, MIN(block->length, sizeof place.number));
  return place;
}

static Place take_place(Steps *steps, Dwarf_Attribute *attribute, Place frame_base) {
  const Dwarf_Op *first = steps->next;
  Place place = {.kind = PLACE_COMPUTED};
  Dwarf_Block block;
  if (first->atom >= DW_OP_reg0 && first->atom <= DW_OP_reg31) {
    return register_place(PLACE_REGISTER, steps->next++->atom - DW_OP_reg0, 0);
  }
  if (take(steps, DW_OP_regx)) return register_place(PLACE_REGISTER, first->number, 0);
  if (take(steps, DW_OP_implicit_value)) {
    bool has_bytes = attribute && dwarf_getlocation_implicit_value(attribute, first, &block) == 0;
    return has_bytes ? place_of_bytes(&block) : place;
  }
  bool is_address = take_address(steps, attribute, &place.number);
  if (!is_address && steps->next != first) return place;
  if (!is_address && !take_constant(steps, &place.number)) return take_relative(steps, frame_base);
  if (take(steps, DW_OP_form_tls_address) || take(steps, DW_OP_GNU_push_tls_address)) {
    place.kind = PLACE_THREAD;
  } else if (take(steps, DW_OP_stack_value)) {
    place.kind = is_address ? PLACE_ADDRESS : PLACE_CONSTANT;
    place.reg = NO_REGISTER;
  } else if (is_address) {
    place.kind = PLACE_STATIC;
  }
  return place;
}

Place place_of_expression(Dwarf_Attribute *attribute, const Dwarf_Op *steps, size_t count,
                          Place frame_base) {
  if (!count) return (Place){.kind = PLACE_COMPUTED};
  Steps rest = {steps, steps + count};
  Place place = take_place(&rest, attribute, frame_base);
  take(&rest, DW_OP_GNU_uninit);
  return rest.next == rest.end ? place : (Place){.kind = PLACE_COMPUTED};
}

Place die_frame_base(Dwarf_Die *function) {
  Place unknown = {.kind = PLACE_COMPUTED};
  Dwarf_Attribute attribute;
  Dwarf_Op *steps;
  size_t count;
  if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
      dwarf_getlocation(&attribute, &steps, &count)) {
    return unknown;
  }
  Place base = place_of_expression(&attribute, steps, count, unknown);
  if (base.kind != PLACE_REGISTER && base.kind != PLACE_MEMORY) return unknown;
  base.kind = PLACE_ADDRESS;
  return base;
}

typedef struct {
  Program *program;
  Dwarf_Attribute attribute;
  Place frame_base;
  Places places;
} PlaceReader;

static bool ends_piece(const Dwarf_Op *step) {
  return step->atom == DW_OP_piece || step->atom == DW_OP_bit_piece;
}

// A piece with no expression has been optimised away. One that is not whole bytes is left out.
static void add_pieces(PlaceReader *reader, const Dwarf_Op *steps, size_t count,
                       AddressRange range) {
  uint64_t bits = 0;
  for (size_t start = 0, end; start < count; start = end + 1) {
    for (end = start; end < count && !ends_piece(&steps[end]);) end++;
    bool is_in_bits = end < count && steps[end].atom == DW_OP_bit_piece;
    uint64_t first_bit = bits;
    if (end < count) bits += steps[end].number * (is_in_bits ? 1 : 8);
    if (is_in_bits || first_bit % 8) continue;
    Place place =
        place_of_expression(&reader->attribute, steps + start, end - start, reader->frame_base);
    place.range = range;
    place.is_lasting = range.end == UINT64_MAX;
    place.piece_offset = (uint32_t)(first_bit / 8);
    place.piece_size = end < count ? (uint32_t)steps[end].number : 0;
    if (end > start) VECTOR_PUSH_IN(&reader->program->arena, &reader->places, place);
  }
}

static Place constant_place(Dwarf_Attribute *attribute) {
  Place place = {.kind = PLACE_CONSTANT};
  Dwarf_Block block;
  if (dwarf_formblock(attribute, &block) == 0) {
    place = place_of_bytes(&block);
  } else if (dwarf_formudata(attribute, (Dwarf_Word *)&place.number)) {
    place.kind = PLACE_COMPUTED;
  }
  place.is_lasting = true;
  return place;
}

Places die_places(Program *program, Dwarf_Die *entry, Place frame_base) {
  PlaceReader reader = {program, .frame_base = frame_base};
  if (!dwarf_attr(entry, DW_AT_location, &reader.attribute)) {
    if (dwarf_attr_integrate(entry, DW_AT_const_value, &reader.attribute)) {
      VECTOR_PUSH_IN(&program->arena, &reader.places, constant_place(&reader.attribute));
    }
    return reader.places;
  }
  Dwarf_Addr base;
  AddressRange range;
  Dwarf_Op *steps;
  size_t count;
  ptrdiff_t at = 0;
  while ((at = dwarf_getlocations(&reader.attribute, at, &base, &range.start, &range.end, &steps,
                                  &count)) > 0) {
    if (range.start < range.end) add_pieces(&reader, steps, count, range);
  }
  // libdw gives up on a list at the first operation that it does not know, which is no damage.
  Place rest = {.kind = PLACE_COMPUTED, .is_lasting = true};
  if (at < 0) VECTOR_PUSH_IN(&program->arena, &reader.places, rest);
  return reader.places;
}
