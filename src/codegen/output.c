#include "codegen/output.h"

#include <elf.h>

#include "dwarf/constants.h"

enum { LONGEST_STRING_LINE = 64, NUMBERS_PER_LINE = 8, SHORTEST_ZERO_RUN = 16 };

void output_begin(Output *output, const ObjMachine *machine, AsmSyntax syntax, Buffer *text,
                  Diagnostics *diag) {
  *output = (Output){.object = obj_new(machine, diag), .text = text, .asm_options.syntax = syntax};
  output->dwarf = dwarf_new(output->object);
}

void output_file_name(Output *output, const char *name) {
  if (!output->text) {
    obj_add_file_name(output->object, text_of(name));
    return;
  }
  buffer_string(output->text, "\t.file\t");
  buffer_quoted(output->text, text_of(name));
  buffer_byte(output->text, '\n');
}

bool output_finish(Output *output) {
  if (output->text) return !output->object->diag->error_count;
  if (output->assembler) asm_finish(output->assembler);
  dwarf_finish(output->dwarf);
  return obj_finish(output->object);
}

void output_free(Output *output) {
  if (output->assembler) asm_free(output->assembler);
  dwarf_free(output->dwarf);
  obj_free(output->object);
}

static void write_section_name(Buffer *text, Text name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-$";
  bool is_plain = name.length;
  for (size_t i = 0; i < name.length; i++)
    is_plain &= memchr(plain, name.bytes[i], sizeof plain - 1) != NULL;
  (is_plain ? buffer_text : buffer_quoted)(text, name);
}

static const char *section_type_name(uint32_t type) {
  switch (type) {
  case SHT_NOBITS:
    return "nobits";
  case SHT_NOTE:
    return "note";
  case SHT_INIT_ARRAY:
    return "init_array";
  case SHT_FINI_ARRAY:
    return "fini_array";
  case SHT_PREINIT_ARRAY:
    return "preinit_array";
  default:
    return "progbits";
  }
}

static void write_section(Buffer *text, const Object *object, const ObjSection *section) {
  static const struct {
    uint64_t flag;
    char letter;
  } letters[] = {{SHF_ALLOC, 'a'},   {SHF_WRITE, 'w'}, {SHF_EXECINSTR, 'x'}, {SHF_MERGE, 'M'},
                 {SHF_STRINGS, 'S'}, {SHF_TLS, 'T'},   {SHF_GNU_RETAIN, 'R'}};
  Text name = section->key.name;
  if (text_is(name, ".text") || text_is(name, ".data") || text_is(name, ".bss")) {
    buffer_format(text, "\t%.*s\n", TEXT_ARGS(name));
    return;
  }
  buffer_string(text, "\t.section\t");
  write_section_name(text, name);
  buffer_string(text, ",\"");
  for (size_t i = 0; i < COUNT_OF(letters); i++)
    if (section->flags & letters[i].flag) buffer_byte(text, letters[i].letter);
  buffer_format(text, "%s\",@%s", section->is_comdat ? "G" : "", section_type_name(section->type));
  if (section->flags & SHF_MERGE) buffer_format(text, ",%u", section->entry_size);
  if (section->is_comdat) buffer_format(text, ",%s,comdat", obj_name(object, section->key.group));
  buffer_byte(text, '\n');
}

void output_section(Output *output, ObjSection *section) {
  if (output->text && (!output->knows_section || section != output->object->current))
    write_section(output->text, output->object, section);
  output->knows_section = true;
  obj_switch(output->object, section);
}

void output_align(Output *output, unsigned alignment_log2, unsigned most) {
  if (!alignment_log2) return;
  if (!output->text)
    obj_align(output->object, 1U << alignment_log2, most);
  else if (most)
    buffer_format(output->text, "\t.p2align\t%u,,%u\n", alignment_log2, most);
  else
    buffer_format(output->text, "\t.balign\t%u\n", 1U << alignment_log2);
}

void output_label(Output *output, ObjSymbolId symbol) {
  if (!output->text) {
    obj_define(output->object, symbol);
    return;
  }
  obj_print_symbol(output->text, output->object, symbol);
  buffer_string(output->text, ":\n");
}

// Writes a directive up to its first operand, a symbol.
static void start_directive(const Output *output, const char *name, ObjSymbolId symbol) {
  buffer_format(output->text, "\t.%s\t", name);
  obj_print_symbol(output->text, output->object, symbol);
}

static void symbol_directive(const Output *output, const char *name, ObjSymbolId symbol) {
  start_directive(output, name, symbol);
  buffer_byte(output->text, '\n');
}

void output_binding(Output *output, ObjSymbolId symbol, ObjBinding binding) {
  obj_symbol(output->object, symbol)->binding = binding;
  if (output->text) symbol_directive(output, binding == OBJ_WEAK ? "weak" : "globl", symbol);
}

