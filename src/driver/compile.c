// The parser fills batches of functions. Any thread turns a batch into machine code, and batches
// are emitted in the order in which they were filled, so threads leave no trace in the output.
//
//   -O0:    parse | lower, generate code | emit
//   above:  parse | lower | collect     then: optimise the unit     then: finish, generate | emit
#include "driver/compile.h"

#include "base/activity.h"
#include "base/pipeline.h"
#include "lower/lower.h"

enum {
  // In bytes of tree. A batch repays the cost of changing hands, and still fits in the cache.
  BATCH_WEIGHT = 14 << 10,
  // Once a unit has proved large, it matters less that the threads end together.
  SMALL_BATCH_COUNT = 48,
  LARGE_BATCH_WEIGHT = 3 * BATCH_WEIGHT,
  RELEASED_TREE_SIZE = 256 << 10,
  // Enough work is then in flight to keep the other threads busy while one has a large function.
  OPTIMISED_VALUES_PER_BATCH = 500,
  // At -O0 a thread takes longer to start and end than it saves on a unit of ordinary size.
  WEIGHT_FOR_HELPERS = 20 * BATCH_WEIGHT,
  TEXT_AHEAD_FOR_HELPERS = 40 << 10
};

typedef enum { PIECE_ASSEMBLY, PIECE_TREE, PIECE_OPTIMISED } PieceKind;

typedef struct {
  PieceKind kind;
  uint32_t optimised_index;
  ExternalDefinition definition;
  IrFunction *ir;
  McFunction *code;
} Piece;

typedef struct {
  VECTOR(Piece) pieces;
  Arena trees;
  size_t outside_weight; // of the trees that are elsewhere
  Diagnostics diag;
  Buffer printed;
} Batch;

typedef struct {
  Compilation compilation;
  const CodeOptions *code;
  Optimiser *optimiser; // NULL at -O0
  bool has_assembly;
  bool has_optimised_function;
  Pipeline *pipeline;
  uint32_t batch_count;
  float weight;                  // of all functions so far
  Batch *batch;                  // the one being filled, if any
  VECTOR(const Function *) held; // by global id: functions that wait until something needs them
} Unit;

// ---- On any thread

// The machine code of a large function can then take the place of its tree.
static void release_large_trees(Batch *batch) {
  if (arena_used(&batch->trees) >= RELEASED_TREE_SIZE) arena_free(&batch->trees);
}

static void process_piece(const Unit *unit, Batch *batch, Piece *piece, Arena *arena) {
  if (piece->kind == PIECE_TREE) {
    const Function *function = piece->definition.function;
    Activity outer = activity_begin("lowering", function->home.global->name);
    piece->ir = lower_function(function, unit->code, arena, &batch->diag);
    activity_end(outer);
    if (piece == &VECTOR_LAST(&batch->pieces)) release_large_trees(batch);
    if (piece->ir && !unit->optimiser) piece->code = codegen_function(piece->ir, &batch->diag);
  } else if (piece->kind == PIECE_OPTIMISED) {
    piece->code = code_of_optimised(unit->compilation.leaves, unit->optimiser,
                                    piece->optimised_index, arena, &batch->diag, &batch->printed);
  }
}

static void process_batch(void *context, void *item, Arena *results) {
  Batch *batch = item;
  arena_prefetch(&batch->trees);
  for (uint32_t i = 0; i < batch->pieces.count; i++) {
    process_piece(context, batch, &batch->pieces.items[i], results);
  }
}

// ---- On one thread at a time, in order

static void commit_piece(Unit *unit, const Piece *piece) {
  Emitter *emitter = unit->compilation.emitter;
  if (piece->kind == PIECE_ASSEMBLY) {
    if (emitter) emit_top_level_asm(emitter, piece->definition.assembly, piece->definition.loc);
  } else if (piece->code) {
    const Watcher *watcher = unit->compilation.watcher;
    if (watcher) watcher->see_function(watcher->context, piece->code);
    emit_function(emitter, piece->code);
  } else if (piece->kind == PIECE_TREE && piece->ir && unit->optimiser) {
    optimiser_add(unit->optimiser, piece->ir);
    unit->has_optimised_function = true;
  }
}

static void commit_batch(void *context, void *item) {
  Unit *unit = context;
  Batch *batch = item;
  diag_take(unit->compilation.back_diag, &batch->diag);
  buffer_text(unit->compilation.printed, buffer_contents(&batch->printed));
  for (uint32_t i = 0; i < batch->pieces.count; i++) commit_piece(unit, &batch->pieces.items[i]);
  batch->pieces.count = 0;
  batch->outside_weight = 0;
  batch->printed.length = 0;
}

