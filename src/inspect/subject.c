#include "inspect/subject.h"

// An item of a linked program leads back to its object by the name of its unit.
void attach_notes(const Build *build, Program *program, const BuiltFile *file) {
  Map by_unit = {0};
  for (uint32_t i = 0; !program->is_object && i < build->objects.count; i++) {
    map_put(&by_unit, text_of(build->objects.items[i].name), (void *)build->objects.items[i].notes);
  }
  for (uint32_t i = 0; i < program->items.count; i++) {
    Item *item = &program->items.items[i];
    item->notes = file->notes || !item->unit ? file->notes : map_get(&by_unit, text_of(item->unit));
  }
  map_free(&by_unit);
}

bool subject_open(Subject *subject, Diagnostics *diag) {
  Build *build = &subject->build;
  const BuiltFile *files = build->linked.name ? &build->linked : build->objects.items;
  uint32_t count = build->linked.name ? 1 : build->objects.count;
  subject->programs = ARENA_ARRAY(&build->arena, Program, count);
  for (uint32_t i = 0; i < count; i++) {
    if (!program_open(&subject->programs[subject->program_count++], &files[i], diag)) return false;
    attach_notes(build, &subject->programs[i], &files[i]);
  }
  return true;
}

bool subject_check(const Subject *subject, Diagnostics *diag) {
  for (uint32_t i = 0; i < subject->program_count; i++) {
    if (!program_check(&subject->programs[i], diag)) return false;
  }
  return true;
}

void subject_free(Subject *subject) {
  for (uint32_t i = 0; i < subject->program_count; i++) program_close(&subject->programs[i]);
  build_free(&subject->build);
}

bool item_is_named(const Item *item, const char *name) {
  return strcmp(item->name, name) == 0 || strcmp(item->symbol->name, name) == 0;
}

const char *subject_explain_missing(const Subject *subject, const char *name, Arena *arena) {
  Suggestion near = {.wanted = text_of(name)};
  bool has_symbols = false;
  for (const Program *program = subject->programs;
       program < subject->programs + subject->program_count; program++) {
    for (uint32_t i = 0; i < program->removed.count; i++) {
      const RemovedItem *removed = &program->removed.items[i];
      if (strcmp(removed->name, name) != 0) continue;
      return removed->was_inlined ? "every call of it was inlined" : "it was removed as unused";
    }
    has_symbols |= program->binary.symbols.count;
    for (uint32_t i = 0; i < program->items.count; i++) {
      const Item *item = &program->items.items[i];
      if (item_is_named(item, name))
        return item->is_function ? "it is a function" : "it is a variable";
      suggestion_offer(&near, text_of(item->name));
    }
  }
  if (near.best.length) return arena_format(arena, "did you mean '%.*s'?", TEXT_ARGS(near.best));
  return has_symbols ? "no input defines it" : "the file has been stripped of its symbols";
}
