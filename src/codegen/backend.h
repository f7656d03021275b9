// All that one target adds to the back end, and the steps that every target shares.
#ifndef VITRO_CODEGEN_BACKEND_H
#define VITRO_CODEGEN_BACKEND_H

#include "codegen/output.h"
#include "isel/isel.h"
#include "mc/flow.h"

// What an asm statement's text is filled in from. Its values already name the object's symbols.
typedef struct {
  const McFunction *function;
  const McAsm *statement;
  const McInst *inst;
  const ObjSymbolId *labels; // of an asm goto
  uint32_t label_count;
  uint32_t serial; // for "%="
} AsmInstance;

// Where instructions go, once the code has its registers.
typedef struct {
  McFunction *function;
  McBlockId block;
  McInst *before;
  SourceLoc loc;
} Cursor;

typedef enum {
  FLAGS_CHANGED,
  FLAGS_KEPT,
  FLAGS_COMPARED // set from registers and numbers alone, by an instruction that does nothing else
} FlagEffect;

typedef struct {
  const SelectionRules *rules;
  const McMachine *machine;
  const ObjMachine *object_machine;
  bool (*selects)(const IrFunction *function, const IrInst *inst);

  // Whether a rule takes an instruction on double words whole (see double_word.c). May be NULL.
  bool (*takes_pairs)(const IrFunction *function, const IrInst *inst);

  // Improves the instructions once they have their registers. Not at -O0.
  void (*polish)(McFunction *function, const McFlow *flow);

  // FLAGS_CHANGED is always a safe answer.
  FlagEffect (*flag_effect)(const McInst *inst);

  // Clears the exception register where the call has returned, and at its pad makes up for
  // whatever else a return would have done (see landing_pads.c).
  void (*end_guarded_call)(McInst *call, const Cursor *returned, const Cursor *pad);

  // Lays out the frame, and adds the prologue and the epilogues. Returns false if it is too large.
  bool (*add_frame)(McFunction *function);

  void (*begin_unit)(Output *output, const CodeOptions *options); // may be NULL
  void (*end_unit)(Output *output, const CodeOptions *options);
  void (*write_instruction)(Output *output, const McInst *inst);
  int (*dwarf_register)(McRegister reg);

  // Appends the statement's text with its operands filled in. Returns NULL, or what is wrong.
  const char *(*expand_asm)(Buffer *text, const Output *output, const AsmInstance *instance);
} Backend;

extern const Backend x86_64_backend;
extern const Backend i386_backend;
extern const Backend aarch64_backend;

static inline const Backend *backend_for(const Target *target) {
  static const Backend *const backends[] = {[ARCH_X86_64] = &x86_64_backend,
                                            [ARCH_I386] = &i386_backend,
                                            [ARCH_AARCH64] = &aarch64_backend};
  return backends[target->architecture];
}

static inline bool target_takes_pairs(const IrFunction *function, const IrInst *inst) {
  const Backend *backend = backend_for(function->options->target);
  return backend->takes_pairs && backend->takes_pairs(function, inst);
}

static inline bool notes_unwinding(const CodeOptions *options) {
  return options->has_unwind_tables || options->describes;
}

// Rewrites each instruction that the target cannot select as ones that it can (expand.c).
void expand_illegal(IrFunction *function, const Backend *backend);

// Rewrites each value of two words as two values (double_word.c).
void split_double_words(IrFunction *function, Diagnostics *diag);

// Gives each slot its distance from the canonical frame address, below the `saved_size` bytes that
// the call and the prologue push. Returns the depth of the lowest one (slots.c).
uint64_t lay_out_slots(McFunction *function, uint32_t saved_size);

// The second decides which blocks run without a frame, and leaves the flow out of date; the first
// makes more of them able to (shrink_wrap.c).
void sink_saving_copies(McFunction *function, const McFlow *flow);
void shrink_wrap(McFunction *function, const McFlow *flow);

// Where an instruction always jumps to, or 0; and where that leads after any further such jumps.
McBlockId jump_target(const McFunction *function, const McInst *inst);
McBlockId final_target(const McFunction *function, McBlockId id);

// Lets blocks share the instructions that they end with. All of them run inside the frame.
void merge_tails(McFunction *function);

void lift_edge_moves(McFunction *function, const McFlow *flow);

// Branches past blocks that only jump, and gives the edges that kept moves a good place.
void thread_edges(McFunction *function);

// Replaces frequent jumps to very short blocks with those blocks.
void copy_tails(McFunction *function);

void add_landing_pads(McFunction *function, const Backend *backend);
void drop_repeated_comparisons(McFunction *function, const Backend *backend);

// Drops the jumps to the next block, and finds which blocks need labels (branches.c).
void drop_fallthrough_jumps(McFunction *function);

#endif
