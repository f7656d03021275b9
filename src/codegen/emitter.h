// The state of one unit's emission, for the files that share it.
#ifndef VITRO_CODEGEN_EMITTER_H
#define VITRO_CODEGEN_EMITTER_H

#include "codegen/backend.h"
#include "codegen/points.h"

typedef struct {
  ObjSymbolId symbol;
  bool is_used;
  bool is_emitted;
} GlobalState;

typedef struct {
  Text bytes;
  ObjSymbolId symbol;
} PoolConstant;

struct Emitter {
  Output output;
  const CodeOptions *options;
  const Backend *backend;
  Diagnostics *diag;
  Arena arena;
  VECTOR(GlobalState) states; // by Global.id
  GlobalList used;            // in the order of first use
  uint32_t used_examined;     // how many of those emitter_next_wanted has passed
  Map constant_by_bytes;
  VECTOR(PoolConstant *) constants;
  ObjSection *text_section;
  ObjSection *string_section;
  ObjSymbolId personality; // the pointer to it, once a function has landing pads
  Points points;
  Buffer scratch;
  uint32_t asm_count;
  uint64_t data_size;
};

// The address holds until the state of a later global is asked for.
GlobalState *state_of(Emitter *emitter, const Global *global);

ObjSymbolId symbol_of(Emitter *emitter, const Global *global);

// The same, and notes that the global is needed.
ObjSymbolId use_global(Emitter *emitter, Global *global);

// Starts a definition with the symbol's binding and type. Returns 0 after an error.
ObjSymbolId declare_definition(Emitter *emitter, const Global *global, unsigned type);

// The section `usual`, or with `is_own` the global's own one of that kind.
ObjSection *section_for(Emitter *emitter, const char *usual, const Global *global, bool is_own);

void emit_data(Emitter *emitter, Global *global);
void prepare_named_sections(Emitter *emitter, const GlobalList *globals);
ObjSymbolId pool_symbol(Emitter *emitter, Text bytes);
void emit_pool(Emitter *emitter);

typedef struct {
  ObjSymbolId function_start;
  ObjSymbolId label;
} ExceptionTable;

// For a function with landing pads: the first comes before its code, and the second after.
ExceptionTable announce_exception_table(Emitter *emitter);
void emit_exception_table(Emitter *emitter, ExceptionTable table, const McFunction *function,
                          const ObjSymbolId *block_symbols);
void emit_personality_pointer(Emitter *emitter);

#endif
