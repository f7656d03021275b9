// Works out a caller's registers from its callee's.
//
// A function's call frame information is a little program. Run up to some instruction, it leaves a
// rule for the canonical frame address (the CFA: the stack pointer before the call), and a rule
// for each register that says where the caller's value now is.
#include "frame.h"

// The first three carry an operand in their low six bits.
enum {
  CFA_ADVANCE = 0x40,
  CFA_OFFSET = 0x80,
  CFA_RESTORE = 0xc0,
  CFA_SHORT_OPERAND = 0x3f,
  CFA_NOP = 0x00,
  CFA_SET_LOCATION,
  CFA_ADVANCE_1,
  CFA_ADVANCE_2,
  CFA_ADVANCE_4,
  CFA_OFFSET_EXTENDED,
  CFA_RESTORE_EXTENDED,
  CFA_UNDEFINED,
  CFA_SAME_VALUE,
  CFA_REGISTER,
  CFA_REMEMBER_STATE,
  CFA_RESTORE_STATE,
  CFA_DEFINE,
  CFA_DEFINE_REGISTER,
  CFA_DEFINE_OFFSET,
  CFA_DEFINE_EXPRESSION,
  CFA_EXPRESSION,
  CFA_OFFSET_SIGNED,
  CFA_DEFINE_SIGNED,
  CFA_DEFINE_OFFSET_SIGNED,
  CFA_VALUE_OFFSET,
  CFA_VALUE_OFFSET_SIGNED,
  CFA_VALUE_EXPRESSION,
  CFA_TOGGLE_SIGNED_RETURN = 0x2d,
  CFA_ARGUMENTS_SIZE,
};

typedef enum {
  RULE_SAME,
  RULE_UNDEFINED,
  RULE_IN_REGISTER,
  RULE_AT_OFFSET,
  RULE_IS_OFFSET,
  RULE_AT_EXPRESSION,
  RULE_IS_EXPRESSION,
} RuleKind;

typedef struct {
  RuleKind kind;
  uintptr_t operand;
} Rule;

typedef struct {
  Rule registers[REGISTER_COUNT];
  Cursor cfa_expression; // if not NULL, stands in for the next two
  uintptr_t cfa_register;
  uintptr_t cfa_offset;
} Rules;

typedef struct {
  Frame *frame;
  Cursor next;
  Cursor end;
  uintptr_t location;
  uintptr_t target;
  Rules rules;
  Rules initial;
} Machine;

static uintptr_t read_offset(Machine *machine, bool is_signed) {
  return read_leb(&machine->next, is_signed) * (uintptr_t)machine->frame->function.data_unit;
}

static Cursor skip_expression(Machine *machine) {
  Cursor expression = machine->next;
  uintptr_t length = read_unsigned(&machine->next);
  machine->next += length;
  return expression;
}

static Rule read_rule(Machine *machine, unsigned opcode, uintptr_t column) {
  switch (opcode) {
  case CFA_OFFSET_EXTENDED:
  case CFA_OFFSET_SIGNED:
    return (Rule){RULE_AT_OFFSET, read_offset(machine, opcode == CFA_OFFSET_SIGNED)};
  case CFA_VALUE_OFFSET:
  case CFA_VALUE_OFFSET_SIGNED:
    return (Rule){RULE_IS_OFFSET, read_offset(machine, opcode == CFA_VALUE_OFFSET_SIGNED)};
  case CFA_EXPRESSION:
    return (Rule){RULE_AT_EXPRESSION, (uintptr_t)skip_expression(machine)};
  case CFA_VALUE_EXPRESSION:
    return (Rule){RULE_IS_EXPRESSION, (uintptr_t)skip_expression(machine)};
  case CFA_REGISTER:
    return (Rule){RULE_IN_REGISTER, register_index(read_unsigned(&machine->next))};
  case CFA_RESTORE_EXTENDED:
    return machine->initial.registers[column % REGISTER_COUNT];
  case CFA_UNDEFINED:
    return (Rule){RULE_UNDEFINED, 0};
  case CFA_SAME_VALUE:
    return (Rule){RULE_SAME, 0};
  default:
    __builtin_abort();
  }
}

static void set_rule(Machine *machine, unsigned opcode, uintptr_t number) {
  size_t column = register_index(number);
  Rule rule = read_rule(machine, opcode, column);
  if (column < REGISTER_COUNT) machine->rules.registers[column] = rule;
}

static void define_cfa(Machine *machine, unsigned opcode) {
  Rules *rules = &machine->rules;
  if (opcode != CFA_DEFINE_OFFSET && opcode != CFA_DEFINE_OFFSET_SIGNED) {
    rules->cfa_register = read_unsigned(&machine->next);
    rules->cfa_expression = NULL;
  }
  if (opcode == CFA_DEFINE || opcode == CFA_DEFINE_OFFSET) {
    rules->cfa_offset = read_unsigned(&machine->next);
  } else if (opcode != CFA_DEFINE_REGISTER) {
    rules->cfa_offset = read_offset(machine, true);
  }
}