void output_type(Output *output, ObjSymbolId symbol, unsigned type) {
  obj_symbol(output->object, symbol)->type = type & 0xf;
  if (!output->text) return;
  start_directive(output, "type", symbol);
  const char *name = type == STT_FUNC ? "function" : "object";
  buffer_format(output->text, ", @%s\n", type == STT_GNU_IFUNC ? "gnu_indirect_function" : name);
}

void output_visibility(Output *output, ObjSymbolId symbol, Visibility visibility) {
  static const char *const names[] = {[VISIBILITY_INTERNAL] = "internal",
                                      [VISIBILITY_HIDDEN] = "hidden",
                                      [VISIBILITY_PROTECTED] = "protected"};
  if (visibility == VISIBILITY_DEFAULT) return;
  obj_symbol(output->object, symbol)->visibility = visibility & 3;
  if (output->text) symbol_directive(output, names[visibility], symbol);
}

void output_shared_definition(Output *output, Text section_name, ObjSymbolId symbol,
                              unsigned type) {
  ObjSection *section =
      obj_section_by_key(output->object, (ObjSectionKey){.name = section_name, .group = symbol});
  section->is_comdat = true;
  output_section(output, section);
  output_binding(output, symbol, OBJ_GLOBAL);
  output_visibility(output, symbol, VISIBILITY_HIDDEN);
  output_type(output, symbol, type);
}

void output_size(Output *output, ObjSymbolId symbol, uint64_t size) {
  if (!output->text) {
    obj_set_size(output->object, symbol, (ObjValue){.addend = (int64_t)size}, 0);
    return;
  }
  start_directive(output, "size", symbol);
  buffer_format(output->text, ", %ju\n", (uintmax_t)size);
}

void output_size_to_here(Output *output, ObjSymbolId symbol) {
  if (!output->text) {
    obj_set_size(output->object, symbol,
                 (ObjValue){.symbol = obj_here(output->object), .minus = symbol}, 0);
    return;
  }
  start_directive(output, "size", symbol);
  buffer_string(output->text, ", .-");
  obj_print_symbol(output->text, output->object, symbol);
  buffer_byte(output->text, '\n');
}

void output_common(Output *output, ObjSymbolId symbol, uint64_t size, uint32_t alignment) {
  if (!output->text) {
    obj_common(output->object, symbol, size, alignment);
    return;
  }
  start_directive(output, "comm", symbol);
  buffer_format(output->text, ", %ju, %u\n", (uintmax_t)size, alignment);
}

void output_alias(Output *output, ObjSymbolId symbol, ObjSymbolId target, bool is_weakref,
                  SourceLoc loc) {
  if (output->text) {
    start_directive(output, is_weakref ? "weakref" : "set", symbol);
    buffer_string(output->text, ", ");
    obj_print_symbol(output->text, output->object, target);
    buffer_byte(output->text, '\n');
  } else if (is_weakref) {
    obj_weakref(output->object, symbol, target, loc);
  } else {
    obj_equate(output->object, symbol, (ObjValue){.symbol = target}, loc);
  }
}

void output_version(Output *output, ObjSymbolId symbol, const char *name, SourceLoc loc) {
  if (!output->text) {
    obj_add_version(output->object,
                    (ObjVersion){.name = text_of(name), .symbol = symbol, .loc = loc});
    return;
  }
  start_directive(output, "symver", symbol);
  buffer_string(output->text, ", ");
  buffer_quoted(output->text, text_of(name));
  buffer_byte(output->text, '\n');
}

static const char *data_directive(unsigned size) {
  static const char *const names[] = {"\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"};
  return names[lowest_bit(size)];
}

// Each of these three writes one line, and returns how many bytes it stands for.
static uint64_t write_zero_run(Output *output, const uint8_t *bytes, uint64_t size, unsigned unit) {
  uint64_t run = 0;
  while (run < size && !bytes[run]) run++;
  if (run < SHORTEST_ZERO_RUN) return 0;
  output_zeros(output, run - run % unit);
  return run - run % unit;
}

static uint64_t write_string(Buffer *text, const uint8_t *bytes, uint64_t size) {
  size = MIN(size, LONGEST_STRING_LINE);
  const uint8_t *end = memchr(bytes, 0, size);
  uint64_t length = end ? (uint64_t)(end - bytes) : size;
  uint64_t printable = 0;
  for (uint64_t i = 0; i < length; i++)
    printable += (bytes[i] >= ' ' && bytes[i] <= '~') || bytes[i] == '\n';
  if (!length || printable * 4 < length * 3 || (length == 1 && !end)) return 0;
  buffer_string(text, end ? "\t.string\t" : "\t.ascii\t");
  buffer_quoted(text, (Text){(const char *)bytes, length});
  buffer_byte(text, '\n');
  return length + (end != NULL);
}

