// The builtins that are a few single instructions, and the questions about a running x86, which
// are answered from the tables that the runtime fills in.
#include "c/builtin_call.h"
#include "c/entity.h"
#include "c/expression.h"
#include "target/inline_asm.h"
#include "target/x86_cpu_model.h"

enum { WORD_BITS = 32 };

static const char feature_names[][20] = {
#define X(name, ...) name,
    X86_CPU_FEATURES(X) X86_CPU_LEVELS(X)
#undef X
};

static const struct {
  char name[16];
  uint8_t word;
  uint8_t value;
} processors[] = {
#define X(name, constant, word, value) {name, CPU_WORD_##word, value},
    X86_CPU_KINDS(X)
#undef X
};

static const Expr *table_word(Parser *parser, const char *table, unsigned index, SourceLoc loc) {
  const Type *type = incomplete_array_of(parser, basic_type(parser, TYPE_UNSIGNED_INT));
  Symbol *entity =
      external_entity(parser, identifier_intern(parser->identifiers, text_of(table)), type);
  return make_index(parser, entity_node(parser, entity, type, loc),
                    int_constant(parser, index, loc), loc);
}

static const Expr *test_feature(Parser *parser, unsigned number, SourceLoc loc) {
  const Expr *word = number < WORD_BITS
                         ? table_word(parser, "__cpu_model", CPU_WORD_FEATURES, loc)
                         : table_word(parser, "__cpu_features2", number / WORD_BITS - 1, loc);
  const Expr *bit = small_integer(parser, word->type, 1U << number % WORD_BITS, loc);
  return binary_operation(parser, EXPR_EQUAL, binary_operation(parser, EXPR_AND, word, bit, loc),
                          bit, loc);
}

// ({ asm(...); result; })
static const Expr *make_asm(Parser *parser, AsmStatement assembly, const Expr *result,
                            SourceLoc loc) {
  Stmt *stmt = ARENA_NEW(parser->tree, Stmt);
  *stmt = (Stmt){.kind = STMT_ASM,
                 .loc = loc,
                 .assembly = arena_copy(parser->tree, &assembly, sizeof assembly)};
  const Type *type = result ? result->type : void_type(parser);
  Expr *expr = expr_new(parser, EXPR_STATEMENTS, type, loc, EXPR_SIZE_THROUGH(unwind));
  expr->statements = stmt;
  expr->result = result;
  expr->outline = NULL;
  expr->unwind = (Unwind){0};
  return flagged(expr, EXPR_HAS_EFFECTS);
}

static const Expr *make_instruction(const BuiltinCall *call) {
  static const char *const memory[] = {"memory"};
  AsmStatement assembly = {text_of(call->info->name + strlen("ia32_")), .clobbers = memory,
                           .clobber_count = 1};
  return make_asm(call->parser, assembly, NULL, call->loc);
}

// A function saves the registers that an asm in it spoils.
static const Expr *make_register_saving(Parser *parser, SourceLoc loc) {
  AsmStatement assembly = {.text = TEXT("")};
  StringVector names = {0};
  const char *list = parser->target->inline_asm->preserved_registers;
  for (Text name; (name = list_take_word(&list)).length;)
    VECTOR_PUSH_IN(parser->tree, &names, arena_string(parser->tree, name.bytes, name.length));
  assembly.clobbers = names.items;
  assembly.clobber_count = names.count;
  return make_asm(parser, assembly, NULL, loc);
}

static AsmOperand output_operand(Parser *parser, const char *constraint, const Type *type,
                                 SourceLoc loc) {
  Local *local = local_new(parser, NULL, type, loc);
  local->is_modified = true;
  return (AsmOperand){NULL, constraint, local_node(parser, local, loc), loc};
}

static const Expr *make_time_stamp(Parser *parser, SourceLoc loc) {
  AsmOperand *halves = ARENA_ARRAY(parser->tree, AsmOperand, 2);
  halves[0] = output_operand(parser, "=a", basic_type(parser, TYPE_UNSIGNED_INT), loc);
  halves[1] = output_operand(parser, "=d", basic_type(parser, TYPE_UNSIGNED_INT), loc);
  const Expr *high = convert(parser, halves[1].value, basic_type(parser, TYPE_UNSIGNED_LONG_LONG));
  high = binary_operation(parser, EXPR_SHIFT_LEFT, high, int_constant(parser, WORD_BITS, loc), loc);
  return make_asm(parser,
                  (AsmStatement){TEXT("rdtsc"), halves, .output_count = 2, .is_volatile = true},
                  binary_operation(parser, EXPR_OR, high, halves[0].value, loc), loc);
}

static const Expr *make_thread_pointer(Parser *parser, SourceLoc loc) {
  AsmOperand *pointer = ARENA_NEW(parser->tree, AsmOperand);
  *pointer = output_operand(parser, "=r", parser->types.void_pointer, loc);
  AsmStatement assembly = {text_of(parser->target->inline_asm->read_thread_pointer), pointer,
                           .output_count = 1};
  return make_asm(parser, assembly, pointer->value, loc);
}

const Expr *make_processor_builtin(const BuiltinCall *call) {
  Parser *parser = call->parser;
  SourceLoc loc = call->loc;
  BuiltinForm form = call->info->form;
  if (form == FORM_THREAD_POINTER) return make_thread_pointer(parser, loc);
  if (form == FORM_TIME_STAMP) return make_time_stamp(parser, loc);
  if (form == FORM_SAVE_REGISTERS) return make_register_saving(parser, loc);
  if (form == FORM_INSTRUCTION) return make_instruction(call);
  if (form == FORM_CPU_INIT)
    return call_runtime(parser, "__cpu_indicator_init", void_type(parser), NULL, 0, loc);
  Text name;
  if (!constant_string(call->arguments[0], &name)) return NULL;
  for (unsigned i = 0; form == FORM_CPU_SUPPORTS && i < COUNT_OF(feature_names); i++)
    if (text_is(name, feature_names[i])) return test_feature(parser, i, loc);
  for (unsigned i = 0; form == FORM_CPU_IS && i < COUNT_OF(processors); i++)
    if (text_is(name, processors[i].name))
      return binary_operation(parser, EXPR_EQUAL,
                              table_word(parser, "__cpu_model", processors[i].word, loc),
                              int_constant(parser, processors[i].value, loc), loc);
  return invalid(parser, loc, "parameter to builtin not valid: %s", name.bytes);
}
