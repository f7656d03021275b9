#include "inspect/origins.h"

static bool is_unoptimised(const Frame *frame) {
  return frame->level && strcmp(frame->level, "-O0") == 0;
}

static AddressOrigin origin_by_note(const Frame *frame, const NotedAddress *noted, bool is_in_frame,
                                    int64_t place) {
  if (is_in_frame != !noted->symbol) return (AddressOrigin){0};
  int64_t start = place - noted->addend;
  if (is_in_frame) return (AddressOrigin){start, start == noted->start ? noted->size : 0};
  const Item *item = program_item_at(frame->program, (uint64_t)start);
  bool is_same = item && item->range.start == (uint64_t)start &&
                 strcmp(item->symbol->name, noted->symbol) == 0;
  return (AddressOrigin){start, is_same ? item->range.end - item->range.start : 0};
}

// If one line reaches the place from two variables, nothing is claimed.
static AddressOrigin noted_origin(const Frame *frame, const Effect *effect, uint32_t line,
                                  bool is_in_frame, int64_t place) {
  const CompilerNotes *notes = frame->function->notes;
  AddressOrigin found = {0};
  for (uint32_t i = notes_first_address(notes, line);
       i < notes->addresses.count && notes->addresses.items[i].line == line; i++) {
    const NotedAddress *noted = &notes->addresses.items[i];
    if (noted->is_access != (effect->access.size != 0) ||
        strcmp(noted->function, frame->function->symbol->name) != 0)
      continue;
    AddressOrigin origin = origin_by_note(frame, noted, is_in_frame, place);
    if (origin.size && found.size && origin.start != found.start) return (AddressOrigin){0};
    if (origin.size) found = origin;
  }
  return found;
}

AddressOrigin address_origin(const Frame *frame, const Instruction *instruction,
                             SourcePosition position) {
  const Effect *effect = &instruction->effect;
  int64_t place;
  bool is_in_frame = code_frame_offset(&frame->code, instruction, &place);
  if (!is_in_frame && (!effect->has_address || effect->kind != DECODED_OTHER))
    return (AddressOrigin){0};
  if (!is_in_frame) place = (int64_t)effect->address;
  if (frame->function->notes) return noted_origin(frame, effect, position.line, is_in_frame, place);
  if (!is_unoptimised(frame) || (effect->access.size && !effect->access.is_indexed))
    return (AddressOrigin){0};
  if (is_in_frame) {
    const FrameSlot *slot = frame_slot_at(frame, place);
    return slot && slot->type && place < 0 ? (AddressOrigin){slot->start, slot->type->size}
                                           : (AddressOrigin){0};
  }
  const Item *item = program_item_at(frame->program, effect->address);
  return item ? (AddressOrigin){(int64_t)item->range.start, item->range.end - item->range.start}
              : (AddressOrigin){0};
}
