#include "inspect/code.h"

#include "base/search.h"

// ---- Decoding

static bool is_branch(const Effect *effect) {
  return effect->kind == DECODED_CALL || effect->kind == DECODED_JUMP ||
         effect->kind == DECODED_BRANCH;
}

static bool hole_is(const Program *program, const Hole *hole, const char *part_of_name) {
  const char *name = binary_relocation_name(&program->binary, hole->type);
  return name && strstr(name, part_of_name);
}

// On x86, the addend of a relative hole makes up for the distance to the instruction's end.
static void fill_hole(const Program *program, Instruction *instruction, const Hole *hole) {
  Effect *effect = &instruction->effect;
  effect->has_address = hole->symbol && hole->symbol->section;
  effect->has_immediate = false;
  effect->sum.to = NO_REGISTER;
  if (!hole->symbol) return;
  effect->address = program_symbol_address(program, hole->symbol) + (uint64_t)hole->addend;
  if (effect->is_relative && hole->address != instruction->address)
    effect->address += instruction->address + effect->length - hole->address;
  if (!hole->symbol->section) instruction->outside = hole->symbol;
  if (hole_is(program, hole, "GOTPCREL") || hole_is(program, hole, "GOT32")) {
    instruction->is_indirect = false;
  }
}

static const BinarySymbol *library_symbol_at(const Program *program, uint64_t address) {
  const Hole *slot = program_hole_in(program, (AddressRange){address, address + 1});
  if (slot && slot->symbol && hole_is(program, slot, "GLOB_DAT")) return slot->symbol;
  const BinarySection *section = program_section_at(program, address);
  if (!section || !(section->header.sh_flags & SHF_EXECINSTR) || program_item_at(program, address))
    return NULL;
  const BinarySymbols *stubs = &program->binary.stubs;
  for (uint32_t i = 0; i < stubs->count; i++) {
    if (stubs->items[i].value == address) return &stubs->items[i];
  }
  return NULL;
}

static void resolve(const Code *code, Instruction *instruction) {
  const Program *program = code->program;
  Effect *effect = &instruction->effect;
  instruction->is_indirect = is_branch(effect) && (!effect->has_address || effect->access.size);
  if (program->is_object) {
    AddressRange bytes = {instruction->address, instruction->address + effect->length};
    const Hole *hole = program_hole_in(program, bytes);
    effect->has_address &= effect->is_relative;
    if (hole) fill_hole(program, instruction, hole);
    return;
  }
  // Only code at a fixed address can hold an address as a number.
  effect->has_address |= effect->has_immediate && program->binary.header.e_type == ET_EXEC &&
                         program_section_at(program, effect->address);
}

static void find_library_symbol(const Code *code, Instruction *instruction) {
  const Effect *effect = &instruction->effect;
  if (!effect->has_address || range_holds(code->function->range, effect->address)) return;
  instruction->outside = library_symbol_at(code->program, effect->address);
  if (instruction->outside) instruction->is_indirect = false;
}

static void decode_range(Code *code, AddressRange range, Arena *arena) {
  Text bytes = program_bytes_at(code->program, range.start);
  bytes.length = MIN(bytes.length, range.end - range.start);
  for (size_t at = 0; at < bytes.length;) {
    Instruction *instruction = VECTOR_ADD_IN(arena, &code->instructions);
    Text rest = {bytes.bytes + at, bytes.length - at};
    *instruction = (Instruction){.address = range.start + at, .part = PART_BODY};
    instruction->effect = code->program->processor->effect_of(rest, instruction->address);
    instruction->own_base = instruction->effect.access.base;
    resolve(code, instruction);
    at += instruction->effect.length;
  }
}

Code code_decode(Program *program, const Item *function, Arena *arena) {
  Code code = {.program = program, .function = function};
  if (function->cold.end <= function->range.start) decode_range(&code, function->cold, arena);
  code.entry = code.instructions.count;
  decode_range(&code, function->range, arena);
  if (code.entry == code.instructions.count) code.instructions.count = code.entry = 0;
  if (function->cold.start >= function->range.end) decode_range(&code, function->cold, arena);
  if (program->processor->builds_addresses) code_join_addresses(&code);
  for (uint32_t i = 0; !program->is_object && i < code.instructions.count; i++)
    find_library_symbol(&code, &code.instructions.items[i]);
  return code;
}

static uint64_t instruction_address(const void *item) {
  return ((const Instruction *)item)->address;
}

Instruction *code_around(const Code *code, uint64_t address) {
  uint32_t count = COUNT_BELOW(&code->instructions, instruction_address, address + 1);
  Instruction *instruction = count ? &code->instructions.items[count - 1] : NULL;
  return instruction && address - instruction->address < instruction->effect.length ? instruction
                                                                                    : NULL;
}

Instruction *code_at(const Code *code, uint64_t address) {
  Instruction *instruction = code_around(code, address);
  return instruction && instruction->address == address ? instruction : NULL;
}

bool code_rebase(const Code *code, StackState state, int reg, int64_t *offset) {
  const Processor *processor = code->program->processor;
  if (!fits_int32(*offset)) return false;
  if (reg == processor->stack_pointer && !state.is_adrift) {
    *offset -= state.stack_depth;
  } else if (reg == processor->frame_pointer && state.frame_depth) {
    *offset -= state.frame_depth;
  } else {
    return reg == CFA_REGISTER;
  }
  return true;
}

bool code_frame_offset(const Code *code, const Instruction *instruction, int64_t *offset) {
  *offset = instruction->effect.access.displacement;
  return instruction->is_reached &&
         code_rebase(code, instruction->before, instruction->effect.access.base, offset);
}