static uint64_t write_numbers(Buffer *text, const uint8_t *bytes, uint64_t size, unsigned unit) {
  if (size < unit) unit = 1;
  uint64_t count = MIN(size / unit, NUMBERS_PER_LINE);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t number = 0;
    memcpy(&number, bytes + i * unit, unit);
    buffer_string(text, i ? ", " : data_directive(unit));
    buffer_signed(text, unit == 1 ? (int64_t)number : sign_extend(number, unit * 8));
  }
  buffer_byte(text, '\n');
  return count * unit;
}

void output_bytes(Output *output, const uint8_t *bytes, uint64_t size, unsigned unit) {
  if (!output->text) {
    obj_bytes(output->object, bytes, size);
    return;
  }
  while (size) {
    uint64_t written = write_zero_run(output, bytes, size, unit);
    if (!written && unit == 1) written = write_string(output->text, bytes, size);
    if (!written) written = write_numbers(output->text, bytes, size, unit);
    bytes += written;
    size -= written;
  }
}

void output_zeros(Output *output, uint64_t size) {
  if (!size) return;
  if (output->text)
    buffer_format(output->text, "\t.zero\t%ju\n", (uintmax_t)size);
  else
    obj_zeros(output->object, size);
}

void output_value(Output *output, ObjValue value, unsigned size, SourceLoc loc) {
  if (!output->text) {
    obj_value(output->object, value, size, loc);
    return;
  }
  buffer_string(output->text, data_directive(size));
  obj_print_value(output->text, output->object, value);
  buffer_byte(output->text, '\n');
}

void output_leb128(Output *output, ObjValue value) {
  if (!output->text) {
    obj_leb128(output->object, value, false, 0);
    return;
  }
  buffer_string(output->text, "\t.uleb128\t");
  obj_print_value(output->text, output->object, value);
  buffer_byte(output->text, '\n');
}

void output_property(Output *output, uint32_t type, uint32_t bits) {
  uint32_t word = output->object->machine->address_size;
  uint32_t property_size = (uint32_t)align_up(3 * sizeof(uint32_t), word);
  const struct {
    Elf64_Nhdr header;
    char owner[4];
    uint32_t property[4];
  } note = {
      {sizeof note.owner, property_size, NT_GNU_PROPERTY_TYPE_0}, "GNU", {type, sizeof bits, bits}};
  ObjSection *section = obj_section(output->object, TEXT(".note.gnu.property"));
  section->flags |= SHF_ALLOC;
  output_section(output, section);
  output_align(output, lowest_bit(word), 0);
  output_bytes(output, (const uint8_t *)&note, sizeof note - sizeof note.property + property_size,
               4);
}

void output_unwind_for_debugger(Output *output) {
  if (output->text)
    buffer_string(output->text, "\t.cfi_sections\t.debug_frame\n");
  else
    cfi_choose_sections(output->dwarf, false, true);
}

void output_procedure_start(Output *output, SourceLoc loc) {
  if (output->text)
    buffer_string(output->text, "\t.cfi_startproc\n");
  else
    cfi_start(output->dwarf, loc);
}

static void write_unwind_pointer(Output *output, const char *name, unsigned encoding,
                                 ObjSymbolId symbol) {
  buffer_format(output->text, "\t.cfi_%s\t%#x, ", name, encoding);
  obj_print_symbol(output->text, output->object, symbol);
  buffer_byte(output->text, '\n');
}

void output_personality(Output *output, ObjSymbolId pointer, ObjSymbolId table) {
  enum { RELATIVE = DW_EH_PE_pcrel | DW_EH_PE_sdata4, INDIRECT = RELATIVE | DW_EH_PE_indirect };
  if (output->text) {
    write_unwind_pointer(output, "personality", INDIRECT, pointer);
    write_unwind_pointer(output, "lsda", RELATIVE, table);
    return;
  }
  CfiTraits *traits = cfi_traits(output->dwarf, 0);
  traits->common.personality = (ObjValue){.symbol = pointer};
  traits->common.personality_encoding = INDIRECT;
  traits->lsda = (ObjValue){.symbol = table};
  traits->common.lsda_encoding = RELATIVE;
}

void output_unwind(Output *output, CfiRecord record, SourceLoc loc) {
  if (output->text)
    cfi_print(output->text, record);
  else
    cfi_record(output->dwarf, record, loc);
}

void output_procedure_end(Output *output, SourceLoc loc) {
  if (output->text)
    buffer_string(output->text, "\t.cfi_endproc\n");
  else
    cfi_end(output->dwarf, loc);
}

void output_asm(Output *output, Text text, SourceLoc loc) {
  if (!text.length) return;
  if (output->text) {
    buffer_byte(output->text, '\t');
    buffer_text(output->text, text);
    buffer_byte(output->text, '\n');
    output->knows_section = false;
    return;
  }
  if (!output->assembler)
    output->assembler = asm_new(output->object, output->dwarf, &output->asm_options);
  asm_piece(output->assembler, text, loc);
}
