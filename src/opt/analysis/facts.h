// What is known of values at one point of a walk down the dominator tree: the bounds that their
// definitions give them, narrowed by the branches that lead to that point.
#ifndef VITRO_OPT_ANALYSIS_FACTS_H
#define VITRO_OPT_ANALYSIS_FACTS_H

#include "opt/analysis/bounds.h"
#include "opt/pass.h"

typedef struct {
  Bounds bounds;
  uint32_t relations; // the latest that has this value on its left
  bool is_known;
} Fact;

typedef struct {
  IrValue other;
  IrCondition condition;
  uint32_t earlier;
} Relation;

typedef struct {
  IrValue value;
  Fact fact;
} SavedFact;

typedef struct {
  IrBlockId block;
  uint32_t mark;
} FactScope;

typedef struct {
  IrFunction *function;
  Arena *arena;
  const IrDominators *tree;
  VECTOR(Fact) of; // by value
  VECTOR(Relation) relations;
  VECTOR(SavedFact) saved;
  VECTOR(FactScope) scopes;
} Facts;

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

Facts facts_new(Pass *pass);

// Blocks are entered in the tree's preorder. Edges may be removed on the way.
void facts_enter_block(Facts *facts, IrBlockId block);

static inline Bounds facts_bounds(const Facts *facts, IrValue value) {
  if (value < facts->of.count && facts->of.items[value].is_known)
    return facts->of.items[value].bounds;
  const IrInst *inst = ir_inst(facts->function, value);
  return ir_is_integer(inst) ? bounds_exactly(inst->bits) : bounds_of_type(inst->type);
}

// Works out the bounds of an instruction that is not a phi, or of a phi, from its operands.
Bounds facts_derive(const Facts *facts, const IrInst *inst);
Bounds facts_derive_phi(Facts *facts, IrValue phi);

// The bounds of a value on an edge, given as its source and successor number. The source is the
// current block, or the edge leads there.
Bounds facts_bounds_on_edge(Facts *facts, IrValue value, IrEdge edge);

// Without a walk: what the last few steps that make a value show of it.
Bounds facts_glance(IrFunction *function, IrValue value);

// Records bounds that hold wherever the value is used.
void facts_define(Facts *facts, IrValue value, Bounds bounds);

// Derives and defines them, for a walk that changes nothing.
static inline void facts_learn(Facts *facts, IrValue value) {
  const IrInst *inst = ir_inst(facts->function, value);
  facts_define(facts, value,
               inst->op == IR_PHI ? facts_derive_phi(facts, value) : facts_derive(facts, inst));
}

// Assumptions hold until the walk leaves the current block's subtree, or is rewound past them.
static inline uint32_t facts_mark(const Facts *facts) { return facts->saved.count; }
void facts_rewind(Facts *facts, uint32_t mark);
void facts_assume_bounds(Facts *facts, IrValue value, Bounds bounds);
void facts_assume_edge(Facts *facts, IrBlockId from, uint32_t successor);

Answer facts_decide(const Facts *facts, IrCondition condition, IrValue a, IrValue b);

// The successor that a terminator must take if its operand has these bounds, or -1.
int64_t facts_forced_successor(const Facts *facts, const IrInst *terminator, Bounds operand);

#endif
