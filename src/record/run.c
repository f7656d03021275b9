// Joins a recording to the symbols, line tables and sources of the files that it ran.
#include "record/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "record/model.h"

struct RunModule {
  BuiltFile file;
  Program program;
  bool is_sound;
};

// ---- Opening

static RunModule *open_module(Run *run, uint32_t index, BuiltFile file, Diagnostics *diag) {
  while (run->modules.count <= index) VECTOR_PUSH_IN(&run->arena, &run->modules, NULL);
  RunModule *module = run->modules.items[index] = ARENA_NEW(&run->arena, RunModule);
  module->file = file;
  module->is_sound = program_open(&module->program, &module->file, diag);
  return module;
}

Program *run_module_program(Run *run, uint32_t index) {
  RunModule *module = index < run->modules.count ? run->modules.items[index] : NULL;
  if (!module) {
    const Module *recorded = recording_module(run->recording, index);
    Diagnostics ignored = {0};
    module = open_module(run, index, (BuiltFile){recorded->name, recorded->bytes, .notes = NULL},
                         &ignored);
    diag_free(&ignored);
    module->is_sound &=
        module->program.binary.header.e_machine == recording_cpu(run->recording)->machine;
  }
  return module->is_sound ? &module->program : NULL;
}

// Without symbols, all of the executable's code counts.
static void list_own_code(Run *run, RecordOptions *options) {
  VECTOR(AddressRange) ranges = {0};
  const Program *program = run->program;
  for (const Item *item = program->items.items; item < program->items.items + program->items.count;
       item++) {
    if (!item->is_function || !item->is_own) continue;
    VECTOR_PUSH_IN(&run->arena, &ranges, item->range);
    VECTOR_PUSH_IN(&run->arena, &ranges, item->cold);
  }
  const BinarySection *text = binary_section_named(&program->binary, ".text");
  if (!ranges.count && text) {
    VECTOR_PUSH_IN(
        &run->arena, &ranges,
        (AddressRange){text->header.sh_addr, text->header.sh_addr + text->header.sh_size});
  }
  options->own_code = ranges.items;
  options->own_code_count = ranges.count;
}

// x86's sticky flags come from the host's processor, and nothing would show that they are missing.
static bool can_have_floating_flags(const Binary *binary, Diagnostics *diag) {
#ifdef __x86_64__
  bool has_flags = true;
#else
  bool has_flags = binary->header.e_machine == EM_AARCH64;
#endif
  const BinarySymbols *symbols =
      binary->dynamic_symbols.count ? &binary->dynamic_symbols : &binary->symbols;
  for (uint32_t i = 0; !has_flags && i < symbols->count; i++) {
    const char *name = symbols->items[i].name;
    if (strcmp(name, "fetestexcept") != 0 && strcmp(name, "fegetexceptflag") != 0) continue;
    diag_error(diag, 0, "an x86 program that calls %s can be recorded only on an x86-64 host",
               name);
    return false;
  }
  return true;
}

static Recording *start_recording(const Run *run, const RecordOptions *options, Diagnostics *diag) {
  Buffer error = {0};
  Recording *recording = recording_start(options, &error);
  if (!recording)
    diag_error(diag, 0, "cannot run %s: %s", run->build.linked.name, buffer_terminated(&error));
  buffer_free(&error);
  return recording;
}

bool run_start(Run *run, RecordOptions *options, Diagnostics *diag) {
  RunModule *module = open_module(run, 0, run->build.linked, diag);
  if (!module->is_sound) return false;
  run->program = &module->program;
  options->executable = module->file.bytes;
  list_own_code(run, options);
  if (!can_have_floating_flags(&run->program->binary, diag)) return false;
  run->options = *options;
  if (options->path) run->options.path = arena_format(&run->arena, "%s", options->path);
  run->recording = start_recording(run, options, diag);
  if (run->recording) run->bias = recording_module(run->recording, 0)->bias;
  return run->recording;
}

static void close_modules(Run *run, uint32_t first) {
  while (run->modules.count > first) {
    RunModule *module = VECTOR_POP(&run->modules);
    if (module) program_close(&module->program);
  }
  map_free(&run->sites);
  run->sites = (Map){0};
}