static void destroy_batch(void *item) {
  Batch *batch = item;
  VECTOR_FREE(&batch->pieces);
  arena_free(&batch->trees);
  diag_free(&batch->diag);
  buffer_free(&batch->printed);
}

// ---- On the parser's thread

static Batch *open_batch(Unit *unit) {
  if (unit->batch) return unit->batch;
  unit->batch = pipeline_take(unit->pipeline);
  arena_reclaim(&unit->batch->trees);
  return unit->batch;
}

static void submit_batch(Unit *unit) {
  pipeline_submit(unit->pipeline);
  unit->batch = NULL;
  if (++unit->batch_count > 1 && unit->optimiser) pipeline_allow_helpers(unit->pipeline);
}

static void add_piece(Unit *unit, Piece piece, size_t outside_weight) {
  Batch *batch = open_batch(unit);
  VECTOR_PUSH(&batch->pieces, piece);
  batch->outside_weight += outside_weight;
  bool is_large = unit->batch_count >= SMALL_BATCH_COUNT && !unit->optimiser;
  size_t full_weight = is_large ? LARGE_BATCH_WEIGHT : BATCH_WEIGHT;
  if (batch->outside_weight + arena_used(&batch->trees) >= full_weight) submit_batch(unit);
}

static bool looks_large(const Unit *unit, const Function *latest) {
  if (unit->weight >= WEIGHT_FOR_HELPERS) return true;
  size_t offset;
  Text file = source_text(unit->compilation.diag->map, latest->loc, &offset);
  return file.length - offset >= TEXT_AHEAD_FOR_HELPERS;
}

static void add_function(Unit *unit, const Function *function) {
  unit->weight += function->own_size + function->inlined_size;
  if (looks_large(unit, function)) pipeline_allow_helpers(unit->pipeline);
  float outside_size = function->inlined_size + (function->is_kept ? function->own_size : 0);
  add_piece(unit, (Piece){.kind = PIECE_TREE, .definition.function = function},
            (size_t)MIN(outside_size, (float)LARGE_BATCH_WEIGHT));
}

// Returns whether all has gone well so far.
static bool drain(Unit *unit) {
  if (unit->batch && unit->batch->pieces.count) submit_batch(unit);
  pipeline_drain(unit->pipeline);
  return !unit->compilation.diag->error_count && !unit->compilation.back_diag->error_count;
}

static void hold(Unit *unit, const Function *function) {
  uint32_t id = function->home.global->id;
  while (unit->held.count <= id) VECTOR_PUSH(&unit->held, NULL);
  unit->held.items[id] = function;
}

// The optimiser needs most static functions, and lowering them early overlaps the parse.
static bool can_wait(const Unit *unit, const Function *function) {
  bool is_inline = function->traits & (FUNCTION_INLINE | FUNCTION_ALWAYS_INLINE);
  return function->is_inline_only ||
         (function->home.is_discardable && (is_inline || !unit->optimiser));
}

static void parse_definitions(Unit *unit) {
  ExternalDefinition definition;
  while (parser_next(unit->compilation.parser, &open_batch(unit)->trees, &definition)) {
    const Function *function = definition.function;
    if (!function) {
      unit->has_assembly = true;
      add_piece(unit, (Piece){.kind = PIECE_ASSEMBLY, .definition = definition}, 0);
    } else if (can_wait(unit, function)) {
      hold(unit, function);
    } else {
      add_function(unit, function);
    }
  }
}

static const Global *next_wanted(Unit *unit) {
  if (!unit->optimiser) return emitter_next_wanted(unit->compilation.emitter);
  return optimiser_next_missing(unit->optimiser, parser_globals(unit->compilation.parser));
}

// Adds the held functions that code or data so far refers to, and returns whether there were any.
// The whole wave is listed first: the emitter and the optimiser are the helpers' again once a batch
// is submitted.
static bool add_wanted_functions(Unit *unit) {
  IndexVector wave = {0};
  for (const Global *global; (global = next_wanted(unit));) {
    const Function *function = global->id < unit->held.count ? unit->held.items[global->id] : NULL;
    if (function && !(function->is_inline_only && function->uses_argument_pack)) {
      VECTOR_PUSH(&wave, global->id);
    }
  }
  for (uint32_t i = 0; i < wave.count; i++) add_function(unit, unit->held.items[wave.items[i]]);
  bool has_added = wave.count;
  VECTOR_FREE(&wave);
  return has_added;
}

