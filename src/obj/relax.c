// Relaxation: give every jump the shortest encoding that reaches its target, and every other
// fragment the size that then follows.
//
// Jumps start short and only ever grow. A pass goes forward through a section, and takes a target
// that it has not reached yet to move as far as the jump itself has, unless an alignment lies
// between them, which may take up the move. GNU as guesses the same, so the two choose alike.
#include <elf.h>

#include "obj/layout.h"

enum {
  // Real code settles in a handful of passes. These limits force an end on any input.
  PASSES_WITH_SHRINKING_NUMBERS = 16,
  PASSES_WITH_SHORT_JUMPS = 128,
  MOST_PASSES = 256,
  DEEPEST_DEPENDENCE = 64,

  SMALLEST_SPARSE_GROWTH = 1 << 20
};

static const uint64_t too_large = (uint64_t)UINT32_MAX + 1;

static bool can_be_preempted(const ObjSymbol *symbol, const ObjFragment *jump) {
  if (symbol->type == STT_GNU_IFUNC || symbol->binding > OBJ_GLOBAL) return true;
  return symbol->binding == OBJ_GLOBAL && jump->kind == OBJ_PLT_JUMP &&
         symbol->visibility == STV_DEFAULT;
}

// Returns a label at the place that an equated target stands for, or else the target itself.
static ObjSymbolId label_for_equated(Object *object, const ObjFragment *jump) {
  ObjValue value = obj_evaluate_early(object, (ObjValue){.symbol = jump->operand});
  ObjSymbol place = *obj_symbol(object, value.symbol);
  const ObjSymbol *alias = obj_symbol(object, jump->operand);
  bool is_transparent = !alias->name || alias->is_weakref;
  if (place.kind != OBJ_LABEL || value.minus || value.modifier || !fits_int32(value.addend) ||
      place.type == STT_GNU_IFUNC || (is_transparent && can_be_preempted(&place, jump)))
    return jump->operand;
  ObjSymbolId id = obj_new_label(object);
  ObjSymbol *label = obj_symbol(object, id);
  label->kind = OBJ_LABEL;
  label->section = place.section;
  label->fragment = place.fragment;
  label->offset = place.offset + (uint32_t)value.addend;
  return id;
}

// Makes the jump short if its target is the assembler's to bind, and far if not.
static uint32_t first_jump_size(Object *object, const ObjSection *section, ObjFragment *jump) {
  ObjSymbolId id = jump->operand;
  if (jump->kind < OBJ_FAR_PLT_JUMP && !can_be_preempted(obj_symbol(object, id), jump)) {
    if (obj_symbol(object, id)->kind == OBJ_EQUATED) id = label_for_equated(object, jump);
    const ObjSymbol *target = obj_symbol(object, id);
    if (target->kind == OBJ_LABEL && target->section == section->index) {
      jump->operand = id;
      jump->kind = OBJ_SHORT_JUMP;
      return object->machine->short_jump_size;
    }
  }
  if (jump->kind < OBJ_FAR_PLT_JUMP)
    jump->kind = jump->kind == OBJ_PLT_JUMP ? OBJ_FAR_PLT_JUMP : OBJ_FAR_JUMP;
  return object->machine->long_jump_size(jump->form);
}

static uint64_t padding(const ObjStretch *stretch, uint64_t address) {
  uint64_t size = align_up(address, (uint64_t)stretch->amount.addend) - address;
  return stretch->most && size > stretch->most ? 0 : size;
}

// The first guess, which evaluates nothing.
static void estimate(Object *object, ObjSection *section) {
  uint64_t shift = 0;
  uint16_t region = 0;
  ObjFragment *end = section->fragments.items + section->fragments.count;
  for (ObjFragment *fragment = section->fragments.items; fragment < end; fragment++) {
    fragment->shift = (uint32_t)shift;
    fragment->region = region;
    if (fragment->kind <= OBJ_FAR_JUMP) {
      shift += first_jump_size(object, section, fragment);
    } else if (fragment->kind == OBJ_ZEROS) {
      shift += fragment->operand;
    } else if (fragment->kind == OBJ_ALIGN) {
      shift += padding(&object->stretches.items[fragment->operand], fragment->offset + shift);
      region++;
    } else {
      shift += fragment->kind >= OBJ_ULEB;
    }
  }
  *end = (ObjFragment){.shift = (uint32_t)shift, .region = region};
  section->size = section->bytes.length + shift;
}

