// The stages between source and program: preprocessed text, assembly, objects and their holes.
//
// Each line of text carries the source line that it came from. What system headers and debug
// information add is counted and left out, which also keeps absolute paths out of the page.
#include <stdlib.h>

#include "inspect/subject.h"
#include "page/page.h"
#include "view/links.h"
#include "view/words.h"

typedef struct {
  Page *page;
  Text rest;
  int file;
  uint32_t line;
  uint64_t hidden_count;
  const char *hidden_what;
} TextWriter;

// Returns NULL at the end.
static char *next_line(TextWriter *writer) {
  if (!writer->rest.length) return NULL;
  Text line = text_take_line(&writer->rest);
  return arena_string(writer->page->arena, line.bytes, line.length);
}

static void write_line(Page *page, int file, uint32_t line, const char *text, bool is_note) {
  Json *json = &page->json;
  json_open_object(json, NULL);
  json_signed(json, "file", file);
  json_unsigned(json, "line", line);
  page_write_text(page, "text", text);
  if (is_note) json_bool(json, "isNote", true);
  json_close_object(json);
}

static void note_hidden(TextWriter *writer) {
  if (!writer->hidden_count) return;
  Arena *arena = writer->page->arena;
  const char *lines = counted(arena, writer->hidden_count, "line");
  write_line(writer->page, NO_FILE, 0,
             arena_format(arena, "%s %s, not shown", lines, writer->hidden_what), true);
  writer->hidden_count = 0;
}

// Ends the line at its last quote, and returns what the last pair of quotes holds.
static const char *last_quoted(char *line) {
  char *end = strrchr(line, '"');
  if (end) *end = '\0';
  const char *start = strrchr(line, '"');
  return start ? start + 1 : "";
}

static void write_preprocessed(Page *page, Text text) {
  TextWriter writer = {.page = page, .rest = text, .file = NO_FILE};
  bool is_hidden = false;
  json_open_array(&page->json, "preprocessed");
  for (char *line; (line = next_line(&writer));) {
    if (text_starts_with(text_of(line), "# ") && strchr(line, '"')) {
      bool is_system = strchr(strrchr(line, '"'), '3');
      const char *path = last_quoted(line);
      writer.line = (uint32_t)strtoul(line + 1, NULL, 10);
      writer.file = page_find_source(page, path);
      is_hidden = writer.file == NO_FILE && (is_system || *path == '<');
      if (is_hidden && !writer.hidden_count) {
        writer.hidden_what = arena_format(page->arena, "from %s", basename(path));
      }
      continue;
    }
    if (*line && is_hidden) writer.hidden_count++;
    if (*line && !is_hidden) {
      note_hidden(&writer);
      write_line(page, writer.file, writer.line, line, false);
    }
    writer.line++;
  }
  note_hidden(&writer);
  json_close_array(&page->json);
}

// Follows .file and .loc, and returns whether the line was one of them.
static bool take_position(TextWriter *writer, IndexVector *files, char *line) {
  enum { MOST_FILES = 1 << 16 };
  char *rest = line + strspn(line, "\t");
  bool is_file = text_starts_with(text_of(rest), ".file\t");
  if (!is_file && !text_starts_with(text_of(rest), ".loc\t")) return false;
  unsigned long number = strtoul(strchr(rest, '\t'), &rest, 10);
  if (is_file && number < MOST_FILES) {
    while (files->count <= number) VECTOR_PUSH_IN(writer->page->arena, files, (uint32_t)NO_FILE);
    files->items[number] = (uint32_t)page_find_source(writer->page, last_quoted(rest));
  } else if (number < files->count) {
    writer->file = (int)files->items[number];
    writer->line = (uint32_t)strtoul(rest, NULL, 10);
  }
  return true;
}

