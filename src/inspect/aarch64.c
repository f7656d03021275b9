// The AArch64 processor. Its encoding is regular enough that an instruction's effect can be read
// from a few fields, by the groups of the architecture's own index.
#include "inspect/processors.h"

enum { X29 = 29, X30, SP, V0 = 64 };
enum { LENGTH = 4, LAST_FIELD = 31 };

// Where each register's number lies in an instruction.
enum { DESTINATION = 0, FIRST = 5, THIRD = 10, SECOND = 16 };

static bool matches(uint32_t word, uint32_t mask, uint32_t pattern) {
  return (word & mask) == pattern;
}

// ---- Registers

// The last number means the stack pointer in some places, and zero in all others.
static int8_t general_or_stack(uint32_t word, unsigned at) { return (int8_t)bits_at(word, at, 5); }

static int8_t general(uint32_t word, unsigned at) {
  return (int8_t)(bits_at(word, at, 5) == LAST_FIELD ? NO_REGISTER : general_or_stack(word, at));
}

static int8_t vector(uint32_t word, unsigned at) { return (int8_t)(V0 + bits_at(word, at, 5)); }

static const char *register_name(Arena *arena, int number, uint64_t size) {
  if (number == SP) return "sp";
  if (number < SP) return arena_format(arena, "%c%d", size && size <= 4 ? 'w' : 'x', number);
  if (number < V0 || number > V0 + LAST_FIELD) return arena_format(arena, "register%d", number);
  bool is_scalar = size && size <= 16 && is_power_of_two(size);
  return arena_format(arena, "%c%d", is_scalar ? "bhsdq"[floor_log2(size)] : 'v', number - V0);
}

// ---- Arithmetic

static void set_stack_pointer(Effect *effect) {
  const Sum *sum = &effect->sum;
  bool is_plain = sum->to == SP && sum->factor == NO_REGISTER;
  effect->stack = STACK_COMPUTED;
  if (is_plain && (sum->from == SP || sum->from == X29)) {
    effect->stack = sum->from == SP ? STACK_GROWS : STACK_FROM_FRAME;
    effect->amount = sum->from == SP ? -sum->addend : sum->addend;
  }
}

static void read_added_number(Effect *effect, uint32_t word) {
  bool sets_flags = bits_at(word, 29, 1);
  int64_t number = bits_at(word, 10, 12) << 12 * bits_at(word, 22, 1);
  int8_t to = (sets_flags ? general : general_or_stack)(word, DESTINATION);
  int8_t from = general_or_stack(word, FIRST);
  if (bits_at(word, 30, 1)) number = -number;
  effect->written = followed_bit(to);
  effect->read = followed_bit(from);
  if (!bits_at(word, 31, 1) || to == NO_REGISTER) return;
  effect->sum = (Sum){number, to, from, NO_REGISTER};
  if (to != SP && (from == SP || from == X29)) effect->access = (Access){number, .base = from};
  if (!number && (to == SP || from == SP)) {
    effect->copies_from = from;
    effect->copies_to = to;
  }
}

static void read_with_number(Effect *effect, uint32_t word, uint64_t address) {
  enum { ADD = 2, LOGIC = 4, MOVE, BIT_FIELD, EXTRACT };
  enum { MOVZ = 2, MOVK, BFM = 1, ANDS = 3 };
  unsigned group = bits_at(word, 23, 3);
  unsigned operation = bits_at(word, 29, 2);
  int8_t to = (group == LOGIC && operation != ANDS ? general_or_stack : general)(word, DESTINATION);
  effect->written = followed_bit(to);
  effect->read = followed_bit(general(word, FIRST));
  if (group < ADD) {
    // adrp gives only the page, and a later instruction adds the rest.
    aarch64_target(word, address, &effect->address);
    effect->has_address = effect->is_relative = !bits_at(word, 31, 1);
    effect->sum = (Sum){(int64_t)effect->address, to, FILE_ADDRESS, NO_REGISTER};
    effect->read = 0;
  } else if (group == ADD) {
    read_added_number(effect, word);
  } else if (group == MOVE) {
    int64_t number = (int64_t)((uint64_t)bits_at(word, 5, 16) << 16 * bits_at(word, 21, 2));
    effect->read = operation == MOVK ? effect->written : 0;
    if (operation == MOVZ) effect->sum = (Sum){number, to, NO_REGISTER, NO_REGISTER};
    if (!operation && bits_at(word, 31, 1))
      effect->sum = (Sum){~number, to, NO_REGISTER, NO_REGISTER};
  } else if (group == BIT_FIELD && operation == BFM) {
    effect->read |= effect->written;
  } else if (group == EXTRACT) {
    effect->read |= followed_bit(general(word, SECOND));
  }
}