bool run_restart(Run *run, const StringVector *arguments, int input, Diagnostics *diag) {
  RecordOptions options = run->options;
  if (input >= 0) options.streams[0] = input;
  if (arguments) {
    options.arguments = (StringVector){0};
    VECTOR_PUSH_IN(&run->arena, &options.arguments, run->options.arguments.items[0]);
    for (uint32_t i = 0; i < arguments->count; i++)
      VECTOR_PUSH_IN(&run->arena, &options.arguments, arguments->items[i]);
  }
  Recording *fresh = start_recording(run, &options, diag);
  if (!fresh) return false;
  recording_set_progress(fresh, run->recording->progress, run->recording->progress_context);
  close_modules(run, 1);
  recording_free(run->recording);
  run->recording = fresh;
  run->options.arguments = options.arguments;
  return true;
}

bool run_load(Run *run, const char *name, Text bytes, Diagnostics *diag) {
  Buffer error = {0};
  run->recording = recording_load(bytes, &error);
  run->was_loaded = true;
  if (!run->recording) diag_error(diag, 0, "%s: %s", name, buffer_terminated(&error));
  buffer_free(&error);
  if (!run->recording || recording_module_count(run->recording) == 0) return run->recording;
  run->program = run_module_program(run, 0);
  run->bias = recording_module(run->recording, 0)->bias;
  if (!run->program) diag_error(diag, 0, "%s: the program in the recording is damaged", name);
  return run->program;
}

void run_close(Run *run) {
  close_modules(run, 0);
  if (run->disassembler) disassembler_free(run->disassembler);
  recording_free(run->recording);
  build_free(&run->build);
  arena_free(&run->arena);
}

// ---- Names and lines

// A library has several names for one function, such as printf and _IO_printf.
static const char *plainest_name(const Program *program, const Item *item) {
  const char *best = item->name;
  const Item *alias = item;
  while (alias > program->items.items && alias[-1].range.start == item->range.start) alias--;
  for (; !item->is_own || !item->type; alias++) {
    if (alias == program->items.items + program->items.count ||
        alias->range.start != item->range.start)
      break;
    if (strspn(alias->name, "_") < strspn(best, "_")) best = alias->name;
  }
  return best;
}

static void describe(Site *site, uint64_t linked) {
  site->item = program_item_at(site->program, linked);
  if (site->item) {
    site->name = plainest_name(site->program, site->item);
    site->offset = linked - site->item->range.start;
    if (site->item->is_function)
      site->position = program_position_at(site->program, site->item, linked);
    return;
  }
  const BinarySection *section = program_section_at(site->program, linked);
  const BinarySymbols *stubs = &site->program->binary.stubs;
  for (const BinarySymbol *stub = stubs->items; stub < stubs->items + stubs->count; stub++) {
    if (stub->section != section || stub->value > linked) continue;
    if (site->name && linked - stub->value > site->offset) continue;
    site->name = stub->name;
    site->offset = linked - stub->value;
  }
}

const Site *run_site(Run *run, Time time, uint64_t address) {
  static const Site nowhere;
  int index = recording_module_at(run->recording, address, time);
  if (index < 0) return &nowhere;
  const uint64_t key[] = {(uint64_t)index, address};
  Site *site = map_get(&run->sites, (Text){(const char *)key, sizeof key});
  if (site) return site;
  site = ARENA_NEW(&run->arena, Site);
  map_put(&run->sites, (Text){arena_copy(&run->arena, key, sizeof key), sizeof key}, site);
  site->module = recording_module(run->recording, (uint32_t)index);
  site->program = run_module_program(run, (uint32_t)index);
  if (site->program) describe(site, address - site->module->bias);
  return site;
}

const char *run_address_name(Run *run, Time time, uint64_t address, Arena *arena) {
  const Site *site = run_site(run, time, address);
  return site->name && site->offset ? arena_format(arena, "%s+%" PRIu64, site->name, site->offset)
                                    : site->name;
}

// ---- Sources

static Text find_source(Run *run, const Program *program, const Item *function, const char *path) {
  if (!path) return (Text){0};
  Text text = recording_attachment(run->recording, path);
  if (text.bytes || run->was_loaded) return text;
  const char *directory = function->directory ? function->directory : program->directory;
  const char *whole =
      directory && *path != '/' ? arena_format(&run->arena, "%s/%s", directory, path) : path;
  FileIdentity identity;
  FileContents contents;
  if (!file_identify(whole, &identity) || !file_read(whole, &contents)) return text;
  recording_attach(run->recording, path, contents.text);
  file_release(&contents);
  return recording_attachment(run->recording, path);
}

Text run_source(Run *run, const Site *site) {
  return find_source(run, site->program, site->item, site->position.path);
}

