// The words for registers, places and slots, which the text and the JSON of a frame share.
#include "inspect/values.h"
#include "view/frames.h"

static const struct {
  const char *name;  // in JSON
  const char *total; // in the sum
  const char *label; // in the picture
} uses[USE_COUNT] = {
    [USE_SAVED] = {"saved register", "saved", "saved"},
    [USE_CANARY] = {"canary", "canary", "(canary)"},
    [USE_VARIABLE] = {"variable", "variables", NULL},
    [USE_SPILL] = {"spill", "spills", "(spill)"},
    [USE_TEMPORARY] = {"temporary", "temporaries", "(temporary)"},
    [USE_ARGUMENTS] = {"outgoing arguments", "arguments", "(arguments)"},
    [USE_UNKNOWN] = {"unknown", "unknown", "(unknown)"},
    [USE_ALIGNMENT] = {"alignment", "alignment", "(alignment)"},
    [USE_PADDING] = {"padding", "padding", "(padding)"},
    [USE_RETURN_ADDRESS] = {"return address", NULL, "return address"},
    [USE_INCOMING] = {"incoming argument", NULL, "(argument)"},
};

// ---- Operands

const char *register_text(const FrameView *view, int reg, uint64_t size) {
  if (reg == CFA_REGISTER) return "cfa";
  const Processor *processor = view->frame->program->processor;
  const char *name = processor->register_name(view->arena, reg, size);
  return view->syntax == SYNTAX_ATT && processor->has_sigil
             ? arena_format(view->arena, "%%%s", name)
             : name;
}

static const char *operand_text(const FrameView *view, int reg, long long offset) {
  const char *name = register_text(view, reg, 0);
  if (!view->frame->program->processor->has_sigil)
    return arena_format(view->arena, offset ? "[%s, #%lld]" : "[%s]", name, offset);
  if (view->syntax == SYNTAX_ATT) return arena_format(view->arena, "%lld(%s)", offset, name);
  return arena_format(view->arena, offset ? "[%s%+lld]" : "[%s]", name, offset);
}

int frame_view_base(const FrameView *view) {
  const Processor *processor = view->frame->program->processor;
  if (view->base == BASE_CFA) return CFA_REGISTER;
  if (view->base == BASE_STACK_POINTER && !view->frame->code.is_unbounded) {
    return processor->stack_pointer;
  }
  bool has_pointer = view->base == BASE_FRAME_POINTER && view->frame->code.frame_depth;
  return has_pointer ? processor->frame_pointer : view->frame->usual_base;
}

const char *frame_offset_text(const FrameView *view, int64_t offset) {
  int base = frame_rebase(view->frame, frame_view_base(view), &offset);
  return operand_text(view, base, offset);
}

// ---- Places

static const char *memory_text(const FrameView *view, const Place *place) {
  const char *text = place->reg == CFA_REGISTER ? frame_offset_text(view, place->number)
                                                : operand_text(view, place->reg, place->number);
  if (!place->rounding) return text;
  return arena_format(view->arena, "%s rounded down to %s", text,
                      decimal_text(view->arena, place->rounding));
}

static const char *static_text(const FrameView *view, uint64_t address) {
  const Program *program = view->frame->program;
  const BinarySection *section = program_section_at(program, address);
  if (!section) return "static";
  if (!program->is_object) {
    return arena_format(view->arena, "%s in %s", address_text(view->arena, address), section->name);
  }
  uint64_t offset = address - program->section_addresses[section->index];
  return arena_format(view->arena, "%s+%s", section->name, address_text(view->arena, offset));
}

static const char *address_value_text(const FrameView *view, const Place *place) {
  if (place->reg == CFA_REGISTER)
    return joined(view->arena, "address", " ", memory_text(view, place));
  if (place->reg != NO_REGISTER) {
    return arena_format(view->arena, "%s%+lld", register_text(view, place->reg, 0),
                        (long long)place->number);
  }
  const char *name = address_name(view->frame->program, (uint64_t)place->number, view->arena);
  if (!name) return "a constant address";
  return arena_format(view->arena, *name == '"' ? "constant %s" : "constant &%s", name);
}

static const char *whole_place_text(const FrameView *view, const DataType *type,
                                    const Place *place) {
  Arena *arena = view->arena;
  uint64_t size = place->piece_size ? place->piece_size : type->size;
  uint64_t bits = (uint64_t)place->number;
  switch (place->kind) {
  case PLACE_REGISTER:
    return register_text(view, place->reg, size);
  case PLACE_MEMORY:
    return memory_text(view, place);
  case PLACE_INDIRECT:
    return joined(arena, "at the address in", " ", memory_text(view, place));
  case PLACE_ADDRESS:
    return address_value_text(view, place);
  case PLACE_STATIC:
    return static_text(view, bits);
  case PLACE_THREAD:
    return "one for each thread";
  case PLACE_CONSTANT:
    if (size < type->size) return joined(arena, "constant", " ", address_text(arena, bits));
    return joined(arena, "constant", " ", scalar_text(view->frame->program, type, bits, arena));
  default:
    return "not stored: a debugger works it out";
  }
}

