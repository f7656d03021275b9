// Compiling the stored units of a link as one program.
//
// Each unit is parsed and lowered with its own options, and gets its own object again. Only the
// optimiser's first two stages see them all together.
#include "driver/whole_program.h"

#include <stdio.h>

#include "driver/compile.h"
#include "elf/write.h"
#include "lto/program.h"
#include "lto/section.h"

typedef struct {
  const char *name;
  StoredUnit stored;
  const char *directory;
  Options options;
  Preprocessor *pp;
  Parser *parser;
  Buffer object;
} Source;

struct Recompilation {
  const Options *options;
  Diagnostics *link_diag;
  const Link *link;
  Arena arena;
  VECTOR(Source *) sources;
  SourceMap *map; // one for all, since inlining mixes their locations
  DiagOptions quiet;
  Diagnostics diag;
  Diagnostics back_diag;
  Buffer printed;
  WholeProgram program;
  Leaves *leaves;
};

Recompilation *recompilation_new(const Options *options, Diagnostics *diag) {
  Recompilation *whole = heap_zeroed(1, sizeof *whole);
  whole->options = options;
  whole->link_diag = diag;
  return whole;
}

void recompilation_free(Recompilation *whole) {
  for (uint32_t i = 0; i < whole->sources.count; i++) {
    Source *source = whole->sources.items[i];
    if (source->parser) parser_free(source->parser);
    pp_free(source->pp);
    options_free(&source->options);
    buffer_free(&source->object);
  }
  program_free(&whole->program);
  diag_free(&whole->diag);
  diag_free(&whole->back_diag);
  buffer_free(&whole->printed);
  source_map_free(whole->map);
  arena_free(&whole->arena);
  heap_free(whole);
}

// ---- Taking the units

static void read_options(Recompilation *whole, Source *source) {
  VECTOR(char *) words = {0};
  VECTOR_PUSH_IN(&whole->arena, &words, "vitro-cc");
  Text stored = source->stored.options;
  char *copy = arena_copy(&whole->arena, stored.bytes, stored.length);
  for (char *word = copy; word < copy + stored.length; word += strlen(word) + 1)
    VECTOR_PUSH_IN(&whole->arena, &words, word);
  options_parse(&source->options, (int)words.count, words.items, whole->link_diag);
}

static bool take(void *context, const char *name, const ElfFile *file) {
  Recompilation *whole = context;
  StoredUnit stored;
  StoredVerdict verdict = lto_load(file, &stored);
  if (verdict == STORED_USABLE && stored.profile.length && optimiser_profile_fault(stored.profile))
    verdict = STORED_DAMAGED;
  if (verdict == STORED_NEWER || verdict == STORED_DAMAGED) {
    diag_warning(whole->link_diag, 0, "%s: its LTO section is %s; using its machine code", name,
                 verdict == STORED_NEWER ? "from a newer Vitro" : "damaged");
  }
  if (verdict != STORED_USABLE) return false;
  Source *source = ARENA_NEW(&whole->arena, Source);
  *source = (Source){.name = name, .stored = stored};
  source->directory = arena_string(&whole->arena, stored.directory.bytes, stored.directory.length);
  read_options(whole, source);
  VECTOR_PUSH_IN(&whole->arena, &whole->sources, source);
  return true;
}

// Code that is inlined into a unit with -g needs its description too.
static void adapt_options(const Recompilation *whole) {
  bool describes = whole->options->code.reports_spills;
  for (uint32_t i = 0; i < whole->sources.count; i++)
    describes |= whole->sources.items[i]->options.code.describes;
  for (uint32_t i = 0; i < whole->sources.count; i++) {
    Options *options = &whole->sources.items[i]->options;
    CodeOptions *code = &options->code;
    options->reporting = whole->options->reporting;
    code->level = MAX(code->level, LEVEL_OG);
    code->describes = describes;
    code->is_whole_program = true;
    code->verifies |= whole->options->code.verifies;
    if (!whole->options->link.is_shared) code->position = MIN(code->position, POSITION_EXECUTABLE);
  }
}

// ---- Compiling them

static Compilation compilation_of(Recompilation *whole, const Source *source, Emitter *emitter) {
  return (Compilation){.options = &source->options,
                       .parser = source->parser,
                       .emitter = emitter,
                       .diag = &whole->diag,
                       .back_diag = &whole->back_diag,
                       .printed = &whole->printed,
                       .leaves = whole->leaves};
}

