// Walking a script to give sections and symbols their addresses.
//
// An expression may use what comes later, so the walk repeats until it works out the same values
// twice. One last walk then reports the errors, which until then could be passing ones.
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "link/script.h"

enum { LARGEST_ALIGNMENT = 1 << 30 };

typedef struct {
  Evaluation evaluation;
  const OutputSection *last; // placed in no region
  uint64_t tls_end;
} Walk;

Region *find_region(const Link *link, const char *name) {
  const Script *script = link->script;
  const char *real_name = map_get(&script->region_aliases, text_of(name));
  for (uint32_t i = 0; i < script->regions.count; i++) {
    Region *region = &script->regions.items[i];
    if (strcmp(region->name, real_name ? real_name : name) == 0) return region;
  }
  return NULL;
}

static uint64_t number_of(Evaluation *evaluation, const Expression *expression) {
  return script_evaluate(evaluation, expression).number;
}

static void record(Evaluation *evaluation, uint64_t value) {
  evaluation->fingerprint = hash_mix(evaluation->fingerprint, value);
}

// ---- Assignments

static void assign(Evaluation *evaluation, const Statement *statement) {
  Symbol *symbol = statement->symbol;
  if (!symbol && statement->is_provided) return;
  Value value = script_evaluate(evaluation, statement->value);
  if (evaluation->section && statement->value_kind == VALUE_NUMBER) {
    value = (Value){evaluation->section->address + value.number, evaluation->section};
  }
  record(evaluation, value.number);
  if (!symbol) {
    if (evaluation->section && value.number < evaluation->dot) {
      evaluation_error(evaluation, "'.' cannot move back, from 0x%" PRIx64 " to 0x%" PRIx64,
                       evaluation->dot, value.number);
    } else {
      evaluation->dot = value.number;
    }
    return;
  }
  Script *script = evaluation->link->script;
  ScriptSymbol *assigned = map_get(&script->symbols, text_of(symbol->name));
  assigned->walk = script->walk;
  if (symbol->section) {
    symbol->section->output = value.section ? value.section : evaluation->nearest;
    symbol->section->offset = value.number - symbol->section->output->address;
  } else {
    symbol->value = value.number;
  }
}

static void run_plain_statement(Evaluation *evaluation, const Statement *statement) {
  evaluation->place = statement->place;
  if (statement->kind == STATEMENT_ASSIGN) assign(evaluation, statement);
  if (statement->kind == STATEMENT_DATA)
    store64(statement->data, number_of(evaluation, statement->value));
  if (statement->kind == STATEMENT_ASSERT && !number_of(evaluation, statement->value)) {
    evaluation_error(evaluation, "%s", statement->name);
  }
}

// ---- Memory regions

// Attributes such as "rx" or "w!x" say which sections a region takes when they name none.
static bool takes(const Region *region, const OutputSection *output) {
  bool is_negated = false;
  bool is_taken = false;
  for (const char *attribute = region->attributes; *attribute; attribute++) {
    int letter = tolower((unsigned char)*attribute);
    is_negated ^= letter == '!';
    bool has_it = letter == 'a' || (letter == 'r' && !(output->flags & SHF_WRITE)) ||
                  (letter == 'w' && (output->flags & SHF_WRITE)) ||
                  (letter == 'x' && (output->flags & SHF_EXECINSTR)) ||
                  ((letter == 'i' || letter == 'l') && output->type != SHT_NOBITS);
    if (has_it && is_negated) return false;
    is_taken |= has_it;
  }
  return is_taken;
}

static Region *named_region(Evaluation *evaluation, const char *name) {
  Region *region = name ? find_region(evaluation->link, name) : NULL;
  if (name && !region) evaluation_error(evaluation, "there is no memory region '%s'", name);
  return region;
}

static Region *region_of(Evaluation *evaluation, const OutputCommand *command) {
  const Script *script = evaluation->link->script;
  if (command->region || command->address) return named_region(evaluation, command->region);
  for (uint32_t i = 0; i < script->regions.count; i++) {
    if (takes(&script->regions.items[i], command->output)) return &script->regions.items[i];
  }
  return NULL;
}

