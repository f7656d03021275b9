// Emitting variables, strings and the constants that code reads from memory.
#include <elf.h>

#include "codegen/emitter.h"

static const char *named_section(const Global *global) {
  return global->extras ? global->extras->section : NULL;
}

// The loader has to write addresses, unless they are known at link time.
static bool is_ever_written(const Emitter *emitter, const Global *global) {
  return !global->is_read_only ||
         (global->image.address_count && emitter->options->position != POSITION_FIXED);
}

// A section's flags must suit all of its variables before the first is emitted.
void prepare_named_sections(Emitter *emitter, const GlobalList *globals) {
  for (uint32_t i = 0; i < globals->count; i++) {
    const Global *global = globals->items[i];
    if (!named_section(global) || global->kind == GLOBAL_FUNCTION ||
        global->definition != DEFINITION_HERE)
      continue;
    ObjSection *section = obj_section(emitter->output.object, text_of(named_section(global)));
    section->flags |= SHF_ALLOC | (is_ever_written(emitter, global) ? SHF_WRITE : 0) |
                      (global->kind == GLOBAL_THREAD_VARIABLE ? SHF_TLS : 0) |
                      (global->is_retained ? SHF_GNU_RETAIN : 0);
  }
}

static bool is_all_zeros(const DataImage *image) {
  if (image->address_count) return false;
  for (uint64_t i = 0; i < image->length; i++)
    if (image->bytes[i]) return false;
  return true;
}

// The linker merges equal strings, which it finds by their one NUL.
static bool is_mergeable(const Emitter *emitter, const Global *global) {
  return emitter->options->level != LEVEL_O0 && global->character_size == 1 &&
         !global->alignment_log2 && global->image.length &&
         strnlen((const char *)global->image.bytes, global->image.length) + 1 == global->size;
}

static const char *usual_section(const Emitter *emitter, const Global *global) {
  if (global->kind == GLOBAL_THREAD_VARIABLE)
    return is_all_zeros(&global->image) ? ".tbss" : ".tdata";
  if (!global->is_read_only || global->is_volatile)
    return is_all_zeros(&global->image) ? ".bss" : ".data";
  return is_ever_written(emitter, global) ? ".data.rel.ro" : ".rodata";
}

static ObjSection *choose_section(Emitter *emitter, const Global *global) {
  Object *object = emitter->output.object;
  if (named_section(global)) return obj_section(object, text_of(named_section(global)));
  if (global->kind == GLOBAL_STRING) {
    if (!emitter->string_section) emitter->string_section = obj_section(object, TEXT(".rodata"));
    return is_mergeable(emitter, global) ? obj_section(object, TEXT(".rodata.str1.1"))
                                         : emitter->string_section;
  }
  bool is_own = emitter->options->data_sections || global->is_retained;
  ObjSection *section = section_for(emitter, usual_section(emitter, global), global, is_own);
  if (global->is_retained) section->flags |= SHF_GNU_RETAIN;
  return section;
}

// Only a guess at the elements' size, to make the text easier to read.
static unsigned likely_unit(const Global *global) {
  if (global->kind == GLOBAL_STRING) return global->character_size;
  unsigned alignment = 1U << MIN(global->alignment_log2, 4);
  return MIN(alignment == 16 ? 4 : alignment, 1U << lowest_bit(global->size | 8));
}

// An image may stop within a number, whose other bytes are zero. Returns where this one ends.
static uint64_t emit_last_bytes(Output *output, const Global *global, uint64_t start) {
  const DataImage *image = &global->image;
  unsigned unit = likely_unit(global);
  uint64_t last_start = MAX(start, (image->length - 1) / unit * unit);
  uint64_t end = MIN(last_start + unit, global->size);
  uint8_t last[sizeof(uint64_t)] = {0};
  if (end <= image->length) last_start = end = image->length;
  output_bytes(output, image->bytes + start, last_start - start, unit);
  memcpy(last, image->bytes + last_start, image->length - last_start);
  output_bytes(output, last, end - last_start, unit);
  return end;
}

