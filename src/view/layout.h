// The parts of `vitro layout`. Each writes JSON if `json` is set, and otherwise text.
#ifndef VITRO_VIEW_LAYOUT_H
#define VITRO_VIEW_LAYOUT_H

#include "inspect/memory.h"
#include "view/json.h"
#include "view/table.h"
#include "view/view.h"

typedef struct {
  ViewRequest *request;
  Subject *subject;
  Json *json;
} LayoutPage;

void show_memory(const LayoutPage *page);
void print_memory_pair(ViewRequest *request, Subject subjects[2]);

void show_sections(const LayoutPage *page);
void show_symbols(const LayoutPage *page);

// These report an error and return false if nothing has the name.
bool show_type(const LayoutPage *page, const char *spelling);
bool show_story(const LayoutPage *page, const char *name);

#endif
