// The parts of `vitro layout`. Each writes JSON if `json` is set, and otherwise text.
#ifndef VITRO_VIEW_LAYOUT_H
#define VITRO_VIEW_LAYOUT_H

#include "debugger/debuggee.h"
#include "inspect/memory.h"
#include "record/run.h"
#include "view/json.h"
#include "view/table.h"
#include "view/view.h"

// The program, stopped where --run and --at say. A zeroed one may be closed.
typedef struct {
  Run run;
  Debuggee debuggee;
  Cursor *cursor;
} RunningLayout;

// With no `location`, it stops at the first of the user's own code. The subject must outlive it.
ViewStatus running_layout_open(ViewRequest *request, const Subject *subject, size_t first_option,
                               const char *location, RunningLayout *running);
void running_layout_close(RunningLayout *running);

// "after 13 steps, in cost at cost.c:4".
const char *running_moment(RunningLayout *running, Arena *arena);
void running_update_values(RunningLayout *running, MemoryMap *map, Arena *arena);
void add_running_rows(Table *table, RunningLayout *running);
void write_running(Json *json, RunningLayout *running, Arena *arena);

typedef struct {
  ViewRequest *request;
  Subject *subject;
  Json *json;
  RunningLayout *running; // or NULL
} LayoutPage;

bool is_position_independent(const Program *program);

// "object", "position-independent" or "fixed".
const char *kind_of_file(const Program *program);

void show_memory(const LayoutPage *page);
void print_memory_pair(ViewRequest *request, Subject subjects[2]);

void show_sections(const LayoutPage *page);
void show_symbols(const LayoutPage *page);

// These report an error and return false if nothing has the name.
bool show_type(const LayoutPage *page, const char *spelling);
bool show_story(const LayoutPage *page, const char *name);

#endif