// What a fragment that depends on a value comes to. `problem` is NULL if the value is a good one.
typedef struct {
  uint64_t size;
  int64_t amount;
  const char *problem;
} Measure;

static Measure measure(Object *object, const ObjSection *section, const ObjFragment *fragment) {
  const ObjStretch *stretch = &object->stretches.items[fragment->operand];
  uint32_t address = fragment->offset + fragment->shift;
  if (fragment->kind == OBJ_ALIGN) return (Measure){.size = padding(stretch, address)};

  ObjValue amount = stretch->amount;
  if (fragment->kind == OBJ_ORIGIN) {
    amount = obj_evaluate(object, amount);
    if (amount.symbol && !amount.minus) amount.minus = section->start;
  }
  amount = obj_evaluate(object, amount);
  if (!obj_is_number(amount)) return (Measure){.problem = "this value is known only to the linker"};
  if (fragment->kind >= OBJ_ULEB)
    return (Measure){obj_leb128_size(amount.addend, fragment->kind == OBJ_SLEB), amount.addend,
                     NULL};
  if (fragment->kind == OBJ_SPACE) {
    if (amount.addend < 0) return (Measure){.problem = "this size is negative"};
    return (Measure){.size = MIN((uint64_t)amount.addend, too_large) * MAX(stretch->width, 1)};
  }
  if (amount.addend < address) return (Measure){.problem = "the origin cannot move backwards"};
  return (Measure){.size = MIN((uint64_t)amount.addend - address, too_large)};
}

// The jump has moved by `move` in this pass, and the fragments after it have not moved yet.
static bool short_jump_reaches(const Object *object, const ObjFragment *fragments,
                               const ObjFragment *jump, uint32_t size, int32_t move) {
  const ObjSymbol *label = obj_symbol(object, jump->operand);
  const ObjFragment *next = &fragments[label->fragment];
  uint32_t distance = label->offset + next->shift - (jump->offset + jump->shift + size);
  if (move && next > jump) {
    if (move < 0 || next->region == jump->region) return fits_int8((int32_t)(distance + move));
    if ((int32_t)distance < 0) return true;
  }
  return fits_int8((int32_t)distance);
}

// Returns whether any size changed.
static bool relax_once(Object *object, ObjSection *section, unsigned pass) {
  ObjFragment *fragments = section->fragments.items;
  ObjFragment *end = fragments + section->fragments.count;
  bool changed = false;
  int64_t move = 0;
  object->epoch++;
  for (ObjFragment *fragment = fragments; fragment < end; fragment++) {
    uint32_t old_size = fragment[1].shift - fragment->shift;
    uint64_t size;
    fragment->shift += (uint32_t)move;
    if (fragment->kind == OBJ_SHORT_JUMP) {
      if (short_jump_reaches(object, fragments, fragment, old_size, (int32_t)move)) continue;
      fragment->kind = OBJ_LONG_JUMP;
      size = object->machine->long_jump_size(fragment->form);
    } else if (fragment->kind >= OBJ_ALIGN) {
      size = measure(object, section, fragment).size;
      if (fragment->kind >= OBJ_ULEB && pass >= PASSES_WITH_SHRINKING_NUMBERS)
        size = MAX(size, old_size);
    } else {
      continue;
    }
    changed |= size != old_size;
    move += (int64_t)size - old_size;
  }
  end->shift += (uint32_t)move;
  section->size += (uint64_t)move;
  return changed;
}

static void lengthen_all_jumps(const Object *object, ObjSection *section) {
  uint64_t move = 0;
  ObjFragment *fragment = section->fragments.items;
  for (ObjFragment *end = fragment + section->fragments.count; fragment < end; fragment++) {
    fragment->shift += (uint32_t)move;
    if (fragment->kind != OBJ_SHORT_JUMP) continue;
    fragment->kind = OBJ_LONG_JUMP;
    move += object->machine->long_jump_size(fragment->form) - object->machine->short_jump_size;
  }
  fragment->shift += (uint32_t)move;
  section->size += move;
}

static void settle(Object *object, ObjSection *section) {
  for (unsigned pass = 0; section->size < too_large; pass++) {
    if (pass == MOST_PASSES || object->relaxation_depth > DEEPEST_DEPENDENCE) {
      diag_error(object->diag, 0, "the sizes in section '%s' depend on each other without end",
                 section->key.name.bytes);
      return;
    }
    if (pass == PASSES_WITH_SHORT_JUMPS) lengthen_all_jumps(object, section);
    if (!relax_once(object, section, pass)) return;
  }
}

