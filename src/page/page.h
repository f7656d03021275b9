// `vitro explain`: gathers what the other views know into one HTML file.
//
// The facts are JSON, whose shape is declared in web/facts.js. The scripts in web/ draw them.
#ifndef VITRO_PAGE_PAGE_H
#define VITRO_PAGE_PAGE_H

#include "debugger/debuggee.h"
#include "page/privacy.h"
#include "view/json.h"
#include "view/view.h"

enum { NO_FILE = -1, USUAL_STEP_LIMIT = 100 * 1000, LANE = sizeof(uint32_t) };

// A program with more instructions than this is listed only as far as it ran.
enum { LARGEST_WHOLE_PROGRAM = 6000 };

typedef struct {
  const char *path;
  Text text; // NULL bytes if it cannot be had
} PageSource;

typedef struct {
  ViewRequest *request;
  Arena *arena;
  Json json;
  VECTOR(PageSource) sources;
  Privacy privacy;
  Buffer input; // that the first build read, for the second

  // Of the build in hand.
  bool is_versus;
  Run run;
  Map run_counts;        // a uint64_t for each instruction that ran, by its linked address
  uint64_t next_address; // linked, of the instruction after the last step
  const char *summary;   // how many steps there are, and how they end
} Page;

// ---- sources.c

// The index of a source that some code came from, or NO_FILE.
int page_find_source(const Page *page, const char *path);

// The same, but takes the file into the page if it is new.
int page_add_source(Page *page, Program *program, const Item *item, SourcePosition position);

// Writes the members "file" and "line".
void page_write_position(Page *page, Program *program, const Item *item, SourcePosition position);

void page_write_sources(Page *page);

// A word of the command line, with an absolute path cut down to its last part.
const char *without_folders(Arena *arena, const char *word);

// Writes text that the program holds.
void page_write_text(Page *page, const char *key, const char *text);

// ---- machine.c

// NULL for a register that the page leaves out.
const char *register_kind_name(const RegisterInfo *info);

void page_write_machine(Page *page);

// Of a variable, which may be thread-local.
uint64_t running_address(Debuggee *debuggee, Cursor *cursor, const Item *item, Arena *arena);

// ---- encoding.c

// On x86, a letter for each byte, which says what part of the encoding it is.
const char *byte_roles(const Program *program, Text bytes, Arena *arena);

// ---- listing.c

// Counts no further than past LARGEST_WHOLE_PROGRAM.
uint64_t own_instruction_count(Program *program);

// A program's own functions, variables and types, as an object.
void page_write_listing(Page *page, const char *key, Program *program);

// As a string of hexadecimal digits.
void page_write_bytes(Json *json, const char *key, Text bytes);

// ---- stages.c

// Each input's preprocessed text, assembly and object, and the holes in those.
ViewStatus page_write_stages(Page *page);

// ---- steps.c

// Runs the program, and writes at most `limit` steps, which follow step `first`.
void page_write_steps(Page *page, uint64_t first, uint64_t limit);

// How often the instruction at a linked address ran.
uint64_t page_run_count(const Page *page, uint64_t address);

// ---- document.c

void page_assemble(Text facts, Buffer *out);

#endif
