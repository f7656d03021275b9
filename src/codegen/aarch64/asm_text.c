// Filling in the text of an asm statement, with gcc's operand modifiers for AArch64.
#include "codegen/asm_text.h"

#include "codegen/aarch64/backend.h"

// Without a modifier, a register is named whole: "x0" or "v0".
static const char *print_register(Buffer *text, McRegister reg, char modifier) {
  static const char vector_sizes[] = "bhsdq";
  const char *vector_size = modifier ? strchr(vector_sizes, modifier) : NULL;
  bool is_general = reg < A64_V0 || reg == A64_ZR;
  if (modifier == 'a' && is_general) {
    buffer_byte(text, '[');
    a64_print_register(text, reg, A64_WORD);
    buffer_byte(text, ']');
  } else if (is_general) {
    if (modifier && modifier != 'w' && modifier != 'x')
      return "the modifier does not suit a general register";
    a64_print_register(text, reg, modifier == 'w' ? 4 : A64_WORD);
  } else if (vector_size) {
    a64_print_register(text, reg, 1U << (vector_size - vector_sizes));
  } else if (!modifier || modifier == 'w' || modifier == 'x') {
    buffer_format(text, "v%u", reg - A64_V0);
  } else {
    return "the modifier does not suit a vector register";
  }
  return NULL;
}

static const char *print_immediate(const AsmExpansion *expansion, McValue value, char modifier) {
  bool is_number = value.referent == MC_NUMBER;
  if ((modifier == 'w' || modifier == 'x') && is_number && !value.addend)
    return print_register(expansion->text, A64_ZR, modifier);
  if (modifier && !strchr(is_number ? "wxcn" : "wxcAL", modifier))
    return "the modifier does not suit a constant";
  if (modifier == 'n') value.addend = (int64_t)(0 - (uint64_t)value.addend);
  if (modifier == 'L') value.modifier = A64_LO12;
  a64_print_value(expansion->text, expansion->output->object, value);
  return NULL;
}

static const char *print_operand(const AsmExpansion *expansion, McOperand operand, McValue value,
                                 MachineType type, char modifier) {
  (void)type;
  if (operand.kind == MC_IMMEDIATE) return print_immediate(expansion, value, modifier);
  if (operand.kind == MC_REGISTER) return print_register(expansion->text, operand.reg, modifier);
  if (modifier && !strchr("awx", modifier)) return "the modifier does not suit memory";
  return print_register(expansion->text, operand.reg, 'a');
}

const char *a64_expand_asm(Buffer *text, const Output *output, const AsmInstance *instance) {
  AsmExpansion expansion = {text, output, instance};
  Text source = instance->statement->source->text;
  const char *end = source.bytes + source.length;
  const char *fault = NULL;
  for (const char *at = source.bytes; at < end && !fault;) {
    char next = *at++;
    if (next == '%')
      fault = expand_percent(&expansion, print_operand, &at, end);
    else
      buffer_byte(text, next);
  }
  return fault;
}