static void write_assembly(Page *page, Text text) {
  TextWriter writer = {page, text, NO_FILE, .hidden_what = "for debuggers and unwinding"};
  IndexVector files = {0};
  bool is_hidden = false;
  json_open_array(&page->json, "assembly");
  for (char *line; (line = next_line(&writer));) {
    Text whole = text_of(line);
    if (text_starts_with(whole, "\t.section\t") || text_is(whole, "\t.text") ||
        text_is(whole, "\t.data") || text_is(whole, "\t.bss")) {
      is_hidden = text_starts_with(whole, "\t.section\t.debug_");
    }
    if (take_position(&writer, &files, line) || is_hidden || text_starts_with(whole, "\t.cfi_")) {
      writer.hidden_count++;
      continue;
    }
    bool is_instruction = line[0] == '\t' && line[1] != '.';
    write_line(page, is_instruction ? writer.file : NO_FILE, writer.line, line, false);
  }
  note_hidden(&writer);
  json_close_array(&page->json);
}

static bool write_unit(Page *page, const BuiltFile *object) {
  Program program;
  bool is_sound = program_open(&program, object, page->request->diag);
  if (is_sound) {
    json_open_object(&page->json, NULL);
    json_string(&page->json, "name", without_folders(page->arena, object->name));
    attach_notes(&page->run.build, &program, object);
    page_write_listing(page, "object", &program);
    write_preprocessed(page, object->preprocessed);
    write_assembly(page, object->assembly);
    json_close_object(&page->json);
  }
  program_close(&program);
  return is_sound;
}

static void write_term(Json *json, const char *name, int64_t value) {
  json_open_object(json, NULL);
  json_string(json, "name", name);
  json_signed(json, "value", value);
  json_close_object(json);
}

static void write_hole(Page *page, const HoleReport *report, const LinkHole *hole) {
  Json *json = &page->json;
  const LinkFormula *formula = &hole->formula;
  bool has_value = formula->plus && hole->has_address;
  json_open_object(json, NULL);
  json_string(json, "unit", without_folders(page->arena, hole->file));
  json_string(json, "section", hole->section);
  json_unsigned(json, "offset", hole->offset);
  json_if_known(json, "address", hole->has_address, (int64_t)hole->address);
  json_unsigned(json, "size", hole->before.hole_size);
  json_string(json, "use", hole->use);
  page_write_text(page, "target", hole->target);
  json_string(json, "type", hole->type);
  json_string(json, "filler", route_facts[hole->route].filler);
  page_write_text(page, "reason", hole_reason(page->arena, report, hole));
  json_string(json, "formula", hole_formula(page->arena, hole));
  json_open_array(json, "terms");
  if (has_value) write_term(json, formula->plus, (int64_t)hole->plus);
  if (has_value && formula->has_addend) write_term(json, "A", hole->addend);
  if (has_value && formula->minus) write_term(json, formula->minus, (int64_t)hole->minus);
  json_close_array(json);
  json_if_known(json, "value", has_value, (int64_t)hole->value);
  json_unsigned(json, "firstBit", formula->first_bit);
  json_unsigned(json, "endBit", formula->end_bit);
  page_write_bytes(json, "before", hole->before.bytes);
  page_write_bytes(json, "after", hole->after.bytes);
  json_close_object(json);
}

ViewStatus page_write_stages(Page *page) {
  const Build *build = &page->run.build;
  bool has_stages =
      build->objects.count && own_instruction_count(page->run.program) <= LARGEST_WHOLE_PROGRAM;
  json_open_array(&page->json, "units");
  for (uint32_t i = 0; has_stages && i < build->objects.count; i++) {
    if (!write_unit(page, &build->objects.items[i])) return VIEW_FAILED;
  }
  json_close_array(&page->json);

  HoleReport report = {0};
  ViewRequest again = *page->request; // finding holes leaves its observer in the request
  ViewStatus status = has_stages ? find_holes(&again, page->is_versus, NULL, &report) : VIEW_DONE;
  json_open_array(&page->json, "holes");
  for (uint32_t i = 0; i < report.holes.count; i++)
    write_hole(page, &report, &report.holes.items[i]);
  json_close_array(&page->json);
  return status;
}