static bool is_well(const Recompilation *whole) {
  return !whole->diag.error_count && !whole->back_diag.error_count;
}

static bool share_one_directory(const Recompilation *whole) {
  Text directory = {0};
  for (uint32_t i = 0; i < whole->sources.count; i++) {
    Text own = whole->sources.items[i]->stored.directory;
    if (own.length && directory.length && !text_equal(own, directory)) return false;
    if (own.length) directory = own;
  }
  return true;
}

static void read_units(Recompilation *whole) {
  bool keeps_paths = share_one_directory(whole);
  for (uint32_t i = 0; i < whole->sources.count && is_well(whole); i++) {
    Source *source = whole->sources.items[i];
    source->pp = pp_new(&source->options.pp, &source->options.code, whole->map, &whole->diag);
    pp_supply(source->pp, source->name, source->stored.source);
    pp_open(source->pp, source->name, PP_INPUT_PREPROCESSED);
    source->parser = parser_new(source->pp, &source->options.parse, &whole->diag);
    Compilation compilation = compilation_of(whole, source, NULL);
    compilation.profile = source->stored.profile;
    program_add_unit(&whole->program, parser_globals(source->parser), lower_unit(&compilation));
    if (!keeps_paths && *source->directory) source_root_last_file(whole->map, source->directory);
  }
}

// The compiler itself makes calls of library functions, by name and after these decisions.
static bool is_needed_outside(void *context, Text name) {
  const Recompilation *whole = context;
  return link_needs_symbol(whole->link, name) || text_starts_with(name, "__") ||
         c_has_builtin(target_host(), name);
}

static void write_unit(Recompilation *whole, uint32_t index, Optimiser *optimiser) {
  Source *source = whole->sources.items[index];
  const ProgramUnit *unit = &whole->program.units.items[index];
  Emitter *emitter =
      emitter_new(&source->options.code, pp_main_path(source->pp), NULL, &whole->back_diag);
  Compilation compilation = compilation_of(whole, source, emitter);
  Debug *debug = start_debug_information(&compilation, source->pp, whole->map, source->directory);
  emit_optimised(&compilation, optimiser, unit->first_function, unit->end_function, &unit->own);
  if (is_well(whole) && debug) debug_write(debug);
  Object *object = is_well(whole) ? emitter_finish(emitter, &whole->program.globals) : NULL;
  if (object) elf_append_object(&source->object, object);
  if (debug) debug_free(debug);
  emitter_free(emitter);
}

static void optimise_and_write(Recompilation *whole) {
  WholeProgram *program = &whole->program;
  Optimiser *optimiser = optimiser_new(whole->options->reporting);
  program_join(program, is_needed_outside, whole);
  program_hand_over(program, optimiser);
  optimiser_run(optimiser, &program->globals, &whole->back_diag, &whole->printed);
  program_part(program, optimiser);
  whole->leaves = leaves_compile(optimiser, &whole->back_diag, &whole->printed);
  for (uint32_t i = 0; i < whole->sources.count && is_well(whole); i++)
    write_unit(whole, i, optimiser);
  leaves_free(whole->leaves);
  optimiser_free(optimiser);
}

static bool compile(void *context, const Link *link, Text *objects) {
  Recompilation *whole = context;
  if (whole->link_diag->error_count) return false;
  whole->link = link;
  whole->map = source_map_new();
  // The warnings were given when the objects were made.
  whole->quiet = (DiagOptions){.color = whole->options->diag.color, .warnings.is_silent = true};
  diag_configure(&whole->diag, &whole->quiet, whole->map);
  adapt_options(whole);
  read_units(whole);
  if (is_well(whole)) optimise_and_write(whole);
  bool has_succeeded = is_well(whole);
  diag_take(&whole->diag, &whole->back_diag);
  diag_render(&whole->diag, whole->map, &whole->printed);
  if (whole->printed.length) fwrite(whole->printed.bytes, 1, whole->printed.length, stderr);
  for (uint32_t i = 0; i < whole->sources.count; i++)
    objects[i] = buffer_contents(&whole->sources.items[i]->object);
  return has_succeeded;
}

LinkRecompiler recompilation_for_linker(Recompilation *whole) {
  return (LinkRecompiler){whole, take, compile};
}
