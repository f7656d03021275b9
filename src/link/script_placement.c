// What a script decides before there are addresses: the symbols that it defines, the input sections
// that each of its patterns takes, and where the sections that it does not mention go.
#include <stdlib.h>

#include "link/script.h"

// ---- Symbols

static void add_roots_of(Link *link, const StatementVector *statements) {
  for (uint32_t i = 0; i < statements->count; i++) {
    const Statement *statement = statements->items[i];
    const OutputCommand *command = statement->command;
    if (!statement->is_provided) expression_add_roots(link, statement->value);
    if (!command) continue;
    expression_add_roots(link, command->address);
    expression_add_roots(link, command->load_address);
    add_roots_of(link, &command->body);
  }
}

void script_add_roots(Link *link) { add_roots_of(link, &link->script->statements); }

static bool is_wanted(const Symbol *symbol) {
  return symbol && symbol->kind == SYMBOL_UNDEFINED &&
         (symbol->is_referenced || symbol->is_required || symbol->is_required_by_library);
}

static void define(Link *link, Statement *statement) {
  Symbol *symbol = statement->symbol = globals_intern_name(link, statement->name);
  ScriptSymbol **slot = (ScriptSymbol **)map_slot(&link->script->symbols, text_of(statement->name));
  if (!*slot) {
    *slot = ARENA_NEW(link->arena, ScriptSymbol);
    (*slot)->original = *symbol;
    VECTOR_PUSH_IN(link->arena, &link->roots, &(*slot)->original);
    define_in_image(link, symbol);
    (*slot)->anchor = symbol->section;
  }
  if (statement->is_hidden) symbol->visibility = STV_HIDDEN;
}

// Returns whether the symbol changed from absolute to relative or back.
static bool classify(Link *link, Statement *statement) {
  statement->value_kind = script_value_kind(link, statement->value);
  Symbol *symbol = statement->symbol;
  if (!symbol) return false;
  ScriptSymbol *assigned = map_get(&link->script->symbols, text_of(symbol->name));
  if (assigned->last_assignment != statement) return false;
  const Symbol *alias = script_alias(link, statement->value);
  if (alias && alias->type != STT_GNU_IFUNC && alias->type != STT_TLS) symbol->type = alias->type;
  bool moves = statement->value_kind == VALUE_ADDRESS ||
               (statement->value_kind == VALUE_NUMBER && statement->is_in_section);
  const InputSection *before = symbol->section;
  symbol->section = moves ? assigned->anchor : NULL;
  return symbol->section != before;
}

void script_define_symbols(Link *link) {
  const StatementVector *assignments = &link->script->assignments;
  for (uint32_t i = 0; i < assignments->count; i++) {
    Statement *statement = assignments->items[i];
    if (!statement->is_provided && strcmp(statement->name, ".") != 0) define(link, statement);
  }
  // One PROVIDE may be what wants another.
  for (bool has_provided = true; has_provided;) {
    has_provided = false;
    for (uint32_t i = 0; i < assignments->count; i++) {
      Statement *statement = assignments->items[i];
      if (!statement->is_provided || !is_wanted(globals_find_name(&link->symbols, statement->name)))
        continue;
      define(link, statement);
      expression_add_roots(link, statement->value);
      has_provided = true;
    }
  }
  for (uint32_t i = 0; i < assignments->count; i++) {
    Statement *statement = assignments->items[i];
    if (!statement->symbol) continue;
    ScriptSymbol *assigned = map_get(&link->script->symbols, text_of(statement->name));
    assigned->last_assignment = statement;
  }
  bool has_changed = true;
  for (uint32_t round = 0; has_changed && round < MOST_WALKS; round++) {
    has_changed = false;
    for (uint32_t i = 0; i < assignments->count; i++)
      has_changed |= classify(link, assignments->items[i]);
  }
}

// ---- Matching

// "archive:member" names both, and either half may be left out.
static bool matches_file(const char *pattern, const ObjectFile *object) {
  const char *archive = object->archive_path;
  const char *colon = strchr(pattern, ':');
  if (!colon) {
    return glob_matches(pattern, object->file_name) ||
           strcmp(pattern, basename(object->file_name)) == 0 ||
           (archive && glob_matches(pattern, archive));
  }
  if (colon[1] && !glob_matches(colon + 1, object->file_name)) return false;
  if (colon == pattern || !archive) return colon == pattern && !archive;
  char *archive_pattern = strndup(pattern, (size_t)(colon - pattern));
  if (!archive_pattern) out_of_memory();
  bool matches =
      glob_matches(archive_pattern, archive) || glob_matches(archive_pattern, basename(archive));
  free(archive_pattern);
  return matches;
}

static bool matches_any_file(const StringVector *patterns, const ObjectFile *object) {
  for (uint32_t i = 0; i < patterns->count; i++) {
    if (matches_file(patterns->items[i], object)) return true;
  }
  return false;
}

