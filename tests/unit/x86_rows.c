// Makes sample instructions for every row of the x86 table. It prints them in the syntax that its
// first argument names, and encodes the same ones straight into the object that its second names.
// A third argument, --32, asks for 32-bit mode.
#include <stdio.h>

#include "base/file.h"
#include "elf/write.h"
#include "isa/x86/table.h"

enum { SAMPLES_A_ROW = 6, MOST_TRIES = 400 };

typedef struct {
  Object *object;
  Object *scratch;
  ObjSymbolId symbol;
  X86Mode mode;
  uint64_t random;
  McInst inst;
  McOperand operands[X86_MOST_OPERANDS];
} Sampler;

static unsigned below(Sampler *sampler, unsigned limit) {
  sampler->random = hash_mix(sampler->random, 1);
  return (unsigned)(sampler->random >> 33) % limit;
}

static McValue any_value(Sampler *sampler, unsigned size) {
  static const int64_t numbers[] = {0,
                                    1,
                                    -1,
                                    5,
                                    127,
                                    -128,
                                    128,
                                    255,
                                    -129,
                                    0x1234,
                                    0xff80,
                                    0x8000,
                                    -32768,
                                    0x12345,
                                    0x7fffffff,
                                    -0x7fffffff - 1,
                                    0x80000000,
                                    0xffffff80,
                                    0x123456789abc};
  if (size >= sizeof(int32_t) && !below(sampler, 5))
    return (McValue){below(sampler, 3) * 4, sampler->symbol, MC_SYMBOL, OBJ_PLAIN};
  for (;;) {
    int64_t number = numbers[below(sampler, COUNT_OF(numbers))];
    if (number == sign_extend(number, 8 * size) ||
        (uint64_t)number == zero_extend(number, 8 * size))
      return (McValue){.addend = number};
  }
}

static unsigned register_count(const Sampler *sampler) {
  return sampler->mode == X86_MODE_32 ? 8 : 16;
}

static McOperand any_memory(Sampler *sampler, X86Class class) {
  McInst *inst = &sampler->inst;
  McOperand operand = {.kind = MC_MEMORY, .size = x86_class_sizes[class], .reg = MC_NO_REGISTER};
  do {
    inst->displacement = any_value(sampler, class == X86_CLASS_ABSOLUTE ? 8 : 4);
  } while (class != X86_CLASS_ABSOLUTE && !fits_int32(inst->displacement.addend));
  if (!below(sampler, 8)) inst->prefixes |= X86_PREFIX_FS;
  if (class == X86_CLASS_ABSOLUTE) return operand;

  bool has_vector_index = class == X86_CLASS_XMM_INDEXED || class == X86_CLASS_YMM_INDEXED;
  if (class == X86_CLASS_YMM_INDEXED) inst->prefixes |= X86_PREFIX_YMM_INDEX;
  if (has_vector_index || below(sampler, 2)) {
    inst->index = (has_vector_index ? X86_XMM0 : X86_RAX) + below(sampler, register_count(sampler));
    inst->scale = inst->index == X86_RSP ? 0 : 1 << below(sampler, 4);
  }
  if (below(sampler, 8)) operand.reg = below(sampler, register_count(sampler));
  if (sampler->mode == X86_MODE_32) {
    static const ObjModifier modifiers[] = {OBJ_PLAIN, OBJ_GOT, OBJ_GOTOFF};
    if (inst->displacement.id && inst->opcode <= X86_CALL)
      inst->displacement.modifier = modifiers[below(sampler, COUNT_OF(modifiers))];
    return operand;
  }
  if (!inst->scale && !below(sampler, 4)) operand.reg = X86_RIP;
  if (operand.reg == X86_RIP && inst->displacement.id && below(sampler, 2))
    inst->displacement = (McValue){0, sampler->symbol, MC_SYMBOL, OBJ_GOTPCREL};
  if (operand.reg < X86_XMM0 && !below(sampler, 10)) inst->prefixes |= X86_PREFIX_ADDRESS32;
  if (inst->displacement.modifier) inst->prefixes = 0;
  return operand;
}

static bool is_in(Sampler *sampler, McOperand operand, X86Class class) {
  McInst inst = sampler->inst;
  inst.operands = &operand;
  inst.operand_count = 1;
  return x86_signature(&inst, sampler->mode).of[0] >> class & 1;
}

// Some numbers can be encoded, but no processor takes them.
static bool is_usable(const Sampler *sampler, McOperand operand, X86Class class) {
  McRegister reg = operand.reg;
  bool needs_rex = reg & 8 || (operand.size == 1 && reg >= X86_RSP && reg <= X86_RDI);
  if (needs_rex && sampler->mode == X86_MODE_32) return false;
  if (reg >= X86_DR0) return reg < X86_DR0 + 8;
  if (reg >= X86_CR0) return reg == X86_CR0 + 3 || reg == X86_CR0 + 8;
  return reg != X86_CS || class == X86_CLASS_CS;
}

// Tries registers until one is in the class.
static McOperand any_register(Sampler *sampler, X86Class class) {
  for (;;) {
    McOperand operand = {.kind = MC_REGISTER,
                         .size = 1 << below(sampler, 6),
                         .reg = below(sampler, X86_REGISTER_LIMIT)};
    if (is_usable(sampler, operand, class) && is_in(sampler, operand, class)) return operand;
  }
}

