// Parsing asm constraints: the letters that all targets share, then the target's own.
#include "target/inline_asm.h"

#include "base/ascii.h"

static void allow_numbers(AsmConstraint *constraint, int64_t lowest, int64_t highest) {
  constraint->lowest = constraint->allows_number ? MIN(constraint->lowest, lowest) : lowest;
  constraint->highest = constraint->allows_number ? MAX(constraint->highest, highest) : highest;
  constraint->allows_number = true;
}

// Returns how many characters of `text` it took, or 0.
static size_t add_target_letter(const AsmRules *rules, Text text, AsmConstraint *constraint) {
  for (uint32_t i = 0; i < rules->letter_count; i++) {
    const AsmLetter *known = &rules->letters[i];
    if (!text_starts_with(text, known->spelling)) continue;
    constraint->registers |= known->registers;
    if (!known->registers) allow_numbers(constraint, known->lowest, known->highest);
    return strlen(known->spelling);
  }
  return 0;
}

static bool is_one_of(char letter, const char *letters) {
  return letter && letters && strchr(letters, letter);
}

static bool add_shared_letter(const AsmRules *rules, char letter, AsmConstraint *constraint) {
  constraint->is_output |= is_one_of(letter, "=+");
  constraint->is_input &= letter != '=';
  constraint->is_early |= letter == '&';
  bool is_memory = is_one_of(letter, "moVgX") || is_one_of(letter, rules->memory_letters);
  bool is_address = is_one_of(letter, "isX") || is_one_of(letter, rules->address_letters);
  constraint->allows_memory |= is_memory;
  constraint->allows_address |= is_address;
  if (is_one_of(letter, "rpgX")) constraint->registers |= rules->integer_registers;
  if (letter == 'X') constraint->registers |= rules->vector_registers | rules->x87_registers;
  if (is_one_of(letter, "inX")) allow_numbers(constraint, INT64_MIN, INT64_MAX);
  if (letter == 'g') allow_numbers(constraint, INT32_MIN, INT32_MAX);
  // The letters after the space only guide a choice, or allow places that Vitro never picks.
  return is_memory || is_address || is_one_of(letter, "=+&rpn \t%?!*^$<>EF");
}

// Returns -1 for an unknown name.
static int8_t flag_condition(const AsmRules *rules, Text name) {
  int8_t number = 0;
  for (const char *word = rules->flag_conditions; *word;) {
    size_t length = strcspn(word, " /");
    if (text_equal(name, (Text){word, length})) return number;
    number += word[length] == ' ';
    word += length + (word[length] != '\0');
  }
  return -1;
}

bool asm_parse_constraint(const Target *target, Text text, AsmConstraint *constraint) {
  const AsmRules *rules = target->inline_asm;
  *constraint = (AsmConstraint){.is_input = true, .tied_to = -1, .flag = -1};
  if (text_starts_with(text, "=@cc")) {
    constraint->is_output = true;
    constraint->is_input = false;
    Text name = {text.bytes + strlen("=@cc"), text.length - strlen("=@cc")};
    constraint->flag = flag_condition(rules, name);
    return constraint->flag >= 0;
  }
  const char *end = text.bytes + text.length;
  bool is_choosy = false;
  for (const char *at = text.bytes; at < end && *at != ',' && *at != '#'; at++) {
    if (is_digit(*at)) {
      int number = MAX(constraint->tied_to, 0) * 10 + (*at - '0');
      if (number >= ASM_MOST_OPERANDS) return false;
      constraint->tied_to = (int8_t)number;
    } else if (*at == '[') {
      const char *close = memchr(at, ']', (size_t)(end - at));
      if (!close) return false;
      constraint->tied_name = (Text){at + 1, (size_t)(close - at - 1)};
      at = close;
    } else if (!add_shared_letter(rules, *at, constraint)) {
      size_t length = add_target_letter(rules, (Text){at, (size_t)(end - at)}, constraint);
      if (!length) return false;
      is_choosy |= is_one_of(*at, rules->choosy_letters);
      at += length - 1;
    }
  }
  if (is_choosy && constraint->registers) constraint->allows_number = false;
  if (constraint->tied_to >= 0 || constraint->tied_name.length) return !constraint->is_output;
  return constraint->registers || constraint->allows_memory || constraint->allows_number ||
         constraint->allows_address;
}

// Returns -1 unless `name` is a short number between the prefix and the suffix.
static int number_between(Text name, const char *prefix, const char *suffix) {
  if (!text_starts_with(name, prefix) || !text_ends_with(name, suffix)) return -1;
  size_t digits = name.length - strlen(prefix) - strlen(suffix);
  if (digits < 1 || digits > 2) return -1;
  int number = 0;
  for (const char *at = name.bytes + strlen(prefix); digits--; at++) {
    if (!is_digit(*at)) return -1;
    number = number * 10 + (*at - '0');
  }
  return number;
}

int asm_numbered_register(Text name, const AsmNumberedName *names, size_t count) {
  for (const AsmNumberedName *known = names; known < names + count; known++) {
    int number = number_between(name, known->prefix, known->suffix);
    if (number < known->lowest || number > known->highest) continue;
    return known->zeroth < 0 ? ASM_UNTRACKED_REGISTER : known->zeroth + number;
  }
  return ASM_UNKNOWN_REGISTER;
}
