// Operands. The two syntaxes spell an address differently, and then share all checks of it.
//
//   AT&T    %fs:8(%rax,%rcx,4)             $5    *%rax
//   Intel   DWORD PTR fs:[rax+rcx*4+8]     5     rax
#include "asm/x86/syntax.h"

enum { ST_COUNT = 8, WIDEST_VECTOR = 32 };

// A register of size zero is not there.
typedef struct {
  ObjValue value;
  X86Register segment;
  X86Register base;
  X86Register index;
  uint8_t scale; // zero if none is written
  uint8_t size;
  bool is_memory;
  bool is_offset;
} Address;

static _Noreturn void fail_unknown_register(Assembler *as, const char *start, Text name) {
  bool is_mask = name.length == 2 && name.bytes[0] == 'k' && is_digit(name.bytes[1]);
  int length = (int)(name.bytes + name.length - start);
  if (is_mask || x86_names_vector_register(name))
    asm_fail(as, start, "'%.*s' belongs to AVX-512, which Vitro does not support", length, start);
  asm_fail(as, start, "'%.*s' is not a register", length, start);
}

static bool is_in_mode(const Assembler *as, X86Register reg) {
  if (x86_mode(as) == X86_MODE_64) return true;
  if (reg.number == X86_RIP) return reg.size == 4;
  if (reg.number < X86_R8) return reg.size != 8 && (reg.size != 1 || reg.number < X86_RSP);
  return !(reg.number & 8); // which only a REX prefix can say
}

// In 32-bit code, a bare "rax" is a symbol like any other.
static X86Register register_named(Assembler *as, Text name, bool may_be_bare) {
  uintptr_t alias =
      as->register_aliases.count ? (uintptr_t)map_get(&as->register_aliases, name) : 0;
  if (alias) return x86_unpack_register(alias);
  X86Register reg = may_be_bare ? x86_find_register(name) : (X86Register){0};
  return is_in_mode(as, reg) ? reg : (X86Register){0};
}

X86Register x86_accept_register(Assembler *as, bool may_be_bare) {
  const char *start = as->at;
  X86Register reg;
  Text name;
  if (asm_accept(as, '%')) {
    name = asm_peek_word(as);
    reg = x86_find_register(name);
    if (!reg.size) fail_unknown_register(as, start, name);
    if (UNLIKELY(!is_in_mode(as, reg)))
      asm_fail(as, start, "'%%%.*s' exists only in 64-bit code", TEXT_ARGS(name));
  } else {
    if (!obj_starts_name(*start) || (!may_be_bare && !as->register_aliases.count))
      return (X86Register){0};
    name = asm_peek_word(as);
    reg = register_named(as, name, may_be_bare);
    if (!reg.size && may_be_bare && x86_names_vector_register(name))
      fail_unknown_register(as, start, name);
    if (!reg.size) return reg;
  }
  asm_move_past(as, name);
  if (reg.number == X86_ST0 && asm_accept(as, '(')) {
    reg.number += asm_number_between(as, 0, ST_COUNT - 1, "an x87 register's number");
    asm_expect(as, ')');
  }
  return reg;
}

static X86Register accept_register(Assembler *as) {
  return x86_accept_register(as, as->allows_bare_registers);
}

static bool is_segment(X86Register reg) { return reg.number >= X86_ES && reg.number <= X86_GS; }
static bool is_vector(X86Register reg) { return reg.number >= X86_XMM0 && reg.number < X86_ST0; }

static uint8_t checked_scale(Assembler *as, const char *start, ObjValue value) {
  value = asm_settled(as, value, start);
  if (!obj_is_number(value) || !is_power_of_two((uint64_t)value.addend) ||
      (uint64_t)value.addend > 8)
    asm_fail(as, start, "a scale must be 1, 2, 4 or 8");
  return (uint8_t)value.addend;
}

static uint8_t read_scale(Assembler *as) {
  const char *start = as->at;
  return checked_scale(as, start, asm_expression_of_rank(as, ASM_RANK_BITS));
}

