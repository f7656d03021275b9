// The road of one function through the back end. Every level takes it.
#include "codegen/codegen.h"

#include "base/activity.h"
#include "codegen/backend.h"
#include "codegen/variables.h"
#include "ir/verify.h"
#include "regalloc/regalloc.h"

// Allocation adds no block and no edge, so one graph serves it and the steps after it.
static void allocate_and_improve(McFunction *code, const Backend *backend) {
  const CodeOptions *options = code->source->options;
  AllocationRecord *record = options->verifies ? record_before_allocation(code) : NULL;
  if (options->level == LEVEL_O0) {
    allocate_locally(code);
    check_allocation(record);
    return;
  }
  McFlow flow = mc_find_flow(code);
  allocate_globally(code, flow);
  check_allocation(record);
  activity_go_on("improving machine code");
  backend->polish(code, &flow);
  if (options->level >= LEVEL_OS) lift_edge_moves(code, &flow);
  bool favours_size = ir_favours_size(code->source);
  if (!favours_size) sink_saving_copies(code, &flow);
  locate_variables(code, &flow);
  if (!favours_size) shrink_wrap(code, &flow);
  thread_edges(code);
  (favours_size ? merge_tails : copy_tails)(code);
  if (favours_size) thread_edges(code);
}

static McFunction *run_stages(IrFunction *function, Diagnostics *diag) {
  const CodeOptions *options = function->options;
  const Backend *backend = backend_for(options->target);
  uint32_t errors = diag->error_count;

  expand_illegal(function, backend);
  split_double_words(function, diag);
  if (diag->error_count > errors) return NULL;
  if (options->verifies) ir_verify(function, "legalising");

  activity_go_on("selecting instructions");
  McFunction *code = select_instructions(function, backend->rules, backend->machine, diag);
  if (diag->error_count > errors) return NULL;
  activity_go_on("allocating registers");
  allocate_and_improve(code, backend);
  if (options->reports_spills) report_spills(code, diag);
  activity_go_on("laying out the frame");
  if (code->makes_guarded_calls) add_landing_pads(code, backend);
  if (!backend->add_frame(code)) {
    diag_error(diag, function->loc, "the frame of '%.*s' is larger than the limit of 2 GB",
               TEXT_ARGS(function->home.global->name));
    return NULL;
  }
  if (options->level >= LEVEL_O1) drop_repeated_comparisons(code, backend);
  drop_fallthrough_jumps(code);
  return code;
}

McFunction *codegen_function(IrFunction *function, Diagnostics *diag) {
  Activity outer = activity_begin("legalising", function->home.global->name);
  McFunction *code = run_stages(function, diag);
  activity_end(outer);
  return code;
}
