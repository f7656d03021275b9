// What -flto keeps of a unit for the link.
#include "base/file.h"
#include "driver/whole_program.h"
#include "lto/section.h"

// The optimiser cannot see such a use, and might rename the symbol, drop it or move the code away.
static bool has_assembly_that_names_symbols(const Object *object) {
  for (ObjSymbolId id = 1; id < object->symbols.count; id++) {
    const ObjSymbol *symbol = obj_symbol(object, id);
    if (symbol->is_mentioned && symbol->name) return true;
  }
  return false;
}

// Paths and messages have no bearing on the code, and would make the object differ between builds.
static bool shapes_code(const char *word) {
  static const char unneeded[] =
      "-fprofile-use* -fprofile-dir* -fopt-info* -fprint-ir* -fdiagnos* "
      "-flto* -ffile-prefix* -fdebug-* -fmacro-* -fmessage-* -frandom-seed* ";
  return text_is_among(text_of(word), "-O* -f* -m* -g* -std=* -ansi") &&
         !text_is_among(text_of(word), unneeded);
}

static void list_options(const Options *options, Buffer *out) {
  buffer_format(out, "--target=%s%c", options->code.target->triple, 0);
  for (uint32_t i = 0; i < options->words.count; i++)
    if (shapes_code(options->words.items[i]))
      buffer_format(out, "%s%c", options->words.items[i], 0);
}

static bool preprocess_again(const Options *options, Input input, Buffer *out) {
  PpOptions plain = options->pp;
  plain.lists_headers = plain.shows_search_path = plain.logs_macros = false;
  plain.omits_line_markers = plain.keeps_comments = plain.keeps_includes = false;
  plain.macro_dump = DUMP_NO_MACROS;
  plain.marker_maps = options->assembler.prefix_maps;
  SourceMap *map = source_map_new();
  Diagnostics diag = {0};
  diag_configure(&diag, &(DiagOptions){.warnings.is_silent = true}, map);
  Preprocessor *pp = pp_new(&plain, &options->code, map, &diag);
  if (pp_open(pp, input.text,
              input.kind == INPUT_PREPROCESSED ? PP_INPUT_PREPROCESSED : PP_INPUT_C))
    pp_print(pp, out);
  bool has_succeeded = !diag.error_count;
  pp_free(pp);
  diag_free(&diag);
  source_map_free(map);
  return has_succeeded;
}

bool store_unit(Object *object, const Options *options, Input input, Text profile) {
  FileIdentity identity;
  bool can_be_read_again = strcmp(input.text, "-") != 0 && file_identify(input.text, &identity);
  if (!can_be_read_again || has_assembly_that_names_symbols(object)) return false;
  Buffer source = {0};
  Buffer words = {0};
  bool is_whole = preprocess_again(options, input, &source);
  list_options(options, &words);
  const char *directory = options->writes_debug_information
                              ? working_directory(&object->arena, &options->assembler.prefix_maps)
                              : "";
  if (is_whole)
    lto_store(object, &(StoredUnit){text_of(directory), buffer_contents(&words), profile,
                                    buffer_contents(&source)});
  buffer_free(&source);
  buffer_free(&words);
  return is_whole;
}