static void occupy(Evaluation *evaluation, Region *region, const char *name, uint64_t start,
                   uint64_t size) {
  if (!region) return;
  region->next = start + size;
  if (!size) return;
  if (start < region->start) {
    evaluation_error(evaluation, "'%s' starts before the region '%s'", name, region->name);
  } else if (region->next - region->start > region->size) {
    evaluation_error(evaluation, "'%s' does not fit in the region '%s', by %" PRIu64 " bytes", name,
                     region->name, region->next - region->start - region->size);
  }
}

// ---- Output sections

static uint64_t alignment_of(Evaluation *evaluation, const Expression *expression) {
  uint64_t alignment = MAX(number_of(evaluation, expression), 1);
  if (is_power_of_two(alignment) && alignment <= LARGEST_ALIGNMENT) return alignment;
  evaluation_error(evaluation, "the alignment %" PRIu64 " is not a power of two up to 1 GB",
                   alignment);
  return 1;
}

// Members are aligned in memory, even if the script has put their section at an odd address.
static void place_members(Evaluation *evaluation, const OutputCommand *command, uint32_t first,
                          uint32_t end) {
  OutputSection *output = command->output;
  for (uint32_t i = first; i < end; i++) {
    InputSection *member = output->members.items[i];
    if (command->member_alignment) {
      member->alignment_log2 =
          (uint8_t)floor_log2(alignment_of(evaluation, command->member_alignment));
    }
    uint64_t member_end = place_member(member, evaluation->dot);
    if (member->size || member->object != &evaluation->link->own_object) {
      evaluation->dot = member_end;
    } else {
      member->offset = evaluation->dot;
    }
    member->offset -= output->address;
  }
}

static void run_body(Evaluation *evaluation, const OutputCommand *command) {
  OutputSection *output = command->output;
  ScriptPlace place = evaluation->place;
  evaluation->section = output;
  evaluation->dot = output->address;
  uint32_t placed = 0;
  for (uint32_t i = 0; i < command->body.count; i++) {
    const Statement *statement = command->body.items[i];
    run_plain_statement(evaluation, statement);
    place_members(evaluation, command, placed, statement->member_end);
    placed = statement->member_end;
  }
  // The rest are orphans that have the section's name.
  place_members(evaluation, command, placed, output->members.count);
  evaluation->section = NULL;
  evaluation->place = place;
  output->size = evaluation->dot - output->address;
  output->is_omitted = !output->size;
  if (command->fill) output->fill = script_evaluate_fill(evaluation, command->fill);
}

// Returns whether the address was given outright.
static bool choose_address(Walk *walk, const OutputCommand *command, const Region *region) {
  Evaluation *evaluation = &walk->evaluation;
  OutputSection *output = command->output;
  uint64_t asked = command->alignment ? alignment_of(evaluation, command->alignment) : 1;
  output->alignment = MAX(output->alignment, asked);
  if (region) evaluation->dot = region->next;
  if (find_section_start(evaluation->link, output->name, &output->address)) return true;
  if (command->address) {
    output->address = align_up(number_of(evaluation, command->address), asked);
    return true;
  }
  uint64_t start = evaluation->dot;
  if (output->area == AREA_TLS_ZEROS) start = MAX(start, walk->tls_end);
  output->address = output->flags & SHF_ALLOC ? align_up(start, output->alignment) : 0;
  return false;
}

static bool has_assignment(const OutputCommand *command) {
  for (uint32_t i = 0; i < command->body.count; i++) {
    const Statement *statement = command->body.items[i];
    if (statement->kind == STATEMENT_ASSIGN && (statement->symbol || !statement->is_provided))
      return true;
  }
  return false;
}