static bool matches_rule(const InputRule *rule, const InputSection *section) {
  for (uint32_t i = 0; i < rule->sections.count; i++) {
    const SectionPattern *pattern = &rule->sections.items[i];
    if (!glob_matches(pattern->name, section->name)) continue;
    if (matches_any_file(&pattern->excluded_files, section->object)) continue;
    return matches_file(rule->file, section->object) &&
           !matches_any_file(&rule->excluded_files, section->object);
  }
  return false;
}

static void claim(const Link *link, InputSection *section) {
  const Script *script = link->script;
  for (uint32_t i = 0; section->state != SECTION_DISCARDED && i < script->rules.count; i++) {
    const InputRule *rule = script->rules.items[i];
    if (rule->command->is_disabled || !matches_rule(rule, section)) continue;
    section->rule = (uint16_t)(FIRST_SCRIPT_RULE + i);
    section->is_kept |= rule->is_kept;
    if (rule->command->is_discard) section->state = SECTION_DISCARDED;
    return;
  }
}

static void claim_object(Worker *worker, ObjectFile *object) {
  for (uint32_t i = 0; i < object->input_count; i++) claim(worker->link, &object->inputs[i]);
}

static bool matches_writable(const Link *link, const InputRule *rule) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      if ((object->inputs[j].flags & SHF_WRITE) && matches_rule(rule, &object->inputs[j]))
        return true;
    }
  }
  return false;
}

static void apply_condition(const Link *link, OutputCommand *command) {
  bool is_writable = false;
  for (uint32_t i = 0; i < command->body.count; i++) {
    const InputRule *rule = command->body.items[i]->rule;
    is_writable |= rule && matches_writable(link, rule);
  }
  command->is_disabled = is_writable != (command->condition == ONLY_IF_WRITABLE);
}

static void check_named_file(Link *link, const InputRule *rule) {
  if (strpbrk(rule->file, "*?[:") || text_ends_with(text_of(rule->file), ".a")) return;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    if (matches_file(rule->file, link->objects.items[i])) return;
  }
  link_error(link, "%s:%u: '%s' is not among the inputs", rule->place.path, rule->place.line,
             rule->file);
}

static void refuse_symbols(Link *link, const OutputCommand *command) {
  for (uint32_t i = 0; i < command->body.count; i++) {
    const Statement *statement = command->body.items[i];
    if (statement->symbol)
      link_error(link, "%s:%u: '%s' is assigned in a section that is left out",
                 statement->place.path, statement->place.line, statement->name);
  }
}

void script_claim_sections(Link *link) {
  const Script *script = link->script;
  if (!script->has_sections) return;
  for (uint32_t i = 0; i < script->statements.count; i++) {
    OutputCommand *command = script->statements.items[i]->command;
    if (command && command->condition != ALWAYS) apply_condition(link, command);
    if (command && (command->is_discard || command->is_disabled)) refuse_symbols(link, command);
  }
  for (uint32_t i = 0; i < script->rules.count; i++) check_named_file(link, script->rules.items[i]);
  for_each_object(link, claim_object);
  for (uint32_t i = 0; i < OWN_SYMTAB; i++) claim(link, &link->own[i]);
}

// ---- Filling the output sections

static int compare_by(SortOrder order, const InputSection *a, const InputSection *b) {
  if (order == SORT_BY_NAME) return strcmp(a->name, b->name);
  if (order == SORT_BY_ALIGNMENT) return b->alignment_log2 - a->alignment_log2;
  return order == SORT_BY_PRIORITY ? (int)init_priority(a) - (int)init_priority(b) : 0;
}

// Until they are placed, the sections' offsets hold their original order.
static int compare_matches(const void *left, const void *right, void *context) {
  const InputRule *rule = context;
  const InputSection *a = *(InputSection *const *)left;
  const InputSection *b = *(InputSection *const *)right;
  int order = rule->sorts_files ? strcmp(a->object->name, b->object->name) : 0;
  for (size_t i = 0; !order && i < COUNT_OF(rule->orders); i++)
    order = compare_by(rule->orders[i], a, b);
  return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static void collect_match(Link *link, InputSection *section) {
  if (section->rule < FIRST_SCRIPT_RULE || section->state != SECTION_LIVE) return;
  SectionVector *matches = &link->script->rules.items[section->rule - FIRST_SCRIPT_RULE]->matches;
  section->offset = matches->count;
  VECTOR_PUSH_IN(link->arena, matches, section);
}

static void fill_output(Link *link, OutputCommand *command) {
  OutputSection *output = command->output = output_section_new(link, command->name);
  output->command = command;
  for (uint32_t i = 0; i < command->body.count; i++) {
    Statement *statement = command->body.items[i];
    InputRule *rule = statement->rule;
    if (statement->kind == STATEMENT_DATA) {
      InputSection *section = own_section_new(link, "data", SHT_PROGBITS, SHF_ALLOC);
      statement->data = arena_zeroed(link->arena, sizeof(uint64_t));
      set_contents(section, statement->data, statement->data_size);
      output_add(link, output, section);
    } else if (rule && rule->matches.count) {
      if (rule->sorts_files || rule->orders[0]) {
        qsort_r(rule->matches.items, rule->matches.count, sizeof(InputSection *), compare_matches,
                rule);
      }
      for (uint32_t j = 0; j < rule->matches.count; j++)
        output_add(link, output, rule->matches.items[j]);
    }
    statement->member_end = output->members.count;
  }
}

void script_place_sections(Link *link) {
  const Script *script = link->script;
  if (!script->has_sections) return;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) collect_match(link, &object->inputs[j]);
  }
  for (uint32_t i = 0; i < OWN_COUNT; i++) collect_match(link, &link->own[i]);
  for (uint32_t i = 0; i < script->statements.count; i++) {
    OutputCommand *command = script->statements.items[i]->command;
    if (command && !command->is_discard && !command->is_disabled) fill_output(link, command);
  }
}

