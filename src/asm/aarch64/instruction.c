// From an instruction's name to its mnemonic, and from its operands to a row. And the directives
// that add instructions.
#include <elf.h>

#include "asm/aarch64/syntax.h"
#include "asm/directive.h"

enum { NO_MNEMONIC = A64_MNEMONIC_COUNT };

// Each name is worked out once, when it is first met, so this is a plain search.
static unsigned find_mnemonic(Text name) {
  size_t dot = text_starts_with(name, "b.");
  int condition = a64_condition_named(text_after(name, 1 + dot));
  if (name.bytes[0] == 'b' && condition >= 0) return A64_BEQ + (unsigned)condition;
  return asm_find_mnemonic(name, a64_names, A64_MNEMONIC_COUNT, sizeof *a64_names);
}

// Those with other names are known by their registers.
static bool is_scalable(Text name) {
  static const char families[][8] = {"ptrue", "pfalse", "ptest",   "while", "addvl", "addpl",
                                     "rdvl",  "index",  "movprfx", "smst",  "sel",   "uqdec"};
  static const char sized[][5] = {"cnt", "inc", "dec", "ld1", "st1", "ld1r", "ld1s"};
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    if (text_starts_with(name, families[i])) return true;
  }
  for (size_t i = 0; i < COUNT_OF(sized); i++) {
    if (text_is((Text){name.bytes, name.length - 1}, sized[i]) &&
        strchr("bhwd", name.bytes[name.length - 1]))
      return true;
  }
  return false;
}

static unsigned expectation(unsigned shape, A64Field field) {
  if (shape == A64_SHAPE_SHIFT) return A64_EXPECTS_SHIFT;
  if (shape == A64_SHAPE_CONDITION) return A64_EXPECTS_CONDITION;
  if (shape == A64_SHAPE_FLOAT || field == A64_FIELD_FLOAT_ZERO) return A64_EXPECTS_FLOAT;
  if (a64_has_names(field)) return A64_EXPECTS_NAME;
  bool is_label = a64_is_distance(field) || a64_is_note(field) || field == A64_FIELD_PAGE;
  return is_label && field != A64_FIELD_LITERAL ? A64_EXPECTS_LABEL : 0;
}

static A64Name name_of(unsigned mnemonic) {
  A64Name name = {.mnemonic = (uint16_t)mnemonic};
  if (mnemonic == NO_MNEMONIC) return name;
  for (const A64Row *row = a64_first_row(mnemonic); row < a64_end_row(mnemonic); row++) {
    for (unsigned i = 0; i < A64_MOST_OPERANDS && row->shapes[i]; i++)
      name.expects[i] |= expectation(row->shapes[i], row->fields[i]);
  }
  return name;
}

static const void *find_instruction(Assembler *as, Text text) {
  unsigned mnemonic = find_mnemonic(text);
  if (mnemonic == NO_MNEMONIC && !is_scalable(text)) return NULL;
  A64Name name = name_of(mnemonic);
  return arena_copy(&as->arena, &name, sizeof name);
}

static void offer_names(Assembler *as, Suggestion *suggestion) {
  for (unsigned mnemonic = 0; mnemonic < A64_MNEMONIC_COUNT; mnemonic++)
    suggestion_offer(suggestion, text_of(asm_spell_mnemonic(as, a64_names[mnemonic])));
}

// Which names count depends on the row: "pan" has one number in "msr pan, x0" and another in
// "msr pan, 1".
static void look_up_names(Assembler *as, A64Statement *statement) {
  McInst *inst = &statement->inst;
  const A64Row *row = a64_first_row(inst->opcode);
  while (row < a64_end_row(inst->opcode) && a64_row_signature(row) != a64_signature(inst)) row++;
  if (row == a64_end_row(inst->opcode)) return;
  const char *end = as->at;
  for (unsigned i = 0; i < inst->operand_count; i++) {
    if (!(statement->names >> i & 1)) continue;
    as->at = statement->starts[i];
    Text word = asm_peek_word(as);
    int number = a64_number_named(row->fields[i], word);
    if (number < 0)
      asm_fail(as, word.bytes, "'%.*s' does not know '%.*s'%s", TEXT_ARGS(statement->name),
               TEXT_ARGS(word),
               row->fields[i] == A64_FIELD_SYSTEM_REGISTER
                   ? "; any system register can be given by number, as in s3_3_c13_c0_2"
                   : " with these operands");
    inst->operands[i] = a64_number_operand(inst, number);
  }
  as->at = end;
}

// What the table cannot see: whether there were braces, and whether a number was a name.
static inline void check_spelling(Assembler *as, const A64Statement *statement, const A64Row *row) {
  for (unsigned i = 0; i < statement->inst.operand_count; i++) {
    A64Field field = row->fields[i];
    if (UNLIKELY(a64_is_list(field) != (statement->lists >> i & 1)))
      asm_fail(as, statement->starts[i], "this operand %s be in braces",
               a64_is_list(field) ? "must" : "cannot");
    if (UNLIKELY(field >= A64_FIELD_SYSTEM_REGISTER) && !(statement->names >> i & 1))
      asm_fail(as, statement->starts[i], "'%.*s' takes a name here", TEXT_ARGS(statement->name));
  }
}

static void add_instruction(Assembler *as, const A64Encoding *encoding) {
  obj_begin_instruction(as->object);
  if (!a64_is_note(encoding->waiting_field)) asm_before_instruction(as);
  a64_add_encoding(as->object, encoding, asm_loc(as, as->statement));
}

static void assemble(Assembler *as, const void *instruction, Text text) {
  const A64Name *name = instruction;
  if (name->mnemonic == NO_MNEMONIC)
    asm_fail(as, text.bytes, "Vitro does not support SVE, which '%.*s' belongs to",
             TEXT_ARGS(text));
  A64Statement statement; // not cleared, since most of it is written before it is read
  statement.inst = (McInst){.operands = statement.operands, .opcode = name->mnemonic};
  statement.name = text;
  statement.lists = statement.names = 0;
  a64_read_operands(as, &statement, name);
  if (UNLIKELY(statement.names)) look_up_names(as, &statement);
  A64Encoding encoding;
  const A64Row *row = a64_find_row(&statement.inst, &encoding);
  if (!row) a64_explain_mismatch(as, &statement);
  check_spelling(as, &statement, row);
  add_instruction(as, &encoding);
}

void asm_do_linker_note(Assembler *as, int which) {
  A64Name name = name_of(A64_TLSDESCCALL + (unsigned)which);
  const char *operand = as->at;
  as->at = as->statement;
  Text text = asm_peek_word(as);
  as->at = operand;
  assemble(as, &name, text);
}

void asm_do_instruction_words(Assembler *as, ASM_NO_ARGUMENT) {
  if (asm_at_end(as)) return;
  do {
    int64_t word = asm_number_between(as, INT32_MIN, UINT32_MAX, "an instruction");
    add_instruction(as, &(A64Encoding){.word = (uint32_t)word});
  } while (asm_accept(as, ','));
}

static uintptr_t accept_register(Assembler *as, bool may_be_bare) {
  return may_be_bare ? a64_pack_register(a64_accept_register(as)) : 0;
}

static int dwarf_register(uintptr_t packed) { return a64_dwarf_register(packed & UINT8_MAX); }

const AsmMachine aarch64_syntax = {
    .find_instruction = find_instruction,
    .assemble = assemble,
    .offer_names = offer_names,
    .accept_register = accept_register,
    .dwarf_register = dwarf_register,
    .object_machine = &aarch64_obj_machine,
};