static void read_with_registers(Effect *effect, uint32_t word) {
  enum { UXTX = 0x18 }; // with no shift
  bool is_sum = matches(word, 0x1f000000, 0x0b000000);
  bool is_extended = is_sum && bits_at(word, 21, 1);
  bool is_compare = matches(word, 0x1fe00000, 0x1a400000);
  bool has_second = !matches(word, 0x5fe00000, 0x5ac00000) && !(is_compare && bits_at(word, 11, 1));
  int8_t to =
      (is_extended && !bits_at(word, 29, 1) ? general_or_stack : general)(word, DESTINATION);
  int8_t first = (is_extended ? general_or_stack : general)(word, FIRST);
  int8_t second = general(word, SECOND);
  effect->written = is_compare ? 0 : followed_bit(to);
  effect->read = followed_bit(first) | (has_second ? followed_bit(second) : 0);
  effect->is_sum = is_sum && !bits_at(word, 30, 1);
  if (matches(word, 0x1f000000, 0x1b000000)) effect->read |= followed_bit(general(word, THIRD));
  if (matches(word, 0x7fe0ffe0, 0x2a0003e0)) {
    effect->copies_from = second;
    effect->copies_to = to;
    if (bits_at(word, 31, 1) && second >= 0) effect->sum = (Sum){0, to, second, NO_REGISTER};
  }
  if (is_sum && bits_at(word, 31, 1) && bits_at(word, 10, 6) == (is_extended ? UXTX : 0) &&
      second >= 0)
    effect->sum = (Sum){effect->is_sum ? 1 : -1, to, first, second};
}

static void read_floating(Effect *effect, uint32_t word) {
  bool is_scalar = matches(word, 0x5f000000, 0x1e000000);
  bool converts = is_scalar && (!bits_at(word, 21, 1) || !bits_at(word, 10, 6));
  unsigned conversion = bits_at(word, 16, 3);
  bool is_from_general = converts ? conversion == 2 || conversion == 3 || conversion == 7
                                  : matches(word, 0xbfe0ec00, 0x0e000c00);
  bool is_to_general = converts ? !is_from_general : matches(word, 0xbfe0ec00, 0x0e002c00);
  int8_t to = (is_to_general ? general : vector)(word, DESTINATION);
  int8_t from = (is_from_general ? general : vector)(word, FIRST);
  bool is_compare =
      is_scalar && !converts && (bits_at(word, 10, 4) == 8 || bits_at(word, 10, 2) == 1);
  bool is_number = matches(word, 0x9ff80400, 0x0f000400) || matches(word, 0xff201c00, 0x1e201000);
  bool has_third = matches(word, 0x5f000000, 0x1f000000);
  bool has_second =
      has_third || (!converts && bits_at(word, 21, 1) &&
                    (is_scalar ? bits_at(word, 10, 4) != 0 : bits_at(word, 10, 2) != 2));
  effect->written = is_compare ? 0 : followed_bit(to);
  if (is_number) return;
  effect->read = followed_bit(from) | (has_second ? followed_bit(vector(word, SECOND)) : 0) |
                 (has_third ? followed_bit(vector(word, THIRD)) : 0);
  if (matches(word, 0xff3ffc00, 0x1e204000) || (converts && conversion >= 6) ||
      (matches(word, 0xbfe0fc00, 0x0ea01c00) && from == vector(word, SECOND))) {
    effect->copies_from = from;
    effect->copies_to = to;
  }
}

