// A recording together with the files that it ran, which give names and lines to its addresses.
//
// Addresses here are running ones. A Program's are linked ones: add its module's bias.
#ifndef VITRO_RECORD_RUN_H
#define VITRO_RECORD_RUN_H

#include "record/cursor.h"

typedef struct RunModule RunModule;

// A zeroed Run may be closed. One that is open must not move.
typedef struct {
  Recording *recording;
  Program *program; // the executable; NULL on a blank machine
  uint64_t bias;    // of the same
  bool was_loaded;  // from a saved recording
  Build build;      // for the opener to fill; it is freed with the run
  AsmSyntax syntax;
  Arena arena;

  // Private.
  RecordOptions options;
  VECTOR(RunModule *) modules;
  Disassembler *disassembler;
  Map sites;
} Run;

// These report to `diag` and return false on failure. The first runs `run->build.linked`, and sets
// the executable and the own code in `options`; nothing has been executed when it returns.
bool run_start(Run *run, RecordOptions *options, Diagnostics *diag);
bool run_load(Run *run, const char *name, Text bytes, Diagnostics *diag);
void run_close(Run *run);

// Replaces the recording of a run that was started, and has no cursor left, by a fresh one.
// `arguments` follow the program's name; NULL keeps those that it had. `input` is a descriptor to
// read from, or -1 for the stream that it first had. A failure changes nothing.
bool run_restart(Run *run, const StringVector *arguments, int input, Diagnostics *diag);

// With the sources of the user's own functions. Returns false with the cause in errno.
bool run_save(Run *run, const char *path);

// Opened when first asked for. NULL if the file is damaged.
Program *run_module_program(Run *run, uint32_t index);

// What is at an address. Any of it may be unknown, and is then NULL.
typedef struct {
  const Module *module;
  Program *program;
  const Item *item; // a function or a variable
  const char *name; // the item's, or "printf@plt"
  uint64_t offset;  // from the start of what has that name
  SourcePosition position;
} Site;

// Remembered, so it is cheap to ask again. It lasts as long as the run.
const Site *run_site(Run *run, Time time, uint64_t address);

// "main+39", "printf@plt", "fee"; or NULL.
const char *run_address_name(Run *run, Time time, uint64_t address, Arena *arena);

// The text of a site's source file, or NULL bytes. A loaded recording has only what it came with.
Text run_source(Run *run, const Site *site);

typedef enum {
  SPELT_AS_GDB, // "call   0x401183 <cost>", "mov    0x2e6d(%rip),%eax        # 0x404018 <fee>"
  SPELT_BRIEFLY // "call cost", "mov fee(%rip),%eax", "mov %rax,-8(%rbp)"
} Spelling;

void run_set_syntax(Run *run, AsmSyntax syntax);

// The instruction that is at an address at the cursor's time; NULL if nothing is mapped there.
const char *run_instruction_text(Run *run, const Cursor *cursor, uint64_t address,
                                 Spelling spelling, Decoded *decoded, Arena *arena);

#endif
