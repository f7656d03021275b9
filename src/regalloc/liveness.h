// Where each virtual register is live, on a line of positions that follows the layout.
//
// Each instruction has two positions: it reads at the even one and writes at the odd one. A move
// that the allocator adds goes in the *gap* just before an even position. Each block starts with
// two positions of its own, with no instruction, so that "live on entry" is a place too.
#ifndef VITRO_REGALLOC_LIVENESS_H
#define VITRO_REGALLOC_LIVENESS_H

#include "mc/flow.h"

typedef uint32_t Position;

// `from` is in it and `to` is not.
typedef struct {
  Position from;
  Position to;
} Span;

// In order, and not touching.
typedef VECTOR(Span) SpanVector;

// All that one instruction does with a register.
typedef struct {
  Position position; // the even one
  uint8_t role;
  bool is_repeated; // in several operands
  bool is_copy;
} Use;

typedef struct {
  SpanVector spans;
  Use *uses;
  uint32_t use_count;
} Lifetime;

typedef struct {
  Position start;
  Position last_gap; // before its branches
  Position end;
  float frequency;
} BlockExtent;

typedef struct {
  McFunction *function;
  Arena *arena;
  McFlow flow;
  BlockExtent *blocks; // numbered as in `flow`
  McInst **insts;      // by half of a position; NULL at the start of a block
  uint32_t *block_at;  // likewise
  Position end;
  Lifetime *lifetimes; // from MC_FIRST_VIRTUAL on
  Use *uses;           // of all registers
} Liveness;

Liveness find_liveness(McFunction *function, McFlow flow, Arena *arena);

// Gives each register that has a leader that one's name, and removes the copies that then do
// nothing. A leader's spans must already cover those of its followers, and it has no leader itself.
void rename_registers(Liveness *liveness, const McRegister *leaders);

static inline McInst *inst_at(const Liveness *liveness, Position position) {
  return liveness->insts[position / 2];
}

// For a walk over all positions, which in a giant function would wait for memory at each step.
static inline McInst *next_inst_at(const Liveness *liveness, Position position) {
  enum { AHEAD = 32 };
  const McInst *later =
      position + AHEAD < liveness->end ? inst_at(liveness, position + AHEAD) : NULL;
  if (later) {
    __builtin_prefetch(later);
    __builtin_prefetch(later + 1);
  }
  return inst_at(liveness, position);
}

static inline const BlockExtent *block_at(const Liveness *liveness, Position position) {
  return &liveness->blocks[liveness->block_at[position / 2]];
}

static inline McBlock *code_at(const Liveness *liveness, Position position) {
  return mc_block(liveness->function, liveness->flow.nodes[liveness->block_at[position / 2]].id);
}

static inline Lifetime *lifetime_of(const Liveness *liveness, McRegister virtual) {
  return &liveness->lifetimes[virtual - MC_FIRST_VIRTUAL];
}

// The positions at which a use needs its register.
static inline Span use_span(Use use) {
  return (Span){use.position + !(use.role & (MC_USE | MC_EARLY)),
                use.position + 1 + !!(use.role & MC_DEF)};
}

// `span` starts no earlier than the last one.
static inline void append_span(Arena *arena, SpanVector *spans, Span span) {
  if (spans->count && VECTOR_LAST(spans).to >= span.from)
    VECTOR_LAST(spans).to = MAX(VECTOR_LAST(spans).to, span.to);
  else if (span.from < span.to)
    VECTOR_PUSH_IN(arena, spans, span);
}

// The index of the first span that ends after `position`, or their count.
uint32_t first_span_after(const SpanVector *spans, Position position);

// Gives registers that a copy links one name where their lifetimes allow it, and removes the copy.
void coalesce(Liveness *liveness);

#endif
