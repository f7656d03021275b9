// The directives that describe code to debuggers and unwinders: .file, .loc and .cfi_*. And the
// line table that -g makes for the assembly text itself.
#include "asm/directive.h"
#include "base/file.h"

enum { OMITTED_POINTER = 0xff };

static uint32_t read_unsigned(Assembler *as, const char *what) {
  return (uint32_t)asm_number_between(as, 0, UINT32_MAX, what);
}

// .file "NAME", or .file NUMBER ["DIRECTORY"] "NAME" [md5 VALUE]
void asm_do_file(Assembler *as, ASM_NO_ARGUMENT) {
  if (*as->at == '"') {
    obj_add_file_name(as->object, asm_string(as));
    return;
  }
  uint32_t number = read_unsigned(as, "a file's number");
  size_t first_length = asm_string(as).length;
  size_t directory_length = *as->at == '"' ? first_length : 0;
  if (*as->at == '"') asm_string_into(as, &as->scratch);
  LineFile file = {
      .directory = {as->scratch.bytes, directory_length},
      .name = {as->scratch.bytes + directory_length, as->scratch.length - directory_length}};
  if ((file.has_md5 = asm_accept_word(as, "md5"))) {
    unsigned __int128 sum = asm_wide_literal(as);
    for (size_t i = sizeof file.md5; i--; sum >>= 8) file.md5[i] = (uint8_t)sum;
  }
  line_define_file(as->dwarf, number, file, asm_loc(as, as->statement));
  as->describes_source = false; // a compiler wrote this text, and describes its own source
}

void asm_note_instruction_place(Assembler *as) {
  ObjSymbolId label = obj_here(as->object);
  if (as->has_pending_row) {
    line_add_row(as->dwarf, as->row, label);
    as->has_pending_row = false;
    as->has_rows = true;
  } else {
    VECTOR_PUSH(&as->places, (InstructionPlace){label, asm_loc(as, as->statement)});
  }
}

static void read_view(Assembler *as, LineRow *row) {
  if (obj_starts_name(*as->at)) {
    row->view = asm_symbol(as);
    return;
  }
  if (*as->at == '-') row->flags |= LINE_RESETS_VIEW;
  asm_number_between(as, 0, 0, "a view that is a number");
}

// .loc FILE LINE [COLUMN] OPTIONS. The row is for the next instruction, unless it has a view.
void asm_do_location(Assembler *as, ASM_NO_ARGUMENT) {
  if (as->has_pending_row) asm_note_instruction_place(as);
  const char *start = as->at;
  LineRow row = {.flags = as->row.flags & LINE_IS_STATEMENT};
  row.file = read_unsigned(as, "a file's number");
  if (!line_has_file(as->dwarf, row.file)) asm_fail(as, start, "no .file has this number");
  row.line = read_unsigned(as, "a line's number");
  if (is_digit(*as->at)) row.column = read_unsigned(as, "a column");
  bool has_view = false;
  while (!asm_at_end(as)) {
    if (asm_accept_word(as, "view")) {
      has_view = true;
      read_view(as, &row);
    } else if (asm_accept_word(as, "is_stmt")) {
      row.flags &= ~LINE_IS_STATEMENT;
      row.flags |= asm_number_between(as, 0, 1, "is_stmt") ? LINE_IS_STATEMENT : 0;
    } else if (asm_accept_word(as, "discriminator")) {
      row.discriminator = read_unsigned(as, "a discriminator");
    } else if (asm_accept_word(as, "prologue_end")) {
      row.flags |= LINE_PROLOGUE_END;
    } else if (asm_accept_word(as, "epilogue_begin")) {
      row.flags |= LINE_EPILOGUE_BEGIN;
    } else if (asm_accept_word(as, "basic_block")) {
      row.flags |= LINE_BASIC_BLOCK;
    } else if (asm_accept_word(as, "isa")) {
      asm_number_between(as, 0, 0, "isa");
    } else {
      asm_fail_expecting(as, "an option of .loc");
    }
  }
  as->row = row;
  as->has_pending_row = true;
  if (has_view) asm_note_instruction_place(as);
}

static const char *mapped_path(Assembler *as, const char *path) {
  return path_mapped(&as->arena, &as->options->prefix_maps, path);
}

static uint32_t file_number(Assembler *as, Map *numbers, const char *path) {
  void **slot = map_slot(numbers, text_of(path));
  if (!*slot) {
    *slot = (void *)(uintptr_t)numbers->count;
    line_define_file(as->dwarf, numbers->count, (LineFile){.name = text_of(mapped_path(as, path))},
                     0);
  }
  return (uint32_t)(uintptr_t)*slot;
}

static void add_source_rows(Assembler *as, const char *path, const char *directory) {
  if (dwarf_version(as->dwarf) >= 5)
    line_define_file(as->dwarf, 0,
                     (LineFile){.directory = text_of(directory), .name = text_of(path)}, 0);
  Map numbers = {0};
  for (uint32_t i = 0; i < as->places.count; i++) {
    SourcePosition position = source_position(as->map, as->places.items[i].loc);
    LineRow row = {.file = file_number(as, &numbers, position.path ? position.path : path),
                   .line = position.line,
                   .flags = LINE_IS_STATEMENT};
    line_add_row(as->dwarf, row, as->places.items[i].label);
  }
  map_free(&numbers);
}