static McValue machine_value(Assembler *as, ObjValue value, const char *start) {
  value = asm_with_one_symbol(as, value, start);
  return (McValue){value.addend, value.symbol, value.symbol ? MC_SYMBOL : MC_NUMBER,
                   value.modifier};
}

static McOperand immediate_operand(Assembler *as, X86Statement *statement, McOperandKind kind,
                                   ObjValue value, const char *start) {
  McValue *place =
      statement->immediate_count++ ? &statement->inst.displacement : &statement->inst.immediate;
  *place = machine_value(as, value, start);
  return (McOperand){.kind = kind};
}

static void check_address_registers(Assembler *as, const Address *address, const char *start) {
  X86Register base = address->base;
  X86Register index = address->index;
  if (UNLIKELY(x86_mode(as) == X86_MODE_32)) {
    if (base.size && (base.size != 4 || base.number >= X86_XMM0))
      asm_fail(as, start, "an address's base must be a 32-bit general register");
    if (index.size && !is_vector(index) &&
        (index.size != 4 || index.number >= X86_XMM0 || index.number == X86_RSP))
      asm_fail(as, start, "an index must be a 32-bit general register other than esp");
  }
  if (base.size && (base.size < 4 || (base.number >= X86_XMM0 && base.number != X86_RIP)))
    asm_fail(as, start, "an address's base must be a 64-bit or 32-bit general register");
  if (!index.size) return;
  if (base.size && base.number == X86_RIP)
    asm_fail(as, start, "an address relative to rip can have no index; load it with lea first");
  if (is_vector(index)) return;
  if (index.size < 4 || index.number >= X86_XMM0 || index.number == X86_RSP)
    asm_fail(as, start, "an index must be a 64-bit or 32-bit general register other than rsp");
  if (base.size && base.size != index.size)
    asm_fail(as, start, "an address's base and index must be of the same size");
}

// A segment that the address would use anyway needs no prefix.
static void add_segment(Assembler *as, X86Statement *statement, const Address *address,
                        const char *start) {
  unsigned base = address->base.size ? address->base.number : MC_NO_REGISTER;
  unsigned usual = base == X86_RSP || base == X86_RBP ? X86_SS : X86_DS;
  if (statement->is_string && base == X86_RDI) usual = X86_ES;
  if (address->segment.number == usual) return;
  if (statement->inst.prefixes & X86_PREFIX_SEGMENT)
    asm_fail(as, start, "the instruction has a segment already");
  statement->inst.prefixes |= address->segment.number - X86_ES + 1;
}

static McOperand memory_operand(Assembler *as, X86Statement *statement, const Address *address,
                                const char *start) {
  McInst *inst = &statement->inst;
  McRegister base = address->base.size ? address->base.number : MC_NO_REGISTER;
  if (statement->is_port && base == X86_RDX && address->base.size == 2)
    return (McOperand){.kind = MC_REGISTER, .size = 2, .reg = X86_RDX};
  check_address_registers(as, address, start);
  if (statement->memory_count++ && !statement->is_string)
    asm_fail(as, start,
             "an instruction can have only one operand in memory; go through a register");
  if (address->segment.size) add_segment(as, statement, address, start);
  if ((address->base.size == 4 || address->index.size == 4) && x86_mode(as) == X86_MODE_64)
    inst->prefixes |= X86_PREFIX_ADDRESS32;
  if (address->index.size == WIDEST_VECTOR) inst->prefixes |= X86_PREFIX_YMM_INDEX;
  inst->displacement = machine_value(as, address->value, start);
  inst->index = address->index.number;
  inst->scale = address->index.size ? MAX(address->scale, 1) : 0;
  return (McOperand){.kind = MC_MEMORY, .size = address->size, .reg = base};
}

static McOperand register_operand(X86Register reg) {
  return (McOperand){.kind = MC_REGISTER, .size = reg.size, .reg = reg.number};
}

