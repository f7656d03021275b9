#include "inspect/unwind.h"

#include <stdlib.h>

#include "inspect/entries.h"

struct Unwinder {
  char *copy; // of an object
  Elf *copied_elf;
  Dwarf_CFI *exception_frames;
  Dwarf_CFI *debug_frames;
};

// libdw leaves an object's .eh_frame as it is. Its holes are 32-bit distances to the functions.
static void fill_holes(const Program *program, const BinarySection *section, char *bytes) {
  for (uint32_t i = 0; i < section->relocations.count; i++) {
    const BinaryRelocation *hole = &section->relocations.items[i];
    if (!hole->symbol || hole->offset > section->bytes.length ||
        section->bytes.length - hole->offset < sizeof(uint32_t)) {
      continue;
    }
    uint64_t target = program_symbol_address(program, hole->symbol) + (uint64_t)hole->addend;
    uint64_t distance = target - section->header.sh_addr - hole->offset;
    store32(bytes + hole->offset, load32(bytes + hole->offset) + (uint32_t)distance);
  }
}

static struct Unwinder *unwinder_new(const Program *program) {
  struct Unwinder *unwinder = heap_zeroed(1, sizeof *unwinder);
  const Binary *binary = &program->binary;
  const BinarySection *section = binary_section_named(binary, ".eh_frame");
  Elf *elf = binary->elf;
  if (section && section->bytes.length && program->is_object) {
    Text file = binary->bytes;
    unwinder->copy = memcpy(heap_alloc(file.length), file.bytes, file.length);
    fill_holes(program, section, unwinder->copy + section->header.sh_offset);
    elf = unwinder->copied_elf = elf_memory(unwinder->copy, file.length);
  }
  if (section && elf) unwinder->exception_frames = dwarf_getcfi_elf(elf);
  if (program->lines) unwinder->debug_frames = dwarf_getcfi(source_lines_dwarf(program->lines));
  return unwinder;
}

void unwinder_free(struct Unwinder *unwinder) {
  if (!unwinder) return;
  dwarf_cfi_end(unwinder->exception_frames);
  elf_end(unwinder->copied_elf);
  heap_free(unwinder->copy);
  heap_free(unwinder);
}

// libdw starts every rule with the canonical frame address, even one that has its own base.
static void read_saved_register(Dwarf_Frame *frame, int reg, UnwindRule *rule) {
  Dwarf_Op room[3];
  Dwarf_Op *steps;
  size_t count;
  if (dwarf_frame_register(frame, reg, room, &steps, &count) || !count) return;
  size_t skipped = count > 1 && steps[1].atom >= DW_OP_breg0 && steps[1].atom <= DW_OP_breg31;
  Place place =
      place_of_expression(NULL, steps + skipped, count - skipped, (Place){.kind = PLACE_COMPUTED});
  if (place.kind == PLACE_MEMORY) rule->saved[rule->saved_count++] = (SavedRegister){reg, place};
}

bool unwind_rule_at(Program *program, uint64_t address, UnwindRule *rule) {
  if (!program->unwinder) program->unwinder = unwinder_new(program);
  Dwarf_Frame *frame;
  if (dwarf_cfi_addrframe(program->unwinder->exception_frames, address, &frame) &&
      dwarf_cfi_addrframe(program->unwinder->debug_frames, address, &frame)) {
    return false;
  }
  dwarf_frame_info(frame, &rule->range.start, &rule->range.end, NULL);
  Dwarf_Op *steps;
  size_t count;
  Place base = {.kind = PLACE_COMPUTED};
  if (dwarf_frame_cfa(frame, &steps, &count) == 0) {
    base = place_of_expression(NULL, steps, count, base);
  }
  bool is_plain = base.kind == PLACE_MEMORY && fits_int32(base.number);
  rule->frame_register = is_plain ? base.reg : NO_REGISTER;
  rule->frame_offset = base.number;
  rule->saved_count = 0;
  const Processor *processor = program->processor;
  for (int reg = 0; followed_bit(reg); reg++) {
    bool is_general = reg < processor->return_address + !processor->pushed_by_call;
    bool is_vector = reg >= FOLLOWED_REGISTERS && processor->callee_saved & followed_bit(reg);
    if ((is_general || is_vector) && reg != processor->stack_pointer)
      read_saved_register(frame, reg, rule);
  }
  free(frame);
  return true;
}