// ---- Orphans

static OutputSection *output_of(const Statement *statement) {
  return statement->command ? statement->command->output : NULL;
}

// An output section with nothing in it yet may still reserve room, as for a stack.
static void apply_attributes(const Link *link, OutputSection *output) {
  const OutputCommand *command = output->command;
  if (!output->members.count) output->flags = SHF_ALLOC | SHF_WRITE;
  if (!output->members.count && command->fill) output->type = SHT_PROGBITS;
  if (!output->type || command->has_no_contents) output->type = SHT_NOBITS;
  if (command->is_unloaded) output->flags &= ~(uint64_t)SHF_ALLOC;
  if (command->is_read_only) output->flags &= ~(uint64_t)SHF_WRITE;
  output->area = output_area(link, output);
}

// Returns the index of the last statement whose section is of the area, or of the nearest before
// it.
static uint32_t find_anchor(const StatementVector *statements, Area area) {
  uint32_t anchor = UINT32_MAX;
  for (uint32_t i = 0; i < statements->count; i++) {
    const OutputSection *output = output_of(statements->items[i]);
    if (!output || output->is_omitted || output->area > area) continue;
    if (anchor == UINT32_MAX || output->area >= output_of(statements->items[anchor])->area)
      anchor = i;
  }
  return anchor;
}

// An orphan follows a section like it, and the symbols that mark that one's end.
static void adopt(Link *link, OutputSection *orphan) {
  StatementVector *statements = &link->script->statements;
  OutputCommand *command = orphan->command = ARENA_NEW(link->arena, OutputCommand);
  *command = (OutputCommand){.name = orphan->name, .output = orphan};
  uint32_t anchor = find_anchor(statements, orphan->area);
  if (anchor == UINT32_MAX) anchor = find_anchor(statements, MAX(orphan->area, AREA_CONSTANTS));
  uint32_t position = statements->count;
  ScriptPlace place = {"the script", 0};
  if (anchor != UINT32_MAX && (orphan->flags & SHF_ALLOC)) {
    place = statements->items[anchor]->place;
    command->region = statements->items[anchor]->command->region;
    command->load_region = statements->items[anchor]->command->load_region;
    position = anchor + 1;
    while (position < statements->count && statements->items[position]->kind == STATEMENT_ASSIGN &&
           strcmp(statements->items[position]->name, ".") != 0) {
      position++;
    }
  }
  Statement *statement = ARENA_NEW(link->arena, Statement);
  *statement = (Statement){.kind = STATEMENT_OUTPUT, .place = place, .command = command};
  VECTOR_PUSH_IN(link->arena, statements, NULL);
  memmove(statements->items + position + 1, statements->items + position,
          (statements->count - 1 - position) * sizeof(Statement *));
  statements->items[position] = statement;
}

static uint32_t loaded_first(const void *output) {
  return !(((const OutputSection *)output)->flags & SHF_ALLOC);
}

void script_adopt_orphans(Link *link) {
  OutputVector orphans = {0};
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (output->command) {
      apply_attributes(link, output);
    } else {
      VECTOR_PUSH_IN(link->arena, &orphans, output);
    }
  }
  sort_outputs(&orphans);
  for (uint32_t i = 0; i < orphans.count; i++) adopt(link, orphans.items[i]);

  // A section that names no segment is in those of the one before.
  StringVector segments = {0};
  link->outputs.count = 0;
  for (uint32_t i = 0; i < link->script->statements.count; i++) {
    OutputSection *output = output_of(link->script->statements.items[i]);
    if (!output) continue;
    if (output->command->segments.count) segments = output->command->segments;
    output->command->segments = segments;
    link->outputs.items[link->outputs.count++] = output;
  }
  sort_pointers(link->outputs.items, link->outputs.count, loaded_first);
}