void obj_relax(Object *object, ObjSection *section) {
  section->is_relaxed = true;
  section->size = section->bytes.length;
  if (section->fragments.count) {
    VECTOR_RESERVE(&section->fragments, (size_t)section->fragments.count + 1);
    estimate(object, section);
    object->relaxation_depth++;
    settle(object, section);
    object->relaxation_depth--;
    object->epoch++;
  }
  if (section->size >= too_large)
    diag_error(object->diag, 0, "section '%s' is larger than 4 GB", section->key.name.bytes);
}

static NOINLINE void relax_around(Object *object, ObjSymbolId label) {
  obj_join_subsections(object);
  ObjSection *section = object->sections.items[obj_symbol(object, label)->section];
  if (!section->is_relaxed) obj_relax(object, section);
}

uint32_t obj_address(Object *object, ObjSymbolId label) {
  if (object->has_addresses) return obj_symbol(object, label)->offset;
  if (!object->sections.items[obj_symbol(object, label)->section]->is_relaxed)
    relax_around(object, label);
  const ObjSymbol *symbol = obj_symbol(object, label);
  return obj_relaxed_address(object->sections.items[symbol->section], symbol);
}

static void write_jump(Object *object, ObjSection *section, const ObjFragment *jump, char *to,
                       uint32_t size) {
  uint32_t end = jump->offset + jump->shift + size;
  uint32_t distance = obj_symbol(object, jump->operand)->offset - end;
  if (jump->kind >= OBJ_FAR_PLT_JUMP) {
    distance = 0;
    *VECTOR_ADD(&section->fixups) =
        (ObjFixup){.addend = -(int64_t)sizeof(int32_t),
                   .symbol = jump->operand,
                   .modifier = jump->kind == OBJ_FAR_PLT_JUMP ? OBJ_PLT : OBJ_PLAIN,
                   .offset = end - (uint32_t)sizeof(int32_t),
                   .size = sizeof(int32_t),
                   .field = OBJ_FIELD_BRANCH};
  }
  object->machine->write_jump(to, jump->form, size, (int32_t)distance);
}

// A gap that is no multiple of the pattern starts with zeros.
static void write_pattern(const ObjStretch *stretch, char *to, size_t size) {
  size_t gap = size % stretch->width;
  memset(to, 0, gap);
  if (stretch->width == 1) {
    memset(to, (int)stretch->pattern, size);
    return;
  }
  for (size_t at = gap; at < size; at += stretch->width)
    memcpy(to + at, &stretch->pattern, stretch->width);
}

static bool is_zeros(const Object *object, const ObjFragment *fragment) {
  if (fragment->kind == OBJ_ZEROS) return true;
  if (fragment->kind < OBJ_ALIGN || fragment->kind >= OBJ_ULEB) return false;
  const ObjStretch *stretch = &object->stretches.items[fragment->operand];
  return stretch->width != OBJ_FILL_NOPS && !stretch->pattern;
}

// Reports a fragment whose value is bad, or has changed since its section was relaxed.
static Measure checked_measure(Object *object, const ObjSection *section,
                               const ObjFragment *fragment, uint32_t size) {
  Measure result = measure(object, section, fragment);
  bool fits = fragment->kind >= OBJ_ULEB ? result.size <= size : result.size == size;
  if (!result.problem && !fits) result.problem = "this size depends on itself";
  if (result.problem)
    diag_error(object->diag, object->stretches.items[fragment->operand].loc, "%s", result.problem);
  return result;
}

static void write_stretch(Object *object, const ObjSection *section, const ObjFragment *fragment,
                          char *to, uint32_t size, bool is_cleared) {
  Measure result = {0};
  if (fragment->kind > OBJ_ALIGN) result = checked_measure(object, section, fragment, size);
  if (result.problem) return;
  if (is_zeros(object, fragment)) {
    if (!is_cleared) memset(to, 0, size);
  } else if (fragment->kind >= OBJ_ULEB) {
    obj_write_leb128(to, result.amount, fragment->kind == OBJ_SLEB, size);
  } else if (object->stretches.items[fragment->operand].width == OBJ_FILL_NOPS) {
    object->machine->write_nops(to, size);
  } else {
    write_pattern(&object->stretches.items[fragment->operand], to, size);
  }
}