static McOperand any_operand(Sampler *sampler, X86Class class, bool is_second_immediate) {
  McInst *inst = &sampler->inst;
  if (class == X86_CLASS_TARGET) {
    inst->immediate = (McValue){0, obj_new_label(sampler->object), MC_SYMBOL, OBJ_PLAIN};
    REQUIRE(obj_new_label(sampler->scratch) == inst->immediate.id);
    return (McOperand){.kind = MC_TARGET};
  }
  if (class >= X86_CLASS_ONE) {
    unsigned size = class == X86_CLASS_S8_OF_16   ? 2
                    : class == X86_CLASS_S8_OF_32 ? 4
                                                  : x86_class_sizes[class];
    *(is_second_immediate ? &inst->displacement : &inst->immediate) =
        size ? any_value(sampler, size) : (McValue){.addend = 1};
    return (McOperand){.kind = MC_IMMEDIATE};
  }
  if (class >= X86_CLASS_M8 || (class >= X86_CLASS_RM8 && below(sampler, 2)))
    return any_memory(sampler, class);
  return any_register(sampler, class);
}

// A gather's three vector registers must differ.
static bool is_valid_gather(const McInst *inst) {
  McRegister data = inst->operands[0].reg;
  McRegister mask = inst->operands[2].reg;
  return data != mask && data != inst->index && mask != inst->index;
}

// Returns whether the sample is one that the matcher gives this very row.
static bool try_sample(Sampler *sampler, X86Mnemonic mnemonic, const X86Row *row) {
  McInst *inst = &sampler->inst;
  *inst = (McInst){.operands = sampler->operands, .opcode = mnemonic};
  for (unsigned i = 0; i < X86_MOST_OPERANDS && row->operands[i] != X86_CLASS_NONE; i++) {
    sampler->operands[i] = any_operand(sampler, row->operands[i], row->form == X86_FORM_II && i);
    inst->operand_count++;
  }
  if (mnemonic == X86_LEA) inst->prefixes &= ~X86_PREFIX_SEGMENT;
  if (inst->scale && inst->index >= X86_XMM0 && !is_valid_gather(inst)) return false;
  const X86Row *found = x86_find_row(inst, sampler->mode);
  bool may_turn = found && found->encoding & X86_TURNS && found + 1 == row;
  X86Signature signature = x86_signature(inst, sampler->mode);
  return (found == row || may_turn) && x86_encode_row(sampler->scratch, inst, found, &signature);
}

static void add_sample(Sampler *sampler, Buffer *text, AsmSyntax syntax) {
  const McInst *inst = &sampler->inst;
  if (inst->operand_count && inst->operands[0].kind == MC_TARGET) {
    obj_define(sampler->object, inst->immediate.id);
    obj_print_symbol(text, sampler->object, inst->immediate.id);
    buffer_byte(text, ':');
  }
  x86_print(text, sampler->object, inst, syntax);
  x86_encode(sampler->object, inst);
}

static bool add_row(Sampler *sampler, X86Mnemonic mnemonic, const X86Row *row, Buffer *text,
                    AsmSyntax syntax) {
  if (!x86_mode_has_row(sampler->mode, row)) return true;
  unsigned wanted = row->operands[0] == X86_CLASS_NONE ? 1 : SAMPLES_A_ROW;
  unsigned count = 0;
  for (unsigned tries = 0; tries < MOST_TRIES && count < wanted; tries++) {
    if (!try_sample(sampler, mnemonic, row)) continue;
    add_sample(sampler, text, syntax);
    count++;
  }
  // Only a suffix tells "pushw $1" from "pushq $1", and a compiler has no suffixes.
  if (mnemonic == X86_PUSH && row->immediate_size && row->encoding & X86_O16) return true;
  if (!count)
    fprintf(stderr, "row %td of %s is never chosen\n", row - x86_first_row(mnemonic),
            x86_names[mnemonic]);
  return count;
}

int main(int argc, char **argv) {
  REQUIRE(argc >= 3);
  const ObjMachine *machine =
      argc > 3 && strcmp(argv[3], "--32") == 0 ? &i386_obj_machine : &x86_64_obj_machine;
  AsmSyntax syntax = strcmp(argv[1], "intel") == 0 ? SYNTAX_INTEL : SYNTAX_ATT;
  Diagnostics diag = {0};
  Sampler sampler = {obj_new(machine, &diag), obj_new(machine, &diag), .random = syntax};
  sampler.mode = x86_mode_of(sampler.object);
  sampler.symbol = obj_named(sampler.object, TEXT("far_away"));
  REQUIRE(obj_named(sampler.scratch, TEXT("far_away")) == sampler.symbol);
  Buffer text = {0};
  if (syntax == SYNTAX_INTEL) buffer_string(&text, "\t.intel_syntax noprefix\n");
  bool is_right = true;
  for (X86Mnemonic mnemonic = 0; mnemonic < X86_MNEMONIC_COUNT; mnemonic++) {
    for (const X86Row *row = x86_first_row(mnemonic); row < x86_end_row(mnemonic); row++)
      is_right &= add_row(&sampler, mnemonic, row, &text, syntax);
  }
  fputs(buffer_terminated(&text), stdout);
  if (obj_finish(sampler.object)) {
    ElfParts file = elf_write_object(sampler.object);
    is_right &= file_write(argv[2], file.parts, file.part_count, false);
  }
  is_right &= !diag.error_count;
  diag_print(&diag, NULL);
  diag_free(&diag);
  buffer_free(&text);
  obj_free(sampler.object);
  obj_free(sampler.scratch);
  return !is_right;
}
