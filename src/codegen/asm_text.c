#include "codegen/asm_text.h"

#include "base/ascii.h"

static const char *print_label(const AsmExpansion *expansion, uint32_t number) {
  if (number >= expansion->instance->label_count) return "operand number out of range";
  obj_print_symbol(expansion->text, expansion->output->object, expansion->instance->labels[number]);
  return NULL;
}

static const char *print_operand(const AsmExpansion *expansion, AsmOperandPrinter *print,
                                 uint32_t number, char modifier) {
  const McAsm *statement = expansion->instance->statement;
  const IrAsm *source = statement->source;
  if (number >= source->operand_count)
    return print_label(expansion, number - source->operand_count);
  if (source->operands[number].kind == ASM_FLAG) return "a flag output has no name";

  int8_t tied_to = source->operands[number].tied_to;
  const McAsmOperand *place = &statement->operands[tied_to < 0 ? (int)number : tied_to];
  McOperand operand = place->fixed;
  if (place->operand >= 0) operand.reg = expansion->instance->inst->operands[place->operand].reg;
  operand.size = (uint8_t)mt_size(source->operands[number].type);
  return print(expansion, operand, place->value, source->operands[number].type, modifier);
}

const char *expand_percent(const AsmExpansion *expansion, AsmOperandPrinter *print, const char **at,
                           const char *end) {
  if (*at == end) return "the text ends with '%'";
  char first = *(*at)++;
  bool has_number = *at < end && is_digit(**at);
  if (first && strchr("%{|}", first)) {
    buffer_byte(expansion->text, first);
  } else if (first == '=') {
    buffer_unsigned(expansion->text, expansion->instance->serial);
  } else if (is_digit(first) || (is_letter(first) && has_number)) {
    bool is_plain = is_digit(first);
    uint32_t number = is_plain ? (uint32_t)(first - '0') : 0;
    for (; *at < end && is_digit(**at); ++*at)
      number = MIN(number * 10 + (uint32_t)(**at - '0'), UINT16_MAX);
    return print_operand(expansion, print, number, is_plain ? '\0' : first);
  } else if (first != ';') {
    return "an operand number is missing after '%'; write '%%' before a register";
  }
  return NULL;
}