// At -O0 this emits them too. Returns whether all has gone well.
static bool lower_definitions(Unit *unit) {
  const Compilation *compilation = &unit->compilation;
  activity_go_on("parsing");
  parse_definitions(unit);
  activity_go_on("emitting");
  if (!drain(unit)) return false;
  if (!unit->optimiser) emit_variables(compilation->emitter, parser_globals(compilation->parser));
  while (add_wanted_functions(unit)) {
    if (!drain(unit)) return false;
  }
  if (unit->optimiser && compilation->profile.length)
    optimiser_use_profile(unit->optimiser, compilation->profile, compilation->back_diag);
  // A unit of data alone never writes a profile.
  if (compilation->missing_profile && unit->has_optimised_function)
    diag_warn(compilation->back_diag, WARN_MISSING_PROFILE, 0, "there is no profile '%s'",
              compilation->missing_profile);
  return true;
}

static void finish_functions(Unit *unit, uint32_t first, uint32_t end,
                             const GlobalList *variables) {
  for (uint32_t i = first; i < end; i++) {
    if (!optimiser_is_wanted(unit->optimiser, i)) continue;
    size_t values = optimiser_body(unit->optimiser, i)->insts.count;
    add_piece(unit, (Piece){.kind = PIECE_OPTIMISED, .optimised_index = i},
              values * BATCH_WEIGHT / OPTIMISED_VALUES_PER_BATCH);
  }
  if (!drain(unit)) return;
  emit_variables(unit->compilation.emitter, variables);
  while (emitter_next_wanted(unit->compilation.emitter)) continue;
}

static void optimise(Unit *unit) {
  const Compilation *compilation = &unit->compilation;
  Optimiser *optimiser = unit->optimiser;
  activity_go_on("optimising");
  optimiser_count_runs(optimiser, compilation->profile_path);
  optimiser_run(optimiser, parser_globals(compilation->parser), compilation->back_diag,
                compilation->printed);
  Leaves *leaves = leaves_compile(optimiser, compilation->back_diag, compilation->printed);
  unit->compilation.leaves = leaves;
  if (!compilation->back_diag->error_count)
    finish_functions(unit, 0, optimiser_function_count(optimiser), optimiser_globals(optimiser));
  leaves_free(leaves);
}

static void open_unit(Unit *unit, const Compilation *compilation, Optimiser *optimiser) {
  *unit = (Unit){*compilation, &compilation->options->code, .optimiser = optimiser};
  unit->pipeline = pipeline_new(&(PipelineSetup){.context = unit,
                                                 .item_size = sizeof(Batch),
                                                 .process = process_batch,
                                                 .commit = commit_batch,
                                                 .destroy = destroy_batch});
}

static void close_unit(Unit *unit) {
  pipeline_free(unit->pipeline);
  VECTOR_FREE(&unit->held);
}

bool compile_unit(const Compilation *compilation) {
  const Options *options = compilation->options;
  Unit unit;
  open_unit(&unit, compilation,
            options->code.level > LEVEL_O0 ? optimiser_new(options->reporting) : NULL);
  if (lower_definitions(&unit) && unit.optimiser) optimise(&unit);
  close_unit(&unit);
  if (unit.optimiser) optimiser_free(unit.optimiser);
  return unit.has_assembly;
}

Optimiser *lower_unit(const Compilation *compilation) {
  Unit unit;
  open_unit(&unit, compilation, optimiser_new(compilation->options->reporting));
  lower_definitions(&unit);
  close_unit(&unit);
  return unit.optimiser;
}

void emit_optimised(const Compilation *compilation, Optimiser *optimiser, uint32_t first,
                    uint32_t end, const GlobalList *variables) {
  Unit unit;
  open_unit(&unit, compilation, optimiser);
  finish_functions(&unit, first, end, variables);
  close_unit(&unit);
}

Debug *start_debug_information(const Compilation *compilation, Preprocessor *pp, SourceMap *map,
                               const char *directory) {
  const Options *options = compilation->options;
  if (!options->writes_debug_information) return NULL;
  return debug_new(&(DebugSetup){&options->code, options->pp.dialect.standard,
                                 options->describes_unused_types, options->omits_columns,
                                 &options->assembler.prefix_maps, pp, compilation->parser, map,
                                 compilation->emitter, directory});
}