// Reads "(BASE, INDEX, SCALE)", or nothing if the parenthesis starts an expression.
static bool accept_att_registers(Assembler *as, Address *address) {
  const char *start = as->at;
  if (!asm_accept(as, '(')) return false;
  address->base = accept_register(as);
  if (asm_accept(as, ',')) {
    address->index = accept_register(as);
    if (!address->index.size) asm_fail_expecting(as, "an index register");
    if (asm_accept(as, ',') && *as->at != ')') address->scale = read_scale(as);
  } else if (!address->base.size) {
    as->at = start;
    return false;
  }
  asm_expect(as, ')');
  return true;
}

static McOperand att_operand(Assembler *as, X86Statement *statement) {
  const char *start = as->at;
  if (asm_accept(as, '$'))
    return immediate_operand(as, statement, MC_IMMEDIATE, asm_expression(as), start);
  bool is_indirect = statement->is_branch && asm_accept(as, '*');
  Address address = {0};
  X86Register reg = accept_register(as);
  McOperand operand;
  if (reg.size && !(is_segment(reg) && asm_accept(as, ':'))) {
    operand = register_operand(reg);
  } else {
    address.segment = reg;
    if (!accept_att_registers(as, &address)) {
      address.value = asm_expression(as);
      if (*as->at == '(' && !accept_att_registers(as, &address)) {
        asm_accept(as, '(');
        asm_fail_expecting(as, "a register with its '%'");
      }
    }
    if (statement->is_branch && !is_indirect && !reg.size && !address.base.size &&
        !address.index.size)
      return immediate_operand(as, statement, MC_TARGET, address.value, start);
    operand = memory_operand(as, statement, &address, start);
  }
  if (statement->is_branch && !is_indirect)
    asm_warn(as, start, "an indirect jump or call needs a '*' here");
  return operand;
}

static void add_register(Assembler *as, Address *address, X86Register reg, uint8_t scale,
                         const char *start) {
  if (!scale && !address->base.size && !is_vector(reg)) {
    address->base = reg;
  } else if (address->index.size) {
    asm_fail(as, start, "an address can have only a base and an index");
  } else if (!scale && reg.number == X86_RSP) {
    address->index = address->base; // rsp cannot be an index, but the sum is the same
    address->base = reg;
  } else {
    address->index = reg;
    address->scale = scale;
  }
}

// Reads one of the words that say how to take what follows.
static bool accept_intel_keyword(Assembler *as, Address *address) {
  const char *start = as->at;
  if (!obj_starts_name(*start)) return false;
  Text word = asm_peek_word(as);
  asm_move_past(as, word);
  bool precedes_operand = obj_continues_name(*as->at) || *as->at == '"' || *as->at == '(';
  if (asm_accept_word(as, "ptr")) {
    if (obj_is_word(word, "near")) return true;
    address->size = (uint8_t)x86_size_named(word);
    address->is_memory = true;
    if (!address->size) asm_fail(as, start, "expected a size, such as DWORD, before PTR");
    return true;
  }
  if (precedes_operand && obj_is_word(word, "offset")) return address->is_offset = true;
  if (precedes_operand && obj_is_word(word, "short")) return true;
  if (obj_is_word(word, "flat") && asm_accept(as, ':')) return true;
  if (*as->at == '[' && !address->size && as->at > start + word.length && x86_size_named(word))
    asm_fail(as, start, "a size needs the word PTR after it");
  as->at = start;
  return false;
}

static void intel_sum(Assembler *as, Address *address, bool is_bracketed);

static bool accept_intel_group(Assembler *as, Address *address, bool is_bracketed) {
  const char *start = as->at;
  char closing = *start == '[' ? ']' : ')';
  if (!asm_accept(as, '[')) {
    bool has_register = is_bracketed && asm_accept(as, '(') && accept_register(as).size;
    as->at = start;
    if (!has_register) return false;
    asm_accept(as, '(');
  }
  address->is_memory = true;
  asm_enter_nesting(as);
  intel_sum(as, address, true);
  asm_leave_nesting(as);
  asm_expect(as, closing);
  return true;
}

