// A function as machine instructions, from selection to emission.
//
// Registers are virtual until allocation, and not in SSA form. A block ends with its branches:
// any conditional ones, then one that always leaves. Only the last step before emission drops
// the jumps that merely fall through. Everything is in the arena of the function's IR.
#ifndef VITRO_MC_FUNCTION_H
#define VITRO_MC_FUNCTION_H

#include "ir/ir.h"
#include "mc/inst.h"

typedef uint32_t McBlockId; // 0 is "none"; an IR block keeps its number
typedef uint32_t McSlotId;  // an IR slot keeps its number
typedef struct McMachine McMachine;

// Opcodes that no instruction table has.
enum {
  MC_FIRST_PSEUDO = 0xff00,
  MC_MARK = MC_FIRST_PSEUDO, // no code: its hidden operands say what arrives or leaves here
  MC_ASM,                    // `immediate` counts the function's asm statements
  MC_UNWIND,                 // see McUnwindStep
  MC_FIRST_TARGET_PSEUDO
};

// McInst.traits
enum {
  MC_COPY = 1 << 0,        // from register operand 1 to register operand 0
  MC_CONSTRAINED = 1 << 1, // has fixed or early operands
  MC_CALL = 1 << 2,        // destroys every register that the callee need not keep
  MC_BRANCH = 1 << 3,      // ends its block
  MC_EXIT = 1 << 4,        // leaves the function, so the epilogue goes before it
  MC_SPILL_MOVE = 1 << 5,  // a copy to or from a slot
  MC_STATEMENT = 1 << 6,   // a jump that the user wrote, which stays for a debugger to stop at
  MC_REPEATABLE = 1 << 7   // sets operand 0 to the same value wherever it runs, and nothing else
};

typedef enum __attribute__((packed)) { MC_GENERAL, MC_VECTOR, MC_BANK_COUNT } McBank;

typedef struct {
  McBank bank;
  uint8_t size;   // the bytes that a spill must keep
  uint8_t hint;   // the fixed register that it is made in, or MC_NO_REGISTER
  bool is_shared; // during selection: it has other readers, so it must not be changed in place
  McBlockId home; // where selection first set it
} McVirtual;

typedef enum __attribute__((packed)) {
  MC_INSIDE_FRAME,
  MC_OPENS_FRAME, // starts with the prologue
  MC_OUTSIDE_FRAME
} McFrameState;

typedef struct {
  McInst *first;
  McInst *last;
  IndexVector targets; // of a computed jump, a jump table or an asm goto
  Global *label;
  McBlockId next; // in the layout
  float frequency;
  uint8_t alignment_log2;
  bool is_edge;     // made only to hold the moves of one edge
  bool is_dispatch; // ends in the function's computed goto
  bool is_target;   // something names it, so it needs a label
  bool is_landing_pad;
  McFrameState frame;
} McBlock;

typedef enum __attribute__((packed)) {
  MC_SLOT_TEMPORARY = SLOT_TEMPORARY,
  MC_SLOT_LOCAL = SLOT_LOCAL,
  MC_SLOT_PARAMETER = SLOT_PARAMETER,
  MC_SLOT_SPILL,
  MC_SLOT_GUARD,
  MC_SLOT_INCOMING, // the caller's argument area
  MC_SLOT_DYNAMIC   // from the stack pointer: where alloca's memory starts
} McSlotKind;

typedef struct {
  uint32_t size;
  int32_t offset; // from the frame register, once the frame is laid out
  McSlotKind kind;
  uint8_t alignment_log2;
} McSlot;

// Read-only data of one function: a constant, or the jump table of a block.
typedef struct {
  const uint8_t *bytes;
  uint32_t size;
  McBlockId table_of;
  uint32_t table_symbol; // set on emission
} McPoolEntry;

// How an MC_UNWIND changes the way to find the caller. It is in `immediate.id`; the register is in
// `index`, and the distance in `immediate.addend`.
typedef enum {
  UNWIND_FRAME_AT,    // the canonical frame address is the register plus the distance
  UNWIND_FRAME_MOVED, // the same, from the same register as before
  UNWIND_SAVED,       // the caller's register is kept at the distance from that address
  UNWIND_RESTORED,
  UNWIND_SIGNATURE_FLIPPED // the return address has been signed, or is no longer
} McUnwindStep;