void asm_describe_source(Assembler *as, const char *path) {
  bool adds_rows = as->describes_source && as->places.count;
  if (!adds_rows && !as->has_rows) return;
  if (obj_section(as->object, TEXT(".debug_info"))->bytes.length) return;
  const char *directory = working_directory(&as->arena, &as->options->prefix_maps);
  path = mapped_path(as, path);
  if (adds_rows) add_source_rows(as, path, directory);
  dwarf_describe_assembly(as->dwarf, path, directory);
}

static SourceLoc statement_loc(const Assembler *as) { return asm_loc(as, as->statement); }

// Where a register must come, its name needs no "%".
static uint32_t read_register(Assembler *as) {
  const char *start = as->at;
  if (is_digit(*start)) return read_unsigned(as, "a register's number");
  uintptr_t reg = as->machine->accept_register(as, true);
  if (!reg) return read_unsigned(as, "a register's number");
  int number = as->machine->dwarf_register(reg);
  if (number < 0) asm_fail(as, start, "unwind tables have no number for this register");
  return (uint32_t)number;
}

static CfiTraits *open_traits(Assembler *as) {
  CfiTraits *traits = cfi_traits(as->dwarf, statement_loc(as));
  if (!traits) asm_skip_statement(as);
  return traits;
}

void asm_do_cfi_start(Assembler *as, ASM_NO_ARGUMENT) {
  cfi_start(as->dwarf, statement_loc(as));
  CfiTraits *traits = asm_accept_word(as, "simple") ? open_traits(as) : NULL;
  if (traits) traits->common.is_simple = true;
}

void asm_do_cfi_end(Assembler *as, ASM_NO_ARGUMENT) { cfi_end(as->dwarf, statement_loc(as)); }

void asm_do_cfi_record(Assembler *as, int operation) {
  const CfiSyntax *syntax = &cfi_syntax[operation];
  do {
    CfiRecord record = {.operation = (CfiOperation)operation};
    if (syntax->has_register) record.reg = read_register(as);
    if (syntax->has_register && syntax->has_offset) asm_expect(as, ',');
    if (syntax->has_offset)
      record.offset = operation == CFI_REGISTER ? read_register(as) : asm_number(as);
    cfi_record(as->dwarf, record, statement_loc(as));
  } while ((operation == CFI_RESTORE || operation == CFI_UNDEFINED) && asm_accept(as, ','));
}

void asm_do_cfi_escape(Assembler *as, ASM_NO_ARGUMENT) {
  do {
    char byte = (char)asm_number(as);
    cfi_escape(as->dwarf, (Text){&byte, 1}, statement_loc(as));
  } while (asm_accept(as, ','));
}

void asm_do_cfi_sections(Assembler *as, ASM_NO_ARGUMENT) {
  bool eh_frame = false;
  bool debug_frame = false;
  for (bool has_more = !asm_at_end(as); has_more; has_more = asm_accept(as, ',')) {
    if (asm_accept_word(as, ".eh_frame")) {
      eh_frame = true;
    } else if (asm_accept_word(as, ".debug_frame")) {
      debug_frame = true;
    } else {
      asm_fail_expecting(as, ".eh_frame or .debug_frame");
    }
  }
  cfi_choose_sections(as->dwarf, eh_frame, debug_frame);
}

// .cfi_personality ENCODING, ADDRESS, and the same for .cfi_lsda
void asm_do_cfi_pointer(Assembler *as, int is_lsda) {
  const char *start = as->at;
  int64_t encoding = asm_number(as);
  if (!cfi_is_known_encoding(encoding)) asm_fail(as, start, "unsupported encoding of a pointer");
  ObjValue value = {0};
  if (encoding != OMITTED_POINTER) {
    asm_expect(as, ',');
    value = asm_expression(as);
  }
  CfiTraits *traits = open_traits(as);
  if (!traits) return;
  *(is_lsda ? &traits->lsda : &traits->common.personality) = value;
  *(is_lsda ? &traits->common.lsda_encoding : &traits->common.personality_encoding) =
      (uint8_t)encoding;
}

void asm_do_cfi_return_column(Assembler *as, ASM_NO_ARGUMENT) {
  const char *start = as->at;
  uint32_t reg = read_register(as);
  if (reg > UINT8_MAX) asm_fail(as, start, "the return column must be below 256");
  CfiTraits *traits = open_traits(as);
  if (traits) traits->common.return_register = reg;
}

void asm_do_cfi_b_key(Assembler *as, ASM_NO_ARGUMENT) {
  CfiTraits *traits = open_traits(as);
  if (traits) traits->common.has_b_key = true;
}

void asm_do_cfi_signal_frame(Assembler *as, ASM_NO_ARGUMENT) {
  CfiTraits *traits = open_traits(as);
  if (traits) traits->common.is_signal_frame = true;
}
