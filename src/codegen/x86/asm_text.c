// Filling in the text of an asm statement, with gcc's operand modifiers for x86.
#include <ctype.h>

#include "codegen/x86/backend.h"

typedef struct {
  Buffer *text;
  const Object *object;
  const AsmInstance *instance;
  AsmSyntax syntax;
  bool has_avx;
} Expansion;

// The size at which a modifier names a register, or 0.
static unsigned modified_size(char modifier) {
  static const char by_size[] = "bwkqxt";
  const char *found = modifier ? strchr(by_size, modifier) : NULL;
  return found ? 1U << (found - by_size) : 0;
}

static void print(const Expansion *expansion, McOperand operand, McValue value) {
  McInst inst = {.immediate = value, .displacement = value};
  x86_print_operand(expansion->text, expansion->object, &inst, operand, expansion->syntax);
}

static const char *print_register(const Expansion *expansion, McOperand operand, char modifier) {
  bool is_general = operand.reg < X86_XMM0;
  unsigned size = modified_size(modifier);
  if (size && (is_general ? size <= 8 : size >= 16)) operand.size = (uint8_t)size;
  if (is_general) operand.size = MIN(operand.size, expansion->object->machine->address_size);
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
  if (modifier == 'd' && expansion->has_avx) {
    buffer_string(expansion->text, ", ");
    print(expansion, operand, (McValue){0});
  }
  return NULL;
}

static void print_immediate(const Expansion *expansion, McOperand operand, McValue value,
                            char modifier) {
  if (modifier == 'n') value.addend = (int64_t) - (uint64_t)value.addend;
  if (modifier && strchr("cnPpal", modifier)) operand.kind = MC_TARGET;
  bool is_relative = expansion->instance->function->source->options->position != POSITION_FIXED &&
                     x86_mode_of(expansion->object) == X86_MODE_64;
  if (modifier == 'a' && value.referent == MC_SYMBOL && is_relative)
    operand = (McOperand){.kind = MC_MEMORY, .reg = X86_RIP};
  print(expansion, operand, value);
}

static const char *print_label(const Expansion *expansion, uint32_t number) {
  if (number >= expansion->instance->label_count) return "operand number out of range";
  obj_print_symbol(expansion->text, expansion->object, expansion->instance->labels[number]);
  return NULL;
}

static const char *print_operand(const Expansion *expansion, uint32_t number, char modifier) {
  const McAsm *statement = expansion->instance->statement;
  const IrAsm *source = statement->source;
  if (number >= source->operand_count)
    return print_label(expansion, number - source->operand_count);
  if (modifier && !strchr("bwkqxthaVdcnPplzHAXy", modifier)) return "unknown operand modifier";
  if (source->operands[number].kind == ASM_FLAG) return "a flag output has no name";

  int8_t tied_to = source->operands[number].tied_to;
  const McAsmOperand *place = &statement->operands[tied_to < 0 ? (int)number : tied_to];
  McOperand operand = place->fixed;
  McValue value = place->value;
  if (place->operand >= 0) operand.reg = expansion->instance->inst->operands[place->operand].reg;
  operand.size = (uint8_t)mt_size(source->operands[number].type);
  if (modifier == 'z') {
    if (!operand.size || operand.size > 8) return "the operand's size has no suffix";
    if (expansion->syntax == SYNTAX_ATT)
      buffer_byte(expansion->text, "bwlq"[lowest_bit(operand.size)]);
    return NULL;
  }
  if (modifier == 'A' && expansion->syntax == SYNTAX_ATT) buffer_byte(expansion->text, '*');
  if (operand.kind == MC_REGISTER) return print_register(expansion, operand, modifier);
  if (operand.kind == MC_IMMEDIATE) {
    print_immediate(expansion, operand, value, modifier);
    return NULL;
  }
  if (source->operands[number].type == MT_F80) operand.size = 10;
  if (modified_size(modifier)) operand.size = (uint8_t)modified_size(modifier);
  if (modifier == 'H') value.addend += 8;
  print(expansion, operand, value);
  return NULL;
}

// `*at` is just past a percent sign, and moves past what it starts.
static const char *expand_percent(const Expansion *expansion, const char **at, const char *end) {
  if (*at == end) return "the text ends with '%'";
  char first = *(*at)++;
  bool has_number = *at < end && isdigit((unsigned char)**at);
  if (first && strchr("%{|}", first)) {
    buffer_byte(expansion->text, first);
  } else if (first == '=') {
    buffer_unsigned(expansion->text, expansion->instance->serial);
  } else if (first == 'v' && !has_number) {
    if (expansion->has_avx) buffer_byte(expansion->text, 'v');
  } else if (isdigit((unsigned char)first) || (isalpha((unsigned char)first) && has_number)) {
    bool is_plain = isdigit((unsigned char)first);
    uint32_t number = is_plain ? (uint32_t)(first - '0') : 0;
    for (; *at < end && isdigit((unsigned char)**at); ++*at)
      number = MIN(number * 10 + (uint32_t)(**at - '0'), UINT16_MAX);
    return print_operand(expansion, number, is_plain ? '\0' : first);
  } else if (first != ';') {
    return "an operand number is missing after '%'; write '%%' before a register";
  }
  return NULL;
}

// "{a|b}" stands for `a` in AT&T syntax and for `b` in Intel's.
const char *x86_expand_asm(Buffer *text, const Output *output, const AsmInstance *instance) {
  enum { OUTSIDE = -1 };
  Expansion expansion = {text, output->object, instance, output->asm_options.syntax,
                         instance->function->source->features & FEATURE_AVX};
  Text source = instance->statement->source->text;
  const char *end = source.bytes + source.length;
  int alternative = OUTSIDE;
  for (const char *at = source.bytes; at < end;) {
    char next = *at++;
    if (next == '{' && alternative == OUTSIDE) {
      alternative = 0;
    } else if (alternative != OUTSIDE && (next == '|' || next == '}')) {
      alternative = next == '|' ? alternative + 1 : OUTSIDE;
    } else if (alternative != OUTSIDE && alternative != (int)expansion.syntax) {
      at += next == '%' && at < end;
    } else if (next != '%') {
      buffer_byte(text, next);
    } else {
      const char *fault = expand_percent(&expansion, &at, end);
      if (fault) return fault;
    }
  }
  return alternative == OUTSIDE ? NULL : "a '{' is not closed";
}