static void emit_image(Emitter *emitter, const Global *global) {
  Output *output = &emitter->output;
  const DataImage *image = &global->image;
  uint64_t done = 0;
  for (uint32_t i = 0; i < image->address_count; i++) {
    const DataAddress *address = &image->addresses[i];
    output_bytes(output, image->bytes + done, address->offset - done, likely_unit(global));
    ObjValue value = {.addend = address->addend, .symbol = use_global(emitter, address->target)};
    if (address->minus) value.minus = use_global(emitter, address->minus);
    output_value(output, value, address->size, global->loc);
    done = address->offset + address->size;
  }
  if (done < image->length) done = emit_last_bytes(output, global, done);
  output_zeros(output, global->size - done);
}

// Code reaches data by 32-bit distances.
static bool fits_in_reach(Emitter *emitter, const Global *global) {
  bool had_room = emitter->data_size <= INT32_MAX;
  emitter->data_size += MIN(global->size, UINT32_MAX);
  if (had_room && emitter->data_size > INT32_MAX)
    diag_error(emitter->diag, global->loc,
               "with '%.*s', static data is larger than the limit of 2 GB",
               TEXT_ARGS(global->name));
  return emitter->data_size <= INT32_MAX;
}

void emit_data(Emitter *emitter, Global *global) {
  Output *output = &emitter->output;
  if (!fits_in_reach(emitter, global)) return;
  if (global->definition == DEFINITION_COMMON) {
    output_common(output, symbol_of(emitter, global), global->size, 1U << global->alignment_log2);
    return;
  }
  ObjSection *section = choose_section(emitter, global);
  output_section(output, section);
  output_align(output, global->alignment_log2, 0);
  ObjSymbolId symbol = declare_definition(
      emitter, global, global->kind == GLOBAL_THREAD_VARIABLE ? STT_TLS : STT_OBJECT);
  if (!symbol) return;
  if (global->linkage != LINKAGE_PRIVATE) output_size(output, symbol, global->size);
  output_label(output, symbol);
  if (section->type != SHT_NOBITS)
    emit_image(emitter, global);
  else if (is_all_zeros(&global->image))
    output_zeros(output, global->size);
  else
    diag_error(emitter->diag, global->loc, "only zero initializers are allowed in section '%.*s'",
               TEXT_ARGS(section->key.name));
}

ObjSymbolId pool_symbol(Emitter *emitter, Text bytes) {
  PoolConstant *constant = map_get(&emitter->constant_by_bytes, bytes);
  if (constant) return constant->symbol;
  constant = ARENA_NEW(&emitter->arena, PoolConstant);
  constant->bytes = (Text){arena_copy(&emitter->arena, bytes.bytes, bytes.length), bytes.length};
  constant->symbol = obj_new_label(emitter->output.object);
  map_put(&emitter->constant_by_bytes, constant->bytes, constant);
  VECTOR_PUSH(&emitter->constants, constant);
  return constant->symbol;
}

// Each size has a section in which the linker merges equal constants.
void emit_pool(Emitter *emitter) {
  static const char *const sections[] = {".rodata",      ".rodata",       ".rodata.cst4",
                                         ".rodata.cst8", ".rodata.cst16", ".rodata.cst32"};
  Output *output = &emitter->output;
  for (unsigned size_log2 = 0; size_log2 < COUNT_OF(sections); size_log2++) {
    bool is_first = true;
    for (uint32_t i = 0; i < emitter->constants.count; i++) {
      const PoolConstant *constant = emitter->constants.items[i];
      if (constant->bytes.length != 1U << size_log2) continue;
      if (is_first) {
        output_section(output, obj_section(output->object, text_of(sections[size_log2])));
        output_align(output, size_log2, 0);
      }
      is_first = false;
      output_label(output, constant->symbol);
      output_bytes(output, (const uint8_t *)constant->bytes.bytes, constant->bytes.length, 4);
    }
  }
}
