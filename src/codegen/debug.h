// What the back end can tell of the code that it made, for debug information.
//
// With CodeOptions.describes, the emitter notes a *point* wherever the source location or the place
// of a variable changes. It writes the line table from them, and reports each function to an
// observer. None of this changes an instruction.
#ifndef VITRO_CODEGEN_DEBUG_H
#define VITRO_CODEGEN_DEBUG_H

#include "codegen/codegen.h"
#include "codegen/output.h"

// Points are numbered through the whole unit, in the order of the code.
typedef uint32_t CodePoint;

typedef enum __attribute__((packed)) {
  WHERE_REGISTER,      // `number`, as DWARF counts them
  WHERE_FRAME,         // in memory, `number` bytes from the canonical frame address
  WHERE_CONSTANT,      // its value is the IR constant `constant`
  WHERE_FRAME_ADDRESS, // its value is the address that WHERE_FRAME would give
  WHERE_SYMBOL_ADDRESS // its value is `symbol` plus `number`
} WhereKind;

typedef struct {
  WhereKind kind;
  union {
    IrValue constant;
    ObjSymbolId symbol;
  };
  int64_t number;
} Where;

// From one point up to another, `size` bytes at `offset` in a variable are somewhere. A size of 0
// is the whole variable.
typedef struct {
  uint32_t variable; // counts the IR function's
  uint32_t offset;
  uint32_t size;
  CodePoint from;
  CodePoint to;
  Where where;
} VariableRange;

// It lasts only for the observer's call.
typedef struct {
  const IrFunction *source;
  const McFunction *code;
  ObjSymbolId symbol;
  const ObjSection *section;
  CodePoint first_point; // at the function's first byte
  CodePoint end_point;   // just past its last
  const SourceLoc *locs; // the IR's location from each point on, starting with the first
  // By variable and then by start. Pieces that hold at once never overlap.
  const VariableRange *ranges;
  uint32_t range_count;
} FunctionReport;

// The observer runs within emit_function, and may not write to the output.
void emitter_observe(Emitter *emitter, void (*observer)(void *context, const FunctionReport *),
                     void *context);

// A slot's distance from the canonical frame address. One that is aligned more than the stack is at
// that address rounded down to its alignment, which `*rounding` then gives; otherwise that is 0.
int64_t slot_distance(const McFunction *code, uint32_t slot, uint64_t *rounding);

// A label at a point. Ask before emit_line_table.
ObjSymbolId point_label(Emitter *emitter, CodePoint point);

// The rest are for after the parse, and before emitter_finish.
Output *emitter_output(Emitter *emitter);

// The symbol of a variable or function that has been emitted, or 0.
ObjSymbolId emitted_symbol(Emitter *emitter, const Global *global);

// How paths are to be written, as -fdebug-prefix-map asks. The result must last until the end.
typedef struct {
  SourceMap *map;
  const char *directory;
  const char *main_path;
  const char *(*rename)(void *context, const char *path); // may be NULL
  void *context;
  bool omits_columns;
} LineSource;

// The first starts the table of files, which the second adds to. Both take paths as the source map
// has them, and the main file is number 1.
void start_line_table(Emitter *emitter, LineSource source);
uint32_t line_table_file(Emitter *emitter, const char *path);

// Completes .debug_line, which starts at the start of its section. First it calls `write_entries`
// with the source's context. That may add files, while another thread is already finding the rows.
void emit_line_table(Emitter *emitter, void (*write_entries)(void *context));

#endif
