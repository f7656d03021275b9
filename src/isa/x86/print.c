// Instructions as text, in AT&T's syntax or Intel's. Parsing the text finds the same row again.
#include "isa/x86/table.h"

typedef struct {
  Buffer *out;
  const Object *object;
  const McInst *inst;
  AsmSyntax syntax;
} Printer;

static void print_symbol(const Printer *printer, const McValue *value) {
  Text name = text_of(obj_name(printer->object, value->id));
  if (printer->syntax == SYNTAX_INTEL && name.length && x86_is_intel_keyword(name)) {
    buffer_quoted(printer->out, name);
  } else {
    obj_print_symbol(printer->out, printer->object, value->id);
  }
  obj_print_modifier(printer->out, value->modifier);
}

static void print_value(const Printer *printer, const McValue *value) {
  if (value->referent == MC_NUMBER) {
    buffer_signed(printer->out, value->addend);
    return;
  }
  print_symbol(printer, value);
  obj_print_addend(printer->out, value->addend);
}

static void print_address_register(const Printer *printer, McRegister reg) {
  unsigned prefixes = printer->inst->prefixes;
  unsigned size = prefixes & X86_PREFIX_ADDRESS32 ? 4 : printer->object->machine->address_size;
  if (reg >= X86_XMM0 && reg < X86_ST0 && prefixes & X86_PREFIX_YMM_INDEX) size = 32;
  x86_print_register(printer->out, reg, size, printer->syntax);
}

static void print_segment(const Printer *printer, AsmSyntax syntax, char after) {
  unsigned segment = printer->inst->prefixes & X86_PREFIX_SEGMENT;
  if (!segment) return;
  x86_print_register(printer->out, X86_ES + segment - 1, 2, syntax);
  buffer_byte(printer->out, after);
}

// %fs:8(%rax,%rcx,4)
static void print_att_address(const Printer *printer, McRegister base) {
  const McInst *inst = printer->inst;
  Buffer *out = printer->out;
  print_segment(printer, SYNTAX_ATT, ':');
  if (inst->displacement.referent != MC_NUMBER || inst->displacement.addend ||
      base == MC_NO_REGISTER)
    print_value(printer, &inst->displacement);
  if (base == MC_NO_REGISTER && !inst->scale) return;
  buffer_byte(out, '(');
  if (base != MC_NO_REGISTER) print_address_register(printer, base);
  if (inst->scale) {
    buffer_byte(out, ',');
    print_address_register(printer, inst->index);
    if (inst->scale > 1 || base == MC_NO_REGISTER)
      buffer_append(out, (char[]){',', (char)('0' + inst->scale)}, 2);
  }
  buffer_byte(out, ')');
}

// DWORD PTR fs:table[rax+rcx*4+8]
static void print_intel_address(const Printer *printer, McRegister base, unsigned size) {
  const McInst *inst = printer->inst;
  Buffer *out = printer->out;
  if (x86_size_name(size)) {
    buffer_string(out, x86_size_name(size));
    buffer_text(out, TEXT(" PTR "));
  }
  print_segment(printer, SYNTAX_INTEL, ':');
  if (base == MC_NO_REGISTER && !inst->scale) {
    if (!(inst->prefixes & X86_PREFIX_SEGMENT)) buffer_text(out, TEXT("ds:"));
    print_value(printer, &inst->displacement);
    return;
  }
  if (inst->displacement.referent != MC_NUMBER) print_symbol(printer, &inst->displacement);
  buffer_byte(out, '[');
  if (base != MC_NO_REGISTER) print_address_register(printer, base);
  if (inst->scale) {
    if (base != MC_NO_REGISTER) buffer_byte(out, '+');
    print_address_register(printer, inst->index);
    if (inst->scale > 1 || base == MC_NO_REGISTER)
      buffer_append(out, (char[]){'*', (char)('0' + inst->scale)}, 2);
  }
  obj_print_addend(out, inst->displacement.addend);
  buffer_byte(out, ']');
}

static void print_immediate(const Printer *printer, const McValue *value) {
  if (printer->syntax == SYNTAX_ATT) {
    buffer_byte(printer->out, '$');
  } else if (value->referent != MC_NUMBER) {
    buffer_text(printer->out, TEXT("OFFSET FLAT:"));
  }
  print_value(printer, value);
}

static void print_operand(const Printer *printer, McOperand operand) {
  if (operand.kind == MC_REGISTER) {
    x86_print_register(printer->out, operand.reg, operand.size, printer->syntax);
  } else if (operand.kind == MC_IMMEDIATE) {
    print_immediate(printer, &printer->inst->immediate);
  } else if (operand.kind == MC_TARGET) {
    print_value(printer, &printer->inst->immediate);
  } else if (printer->syntax == SYNTAX_ATT) {
    print_att_address(printer, operand.reg);
  } else {
    print_intel_address(printer, operand.reg, operand.size);
  }
}

void x86_print_operand(Buffer *out, const Object *object, const McInst *inst, McOperand operand,
                       AsmSyntax syntax) {
  print_operand(&(Printer){out, object, inst, syntax}, operand);
}

