// `vitro trace --asm`: loose instructions on a machine that has nothing else.
#include <errno.h>
#include <stdlib.h>

#include "asm/asm.h"
#include "elf/write.h"
#include "view/run_open.h"
#include "view/table.h"
#include "view/trace.h"

enum { CODE_ADDRESS = 0x400000 };

// Leaves the object file in `file`. Its messages are printed at once, while there is a source map.
static bool assemble(const ViewRequest *request, const Target *target, const char *text,
                     Buffer *file) {
  SourceMap *map = source_map_new();
  Diagnostics diag = {0};
  Buffer padded = {0};
  buffer_format(&padded, "%s\n", text);
  AsmSource source = {"--asm", buffer_contents(&padded)};
  buffer_fill(&padded, 0, FILE_PADDING);
  source.text.bytes = padded.bytes;
  Object *object = asm_assemble(&(AsmOptions){.target = target, .syntax = request->syntax}, &source,
                                1, map, &diag);
  if (object) elf_append_object(file, object);
  diag_print(&diag, map);
  obj_free(object);
  diag_free(&diag);
  source_map_free(map);
  buffer_free(&padded);
  return file->length;
}

static ViewStatus start_machine(ViewRequest *request, const Binary *object, uint64_t step_limit,
                                Run *run) {
  const BinarySection *code = binary_section_named(object, ".text");
  if (!code || !code->bytes.length)
    return view_fail(request, VIEW_FAILED, "--asm has no instruction");
  if (code->relocations.count) {
    const BinarySymbol *symbol = code->relocations.items[0].symbol;
    return view_fail(request, VIEW_FAILED,
                     "the address of '%s' needs the linker, which --asm does not run",
                     symbol ? symbol->name : "a number");
  }
  run->recording = recording_start_blank(cpu_for(object->header.e_machine), code->bytes,
                                         CODE_ADDRESS, step_limit);
  return VIEW_DONE;
}

// Returns where it ends, or NULL.
static const char *read_number(const char *text, uint64_t *number) {
  char *end;
  errno = 0;
  *number = strtoull(text, &end, 0);
  return end == text || errno ? NULL : end;
}

typedef struct {
  int reg; // or NO_REGISTER for a word of memory
  uint64_t address;
  uint64_t value;
} Setting;

static bool read_setting(const Cpu *cpu, const char *text, Setting *setting) {
  const char *equals = strchr(text, '=');
  const char *end = equals ? read_number(equals + 1, &setting->value) : NULL;
  if (!end || *end) return false;
  setting->reg = NO_REGISTER;
  if (*text == '*') return read_number(text + 1, &setting->address) == equals;
  text += *text == '%' || *text == '$';
  setting->reg = cpu_register_named(cpu, (Text){text, (size_t)(equals - text)});
  return setting->reg != NO_REGISTER;
}

static ViewStatus apply_setting(ViewRequest *request, Cursor *cursor, const char *text) {
  const Cpu *cpu = recording_cpu(cursor_recording(cursor));
  Setting setting;
  if (!read_setting(cpu, text, &setting)) {
    return view_fail(request, VIEW_BAD_USAGE,
                     "--set takes a whole register or *ADDRESS, '=' and a number, not '%s'", text);
  }
  const uint64_t bytes[MAX_REGISTER_SIZE / sizeof(uint64_t)] = {setting.value};
  const char *obstacle = setting.reg == NO_REGISTER
                             ? cursor_set_memory(cursor, setting.address,
                                                 (Text){(const char *)bytes, cpu->address_size})
                             : cursor_set_register(cursor, setting.reg, bytes);
  return obstacle ? view_fail(request, VIEW_BAD_USAGE, "--set %s: %s", text, obstacle) : VIEW_DONE;
}

ViewStatus open_blank_run(ViewRequest *request, const char *text, StringVector settings,
                          uint64_t step_limit, Run *run) {
  Buffer file = {0};
  const Target *target = target_of_program(request->build.invoked_as);
  for (uint32_t i = 0; i < request->build.words.count; i++) {
    const char *word = request->build.words.items[i];
    target = strcmp(word, "-m32") == 0 ? &target_i386
             : text_starts_with(text_of(word), "--target=")
                 ? target_named(text_of(strchr(word, '=') + 1))
                 : NULL;
    if (!target)
      return view_fail(
          request, VIEW_BAD_USAGE,
          "--asm takes no inputs, and of the compiler's options only a target, so not '%s'", word);
  }
  if (!assemble(request, target, text, &file)) return VIEW_FAILED;
  Binary object;
  binary_open(&object, buffer_contents(&file));
  ViewStatus status = start_machine(request, &object, step_limit, run);
  binary_close(&object);
  buffer_free(&file);
  if (status != VIEW_DONE) return status;
  run->syntax = request->syntax;
  view_watch_progress(run->recording);
  Cursor *cursor = cursor_new(run->recording);
  for (uint32_t i = 0; i < settings.count && status == VIEW_DONE; i++)
    status = apply_setting(request, cursor, settings.items[i]);
  cursor_free(cursor);
  return status;
}

static void add_final_value(const Trace *trace, const char **line, const char *name,
                            uint64_t value) {
  Arena *arena = trace->request->arena;
  if (trace->json) json_string(trace->json, name, address_text(arena, value));
  *line =
      joined(arena, *line, ", ", arena_format(arena, "%s = %s", name, address_text(arena, value)));
}

void trace_blank_state(Trace *trace, StringVector settings) {
  Cursor *cursor = trace->cursor;
  const Cpu *cpu = recording_cpu(trace->run->recording);
  cursor_go_to(cursor, 0);
  Registers first = *cursor_registers(cursor);
  cursor_go_to(cursor, END_OF_TIME);
  if (trace->json) json_open_object(trace->json, "final");
  const char *line = NULL;
  for (int i = 0; i < cpu->register_count; i++) {
    uint64_t value = cursor_register(cursor, i);
    bool has_changed = value != register_value(cpu, &first, i);
    bool was_set = value && i != cpu->stack_pointer;
    if (cpu->registers[i].kind == REGISTER_GENERAL && (has_changed || was_set))
      add_final_value(trace, &line, cpu->registers[i].name, value);
  }
  for (uint32_t i = 0; i < settings.count; i++) {
    Setting setting;
    uint64_t value = 0;
    if (!read_setting(cpu, settings.items[i], &setting) || setting.reg != NO_REGISTER) continue;
    cursor_read(cursor, setting.address, &value, cpu->address_size);
    add_final_value(trace, &line,
                    arena_format(trace->request->arena, "[%s]",
                                 address_text(trace->request->arena, setting.address)),
                    value);
  }
  if (trace->json) {
    json_close_object(trace->json);
  } else if (line) {
    print_prose(trace->request->out, "in the end: %s", line);
  }
}
