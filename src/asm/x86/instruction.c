// From a name and operands to a row of the table.
#include <elf.h>

#include "asm/x86/syntax.h"

enum { BREAKPOINT_VECTOR = 3 };

// The operands of each family of string instructions, as a register or the base of an address.
static const struct {
  uint16_t first;
  uint8_t registers[2];
} string_families[] = {{X86_MOVSB, {X86_RDI, X86_RSI}}, {X86_CMPSB, {X86_RSI, X86_RDI}},
                       {X86_STOSB, {X86_RDI, X86_RAX}}, {X86_LODSB, {X86_RAX, X86_RSI}},
                       {X86_SCASB, {X86_RAX, X86_RDI}}, {X86_INSB, {X86_RDI, X86_RDX}},
                       {X86_OUTSB, {X86_RDX, X86_RSI}}};

// The operands are fixed, so they tell only the size, and rax may be left out. If they are not the
// right ones, they stay, and then fit no row.
static void drop_string_operands(McInst *inst, bool is_unsized) {
  size_t family = COUNT_OF(string_families) - 1;
  while (inst->opcode < string_families[family].first) family--;
  unsigned first = string_families[family].first;
  unsigned size = is_unsized ? 0 : 1U << (inst->opcode - first);
  unsigned count = 0;
  for (unsigned i = 0; i < 2; i++) {
    McRegister reg = string_families[family].registers[i];
    if (reg == X86_RAX && inst->operand_count == 1) continue;
    if (count == inst->operand_count) return;
    McOperand operand = inst->operands[count++];
    if (operand.kind != (reg >= X86_RSI ? MC_MEMORY : MC_REGISTER) || operand.reg != reg) return;
    if (reg == X86_RDX || !operand.size) continue;
    if (size && operand.size != size) return;
    size = operand.size;
  }
  bool has_offset = inst->scale || inst->displacement.addend || inst->displacement.id;
  unsigned largest = first >= X86_INSB ? sizeof(int32_t) : sizeof(int64_t);
  if (count != inst->operand_count || has_offset || !is_power_of_two(size) || size > largest)
    return;
  inst->opcode = (uint16_t)(first + lowest_bit(size));
  inst->operand_count = 0;
}

// "inb $0x60" and "outb $0x80" leave out al.
static void add_accumulator(X86Statement *statement, McInst *inst, X86Suffix suffix) {
  statement->starts[1] = statement->starts[0];
  inst->operands[1] = inst->operands[0];
  inst->operands[inst->opcode == X86_OUT] =
      (McOperand){.kind = MC_REGISTER, .size = 1 << (suffix - X86_SUFFIX_B), .reg = X86_RAX};
  inst->operand_count = statement->inst.operand_count = 2;
}

McInst x86_apply_reading(const Assembler *as, X86Statement *statement, X86Reading reading) {
  McInst inst = statement->inst;
  inst.opcode = reading.mnemonic;
  unsigned traits = x86_instructions[inst.opcode].traits;
  if (reading.immediate && inst.operand_count < X86_MOST_OPERANDS && !statement->immediate_count) {
    statement->starts[inst.operand_count] = statement->name.bytes;
    inst.operands[inst.operand_count++] = (McOperand){.kind = MC_IMMEDIATE};
    inst.immediate.addend = reading.immediate - 1;
  }
  if (statement->is_port && reading.suffix && inst.operand_count == 1)
    add_accumulator(statement, &inst, reading.suffix);
  if (traits & X86_TRAIT_STRING) drop_string_operands(&inst, reading.is_unsized);
  if (traits & (X86_TRAIT_FORWARD | X86_TRAIT_REVERSED) && as->syntax == SYNTAX_ATT)
    inst.opcode = x86_across_syntaxes(&inst);
  if (statement->memory_count && inst.operands[0].size == X86_FAR_POINTER_SIZE) {
    if (inst.opcode == X86_CALL) inst.opcode = X86_LCALL;
    if (inst.opcode == X86_JMP) inst.opcode = X86_LJMP;
  }
  return inst;
}

