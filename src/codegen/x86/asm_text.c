// Filling in the text of an asm statement, with gcc's operand modifiers for x86.
#include "codegen/asm_text.h"

#include "base/ascii.h"
#include "codegen/x86/backend.h"

static AsmSyntax syntax_of(const AsmExpansion *expansion) {
  return expansion->output->asm_options.syntax;
}

static bool has_avx(const AsmExpansion *expansion) {
  return expansion->instance->function->source->features & FEATURE_AVX;
}

// The size at which a modifier names a register, or 0.
static unsigned modified_size(char modifier) {
  static const char by_size[] = "bwkqxt";
  const char *found = modifier ? strchr(by_size, modifier) : NULL;
  return found ? 1U << (found - by_size) : 0;
}

static void print(const AsmExpansion *expansion, McOperand operand, McValue value) {
  McInst inst = {.immediate = value, .displacement = value};
  x86_print_operand(expansion->text, expansion->output->object, &inst, operand,
                    syntax_of(expansion));
}

static const char *print_register(const AsmExpansion *expansion, McOperand operand, char modifier) {
  bool is_general = operand.reg < X86_XMM0;
  unsigned size = modified_size(modifier);
  if (size && (is_general ? size <= 8 : size >= 16)) operand.size = (uint8_t)size;
  if (is_general)
    operand.size = MIN(operand.size, expansion->output->object->machine->address_size);
  if (modifier == 'h') {
    if (operand.reg > X86_RBX) return "only %rax, %rbx, %rcx and %rdx have a high byte";
    operand = mc_register(X86_AH + operand.reg, 1, 0);
  }
  if (modifier == 'a') operand = (McOperand){.kind = MC_MEMORY, .reg = operand.reg};
  if (modifier == 'V') {
    x86_print_register(expansion->text, operand.reg, operand.size, SYNTAX_INTEL);
    return NULL;
  }
  print(expansion, operand, (McValue){0});
  if (modifier == 'd' && has_avx(expansion)) {
    buffer_string(expansion->text, ", ");
    print(expansion, operand, (McValue){0});
  }
  return NULL;
}

static void print_immediate(const AsmExpansion *expansion, McOperand operand, McValue value,
                            char modifier) {
  if (modifier == 'n') value.addend = (int64_t) - (uint64_t)value.addend;
  if (modifier && strchr("cnPpal", modifier)) operand.kind = MC_TARGET;
  bool is_relative = expansion->instance->function->source->options->position != POSITION_FIXED &&
                     x86_mode_of(expansion->output->object) == X86_MODE_64;
  if (modifier == 'a' && value.referent == MC_SYMBOL && is_relative)
    operand = (McOperand){.kind = MC_MEMORY, .reg = X86_RIP};
  print(expansion, operand, value);
}

static const char *print_operand(const AsmExpansion *expansion, McOperand operand, McValue value,
                                 MachineType type, char modifier) {
  if (modifier && !strchr("bwkqxthaVdcnPplzHAXy", modifier)) return "unknown operand modifier";
  if (modifier == 'z') {
    if (!operand.size || operand.size > 8) return "the operand's size has no suffix";
    if (syntax_of(expansion) == SYNTAX_ATT)
      buffer_byte(expansion->text, "bwlq"[lowest_bit(operand.size)]);
    return NULL;
  }
  if (modifier == 'A' && syntax_of(expansion) == SYNTAX_ATT) buffer_byte(expansion->text, '*');
  if (operand.kind == MC_REGISTER) return print_register(expansion, operand, modifier);
  if (operand.kind == MC_IMMEDIATE) {
    print_immediate(expansion, operand, value, modifier);
    return NULL;
  }
  if (type == MT_F80) operand.size = 10;
  if (modified_size(modifier)) operand.size = (uint8_t)modified_size(modifier);
  if (modifier == 'H') value.addend += 8;
  print(expansion, operand, value);
  return NULL;
}

// "{a|b}" stands for `a` in AT&T syntax and for `b` in Intel's.
const char *x86_expand_asm(Buffer *text, const Output *output, const AsmInstance *instance) {
  enum { OUTSIDE = -1 };
  AsmExpansion expansion = {text, output, instance};
  Text source = instance->statement->source->text;
  const char *end = source.bytes + source.length;
  int alternative = OUTSIDE;
  for (const char *at = source.bytes; at < end;) {
    char next = *at++;
    if (next == '{' && alternative == OUTSIDE) {
      alternative = 0;
    } else if (alternative != OUTSIDE && (next == '|' || next == '}')) {
      alternative = next == '|' ? alternative + 1 : OUTSIDE;
    } else if (alternative != OUTSIDE && alternative != (int)syntax_of(&expansion)) {
      at += next == '%' && at < end;
    } else if (next != '%') {
      buffer_byte(text, next);
    } else if (at < end && *at == 'v' && !(at + 1 < end && is_digit(at[1]))) {
      if (has_avx(&expansion)) buffer_byte(text, 'v');
      at++;
    } else {
      const char *fault = expand_percent(&expansion, print_operand, &at, end);
      if (fault) return fault;
    }
  }
  return alternative == OUTSIDE ? NULL : "a '{' is not closed";
}
