// The processor for the page: its registers and their roles, and where the run keeps what no
// listing can say.
#include "debugger/locate.h"
#include "page/page.h"

const char *register_kind_name(const RegisterInfo *info) {
  static const char *const kinds[REGISTER_CONTROL + 1] = {[REGISTER_GENERAL] = "general",
                                                          [REGISTER_COUNTER] = "counter",
                                                          [REGISTER_FLAGS] = "flags",
                                                          [REGISTER_VECTOR] = "vector",
                                                          [REGISTER_X87] = "x87"};
  return strcmp(info->name, "ftag") == 0 ? "tags" : kinds[info->kind];
}

static void write_registers(Json *json, const Cpu *cpu, const Processor *processor) {
  json_open_array(json, "registers");
  for (const RegisterInfo *info = cpu->registers; info < cpu->registers + cpu->register_count;
       info++) {
    if (!register_kind_name(info)) continue;
    json_open_object(json, NULL);
    json_string(json, "name", info->name);
    json_string(json, "kind", register_kind_name(info));
    json_unsigned(json, "lane", info->offset / LANE);
    json_unsigned(json, "lanes", (info->size + LANE - 1) / LANE);
    json_signed(json, "dwarf", info->dwarf_number);
    json_bool(json, "isKept", processor->callee_saved & followed_bit(info->dwarf_number));
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_roles(Json *json, const Cpu *cpu) {
  enum { FLAG_COUNT = 32 };
  json_string(json, "counter", cpu->registers[cpu->counter].name);
  json_string(json, "stackPointer", cpu->registers[cpu->stack_pointer].name);
  json_string(json, "framePointer", cpu->registers[cpu->frame_pointer].name);
  json_string(json, "result", cpu->registers[cpu->result].name);
  json_open_array(json, "arguments");
  for (int i = 0; i < cpu->integer_argument_count; i++)
    json_string(json, NULL, cpu->registers[cpu->integer_arguments[i]].name);
  json_close_array(json);
  json_open_array(json, "flagNames");
  for (int i = 0; i < FLAG_COUNT; i++) json_string(json, NULL, cpu->flag_names[i]);
  json_close_array(json);
}

void page_write_machine(Page *page) {
  Json *json = &page->json;
  const Cpu *cpu = recording_cpu(page->run.recording);
  const Processor *processor = page->run.program->processor;
  json_open_object(json, "machine");
  json_string(json, "name", processor->name);
  json_string(json, "model", cpu->model);
  json_unsigned(json, "word", processor->word);
  json_unsigned(json, "redZone", processor->red_zone);
  json_unsigned(json, "pushedByCall", processor->pushed_by_call);
  write_registers(json, cpu, processor);
  write_roles(json, cpu);
  json_close_object(json);
}

uint64_t running_address(Debuggee *debuggee, Cursor *cursor, const Item *item, Arena *arena) {
  if (item->symbol->type != STT_TLS) return item->range.start + debuggee->bias;
  Inquiry inquiry = inquiry_at(debuggee, cursor, arena);
  return locate_thread_local(&inquiry, 0, item->symbol->value);
}