// A fixup's bytes come after every fragment that sits at or before its offset.
static void move_fixups(ObjSection *section, uint32_t first) {
  const ObjFragment *fragment = section->fragments.items;
  const ObjFragment *end = fragment + section->fragments.count;
  for (uint32_t i = first; i < section->fixups.count; i++) {
    ObjFixup *fixup = &section->fixups.items[i];
    while (fragment < end && fragment->offset <= fixup->offset) fragment++;
    fixup->offset += fragment->shift;
  }
}

static void check_no_contents(Object *object, const ObjSection *section) {
  bool has_contents = section->fixups.count;
  for (size_t i = 0; i < section->bytes.length; i++) has_contents |= section->bytes.bytes[i] != 0;
  for (uint32_t i = 0; i < section->fragments.count; i++) {
    const ObjFragment *fragment = &section->fragments.items[i];
    has_contents |= fragment->kind != OBJ_ALIGN && !is_zeros(object, fragment);
    if (fragment->kind > OBJ_ALIGN)
      checked_measure(object, section, fragment, fragment[1].shift - fragment->shift);
  }
  if (has_contents)
    diag_error(object->diag, 0,
               "section '%s' has no contents in the file, so it can hold only zeros",
               section->key.name.bytes);
}

// The bytes spread out in place, from the end. But a section that is mostly fragments moves to
// fresh memory, where long runs of zeros need no writing.
static void spread_bytes(Object *object, ObjSection *section) {
  Buffer *bytes = &section->bytes;
  size_t run_end = bytes->length;
  size_t growth = section->size - run_end;
  bool moves = growth > MAX(run_end, SMALLEST_SPARSE_GROWTH);
  buffer_reserve(bytes, moves ? 0 : growth);
  const char *from = bytes->bytes;
  char *to = moves ? heap_zeroed(section->size + 1, 1) : bytes->bytes;

  const ObjFragment *first = section->fragments.items;
  for (const ObjFragment *next = first + section->fragments.count; next > first; next--) {
    const ObjFragment *fragment = next - 1;
    size_t offset = fragment->offset;
    uint32_t size = next->shift - fragment->shift;
    char *place = to + offset + fragment->shift;
    memmove(place + size, from + offset, run_end - offset);
    run_end = offset;
    if (fragment->kind <= OBJ_FAR_JUMP) {
      write_jump(object, section, fragment, place, size);
    } else {
      write_stretch(object, section, fragment, place, size, moves);
    }
  }
  if (moves) {
    memcpy(to, from, run_end);
    buffer_free(bytes);
    *bytes = (Buffer){.bytes = to, .capacity = section->size + 1};
  }
  bytes->length = section->size;
}

void obj_write_fragments(Object *object, ObjSection *section) {
  if (section->type == SHT_NOBITS) {
    check_no_contents(object, section);
  } else if (section->fragments.count) {
    move_fixups(section, 0);
    spread_bytes(object, section);
  }
}

void obj_place_labels(Object *object, ObjSymbolId first) {
  ObjSymbol *end = object->symbols.items + object->symbols.count;
  for (ObjSymbol *symbol = obj_symbol(object, first); symbol < end; symbol++) {
    if (!symbol->fragment) continue;
    symbol->offset = obj_relaxed_address(object->sections.items[symbol->section], symbol);
    symbol->fragment = 0;
  }
}

// Whether nothing that is added later can change the size of any fragment.
static bool has_only_inner_jumps(const Object *object, const ObjSection *section, ObjMark start) {
  for (uint32_t i = 0; i < section->fragments.count; i++) {
    const ObjFragment *jump = &section->fragments.items[i];
    if (jump->kind != OBJ_SHORT_JUMP || jump->operand < start.symbol) return false;
    const ObjSymbol *target = obj_symbol(object, jump->operand);
    if (target->name || target->kind != OBJ_LABEL) return false;
  }
  return true;
}

void obj_settle_jumps(Object *object, ObjMark start) {
  ObjSection *section = object->current;
  if (start.has_fragments || !section->fragments.count || section->type == SHT_NOBITS ||
      !has_only_inner_jumps(object, section, start))
    return;
  obj_relax(object, section);
  if (section->size >= too_large) return;
  obj_place_labels(object, start.symbol);
  move_fixups(section, start.fixup);
  spread_bytes(object, section);
  section->fragments.count = 0;
  section->is_relaxed = false;
}
