// The stack machine of DWARF expressions, as far as call frame information uses it: for signal
// frames, PLT entries, realigned stacks and hand-written assembly.
#include "frame.h"

enum {
  OP_ADDRESS = 0x03,
  OP_DEREFERENCE = 0x06,
  OP_CONSTANT_1U = 0x08, // then signed, then the same for 2, 4 and 8 bytes
  OP_CONSTANT_8S = 0x0f,
  OP_CONSTANT_ULEB,
  OP_CONSTANT_SLEB,
  OP_DUPLICATE,
  OP_DROP,
  OP_OVER,
  OP_PICK,
  OP_SWAP,
  OP_ROTATE,
  OP_ABSOLUTE = 0x19,
  OP_AND,
  OP_DIVIDE,
  OP_MINUS,
  OP_MODULO,
  OP_MULTIPLY,
  OP_NEGATE,
  OP_NOT,
  OP_OR,
  OP_PLUS,
  OP_PLUS_CONSTANT,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_SHIFT_RIGHT_SIGNED,
  OP_XOR,
  OP_BRANCH,
  OP_EQUAL,
  OP_GREATER_OR_EQUAL,
  OP_GREATER,
  OP_LESS_OR_EQUAL,
  OP_LESS,
  OP_NOT_EQUAL,
  OP_SKIP,
  OP_LITERAL_0 = 0x30,
  OP_LITERAL_31 = 0x4f,
  OP_REGISTER_PLUS_0 = 0x70,
  OP_DEREFERENCE_SIZE = 0x94,
  OP_NOP = 0x96,
  STACK_DEPTH = 32,
};

typedef struct {
  uintptr_t items[STACK_DEPTH];
  size_t count;
} Stack;

static void push(Stack *stack, uintptr_t value) {
  if (stack->count == STACK_DEPTH) __builtin_abort();
  stack->items[stack->count++] = value;
}

static uintptr_t peek(const Stack *stack, size_t depth) {
  if (depth >= stack->count) __builtin_abort();
  return stack->items[stack->count - 1 - depth];
}

static uintptr_t pop(Stack *stack) {
  uintptr_t top = peek(stack, 0);
  stack->count--;
  return top;
}

// Moves the top item down past `depth` others.
static void bury(Stack *stack, size_t depth) {
  uintptr_t top = peek(stack, 0);
  for (size_t i = 0; i < depth; i++) stack->items[stack->count - 1 - i] = peek(stack, i + 1);
  stack->items[stack->count - 1 - depth] = top;
}

static uintptr_t binary_result(unsigned opcode, Stack *stack) {
  uintptr_t b = pop(stack);
  uintptr_t a = pop(stack);
  switch (opcode) {
  case OP_AND:
    return a & b;
  case OP_OR:
    return a | b;
  case OP_XOR:
    return a ^ b;
  case OP_PLUS:
    return a + b;
  case OP_MINUS:
    return a - b;
  case OP_MULTIPLY:
    return a * b;
  case OP_DIVIDE:
    return (uintptr_t)((intptr_t)a / (intptr_t)b);
  case OP_MODULO:
    return a % b;
  case OP_SHIFT_LEFT:
    return a << b;
  case OP_SHIFT_RIGHT:
    return a >> b;
  case OP_SHIFT_RIGHT_SIGNED:
    return (uintptr_t)((intptr_t)a >> b);
  case OP_EQUAL:
    return a == b;
  case OP_NOT_EQUAL:
    return a != b;
  case OP_LESS:
    return (intptr_t)a < (intptr_t)b;
  case OP_LESS_OR_EQUAL:
    return (intptr_t)a <= (intptr_t)b;
  case OP_GREATER:
    return (intptr_t)a > (intptr_t)b;
  case OP_GREATER_OR_EQUAL:
    return (intptr_t)a >= (intptr_t)b;
  default:
    __builtin_abort();
  }
}

// Takes the operands of an operation that pushes one value, and returns that value.
static uintptr_t result(unsigned opcode, Cursor *cursor, Stack *stack, const Registers *registers) {
  if (opcode >= OP_LITERAL_0 && opcode <= OP_LITERAL_31) return opcode - OP_LITERAL_0;
  if (opcode >= OP_CONSTANT_1U && opcode <= OP_CONSTANT_8S) {
    return read_fixed(cursor, 1U << (opcode - OP_CONSTANT_1U) / 2, opcode & 1);
  }
  if (opcode - OP_REGISTER_PLUS_0 < REGISTER_COUNT) {
    return get_register(registers, opcode - OP_REGISTER_PLUS_0) + read_leb(cursor, true);
  }
  switch (opcode) {
  case OP_ADDRESS:
    return read_form(cursor, FORM_WORD);
  case OP_CONSTANT_ULEB:
  case OP_CONSTANT_SLEB:
    return read_leb(cursor, opcode == OP_CONSTANT_SLEB);
  case OP_DUPLICATE:
    return peek(stack, 0);
  case OP_OVER:
    return peek(stack, 1);
  case OP_PICK:
    return peek(stack, read_byte(cursor));
  case OP_DEREFERENCE:
    return word_at(pop(stack));
  case OP_DEREFERENCE_SIZE:
    return read_fixed(&(Cursor){(Cursor)pop(stack)}, read_byte(cursor), false);
  case OP_ABSOLUTE:
    return (uintptr_t)__builtin_labs((intptr_t)pop(stack));
  case OP_NEGATE:
    return -pop(stack);
  case OP_NOT:
    return ~pop(stack);
  case OP_PLUS_CONSTANT:
    return pop(stack) + read_unsigned(cursor);
  default:
    return binary_result(opcode, stack);
  }
}

uintptr_t __vitro_evaluate(Cursor expression, const Registers *registers, uintptr_t initial) {
  Stack stack = {{initial}, 1};
  uintptr_t length = read_unsigned(&expression);
  for (Cursor end = expression + length; expression < end;) {
    unsigned opcode = read_byte(&expression);
    if (opcode == OP_SKIP || opcode == OP_BRANCH) {
      intptr_t distance = (intptr_t)read_form(&expression, FORM_S16);
      if (opcode == OP_SKIP || pop(&stack)) expression += distance;
    } else if (opcode == OP_SWAP || opcode == OP_ROTATE) {
      bury(&stack, opcode == OP_SWAP ? 1 : 2);
    } else if (opcode == OP_DROP) {
      pop(&stack);
    } else if (opcode != OP_NOP) {
      push(&stack, result(opcode, &expression, &stack, registers));
    }
  }
  return pop(&stack);
}