// Where an inline asm operand is.
typedef struct {
  int8_t operand; // the hidden operand that has its register or base, or -1
  McOperand fixed;
  McValue value; // its immediate or displacement
} McAsmOperand;

typedef struct {
  const IrAsm *source;
  McAsmOperand *operands;
  const McInst *inst; // as it was selected
} McAsm;

// `size` bytes at `offset` in one of the IR function's variables; with a size of 0, all of it.
typedef struct {
  uint32_t variable;
  uint32_t offset;
  uint32_t size;
} McPiece;

typedef enum { EVENT_MADE, EVENT_ASSIGNED, EVENT_PHI } McEventKind;

// Something that debug information needs to know. It happens after an instruction, or with none at
// the start of the block; a phi takes its value at the end.
typedef struct {
  McEventKind kind;
  McBlockId block;
  McInst *after;
  IrValue value;
  union {
    uint32_t operand; // that holds the value made
    McPiece piece;    // that is assigned the value
    IrValue incoming;
  };
} McEvent;

// A guarded call is all that runs from one block up to another, where its landing pad goes on.
typedef struct {
  McBlockId call;
  McBlockId rest;
  McBlockId pad;
} McLanding;

typedef struct McDebugState McDebugState;

typedef struct McFunction {
  Arena *arena;
  const IrFunction *source;
  const McMachine *machine;
  VECTOR(McBlock) blocks;
  IndexVector sequence; // the blocks, each after all that dominate it
  VECTOR(McVirtual) virtuals;
  VECTOR(McSlot) slots;
  VECTOR(McPoolEntry) pool;
  VECTOR(McAsm) asms;
  VECTOR(McLanding) landings; // in the order of the layout
  McSlotId *parameter_slots;  // by part: where it arrives and stays, or 0; may be NULL
  VECTOR(McEvent) events;
  VECTOR(const McDebugState *) debug_states;

  McRegister frame_register;    // the frame pointer, or else the stack pointer
  int64_t frame_register_depth; // how far below the canonical frame address it points
  int64_t frame_depth;          // and the stack pointer, after the prologue
  RegisterSet allocatable;
  RegisterSet written;         // by allocation
  uint32_t outgoing_size;      // of the largest argument area
  uint32_t outgoing_alignment; // and of the most aligned one
  bool makes_calls;
  bool makes_guarded_calls;
  bool moves_stack_pointer;
} McFunction;

McFunction *mc_function_new(const IrFunction *source, const McMachine *machine);

static inline McBlock *mc_block(const McFunction *function, McBlockId block) {
  return &function->blocks.items[block];
}

static inline bool mc_is_reached_by_address(const McBlock *block) {
  return block->label || block->is_landing_pad;
}

// In the order of the layout.
#define MC_FOR_EACH_BLOCK(id, function)                                                            \
  for (McBlockId id = mc_block(function, 0)->next; id; id = mc_block(function, id)->next)

// Instructions mostly lie in memory in the order of the code. Fetching what lies some way on keeps
// a walk through a giant function from waiting for memory at each link.
enum { MC_FETCH_DISTANCE = 2048 };

static inline McInst *mc_fetch_beyond(McInst *inst, intptr_t distance) {
  __builtin_prefetch((const void *)((uintptr_t)inst + (uintptr_t)distance));
  __builtin_prefetch((const void *)((uintptr_t)inst + (uintptr_t)distance + CACHE_LINE_SIZE));
  return inst;
}

// The same for a walk that looks only at how each block ends.
static inline void mc_fetch_later_branches(const McFunction *function, McBlockId id) {
  enum { BLOCKS_AHEAD = 16 };
  McInst *last = mc_block(function, MIN(id + BLOCKS_AHEAD, function->blocks.count - 1))->last;
  mc_fetch_beyond(last, 0);
  mc_fetch_beyond(last, -2 * CACHE_LINE_SIZE);
}

#define MC_FOR_EACH_INST(inst, block)                                                              \
  for (McInst *inst = (block)->first; inst; inst = mc_fetch_beyond(inst, MC_FETCH_DISTANCE)->next)

#define MC_FOR_EACH_INST_BACKWARDS(inst, block)                                                    \
  for (McInst *inst = (block)->last; inst;                                                         \
       inst = mc_fetch_beyond(inst, -MC_FETCH_DISTANCE)->previous)

// Adds a block to the layout, behind `after`.
McBlockId mc_new_block(McFunction *function, McBlockId after, float frequency);

