// The holes as JSON. docs/links.md has the schema.
#include "disassemble/disassemble.h"
#include "view/links.h"

static void write_address(Json *json, const char *key, bool is_known, uint64_t address) {
  if (is_known) {
    json_unsigned(json, key, address);
  } else {
    json_null(json, key);
  }
}

static void write_form(Json *json, const char *key, const HoleForm *form) {
  if (!form->bytes.length) {
    json_null(json, key);
    return;
  }
  Buffer digits = {0};
  for (size_t i = 0; i < form->bytes.length; i++)
    buffer_hexadecimal(&digits, (uint8_t)form->bytes.bytes[i], 2);
  json_open_object(json, key);
  json_string(json, "bytes", buffer_terminated(&digits));
  json_unsigned(json, "hole_offset", form->hole);
  json_unsigned(json, "hole_size", form->hole_size);
  json_strings(json, "instructions", &form->instructions);
  json_close_object(json);
  buffer_free(&digits);
}

static void write_arithmetic(Json *json, Arena *arena, const LinkHole *hole) {
  const LinkFormula *formula = &hole->formula;
  bool has_value = formula->plus && hole->has_address;
  json_string(json, "formula", hole_formula(arena, hole));
  json_open_object(json, "terms");
  if (has_value) json_unsigned(json, formula->plus, hole->plus);
  if (formula->plus && formula->has_addend) json_signed(json, "A", hole->addend);
  if (has_value && formula->minus) json_unsigned(json, formula->minus, hole->minus);
  json_close_object(json);
  json_if_known(json, "value", has_value, (int64_t)hole->value);
  json_if_known(json, "first_bit", formula->end_bit, formula->first_bit);
  json_if_known(json, "last_bit", formula->end_bit, formula->end_bit - 1);
}

static void write_word(Json *json, const char *key, const LoadedWord *word) {
  if (!word->is_known) {
    json_null(json, key);
    return;
  }
  json_open_object(json, key);
  json_unsigned(json, "value", word->value);
  json_string(json, "module", word->module);
  json_string(json, "name", word->name);
  json_close_object(json);
}

static void write_hole(Json *json, Arena *arena, const HoleReport *report, const LinkHole *hole) {
  json_open_object(json, NULL);
  json_string(json, "file", hole->file);
  json_string(json, "section", hole->section);
  json_unsigned(json, "offset", hole->offset);
  write_address(json, "address", hole->has_address, hole->address);
  json_string(json, "source", hole->source);
  json_if_known(json, "line", hole->source, hole->line);
  json_string(json, "in", hole->owner);
  json_string(json, "use", hole->use);
  json_string(json, "target", hole->target);
  json_string(json, "symbol", hole->symbol);
  json_string(json, "type", hole->type);
  json_string(json, "defined_in", hole->home);
  json_string(json, "filled_by", route_facts[hole->route].filler);
  json_string(json, "route", route_facts[hole->route].name);
  json_string(json, "reason", hole_reason(arena, report, hole));
  write_arithmetic(json, arena, hole);
  write_address(json, "slot", hole->slot, hole->slot);
  write_address(json, "thunk", hole->thunk, hole->thunk);
  json_string(json, "loader_type", hole->loader_type);
  write_address(json, "loader_address", hole->loader_type, hole->loader_place);
  write_word(json, "at_start", &hole->loaded[AT_START]);
  write_word(json, "at_end", &hole->loaded[AT_END]);
  write_form(json, "before", &hole->before);
  write_form(json, "after", &hole->after);
  json_close_object(json);
}

void write_holes(Json *json, Arena *arena, const HoleReport *report) {
  json_bool(json, "is_linked", report->is_linked);
  json_bool(json, "has_failed", report->has_failed);
  json_open_array(json, "holes");
  for (uint32_t i = 0; i < report->holes.count; i++) {
    ArenaMark mark = arena_mark(arena);
    write_hole(json, arena, report, &report->holes.items[i]);
    arena_rewind(arena, mark);
  }
  json_close_array(json);
  write_address(json, "load_address", report->ending, report->load_address);
  json_string(json, "ending", report->ending);
  json_unsigned(json, "hidden", report->hidden_count);
  json_unsigned(json, "unfilled", report->unfilled_count);
  json_strings(json, "files", &report->files);
  json_strings(json, "messages", &report->messages);
}
