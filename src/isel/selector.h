// The target-neutral half of instruction selection, as a target's rules see it.
//
// The IR is cut into trees. A value with one use, and no effect between it and that use, is not
// selected where it stands but stays *open*: the rule for its user may fold it into a larger
// instruction, or ask for it in a register, which selects it there. Every other value is a root,
// selected in its place. Blocks are visited after those that dominate them, so a root is always
// selected before its users.
#ifndef VITRO_ISEL_SELECTOR_H
#define VITRO_ISEL_SELECTOR_H

#include "ir/graph.h"
#include "isel/isel.h"

typedef struct Selector Selector;
typedef struct AsmStatement AsmStatement;
typedef struct ConstantHoisting ConstantHoisting;
typedef struct Tracker Tracker;

// ValueState.marks
enum {
  USED_AFTER_EFFECT = 1 << 0, // or in another block
  USED_PLAINLY = 1 << 1,      // other than as an address or a condition
  USED_IN_HOTTER_BLOCK = 1 << 2,
  SELECTED_LATE = 1 << 3 // a root that waits for its first use, or the end of its block
};

typedef struct {
  McRegister reg; // 0 while the value is open; for one that lives in memory, the rules' own code
  uint32_t uses;
  union {
    uint32_t epoch; // while uses are counted: the stretch between two effects that it is in
    uint32_t note;  // from then on: the rules' own
  };
  uint8_t depth;
  uint8_t marks;
} ValueState;

// Consecutive case values, as bounds of an unsigned distance: `low` to `low + span`.
typedef struct {
  int64_t low;
  uint64_t span;
} CaseRange;

typedef enum { CASE_WITHIN, CASE_BELOW } CaseTest;

struct SelectionRules {
  size_t selector_size;  // of the rules' own record, which starts with a Selector
  bool shares_constants; // outside loops too, as most take instructions of their own

  void (*prepare)(Selector *selector); // its last chance to add constants to the IR
  void (*enter)(Selector *selector);   // takes the parameters
  void (*finish)(Selector *selector);

  // Selects a constant or a pure instruction, and returns its register.
  McRegister (*value)(Selector *selector, IrValue value);

  // Selects an effect or a terminator, with its RESULTs.
  void (*effect)(Selector *selector, IrValue value);

  // Offers a root that is used only as an address or a condition. Returns true after preparing
  // it to be folded into each of its uses.
  bool (*share)(Selector *selector, IrValue value);

  // Copies a register's bits to a new one of the other bank.
  McRegister (*change_bank)(Selector *selector, McRegister reg, MachineType to);

  // For an asm statement: sets where a memory operand is, and makes a bool of a named condition.
  void (*asm_address)(Selector *selector, IrValue address, McAsmOperand *place);
  McRegister (*asm_flag)(Selector *selector, unsigned condition, MachineType type);

  // Where an asm operand may be a double word: places it, and makes a value of its two halves.
  void (*place_asm_pair)(AsmStatement *statement, unsigned number);
  McRegister (*keep_asm_pair)(Selector *selector, IrValue value, McRegister low, McRegister high);

  // Emits a conditional branch that is taken if the stack protector's guard has changed.
  void (*test_guard)(Selector *selector, McBlockId failure);

  // Returns the register for the three rules below.
  McRegister (*switch_operand)(Selector *selector, IrValue value);

  // Jumps to `target` if bit number `reg - range.low` of the mask is set.
  void (*test_bits)(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                    uint64_t mask, McBlockId target, McBlockId otherwise);

  // Emits a conditional branch on the switch operand in `reg`.
  void (*test_case)(Selector *selector, McRegister reg, MachineType type, CaseTest test,
                    CaseRange range, McBlockId target);

  // Jumps to targets[reg - range.low], or to `otherwise` if that is not 0 and `reg` is outside.
  void (*jump_table)(Selector *selector, McRegister reg, MachineType type, CaseRange range,
                     IndexVector targets, McBlockId otherwise);
};

struct Selector {
  IrFunction *ir;
  McFunction *function;
  const SelectionRules *rules;
  Diagnostics *diag;
  IrOrder order;
  ValueState *values;
  ConstantHoisting *hoisting; // NULL if no constant is to be shared
  Tracker *tracker;           // NULL unless variables are to be located
  IrValue current;            // whose rule is running
  IndexVector late;           // the current block's roots that still wait
  IrBlockId ir_block;         // being selected
  McBlockId block_id;         // being filled: one IR block can take several
  McBlock *block;
  SourceLoc loc;
  bool optimises;
  bool needs_frame_pointer;
  bool has_left; // by a tail call, so the return that follows is not needed
  bool has_guard;
  McSlotId guard_slot;
  McBlockId guard_failure;
  McSlotId incoming_slot;
  McSlotId dynamic_slot;
  McSlotId save_area;
  uint32_t call_count;
};

static inline const IrInst *inst_of(const Selector *selector, IrValue value) {
  return ir_inst(selector->ir, value);
}