static void intel_term(Assembler *as, Address *address, bool is_bracketed, bool is_subtracted) {
  const char *start = as->at;
  X86Register reg;
  for (;;) {
    reg = accept_register(as);
    if (is_segment(reg) && asm_accept(as, ':')) {
      address->segment = reg;
      address->is_memory = true;
    } else if (reg.size || !accept_intel_keyword(as, address)) {
      break;
    }
  }
  uint8_t scale = 0;
  if (reg.size) {
    if (asm_accept(as, '*')) scale = read_scale(as);
  } else if (!is_subtracted && accept_intel_group(as, address, is_bracketed)) {
    return;
  } else {
    ObjValue value = asm_expression_of_rank(as, ASM_RANK_BITS);
    if (!asm_accept(as, '*')) {
      address->value = obj_combine(as->object, is_subtracted ? OBJ_SUBTRACT : OBJ_ADD,
                                   address->value, value, asm_loc(as, start));
      return;
    }
    scale = checked_scale(as, start, value);
    reg = accept_register(as);
  }
  if (!is_bracketed) asm_fail(as, start, "a register in an address must be inside [ ]");
  if (is_subtracted) asm_fail(as, start, "an address cannot subtract a register");
  add_register(as, address, reg, scale, start);
}

static void intel_sum(Assembler *as, Address *address, bool is_bracketed) {
  intel_term(as, address, is_bracketed, false);
  for (;;) {
    bool is_subtracted = asm_accept(as, '-');
    if (!is_subtracted && !asm_accept(as, '+') && *as->at != '[') return;
    intel_term(as, address, is_bracketed, is_subtracted);
  }
}

static McOperand intel_operand(Assembler *as, X86Statement *statement) {
  const char *start = as->at;
  X86Register reg = accept_register(as);
  if (reg.size && (*as->at == ',' || asm_at_end(as))) return register_operand(reg);
  as->at = start;
  Address address = {0};
  intel_sum(as, &address, false);
  ObjValue value = address.value = asm_settled(as, address.value, start);
  if (statement->is_branch && !address.is_memory)
    return immediate_operand(as, statement, MC_TARGET, value, start);

  // A bare label means the memory there. Arithmetic on labels means its result.
  const ObjSymbol *symbol = obj_symbol(as->object, value.symbol);
  bool is_place = value.symbol && !value.minus && (symbol->name || symbol->kind != OBJ_EQUATED);
  bool has_registers = address.base.size || address.index.size;
  if (has_registers || (!address.is_offset && (address.is_memory || is_place)))
    return memory_operand(as, statement, &address, start);
  return immediate_operand(as, statement, MC_IMMEDIATE, value, start);
}

static void reverse_operands(X86Statement *statement) {
  for (unsigned i = 0, j = statement->inst.operand_count - 1U; i < j; i++, j--) {
    McOperand operand = statement->operands[i];
    const char *start = statement->starts[i];
    statement->operands[i] = statement->operands[j];
    statement->starts[i] = statement->starts[j];
    statement->operands[j] = operand;
    statement->starts[j] = start;
  }
}

void x86_read_operands(Assembler *as, X86Statement *statement) {
  if (asm_at_end(as)) return;
  bool is_att = as->syntax == SYNTAX_ATT;
  do {
    unsigned i = statement->inst.operand_count++;
    if (i == X86_MOST_OPERANDS) asm_fail(as, as->at, "no instruction takes so many operands");
    statement->starts[i] = as->at;
    statement->operands[i] = is_att ? att_operand(as, statement) : intel_operand(as, statement);
  } while (asm_accept(as, ','));
  if (*as->at == '{') asm_fail(as, as->at, "masks belong to AVX-512, which Vitro does not support");
  if (!asm_at_end(as)) asm_fail_expecting(as, "',' or the end of the instruction");
  if (is_att && statement->immediate_count < 2) reverse_operands(statement);
}