static inline bool mc_is_virtual(McRegister reg) { return reg >= MC_FIRST_VIRTUAL; }

static inline McVirtual *mc_virtual(const McFunction *function, McRegister reg) {
  return &function->virtuals.items[reg - MC_FIRST_VIRTUAL];
}

static inline McRegister mc_new_virtual(McFunction *function, McBank bank, unsigned size,
                                        McBlockId home) {
  McVirtual *virtual = VECTOR_ADD_IN(function->arena, &function->virtuals);
  *virtual = (McVirtual){bank, (uint8_t)size, MC_NO_REGISTER, false, home};
  return MC_FIRST_VIRTUAL + function->virtuals.count - 1;
}

McSlotId mc_new_slot(McFunction *function, McSlotKind kind, uint32_t size, uint32_t alignment);

// A slot for any value of a virtual register.
McSlotId mc_new_spill_slot(McFunction *function, McRegister reg);

// Returns the address of a copy of the bytes, aligned to their size.
McValue mc_pool_constant(McFunction *function, const void *bytes, uint32_t size);

static inline RegisterSet register_bit(unsigned reg) { return (RegisterSet)1 << reg; }

static inline McOperand mc_register(McRegister reg, unsigned size, unsigned role) {
  return (McOperand){MC_REGISTER, (uint8_t)size, (uint8_t)role, MC_NO_REGISTER, reg};
}

// A hidden operand. With MC_NO_REGISTER as `reg` it only destroys or reads the fixed register.
static inline McOperand mc_fixed(McRegister reg, unsigned size, unsigned role, unsigned fixed) {
  return (McOperand){MC_REGISTER, (uint8_t)size, (uint8_t)role, (uint8_t)fixed, reg};
}

static inline bool mc_is_byte_register(McOperand operand) {
  return operand.size == 1 && operand.kind == MC_REGISTER;
}

static inline unsigned mc_all_operands(const McInst *inst) {
  return inst->operand_count + inst->hidden_count;
}

// Makes an instruction that is in no block. It has room for `hidden_room` hidden operands.
static inline McInst *mc_new_inst(McFunction *function, unsigned opcode, unsigned operand_count,
                                  unsigned hidden_room, SourceLoc loc) {
  size_t room = (operand_count + hidden_room) * sizeof(McOperand);
  McInst *inst = arena_alloc(function->arena, sizeof(McInst) + room);
  *inst = (McInst){.operands = (McOperand *)(inst + 1),
                   .opcode = (uint16_t)opcode,
                   .operand_count = (uint8_t)operand_count,
                   .loc = loc};
  return inst;
}

McInst *mc_clone(McFunction *function, const McInst *inst);

// Whether two instructions with physical registers would be spelt the same.
bool mc_insts_match(const McInst *a, const McInst *b);

static inline void mc_add_hidden(McInst *inst, McOperand operand) {
  inst->operands[inst->operand_count + inst->hidden_count++] = operand;
  inst->traits |= MC_CONSTRAINED;
}

// A NULL `place` is the start of the block.
static inline void mc_insert_after(McBlock *block, McInst *place, McInst *inst) {
  McInst **link = place ? &place->next : &block->first;
  inst->previous = place;
  inst->next = *link;
  *(inst->next ? &inst->next->previous : &block->last) = inst;
  *link = inst;
}

// A NULL `place` is the end of the block.
static inline void mc_insert_before(McBlock *block, McInst *place, McInst *inst) {
  mc_insert_after(block, place ? place->previous : block->last, inst);
}

// The instruction keeps its own links, so a walk can go on from it.
static inline void mc_remove(McBlock *block, McInst *inst) {
  *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
  *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
}

// Which operand of a move receives the value. A store may name its register first.
static inline unsigned mc_move_target(const McInst *move) {
  return move->operands[0].kind == MC_REGISTER && !(move->operands[0].role & MC_DEF);
}

// The block that a direct branch goes to, or 0.
static inline McBlockId mc_branch_target(const McInst *inst) {
  return inst->immediate.referent == MC_BLOCK ? inst->immediate.id : 0;
}

// Returns NULL for a block that ends in no branch, as after a call that never returns.
McInst *mc_first_branch(const McBlock *block);

bool mc_is_short(const McBlock *block, unsigned most_instructions);

// Replaces the jump that ends a block with a copy of the block that it goes to.
void mc_inline_jump(McFunction *function, McBlock *block);

#endif