static inline bool is_open(const Selector *selector, IrValue value) {
  return !selector->values[value].reg;
}

// Returns the instruction if the value is open and made by `op`, else NULL.
static inline const IrInst *open_as(const Selector *selector, IrValue value, IrOp op) {
  const IrInst *inst = inst_of(selector, value);
  return inst->op == op && is_open(selector, value) ? inst : NULL;
}

// What an instruction names a GLOBAL by. The modifier is the target's own.
static inline McValue global_value(const IrInst *global, unsigned modifier, int64_t addend) {
  return (McValue){addend, global->index, MC_GLOBAL, modifier};
}

static inline McBank bank_of(MachineType type) {
  return mt_is_integer(type) ? MC_GENERAL : MC_VECTOR;
}

// An integer's register is undefined above its type's width.
static inline McRegister new_register(Selector *selector, MachineType type) {
  return mc_new_virtual(selector->function, bank_of(type), MAX(mt_size(type), 4),
                        selector->block_id);
}

// Lets a register hold a wider type from now on, so that a spill keeps all of that.
static inline McRegister widen_register(Selector *selector, McRegister reg, MachineType type) {
  McVirtual *virtual = mc_virtual(selector->function, reg);
  virtual->size = (uint8_t)MAX(virtual->size, mt_size(type));
  return reg;
}

void place_notes(Selector *selector);

static inline void append(Selector *selector, McInst *inst) {
  if (UNLIKELY(selector->tracker)) place_notes(selector);
  mc_insert_after(selector->block, selector->block->last, inst);
}

static inline McInst *append_new(Selector *selector, unsigned opcode, unsigned operand_count,
                                 unsigned hidden_room) {
  McInst *inst = mc_new_inst(selector->function, opcode, operand_count, hidden_room, selector->loc);
  append(selector, inst);
  return inst;
}

McRegister select_open_value(Selector *selector, IrValue value);

// Returns a register that holds the value and must not be changed.
static inline McRegister value_register(Selector *selector, IrValue value) {
  McRegister reg = selector->values[value].reg;
  return mc_is_virtual(reg) ? reg : select_open_value(selector, value);
}

// Returns a register that holds the value and may be changed.
McRegister scratch_register(Selector *selector, IrValue value);

// Makes `reg` the place of the value for all its uses.
void bind_register(Selector *selector, IrValue value, McRegister reg);

// Selects an open value now, so that its user can be selected more than once.
void close_value(Selector *selector, IrValue value);

void emit_copy(Selector *selector, McRegister to, McRegister from);

// Copies the stack pointer or the frame pointer to a new register.
McRegister read_stack_register(Selector *selector, unsigned reg);

// Adds a hidden result in a fixed register to `inst`, and returns its virtual register.
McRegister fixed_result(Selector *selector, McInst *inst, MachineType type, unsigned fixed);

// Blocks within the code of one IR block. A new one goes right behind the current one in the
// layout, so make the last one first. Start them in an order that respects dominance.
McBlockId new_block(Selector *selector, float share_of_runs);
void start_block(Selector *selector, McBlockId block);
void emit_jump(Selector *selector, McBlockId target);
// Follows a conditional branch: where that is not taken, the code goes on in a new block.
void go_on_in_new_block(Selector *selector);

// The block to branch to for a successor of the current IR block. See edges.c.
McBlockId edge_target(Selector *selector, uint32_t successor);

// Makes every successor's edge_target a target of the current block.
void target_all_successors(Selector *selector);

// Follows the jump of the function's computed goto, which has just been emitted.
void finish_goto(Selector *selector);

void select_jump(Selector *selector, const IrInst *inst);
void select_switch(Selector *selector, const IrInst *inst);
// Makes `targets` those of the current block, and returns the table of them. It holds each one's
// distance from the table, so it needs no relocation when loaded.
McValue add_jump_table(Selector *selector, IndexVector targets);

// Whether a constant that is asked for here will be made once, before the loop. See constants.c.
bool hoists_constants(const Selector *selector);

// Moves the instruction just emitted, which is repeatable, out of the loop if constants go there.
void hoist_last(Selector *selector);

// A constant itself, or something that `make` derives from it, in a register that may be shared.
typedef enum { CONSTANT_ITSELF, CONSTANT_DERIVED, CONSTANT_FORM_COUNT } ConstantForm;
McRegister shared_constant(Selector *selector, IrValue constant, ConstantForm form,
                           McRegister (*make)(Selector *selector, IrValue constant));

// For the selector's own files.
void start_tracking(Selector *selector);
void track_instruction(Selector *selector, IrValue value); // as the walk reaches it
void track_value(Selector *selector, IrValue value, McRegister reg);
void track_second_operand(Selector *selector, const McInst *inst); // was its first until now
void track_phi(Selector *selector, IrValue phi, IrValue incoming);
void plan_hoisting(Selector *selector);
void enter_stretch(Selector *selector);
void leave_stretch(Selector *selector);
void count_uses(Selector *selector);
void bind_phis(Selector *selector);
void receive_phis(Selector *selector);

#endif