// Only mov can take an address of 64 bits. One of 32 bits wraps round, so it may be unsigned.
static void check_displacement(Assembler *as, const X86Statement *statement, McInst *inst) {
  const McOperand *memory = x86_memory_operand(inst);
  int64_t *number = &inst->displacement.addend;
  if (!memory || inst->opcode == X86_MOVABS) return;
  if (inst->opcode == X86_MOV && memory->reg == MC_NO_REGISTER && !inst->scale) {
    McInst wide = *inst;
    wide.opcode = X86_MOVABS;
    if (x86_has_row(&wide, x86_mode(as))) *inst = wide;
    if (inst->opcode == X86_MOVABS) return;
  }
  bool wraps = x86_mode(as) == X86_MODE_32 || inst->prefixes & X86_PREFIX_ADDRESS32 ||
               (inst->opcode == X86_LEA && inst->operands[0].size < sizeof(int64_t));
  if (!wraps || !obj_fits(*number, sizeof(int32_t)))
    asm_fail(as, statement->starts[memory - inst->operands],
             "a displacement must fit in 32 signed bits; put the address in a register");
  *number = (int32_t)*number;
}

// With neither a suffix nor a register to give the size of memory, several rows may fit. GNU as
// then assumes 32 bits in AT&T syntax, or 8 for an extension, and so must Vitro.
static const X86Row *settle_size(Assembler *as, const X86Statement *statement, const McInst *inst,
                                 X86Reading reading, const X86Row *first,
                                 const X86Signature *signature) {
  const McOperand *memory = x86_memory_operand(inst);
  if (!memory || memory->size || first->encoding & X86_USUAL) return first;
  size_t position = (size_t)(memory - inst->operands);
  unsigned size = x86_class_sizes[first->operands[position]];
  const X86Row *assumed = first;
  bool is_ambiguous = false;
  for (const X86Row *row = first + 1; row < x86_end_row(inst->opcode); row++) {
    if (!x86_row_fits(row, signature) || !x86_row_suits(row, reading)) continue;
    is_ambiguous |= x86_class_sizes[row->operands[position]] != size;
    if (x86_row_suffix(row) == X86_SUFFIX_L && x86_row_suffix(assumed) == X86_SUFFIX_Q)
      assumed = row;
    if (inst->opcode == X86_MOVSX && row->operands[position] == X86_CLASS_RM8) assumed = row;
  }
  if (!is_ambiguous) return first;
  const char *where = statement->starts[position];
  if (as->syntax == SYNTAX_INTEL)
    asm_fail(as, where, "the size of this operand is unclear; say it, as in DWORD PTR");
  asm_warn(as, where,
           "the size of this operand is unclear, so %u bits are assumed; give '%.*s' a suffix",
           8 * x86_class_sizes[assumed->operands[position]], TEXT_ARGS(statement->name));
  return assumed;
}

static void check_prefixes(Assembler *as, const X86Statement *statement, const McInst *inst,
                           const X86Row *row) {
  const unsigned not_with_vex =
      X86_PREFIX_LOCK | X86_PREFIX_REP | X86_PREFIX_REPNE | X86_PREFIX_DATA16 | X86_PREFIX_REX64;
  if (row->encoding & X86_VEX && inst->prefixes & not_with_vex)
    asm_fail(as, as->statement, "'%.*s' cannot take this prefix", TEXT_ARGS(statement->name));
  if (!(inst->prefixes & X86_PREFIX_LOCK)) return;
  const McOperand *memory = x86_memory_operand(inst);
  if (!(x86_instructions[inst->opcode].traits & X86_TRAIT_LOCKS) || !memory ||
      (memory != inst->operands && inst->opcode != X86_XCHG))
    asm_fail(as, as->statement, "'lock' needs an instruction that reads and changes memory");
}

// "call *x@TLSCALL(%rax)" has no displacement. The modifier only marks the call for the linker.
static void mark_descriptor_call(Object *object, McInst *inst) {
  ObjFixup fixup = {.symbol = inst->displacement.id,
                    .offset = (uint32_t)object->current->bytes.length,
                    .loc = inst->loc,
                    .modifier = OBJ_TLSCALL};
  VECTOR_PUSH(&object->current->fixups, fixup);
  inst->displacement = (McValue){0};
}

static void encode(Assembler *as, const X86Statement *statement, McInst *inst, const X86Row *row,
                   const X86Signature *signature) {
  if (inst->prefixes) check_prefixes(as, statement, inst, row);
  asm_before_instruction(as);
  if (inst->displacement.modifier == OBJ_TLSCALL && inst->opcode == X86_CALL)
    mark_descriptor_call(as->object, inst);
  if (inst->opcode == X86_INT && inst->immediate.referent == MC_NUMBER &&
      inst->immediate.addend == BREAKPOINT_VECTOR)
    row = x86_first_row(X86_INT3);
  if (!x86_encode_row(as->object, inst, row, signature))
    asm_fail(as, as->statement,
             "ah, bh, ch and dh cannot go with a 64-bit operand, r8 to r15, spl, bpl, sil or dil");
}