static void run_output(Walk *walk, const OutputCommand *command) {
  Evaluation *evaluation = &walk->evaluation;
  OutputSection *output = command->output;
  bool is_allocated = output->flags & SHF_ALLOC;
  Region *region = is_allocated ? region_of(evaluation, command) : NULL;
  Region *load_region = named_region(evaluation, command->load_region);
  const OutputSection **last = region ? &region->last : &walk->last;
  uint64_t dot_before = evaluation->dot;
  OutputSection *nearest_before = evaluation->nearest;

  bool is_pinned = choose_address(walk, command, region);
  output->load_address = output->address;
  if (command->load_address) {
    output->load_address = number_of(evaluation, command->load_address);
  } else if (load_region && load_region != region) {
    output->load_address = align_up(load_region->next, output->alignment);
  } else if (*last && !is_pinned && !load_region) {
    // As in GNU ld, it is loaded as far from its address as the section before it.
    output->load_address += (*last)->load_address - (*last)->address;
  }
  evaluation->nearest = output;
  run_body(evaluation, command);
  record(evaluation, output->address);
  record(evaluation, output->load_address);
  record(evaluation, output->size);

  if (output->area == AREA_TLS_ZEROS) walk->tls_end = evaluation->dot;
  if (!is_allocated || output->area == AREA_TLS_ZEROS ||
      (output->is_omitted && !has_assignment(command))) {
    evaluation->dot = dot_before;
    evaluation->nearest = nearest_before;
    return;
  }
  *last = output;
  occupy(evaluation, region, output->name, output->address, output->size);
  if (load_region != region && output->type != SHT_NOBITS) {
    occupy(evaluation, load_region, output->name, output->load_address, output->size);
  }
}

// ---- Walks

static uint64_t walk_script(Link *link, bool is_final) {
  Script *script = link->script;
  Walk walk = {{.link = link, .nearest = link->outputs.items[0], .is_final = is_final}, NULL, 0};
  Evaluation *evaluation = &walk.evaluation;
  script->walk++;
  for (uint32_t i = 0; i < script->regions.count; i++) {
    Region *region = &script->regions.items[i];
    evaluation->place = region->place;
    region->start = region->next = number_of(evaluation, region->origin);
    region->size = number_of(evaluation, region->length);
    region->last = NULL;
    record(evaluation, region->start ^ region->size);
  }
  for (uint32_t i = 0; i < script->statements.count; i++) {
    const Statement *statement = script->statements.items[i];
    run_plain_statement(evaluation, statement);
    if (statement->command && statement->command->output) run_output(&walk, statement->command);
  }
  return evaluation->fingerprint;
}

// The headers are loaded just before the first section, if the program needs them and they fit.
static void place_headers(Link *link, bool is_final) {
  const Script *script = link->script;
  uint64_t lowest = UINT64_MAX;
  bool are_wanted = script->leaves_room_for_headers || link->is_dynamic;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (!output_is_loaded(output)) continue;
    lowest = MIN(lowest, output->address);
    are_wanted |= (output->flags & SHF_TLS) != 0;
  }
  if (script->segments.count) are_wanted = false;
  for (uint32_t i = 0; i < script->segments.count; i++)
    are_wanted |= script->segments.items[i].has_headers;
  are_wanted &= link->options.paging == PAGING_FULL && !link->options.is_flat_binary;
  link->loads_headers = are_wanted && lowest != UINT64_MAX && lowest >= headers_size(link);
  link->header_address =
      link->loads_headers ? (lowest - headers_size(link)) & -link->options.page_size : lowest;
  if (is_final && are_wanted && !link->loads_headers &&
      (script->segments.count || link->has_loader)) {
    link_error(link, "the script leaves no room for the program headers; start with "
                     "'. = SIZEOF_HEADERS;'");
  }
}

static void print_memory_usage(const Script *script) {
  printf("%-16s %14s %14s %8s\n", "Memory region", "Used size", "Region size", "Used");
  for (uint32_t i = 0; i < script->regions.count; i++) {
    const Region *region = &script->regions.items[i];
    uint64_t used = region->next - region->start;
    printf("%-16s %12" PRIu64 " B %12" PRIu64 " B %7.2f%%\n", region->name, used, region->size,
           region->size ? 100.0 * (double)used / (double)region->size : 0.0);
  }
}

void script_assign_addresses(Link *link, bool is_final) {
  const Script *script = link->script;
  if (!script->statements.count) return;
  uint64_t fingerprint = walk_script(link, false);
  bool has_settled = false;
  for (uint32_t i = 0; !has_settled && i < MOST_WALKS; i++) {
    uint64_t previous = fingerprint;
    fingerprint = walk_script(link, false);
    has_settled = fingerprint == previous;
  }
  if (script->has_sections) place_headers(link, is_final);
  if (!is_final) return;
  if (!has_settled)
    link_error(link, "the script's addresses depend on each other and never settle");
  if (has_settled) walk_script(link, true);
  if (link->options.prints_memory_usage) print_memory_usage(script);
}
