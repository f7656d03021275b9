// Conditional assembly. A branch that is not taken is skipped at once, so the stack of open
// conditions holds only those that are in a taken branch.
#include "asm/directive.h"

static bool is_defined(Assembler *as) {
  Text name = asm_name(as);
  return obj_symbol(as->object, obj_find(as->object, name))->kind != OBJ_UNDEFINED ||
         map_get(&as->register_aliases, name);
}

static bool are_same_strings(Assembler *as) {
  size_t length = asm_string(as).length;
  asm_expect(as, ',');
  asm_string_into(as, &as->scratch);
  return text_equal((Text){as->scratch.bytes, length},
                    (Text){as->scratch.bytes + length, as->scratch.length - length});
}

static bool are_same_texts(Assembler *as) {
  Text first = asm_text_argument(as, false);
  asm_expect(as, ',');
  return text_equal(first, asm_rest_of_statement(as));
}

static bool holds(Assembler *as, AsmTest test) {
  switch (test) {
  case ASM_IF_ZERO:
    return asm_number(as) == 0;
  case ASM_IF_NEGATIVE:
    return asm_number(as) < 0;
  case ASM_IF_POSITIVE:
    return asm_number(as) > 0;
  case ASM_IF_DEFINED:
    return is_defined(as);
  case ASM_IF_BLANK:
    return !asm_rest_of_statement(as).length;
  case ASM_IF_SAME_TEXT:
    return are_same_texts(as);
  default:
    return are_same_strings(as);
  }
}

static void note_else(Assembler *as, bool has_condition) {
  OpenCondition *condition = &VECTOR_LAST(&as->conditions);
  if (condition->has_else) asm_fail(as, as->statement, "this comes after the .else of its .if");
  condition->has_else = !has_condition;
}

// Skips to the .endif, or before that to a branch to take, if one is wanted.
static void skip_branches(Assembler *as, bool wants_branch) {
  const char *start = as->statement;
  uint32_t depth = 0;
  for (const AsmWord *word; (word = asm_skip_to_directive(as));) {
    if (word->handler == ASM_HANDLER_if) {
      depth++;
    } else if (word->handler == ASM_HANDLER_endif && !depth--) {
      as->conditions.count--;
      return;
    } else if (word->handler == ASM_HANDLER_else && !depth) {
      note_else(as, word->argument);
      if (wants_branch && (!word->argument || asm_number(as))) return;
    }
  }
  as->conditions.count--;
  as->statement = start;
  asm_fail(as, start, "this has no .endif");
}

void asm_do_if(Assembler *as, int test) {
  VECTOR_PUSH(&as->conditions, (OpenCondition){.loc = asm_loc(as, as->statement)});
  bool is_taken = holds(as, (AsmTest)(test & ~ASM_IF_NOT)) != (bool)(test & ASM_IF_NOT);
  if (!asm_at_end(as)) asm_fail_expecting(as, "the end of the condition");
  if (!is_taken) skip_branches(as, true);
}

static void require_open(Assembler *as) {
  if (!as->conditions.count) asm_fail(as, as->statement, "this needs an .if before it");
}

void asm_do_else(Assembler *as, int has_condition) {
  require_open(as);
  note_else(as, has_condition);
  skip_branches(as, false);
}

void asm_do_endif(Assembler *as, ASM_NO_ARGUMENT) {
  require_open(as);
  as->conditions.count--;
}