static void execute(Machine *machine, unsigned opcode) {
  const FunctionEntry *function = &machine->frame->function;
  unsigned operand = opcode & CFA_SHORT_OPERAND;
  switch (opcode == operand ? opcode : opcode - operand) {
  case CFA_NOP:
  case CFA_TOGGLE_SIGNED_RETURN: // every return address is stripped
    break;
  case CFA_ADVANCE:
    machine->location += operand * function->code_unit;
    break;
  case CFA_ADVANCE_1:
  case CFA_ADVANCE_2:
  case CFA_ADVANCE_4:
    operand = (unsigned)read_fixed(&machine->next, 1U << (opcode - CFA_ADVANCE_1), false);
    machine->location += operand * function->code_unit;
    break;
  case CFA_SET_LOCATION:
    machine->location = read_pointer(&machine->next, function->pointer_encoding);
    break;
  case CFA_DEFINE:
  case CFA_DEFINE_SIGNED:
  case CFA_DEFINE_REGISTER:
  case CFA_DEFINE_OFFSET:
  case CFA_DEFINE_OFFSET_SIGNED:
    define_cfa(machine, opcode);
    break;
  case CFA_DEFINE_EXPRESSION:
    machine->rules.cfa_expression = skip_expression(machine);
    break;
  case CFA_ARGUMENTS_SIZE:
    machine->frame->pushed_arguments = read_unsigned(&machine->next);
    break;
  case CFA_OFFSET:
    set_rule(machine, CFA_OFFSET_EXTENDED, operand);
    break;
  case CFA_RESTORE:
    set_rule(machine, CFA_RESTORE_EXTENDED, operand);
    break;
  default:
    set_rule(machine, opcode, read_unsigned(&machine->next));
  }
}

// Remembered rules live on the C stack. Returns true when it is told to restore them.
static bool run(Machine *machine) {
  while (machine->next < machine->end && machine->location <= machine->target) {
    unsigned opcode = read_byte(&machine->next);
    if (opcode == CFA_RESTORE_STATE) return true;
    if (opcode == CFA_REMEMBER_STATE) {
      Rules remembered = machine->rules;
      if (run(machine)) machine->rules = remembered;
    } else {
      execute(machine, opcode);
    }
  }
  return false;
}

static void apply_rule(Frame *frame, size_t number, Rule rule, uintptr_t cfa) {
  const Registers *callee = &frame->registers;
  bool is_address = rule.kind == RULE_AT_OFFSET || rule.kind == RULE_AT_EXPRESSION;
  uintptr_t value = 0;
  if (rule.kind == RULE_AT_OFFSET || rule.kind == RULE_IS_OFFSET) {
    value = cfa + rule.operand;
  } else if (rule.kind == RULE_AT_EXPRESSION || rule.kind == RULE_IS_EXPRESSION) {
    value = __vitro_evaluate((Cursor)rule.operand, callee, cfa);
  } else if (rule.kind == RULE_IN_REGISTER && rule.operand < REGISTER_COUNT) {
    value = callee->values[rule.operand];
    is_address = is_in_memory(callee, rule.operand);
  }
  set_register(&frame->caller, number, value);
  frame->caller.in_memory |= (uintptr_t)is_address << number;
}

// AArch64's `xpaclri` takes a signature off x30, and does nothing on a processor that makes none.
static uintptr_t without_signature(uintptr_t address) {
#ifdef __aarch64__
  register uintptr_t link __asm__("x30") = address;
  __asm__("hint 7" : "+r"(link));
  address = link;
#endif
  return address;
}

static void find_caller(Frame *frame, const Rules *rules) {
  const Registers *callee = &frame->registers;
  Registers *caller = &frame->caller;
  uintptr_t cfa = rules->cfa_expression
                      ? __vitro_evaluate(rules->cfa_expression, callee, 0)
                      : get_register(callee, rules->cfa_register) + rules->cfa_offset;
  *caller = *callee;
  set_register(caller, REGISTER_SP, cfa);
  for (size_t i = 0; i < REGISTER_COUNT; i++) {
    if (rules->registers[i].kind != RULE_SAME) apply_rule(frame, i, rules->registers[i], cfa);
  }
  set_register(caller, REGISTER_IP,
               without_signature(get_register(caller, frame->function.return_column)));
}

bool __vitro_describe_frame(Frame *frame) {
  // A return address may already be in the next function; the byte before it is in the call.
  uintptr_t target = get_register(&frame->registers, REGISTER_IP) - !frame->was_interrupted;
  const FunctionEntry *function = &frame->function;
  if (!__vitro_find_function(target, &frame->function))
    return __vitro_describe_signal_return(frame);
  frame->pushed_arguments = 0;
  Machine machine = {.frame = frame,
                     .next = function->shared_program,
                     .end = function->shared_program_end,
                     .location = function->start,
                     .target = target};
  run(&machine);
  machine.initial = machine.rules;
  machine.next = function->program;
  machine.end = function->program_end;
  run(&machine);
  find_caller(frame, &machine.rules);
  return true;
}