static bool try_reading(Assembler *as, X86Statement *statement, X86Reading reading) {
  McInst inst = x86_apply_reading(as, statement, reading);
  if (inst.displacement.referent == MC_NUMBER && !fits_int32(inst.displacement.addend))
    check_displacement(as, statement, &inst);
  X86Signature signature = x86_signature(&inst, x86_mode(as));
  const X86Row *end = x86_end_row(inst.opcode);
  for (const X86Row *row = x86_first_row(inst.opcode); row < end; row++) {
    if (!x86_row_fits(row, &signature) || !x86_row_suits(row, reading)) continue;
    if (statement->memory_count && !reading.suffix)
      row = settle_size(as, statement, &inst, reading, row, &signature);
    encode(as, statement, &inst, row, &signature);
    return true;
  }
  return false;
}

// Returns the name that follows the prefixes, or NULL if they stand alone.
static const X86Name *read_prefixes(Assembler *as, X86Statement *statement, const X86Name *name) {
  while (name->prefix) {
    uint16_t *prefixes = &statement->inst.prefixes;
    if (*prefixes & (name->prefix & X86_PREFIX_SEGMENT ? X86_PREFIX_SEGMENT : name->prefix))
      asm_fail(as, statement->name.bytes, "the instruction has such a prefix already");
    if (name->prefix & (X86_PREFIX_REX64 | X86_PREFIX_ADDRESS32) && x86_mode(as) == X86_MODE_32)
      asm_fail(as, statement->name.bytes, "'%.*s' exists only in 64-bit code",
               TEXT_ARGS(statement->name));
    *prefixes |= name->prefix;
    if (asm_at_end(as)) return NULL;
    statement->name = asm_first_word(as);
    name = asm_find_word(as, statement->name)->instruction;
    if (!name)
      asm_fail(as, statement->name.bytes, "unknown instruction '%.*s'", TEXT_ARGS(statement->name));
  }
  return name;
}

static void assemble(Assembler *as, const void *instruction, Text text) {
  X86Statement statement;
  statement.inst = (McInst){.operands = statement.operands, .loc = asm_loc(as, as->statement)};
  statement.name = text;
  statement.memory_count = 0;
  statement.immediate_count = 0;
  const X86Name *name = read_prefixes(as, &statement, instruction);
  if (!name) {
    asm_before_instruction(as);
    x86_encode_prefixes(as->object, statement.inst.prefixes);
    return;
  }
  X86Mnemonic last = name->readings[name->count - 1].mnemonic;
  statement.is_branch = x86_instructions[last].traits & X86_TRAIT_BRANCHES;
  statement.is_string = x86_instructions[last].traits & X86_TRAIT_STRING;
  statement.is_port = last >= X86_INSB && last <= X86_OUT;
  x86_read_operands(as, &statement);
  if (statement.immediate_count > 1 && last != X86_ENTER)
    asm_fail(as, statement.starts[1], "an instruction can have only one number among its operands");
  if (name->readings[0].is_unsized && !statement.inst.operand_count)
    asm_fail(as, statement.name.bytes, "'%.*s' needs a size: b, w, l or q",
             TEXT_ARGS(statement.name));
  for (unsigned i = 0; i < name->count; i++) {
    if (try_reading(as, &statement, name->readings[i])) return;
  }
  x86_explain_mismatch(as, &statement, name);
}

static uintptr_t accept_register(Assembler *as, bool may_be_bare) {
  X86Register reg = x86_accept_register(as, may_be_bare || as->allows_bare_registers);
  return reg.size ? x86_pack_register(reg) : 0;
}

static int dwarf_register(uintptr_t reg) {
  return x86_dwarf_register(x86_unpack_register(reg).number);
}

static int dwarf_register_32(uintptr_t reg) {
  return i386_dwarf_register(x86_unpack_register(reg).number);
}

const AsmMachine x86_64_syntax = {
    .find_instruction = x86_find_name,
    .assemble = assemble,
    .offer_names = x86_offer_names,
    .accept_register = accept_register,
    .dwarf_register = dwarf_register,
    .object_machine = &x86_64_obj_machine,
};

const AsmMachine i386_syntax = {
    .find_instruction = x86_find_name,
    .assemble = assemble,
    .offer_names = x86_offer_names,
    .accept_register = accept_register,
    .dwarf_register = dwarf_register_32,
    .object_machine = &i386_obj_machine,
};