// The prefixes that no operand shows.
static void print_prefixes(const Printer *printer) {
  const McInst *inst = printer->inst;
  const McOperand *memory = x86_memory_operand(inst);
  unsigned prefixes = inst->prefixes;
  if (!memory) print_segment(printer, SYNTAX_INTEL, ' ');
  if (memory && (memory->reg != MC_NO_REGISTER || inst->scale)) prefixes &= ~X86_PREFIX_ADDRESS32;
  for (size_t i = 0; i < X86_PREFIX_NAME_COUNT; i++) {
    if (!(prefixes & x86_prefix_names[i].bit)) continue;
    buffer_string(printer->out, x86_prefix_names[i].name);
    buffer_byte(printer->out, ' ');
  }
}

// Returns the comparison that the name can include in place of the immediate, or NULL.
static const char *named_predicate(const McInst *inst, const X86Row *row) {
  if (!x86_is_floating_comparison(inst->opcode) || inst->immediate.referent != MC_NUMBER)
    return NULL;
  uint64_t count = row->encoding & X86_VEX ? X86_VEX_PREDICATE_COUNT : X86_SSE_PREDICATE_COUNT;
  return (uint64_t)inst->immediate.addend < count ? x86_predicates[inst->immediate.addend] : NULL;
}

static const char *own_name(const Printer *printer, X86Mnemonic mnemonic) {
  AsmSyntax syntax = printer->syntax;
  if (mnemonic == X86_SYSEXIT && x86_mode_of(printer->object) == X86_MODE_32) return NULL;
  if (syntax == SYNTAX_INTEL && mnemonic == X86_LCALL) return "call";
  if (syntax == SYNTAX_INTEL && mnemonic == X86_LJMP) return "jmp";
  for (size_t i = 0; i < X86_OWN_NAME_COUNT; i++) {
    const X86OwnName *own = &x86_own_names[i];
    if (own->mnemonic == mnemonic && own->syntax == syntax) return own->name;
  }
  return NULL;
}

static void print_name(const Printer *printer, const X86Row *row) {
  const McInst *inst = printer->inst;
  Buffer *out = printer->out;
  bool is_att = printer->syntax == SYNTAX_ATT;
  X86Mnemonic mnemonic = is_att ? x86_across_syntaxes(inst) : inst->opcode;
  if (row->operands[1] == X86_CLASS_I64) mnemonic = X86_MOVABS;
  const char *name = x86_names[mnemonic];
  const char *own = inst->operand_count < 2 ? own_name(printer, mnemonic) : NULL;
  const char *predicate = named_predicate(inst, row);
  size_t length = strlen(name);
  if (own) {
    buffer_string(out, own);
  } else if (predicate) {
    buffer_lower_case(out, (Text){name, length - 2});
    buffer_string(out, predicate);
    buffer_lower_case(out, (Text){name + length - 2, 2});
  } else if (is_att && (mnemonic == X86_MOVZX || mnemonic == X86_MOVSX)) {
    buffer_lower_case(out, (Text){name, length - 1});
    buffer_byte(out,
                X86_SUFFIX_LETTERS[X86_SUFFIX_B + lowest_bit(x86_class_sizes[row->operands[1]])]);
  } else {
    buffer_lower_case(out, (Text){name, length});
  }
  if (is_att && x86_row_suffix(row) && !(x86_instructions[mnemonic].traits & X86_TRAIT_QUIET))
    buffer_byte(out, X86_SUFFIX_LETTERS[x86_row_suffix(row)]);
}

static void print_row_operand(const Printer *printer, const X86Row *row, unsigned i) {
  const McInst *inst = printer->inst;
  McOperand operand = inst->operands[i];
  if (row->operands[i] == X86_CLASS_CL) operand.size = 1;
  if (operand.kind == MC_MEMORY) {
    bool is_far = inst->opcode == X86_LCALL || inst->opcode == X86_LJMP;
    operand.size = is_far ? X86_FAR_POINTER_SIZE : x86_class_sizes[row->operands[i]];
  }
  if (printer->syntax == SYNTAX_ATT && operand.kind != MC_TARGET &&
      x86_instructions[inst->opcode].traits & X86_TRAIT_BRANCHES)
    buffer_byte(printer->out, '*');
  if (row->form == X86_FORM_II && i == 1) {
    print_immediate(printer, &inst->displacement);
  } else {
    print_operand(printer, operand);
  }
}

void x86_print(Buffer *out, const Object *object, const McInst *inst, AsmSyntax syntax) {
  Printer printer = {out, object, inst, syntax};
  const X86Row *row = x86_find_row(inst, x86_mode_of(object));
  if (!row) INTERNAL_ERROR("no form of %s takes these operands", x86_names[inst->opcode]);
  buffer_byte(out, '\t');
  if (inst->prefixes) print_prefixes(&printer);
  print_name(&printer, row);
  unsigned count = inst->operand_count - (named_predicate(inst, row) != NULL);
  bool is_reversed = syntax == SYNTAX_ATT && row->form != X86_FORM_II;
  for (unsigned i = 0; i < count; i++) {
    buffer_text(out, i ? TEXT(", ") : TEXT("\t"));
    print_row_operand(&printer, row, is_reversed ? count - 1 - i : i);
  }
  buffer_byte(out, '\n');
}
