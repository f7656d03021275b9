// Rules for the printf family: with no use for the count, a format that converts nothing, or just
// one string or character, needs no formatting.
#include "opt/analysis/bytes.h"
#include "opt/simplify/library.h"
#include "opt/simplify/simplifier.h"
#include "opt/unit.h"

typedef struct {
  char name[16];
  bool has_stream;
  uint8_t format_index;
  bool takes_list; // a va_list, in place of the arguments
} Printer;

static const Printer printers[] = {
    {"printf", false, 0, false},       {"fprintf", true, 1, false},
    {"vprintf", false, 0, true},       {"vfprintf", true, 1, true},
    {"__printf_chk", false, 1, false}, {"__fprintf_chk", true, 2, false},
    {"__vprintf_chk", false, 1, true}, {"__vfprintf_chk", true, 2, true}};

// `stream` is 0 for standard output.
static void put(Simplifier *simplifier, const char *plain, const char *to_stream, IrValue what,
                IrValue stream) {
  call_library(simplifier->pass, &simplifier->builder, stream ? to_stream : plain, MT_I32,
               (IrValue[]){what, stream}, stream ? 2 : 1);
}

// puts ends the line itself, so it is given a copy of the text without that.
static bool put_line(Simplifier *simplifier, Text text) {
  Pass *pass = simplifier->pass;
  if (pass->stage != STAGE_EARLY || !text_ends_with(text, "\n")) return false;
  const uint8_t *line = (const uint8_t *)arena_string(pass->lasting, text.bytes, text.length - 1);
  put(simplifier, "puts", NULL,
      new_constant_data(pass, (DataImage){.bytes = line, .length = text.length}, 1), 0);
  return true;
}

static bool put_string(Simplifier *simplifier, IrValue string, IrValue stream) {
  Text text;
  bool is_known = constant_string_at(simplifier->pass, string, &text);
  if (is_known && text.length == 1)
    put(simplifier, "putchar", "fputc", constant(simplifier, MT_I32, (uint8_t)text.bytes[0]),
        stream);
  if (is_known && text.length <= 1) return true;
  if (!stream) return is_known && put_line(simplifier, text);
  put(simplifier, NULL, "fputs", string, stream);
  return true;
}

static bool print_plainly(Simplifier *simplifier, const IrInst *call, const Printer *printer) {
  const IrFunction *function = simplifier->function;
  uint32_t count = call->c - 1;
  Text format;
  if (count <= printer->format_index) return false;
  IrValue stream = printer->has_stream ? call_argument(function, call, 0) : 0;
  IrValue format_address = call_argument(function, call, printer->format_index);
  if (!constant_string_at(simplifier->pass, format_address, &format)) return false;
  if (!memchr(format.bytes, '%', format.length))
    return put_string(simplifier, format_address, stream);
  if (printer->takes_list || count != printer->format_index + 2U) return false;
  IrValue only = call_argument(function, call, count - 1);
  bool is_pointer = type_of(simplifier, only) == type_of(simplifier, format_address);
  if (text_is(format, "%s") && is_pointer) return put_string(simplifier, only, stream);
  if (text_is(format, "%c") && type_of(simplifier, only) == MT_I32)
    put(simplifier, "putchar", "fputc", only, stream);
  else if (text_is(format, "%s\n") && is_pointer && !stream)
    put(simplifier, "puts", NULL, only, 0);
  else
    return false;
  return true;
}

bool simplify_output(Simplifier *simplifier, IrValue call) {
  IrFunction *function = simplifier->function;
  IrInst inst = inst_of(simplifier, call);
  const Global *callee = called_global(function, &inst);
  if (!callee || !(call_signature(function, &inst)->attributes & IR_LIBRARY) ||
      op_of(simplifier, inst.next) == IR_RESULT || !may_add_library_calls(simplifier->pass))
    return false;
  for (size_t i = 0; i < COUNT_OF(printers); i++) {
    if (!text_is(callee->name, printers[i].name) || !print_plainly(simplifier, &inst, &printers[i]))
      continue;
    REMARK_DONE(simplifier->pass, inst.loc, "'%s' folded: there is nothing to format",
                printers[i].name);
    ir_remove(function, call);
    return true;
  }
  return false;
}
