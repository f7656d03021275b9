// passes STAGE PASS...: reads IR from standard input, runs the passes on each function in turn, and
// prints the functions. STAGE is early, main or late. A function may inline an earlier one.
#include <stdio.h>

#include "ir/copy.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/unit.h"

static void describe_unit(Unit *unit, const IrModule *module) {
  for (uint32_t i = 0; i < module->globals.count; i++)
    VECTOR_PUSH(&unit->facts, (GlobalFacts){.is_wanted = true});
  for (uint32_t i = 0; i < module->functions.count; i++) {
    VECTOR_PUSH(&unit->functions, (UnitFunction){.body = module->functions.items[i], .turn = i});
    unit_facts(unit, module->functions.items[i]->home.global)->function = i + 1;
  }
  unit_find_uses(unit, &module->globals);
}

static void run(Pass *pass, UnitFunction *record, char **names) {
  bool is_laid_out = false;
  for (; *names; names++) {
    run_named_pass(pass, *names);
    is_laid_out = strcmp(*names, "layout") == 0;
  }
  record->body =
      ir_compact_copy(pass->function, pass_order(pass), pass->lasting, NULL, pass->scratch);
  finish_function(pass, record);
  ir_print(pass->printed, is_laid_out ? pass->function : record->body);
}

static const char *check(const IrModule *module, char **names, Arena *arena) {
  for (; *names; names++)
    if (!optimiser_has_pass(*names)) return arena_format(arena, "no pass is named '%s'", *names);
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const char *fault = ir_find_fault(module->functions.items[i], arena);
    if (fault) return fault;
  }
  return NULL;
}

int main(int count, char **words) {
  if (count < 2) return 2;
  const CodeOptions options = {.target = &target_x86_64,
                               .features = target_x86_64.baseline_features,
                               .level = LEVEL_O2,
                               .position = POSITION_EXECUTABLE,
                               .inlines = true,
                               .uses_builtins = true,
                               .math_sets_errno = true,
                               .verifies = true};
  Arena arenas[3] = {0};
  Buffer text = {0};
  Buffer printed = {0};
  IrModule module = {0};
  Unit unit = {.monitor = MONITOR_INITIALIZER};
  Stage stage = words[1][0] == 'e' ? STAGE_EARLY : words[1][0] == 'm' ? STAGE_MAIN : STAGE_LATE;
  for (int byte; (byte = getchar()) != EOF;) buffer_byte(&text, byte);
  const char *fault = ir_parse(&module, buffer_terminated(&text), &options, &arenas[0]);
  if (!fault) fault = check(&module, words + 2, &arenas[0]);
  if (!fault) describe_unit(&unit, &module);
  for (uint32_t i = 0; i < unit.functions.count; i++) {
    Pass pass = {.function = module.functions.items[i],
                 .options = &options,
                 .unit = &unit,
                 .stage = stage,
                 .scratch = &arenas[1],
                 .lasting = &arenas[0],
                 .graph = {.arena = &arenas[2]},
                 .printed = &printed};
    run(&pass, &unit.functions.items[i], words + 2);
  }
  fputs(buffer_terminated(&printed), stdout);
  if (fault) fprintf(stderr, "%s\n", fault);
  for (size_t i = 0; i < COUNT_OF(arenas); i++) arena_free(&arenas[i]);
  buffer_free(&text);
  buffer_free(&printed);
  VECTOR_FREE(&module.globals);
  VECTOR_FREE(&unit.facts);
  VECTOR_FREE(&unit.functions);
  return fault != NULL;
}
