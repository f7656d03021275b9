// A run as a debugger sees it: symbols by name, the rows of the line table, and lines of source.
//
// Addresses here are running addresses. Only the executable's debug information is read; a library
// gives its symbols.
#ifndef VITRO_DEBUGGER_DEBUGGEE_H
#define VITRO_DEBUGGER_DEBUGGEE_H

#include "record/run.h"

typedef struct {
  Run *run;
  Program *program; // the executable
  const Cpu *cpu;
  const Target *target;
  uint64_t bias; // of the executable: running address less linked address
  Arena arena;
  bool prints_pretty; // a line for each member of a struct

  // Private.
  Cursor *scout;
  Map scopes;  // by function
  Map sources; // by path
  Map types;   // by spelling, and those that expressions have made by their parts
  Map globals; // by name
  Map constants;
} Debuggee;

// The run has a program, and must outlive the debuggee.
void debuggee_open(Debuggee *debuggee, Run *run);
void debuggee_close(Debuggee *debuggee);

// A second cursor, for looking at other times. It must be dropped before the past is changed.
Cursor *debuggee_scout(Debuggee *debuggee);
void debuggee_drop_scout(Debuggee *debuggee);

// ---- Names

typedef struct {
  const char *name; // NULL if nothing is known to be there
  AddressRange range;
  const Item *item; // NULL for a PLT entry
  int module;       // zero for the executable, and -1 outside any file
} RunningSymbol;

RunningSymbol debuggee_symbol_at(Debuggee *debuggee, uint64_t address);

// Looks in the executable and then in the libraries. Of several statics, prefers one from `path`.
RunningSymbol debuggee_symbol_named(Debuggee *debuggee, Text name, const char *path);

// "main+39", "fee" or "printf@plt"; NULL if nothing is known to be there.
const char *debuggee_label(Debuggee *debuggee, uint64_t address, Arena *arena);

// The executable's function that holds the address, or NULL.
const Item *debuggee_function_at(const Debuggee *debuggee, uint64_t address);

bool debuggee_has_thread_locals(Debuggee *debuggee, int module);

// ---- Lines

typedef struct {
  const char *path; // NULL if the address has no line
  uint32_t line;
  bool is_statement; // a good place to stop, as against code that was moved here
  AddressRange range;
} CodeLine;

CodeLine debuggee_line_at(Debuggee *debuggee, uint64_t address);

// The row's path as CodeLine would have it, or NULL.
const char *debuggee_row_path(Debuggee *debuggee, const PlaceRow *row);

// Where a breakpoint on a function goes: past the prologue if the variables are right only then.
uint64_t debuggee_body_start(Debuggee *debuggee, const Item *function);

typedef VECTOR(Text) TextLines;

// NULL if the file is not to be had.
const TextLines *debuggee_source(Debuggee *debuggee, const char *path);

#endif