// ".qty" if the piece is exactly a member, whose type then replaces `*type`; otherwise "bytes 4-7".
static const char *piece_name(const FrameView *view, const DataType **type, const Place *place) {
  const DataType *whole = data_type_plain(*type);
  if (whole->kind == DATA_ARRAY && whole->target->size == place->piece_size) {
    *type = whole->target;
    return arena_format(view->arena, "[%u]", place->piece_offset / place->piece_size);
  }
  const DataMembers *members = data_type_members(view->frame->program, whole);
  for (uint32_t i = 0; whole->kind == DATA_STRUCT && i < members->count; i++) {
    const DataMember *member = &members->items[i];
    if (member->name && !member->bit_size && member->type->size == place->piece_size &&
        member->bit_offset == place->piece_offset * 8ULL) {
      *type = member->type;
      return arena_format(view->arena, ".%s", member->name);
    }
  }
  return arena_format(view->arena, "bytes %u-%u", place->piece_offset,
                      place->piece_offset + place->piece_size - 1);
}

const char *place_text(const FrameView *view, const FrameVariable *variable, const Place *place) {
  const DataType *type = variable->source->type;
  bool is_whole = !place->piece_size || place->piece_size == type->size;
  const char *piece = is_whole ? NULL : piece_name(view, &type, place);
  return joined(view->arena, piece, ": ", whole_place_text(view, type, place));
}

static const char *range_text(const FrameView *view, AddressRange range) {
  const Item *function = view->frame->function;
  bool is_cold = range_holds(function->cold, range.start);
  uint64_t start = is_cold ? function->cold.start : function->range.start;
  return arena_format(view->arena, "%s+0x%llx to +0x%llx", is_cold ? "cold " : "",
                      (unsigned long long)(range.start - start),
                      (unsigned long long)(range.end - start));
}

static const char *absence_text(const FrameView *view, const FrameVariable *variable) {
  if (variable->why && strstr(variable->why->text, "removed")) {
    return joined(view->arena, "removed", ": ", variable->why->reason);
  }
  for (uint32_t i = 0; !variable->source->owner && i < view->frame->slots.count; i++) {
    const FrameSlot *slot = &view->frame->slots.items[i];
    bool is_its = slot->use == USE_VARIABLE && !slot->type && slot->names.count == 1 &&
                  strcmp(slot->names.items[0], variable->source->name) == 0;
    if (is_its)
      return joined(view->arena, frame_offset_text(view, slot->offset), ", ",
                    "not always up to date");
  }
  return variable->source->type->is_variable ? "run-time size" : "optimised away";
}

// That a debugger can work the value out is worth saying only if it is never stored.
StringVector location_lines(const FrameView *view, const FrameVariable *variable) {
  Arena *arena = view->arena;
  StringVector lines = {0};
  Map ranges_by_line = {0};
  const char *fallback = absence_text(view, variable);
  for (uint32_t i = 0; i < variable->places.count; i++) {
    const Place *place = &variable->places.items[i];
    const char *text = place_text(view, variable, place);
    if (place->kind == PLACE_COMPUTED) {
      fallback = text;
      continue;
    }
    StringVector **ranges = (StringVector **)map_slot(&ranges_by_line, text_of(text));
    if (!*ranges) {
      *ranges = ARENA_NEW(arena, StringVector);
      VECTOR_PUSH_IN(arena, &lines, text);
    }
    if (place->is_lasting || variable->stays_put) continue;
    VECTOR_PUSH_IN(arena, *ranges, range_text(view, place->range));
  }
  for (const char **line = lines.items; line < lines.items + lines.count; line++) {
    const StringVector *ranges = map_get(&ranges_by_line, text_of(*line));
    *line = joined(arena, *line, ", from ", all_joined(arena, ranges, ", "));
  }
  map_free(&ranges_by_line);
  if (!lines.count) VECTOR_PUSH_IN(arena, &lines, fallback);
  return lines;
}

const char *location_text(const FrameView *view, const FrameVariable *variable) {
  StringVector lines = location_lines(view, variable);
  return all_joined(view->arena, &lines, "; ");
}

const char *arrival_text(const FrameView *view, const FrameVariable *variable) {
  if (variable->arrives_on_stack) return frame_offset_text(view, variable->arrives_at);
  const char *text = NULL;
  uint64_t size = variable->arrival_count == 1 ? variable->source->type->size : 0;
  for (unsigned i = 0; i < variable->arrival_count; i++) {
    text = joined(view->arena, text, " and ", register_text(view, variable->arrives_in[i], size));
  }
  return text;
}

const char *result_text(const FrameView *view) {
  const Frame *frame = view->frame;
  if (frame->result == NO_REGISTER) return NULL;
  return register_text(view, frame->result, frame->function->type->size);
}

// ---- Slots

const char *slot_use_name(SlotUse use) { return uses[use].name; }

const char *slot_label(const FrameView *view, const FrameSlot *slot) {
  if (slot_has_return_address(view->frame, slot)) return uses[USE_RETURN_ADDRESS].label;
  if (slot->use == USE_SAVED) {
    uint8_t word = view->frame->program->processor->word;
    return joined(view->arena, "saved", " ", register_text(view, slot->reg, word));
  }
  const char *names = all_joined(view->arena, &slot->names, ", ");
  return joined(view->arena, names, " ", uses[slot->use].label);
}

const char *frame_sum_text(const FrameView *view) {
  const Frame *frame = view->frame;
  const char *sum = NULL;
  for (SlotUse use = 0; use < USE_RETURN_ADDRESS; use++) {
    if (!frame->totals[use]) continue;
    const char *term =
        joined(view->arena, decimal_text(view->arena, frame->totals[use]), " ", uses[use].total);
    sum = joined(view->arena, sum, " + ", term);
  }
  if (!frame->red_zone_size || !sum) return sum;
  return arena_format(view->arena, "%s (%s %s)", sum,
                      decimal_text(view->arena, frame->red_zone_size),
                      frame->program->processor->red_zone ? "in the red zone" : "below the stack");
}