// ---- Loads and stores

typedef enum { BASE_KEPT, BASE_MOVED_AFTER, BASE_MOVED_BEFORE } BaseChange;

// The access has been set.
static void transfer(Effect *effect, bool is_load, int8_t reg, BaseChange change) {
  uint64_t registers = followed_bit(reg) | followed_bit(effect->paired);
  *(is_load ? &effect->written : &effect->read) = registers;
  effect->copies_from = (int8_t)(is_load ? MEMORY_OPERAND : reg);
  effect->copies_to = (int8_t)(is_load ? reg : MEMORY_OPERAND);
  if (change == BASE_KEPT) return;
  Access *access = &effect->access;
  effect->written |= followed_bit(access->base);
  effect->sum = (Sum){access->displacement, access->base, access->base, NO_REGISTER};
  effect->is_push = access->base == SP && !is_load && access->displacement < 0;
  effect->is_pop = access->base == SP && is_load && access->displacement > 0;
  if (change == BASE_MOVED_AFTER) access->displacement = 0;
}

static BaseChange base_change(unsigned mode) {
  return mode == 1 ? BASE_MOVED_AFTER : mode == 3 ? BASE_MOVED_BEFORE : BASE_KEPT;
}

static void read_pair(Effect *effect, uint32_t word) {
  bool is_vector = bits_at(word, 26, 1);
  int size = 4 << (is_vector ? bits_at(word, 30, 2) : bits_at(word, 31, 1));
  effect->access.displacement = sign_extend(bits_at(word, 15, 7), 7) * size;
  effect->access.size = (uint16_t)(2 * size);
  effect->paired = (is_vector ? vector : general)(word, THIRD);
  transfer(effect, bits_at(word, 22, 1), (is_vector ? vector : general)(word, DESTINATION),
           base_change(bits_at(word, 23, 2)));
}

static void read_single(Effect *effect, uint32_t word) {
  bool is_vector = bits_at(word, 26, 1);
  unsigned scale = bits_at(word, 30, 2) + (is_vector ? 4 * bits_at(word, 23, 1) : 0);
  bool is_load = bits_at(word, 22, is_vector ? 1 : 2);
  if (!is_vector && scale == 3 && bits_at(word, 23, 1)) return; // a prefetch
  Access *access = &effect->access;
  BaseChange change = BASE_KEPT;
  access->size = (uint16_t)(1 << scale);
  if (bits_at(word, 24, 1)) {
    access->displacement = bits_at(word, 10, 12) << scale;
  } else if (!bits_at(word, 21, 1)) {
    access->displacement = sign_extend(bits_at(word, 12, 9), 9);
    change = base_change(bits_at(word, 10, 2));
  } else if (bits_at(word, 10, 2)) {
    access->is_indexed = true;
    effect->index = general(word, SECOND);
    effect->is_index_scaled = bits_at(word, 12, 1) && scale;
  } else { // an atomic operation, which gives back the old value
    effect->read = followed_bit(general(word, SECOND));
    effect->written = followed_bit(general(word, DESTINATION));
    return;
  }
  transfer(effect, is_load, (is_vector ? vector : general)(word, DESTINATION), change);
}