bool run_save(Run *run, const char *path) {
  Program *program = run->program;
  for (uint32_t i = 0; program && i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    if (!item->is_function || !item->is_own) continue;
    find_source(run, program, item, program_position_at(program, item, item->range.start).path);
  }
  return recording_save(run->recording, path);
}

// ---- Instructions

static void replace(Buffer *text, size_t start, size_t end, const char *replacement) {
  size_t length = strlen(replacement);
  size_t rest = text->length - end;
  buffer_reserve(text, length);
  memmove(text->bytes + start + length, text->bytes + end, rest);
  memcpy(text->bytes + start, replacement, length);
  text->length = start + length + rest;
}

// Finds "-0x8" in "-0x8(%rbp)" or in "[rbp-0x8]", with its sign if it has one.
static bool find_displacement(Buffer *text, const DecodedMemory *memory, size_t *start,
                              size_t *end) {
  if (!memory->is_present || !memory->base) return false;
  const char *whole = buffer_terminated(text);
  const char *stop = strpbrk(whole, "(]");
  const char *first = stop;
  while (first && first > whole && strchr("0123456789abcdef", first[-1])) first--;
  if (!first || first < whole + strlen(" 0x") || strncmp(first - 2, "0x", 2) != 0) return false;
  first -= strlen("0x");
  *start = (size_t)(first - whole) - (first[-1] == '-' || first[-1] == '+');
  *end = (size_t)(stop - whole);
  return true;
}

static void abbreviate(Buffer *text, const Decoded *decoded, const char *name, Arena *arena) {
  size_t start;
  size_t end;
  const char *comment = strstr(buffer_terminated(text), "//");
  if (comment) text->length = (size_t)(comment - text->bytes);
  for (size_t i = 0; i < text->length; i++) {
    if (text->bytes[i] == '\t') text->bytes[i] = ' ';
  }
  if (text_starts_with(buffer_contents(text), "adrp")) name = NULL; // it means only the page
  if (decoded->has_target) text->length = MIN(text->length, decoded->address_at);
  if (decoded->has_reference) text->length = strcspn(buffer_terminated(text), "#");
  if (decoded->has_target)
    buffer_string(text, name ? name : arena_format(arena, "0x%" PRIx64, decoded->address));
  if (find_displacement(text, &decoded->memory, &start, &end)) {
    const char *sign = text->bytes[end] == ']' ? "+" : "";
    int64_t number = decoded->memory.displacement;
    if (decoded->has_reference && name) {
      replace(text, start, end, arena_format(arena, "%s%s", sign, name));
    } else if (!decoded->has_reference && llabs(number) <= UINT16_MAX) {
      replace(text, start, end, arena_format(arena, "%s%" PRId64, number < 0 ? "" : sign, number));
    }
  }
  size_t kept = 0;
  for (size_t i = 0; i < text->length; i++) {
    bool is_spare = text->bytes[i] == ' ' && (i + 1 == text->length || text->bytes[i + 1] == ' ');
    if (!is_spare) text->bytes[kept++] = text->bytes[i];
  }
  text->length = kept;
}

void run_set_syntax(Run *run, AsmSyntax syntax) {
  if (run->disassembler) disassembler_free(run->disassembler);
  run->disassembler = NULL;
  run->syntax = syntax;
}

const char *run_instruction_text(Run *run, const Cursor *cursor, uint64_t address,
                                 Spelling spelling, Decoded *decoded, Arena *arena) {
  char code[16];
  size_t size = cursor_read(cursor, address, code, sizeof code);
  if (size == 0) return NULL;
  if (!run->disassembler)
    run->disassembler = disassembler_new(recording_cpu(run->recording)->machine, run->syntax);
  Buffer text = {0};
  *decoded = disassemble(run->disassembler, (Text){code, size}, address, &text);
  bool has_address = decoded->has_target || decoded->has_reference;
  const char *name =
      has_address ? run_address_name(run, cursor_time(cursor), decoded->address, arena) : NULL;
  if (spelling == SPELT_BRIEFLY) {
    abbreviate(&text, decoded, name, arena);
  } else if (has_address) {
    const char *place = name ? arena_format(arena, "0x%" PRIx64 " <%s>", decoded->address, name)
                             : arena_format(arena, "0x%" PRIx64, decoded->address);
    disassemble_insert_address(&text, 0, decoded, text_of(place));
  }
  const char *result = arena_string(arena, text.bytes, text.length);
  buffer_free(&text);
  return result;
}
