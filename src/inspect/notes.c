#include "inspect/notes.h"

#include <stdlib.h>

#include "base/search.h"
#include "codegen/debug.h"
#include "mc/function.h"

static NotedSlot note_slot(Arena *arena, const McFunction *function, McSlotId id) {
  const McSlot *slot = &function->slots.items[id];
  uint64_t rounding;
  int64_t highest = slot_distance(function, id, &rounding);
  int64_t lowest = slot->offset - function->frame_register_depth;
  NotedSlot noted = {NOTED_TEMPORARY, NULL, lowest, slot->size + (uint64_t)(highest - lowest)};
  const char *name =
      id < function->source->slots.count ? function->source->slots.items[id].name : NULL;
  if (slot->kind == MC_SLOT_SPILL) {
    noted.kind = NOTED_SPILL;
  } else if (slot->kind == MC_SLOT_GUARD) {
    noted.kind = NOTED_CANARY;
  } else if (name) {
    noted.kind = NOTED_VARIABLE;
    noted.name = arena_copy_string(arena, name);
  }
  return noted;
}

static void note_address(CompilerNotes *notes, const McFunction *function, const McInst *inst,
                         McValue value, const char *name) {
  NotedAddress noted = {name, ir_source_loc(function->source, inst->loc), .addend = value.addend};
  for (unsigned i = 0; i < inst->operand_count; i++)
    noted.is_access |= inst->operands[i].kind == MC_MEMORY && inst->operands[i].size;
  if (value.referent == MC_GLOBAL) {
    const Global *global = function->source->globals.items[value.id].ref.global;
    if (!global) return;
    noted.symbol = arena_string(&notes->arena, global->name.bytes, global->name.length);
  } else if (value.referent == MC_SLOT) {
    uint64_t rounding;
    noted.start = slot_distance(function, value.id, &rounding);
    noted.size = function->slots.items[value.id].size;
    if (rounding || !note_slot(&notes->arena, function, value.id).name) return;
  } else {
    return;
  }
  VECTOR_PUSH_IN(&notes->arena, &notes->addresses, noted);
}

static void note_addresses(CompilerNotes *notes, const McFunction *function, const char *name) {
  MC_FOR_EACH_BLOCK (block, function) {
    for (const McInst *inst = mc_block(function, block)->first; inst; inst = inst->next) {
      if (inst->opcode == MC_UNWIND || inst->opcode == MC_ASM) continue;
      note_address(notes, function, inst, inst->displacement, name);
      note_address(notes, function, inst, inst->immediate, name);
    }
  }
}

void notes_see_function(void *context, const McFunction *function) {
  CompilerNotes *notes = context;
  Arena *arena = &notes->arena;
  NotedSlots *slots = ARENA_NEW(arena, NotedSlots);
  for (McSlotId id = 0; id < function->slots.count; id++) {
    const McSlot *slot = &function->slots.items[id];
    if (!slot->size || slot->kind == MC_SLOT_INCOMING || slot->kind == MC_SLOT_DYNAMIC) continue;
    VECTOR_PUSH_IN(arena, slots, note_slot(arena, function, id));
  }
  if (function->outgoing_size) {
    VECTOR_PUSH_IN(arena, slots, (NotedSlot){NOTED_ARGUMENTS, .size = function->outgoing_size});
  }
  Text name = function->source->home.global->name;
  name.bytes = arena_string(arena, name.bytes, name.length);
  map_put(&notes->frames, name, slots);
  if (notes->wants_addresses) note_addresses(notes, function, name.bytes);
}

// The message is "optimized: TEXT" or "missed: TEXT", and may end by naming a host.
static Remark note_remark(Arena *arena, const char *message, SourcePosition position) {
  static const char before_host[] = " (in code inlined into '";
  char *text = arena_copy_string(arena, strchr(message, ' ') + 1);
  position.path = arena_copy_string(arena, position.path);
  Remark remark = {position, text_starts_with(text_of(message), "optimized"), .text = text};
  char *ending = strstr(text, before_host);
  if (ending) {
    const char *host = ending + strlen(before_host);
    remark.host = arena_string(arena, host, strcspn(host, "'"));
    *ending = '\0';
  }
  const char *quote = remark.text[0] == '\'' ? strstr(remark.text, "' ") : NULL;
  if (quote)
    remark.subject = arena_string(arena, remark.text + 1, (size_t)(quote - remark.text) - 1);
  const char *colon = strstr(remark.text, ": ");
  remark.reason = colon ? colon + 2 : quote ? quote + 2 : remark.text;
  return remark;
}

static void keep_remark(CompilerNotes *notes, Remark remark) {
  VECTOR_PUSH_IN(&notes->arena, &notes->remarks, remark);
  if (!remark.host) return;
  Remarks **hosted = (Remarks **)map_slot(&notes->inlined_remarks, text_of(remark.host));
  if (!*hosted) *hosted = ARENA_NEW(&notes->arena, Remarks);
  VECTOR_PUSH_IN(&notes->arena, *hosted, remark);
}

static uint64_t line_of_remark(const void *remark) {
  return ((const Remark *)remark)->position.line;
}

static uint64_t line_of_address(const void *address) {
  return ((const NotedAddress *)address)->line;
}

void notes_see_diagnostics(void *context, Diagnostics *diag, SourceMap *map) {
  CompilerNotes *notes = context;
  uint32_t kept_count = 0;
  for (uint32_t i = 0; i < diag->records.count; i++) {
    Diagnostic record = diag->records.items[i];
    if (record.severity != SEVERITY_REMARK) {
      diag->records.items[kept_count++] = record;
      continue;
    }
    SourcePosition position = source_position(map, record.loc);
    if (position.path) keep_remark(notes, note_remark(&notes->arena, record.message, position));
    heap_free(record.message);
  }
  diag->records.count = kept_count;
  SORT_BY(&notes->remarks, line_of_remark);
  for (uint32_t i = 0; i < notes->addresses.count; i++) {
    NotedAddress *address = &notes->addresses.items[i];
    address->line = source_position(map, address->loc).line;
  }
  SORT_BY(&notes->addresses, line_of_address);
}

uint32_t notes_first_remark(const CompilerNotes *notes, uint32_t line) {
  return COUNT_BELOW(&notes->remarks, line_of_remark, line);
}

uint32_t notes_first_address(const CompilerNotes *notes, uint32_t line) {
  return COUNT_BELOW(&notes->addresses, line_of_address, line);
}

void notes_free(CompilerNotes *notes) {
  map_free(&notes->frames);
  map_free(&notes->inlined_remarks);
  arena_free(&notes->arena);
}