// Of ld1 and its kin, only the first register and the first element are followed.
static void read_load_or_store(Effect *effect, uint32_t word, uint64_t address) {
  bool is_vector = bits_at(word, 26, 1);
  int8_t reg = (is_vector ? vector : general)(word, DESTINATION);
  effect->access.base = general_or_stack(word, FIRST);
  if (matches(word, 0x38000000, 0x38000000)) {
    read_single(effect, word);
  } else if (matches(word, 0x38000000, 0x28000000)) {
    read_pair(effect, word);
  } else if (aarch64_target(word, address, &effect->address)) {
    effect->has_address = effect->is_relative = true;
    effect->access = (Access){0, (uint16_t)(4 << bits_at(word, 30, 1 + is_vector)), NO_REGISTER, 0};
    transfer(effect, true, reg, BASE_KEPT);
  } else if (is_vector) {
    effect->access.size = (uint16_t)(bits_at(word, 24, 1) ? 1 : 8 << bits_at(word, 30, 1));
    transfer(effect, bits_at(word, 22, 1), reg, BASE_KEPT);
    if (bits_at(word, 23, 1)) effect->written |= followed_bit(effect->access.base);
  } else { // exclusive or ordered; a second register, if there is one, gets the outcome
    bool compares = bits_at(word, 23, 1) && bits_at(word, 21, 1);
    effect->access.size = (uint16_t)(1 << bits_at(word, 30, 2));
    transfer(effect, bits_at(word, 22, 1) && !compares, reg, BASE_KEPT);
    effect->written |= followed_bit(general(word, SECOND));
  }
}

// ---- Branches

static void read_branch_or_system(Effect *effect, uint32_t word, uint64_t address) {
  static const DecodedKind through_register[] = {DECODED_JUMP, DECODED_CALL, DECODED_RETURN,
                                                 DECODED_OTHER};
  if (aarch64_target(word, address, &effect->address)) {
    effect->has_address = effect->is_relative = true;
    effect->kind = bits_at(word, 31, 1) ? DECODED_CALL : DECODED_JUMP;
    if (!matches(word, 0x7c000000, 0x14000000)) effect->kind = DECODED_BRANCH;
    if (matches(word, 0x7c000000, 0x34000000)) effect->read = followed_bit(general(word, 0));
  } else if (matches(word, 0xfe000000, 0xd6000000)) {
    effect->kind = through_register[bits_at(word, 21, 2)];
    effect->read = followed_bit(general(word, FIRST));
  } else if (matches(word, 0xffe00000, 0xd5200000)) { // mrs
    effect->written = followed_bit(general(word, DESTINATION));
  }
  effect->is_filler = matches(word, 0xfffff01f, 0xd503201f);
  if (effect->kind == DECODED_CALL) effect->written = followed_bit(X30);
}

static Effect effect_of(Text code, uint64_t address) {
  Effect effect = no_effect();
  if (code.length < LENGTH) return effect;
  uint32_t word = load32(code.bytes);
  effect.length = LENGTH;
  effect.kind = DECODED_OTHER;
  if (matches(word, 0x1c000000, 0x10000000)) {
    read_with_number(&effect, word, address);
  } else if (matches(word, 0x1c000000, 0x14000000)) {
    read_branch_or_system(&effect, word, address);
  } else if (matches(word, 0x0a000000, 0x08000000)) {
    read_load_or_store(&effect, word, address);
  } else if (matches(word, 0x0e000000, 0x0a000000)) {
    read_with_registers(&effect, word);
  } else if (matches(word, 0x0e000000, 0x0e000000)) {
    read_floating(&effect, word);
  }
  if (effect.written & followed_bit(SP)) set_stack_pointer(&effect);
  return effect;
}

const Processor aarch64_processor = {
    .name = "aarch64",
    .word = 8,
    .stack_pointer = SP,
    .frame_pointer = X29,
    .return_address = X30,
    .integer_result = 0,
    .floating_result = V0,
    .long_double_result = V0,
    .callee_saved = 0x7ffULL << 19 | 0xffULL << 40, // x19 to x29, and half of v8 to v15
    .argument_registers = 0xff | 0xffULL << 32,
    .builds_addresses = true,
    .register_name = register_name,
    .effect_of = effect_of,
};
