// Emitting one function: its values get the object's symbols, and its instructions go out in order.
#include <elf.h>

#include "base/activity.h"
#include "codegen/emitter.h"

enum { FUNCTION_ALIGNMENT_LOG2 = 4, JUMP_TABLE_ENTRY_SIZE = 4 };

typedef struct {
  Emitter *emitter;
  McFunction *function;
  ObjSymbolId *block_symbols;
  ObjSymbolId *global_symbols;
  PointWriter *points; // NULL without debug information
} Emission;

static ObjSymbolId block_symbol(const Emission *emission, McBlockId block) {
  ObjSymbolId *symbol = &emission->block_symbols[block];
  if (!*symbol) *symbol = obj_new_label(emission->emitter->output.object);
  return *symbol;
}

static ObjSymbolId global_symbol(const Emission *emission, uint32_t index) {
  ObjSymbolId *symbol = &emission->global_symbols[index];
  if (*symbol) return *symbol;
  const IrGlobal *global = &emission->function->source->globals.items[index];
  *symbol = global->ref.global
                ? use_global(emission->emitter, global->ref.global)
                : obj_named(emission->emitter->output.object, text_of(global->support_name));
  return *symbol;
}

static ObjSymbolId pool_entry_symbol(const Emission *emission, uint32_t index) {
  McPoolEntry *entry = &emission->function->pool.items[index];
  if (entry->bytes)
    return pool_symbol(emission->emitter, (Text){(const char *)entry->bytes, entry->size});
  if (!entry->table_symbol) entry->table_symbol = obj_new_label(emission->emitter->output.object);
  return entry->table_symbol;
}

static inline void resolve(const Emission *emission, McValue *value) {
  if (value->referent <= MC_SYMBOL) return;
  if (value->referent == MC_SLOT) {
    *value = (McValue){.addend = value->addend + emission->function->slots.items[value->id].offset};
    return;
  }
  if (value->referent == MC_BLOCK)
    value->id = block_symbol(emission, value->id);
  else
    value->id =
        (value->referent == MC_GLOBAL ? global_symbol : pool_entry_symbol)(emission, value->id);
  value->referent = MC_SYMBOL;
}

static void emit_asm(const Emission *emission, const McBlock *block, const McInst *inst) {
  Emitter *emitter = emission->emitter;
  const McFunction *function = emission->function;
  const McAsm *statement = &function->asms.items[inst->immediate.addend];
  SourceLoc loc = ir_source_loc(function->source, inst->loc);
  if (statement->source->is_basic) {
    output_asm(&emitter->output, statement->source->text, loc);
    return;
  }
  for (uint32_t i = 0; i < statement->source->operand_count; i++)
    resolve(emission, &statement->operands[i].value);
  uint32_t label_count = inst->traits & MC_BRANCH ? block->targets.count - 1 : 0;
  ObjSymbolId *labels = ARENA_ARRAY(function->arena, ObjSymbolId, label_count);
  for (uint32_t i = 0; i < label_count; i++)
    labels[i] = block_symbol(emission, block->targets.items[1 + i]);
  AsmInstance instance = {function, statement, inst, labels, label_count, ++emitter->asm_count};
  emitter->scratch.length = 0;
  const char *fault = emitter->backend->expand_asm(&emitter->scratch, &emitter->output, &instance);
  if (fault)
    diag_error(emitter->diag, loc, "invalid 'asm': %s", fault);
  else
    output_asm(&emitter->output, buffer_contents(&emitter->scratch), loc);
}

static void emit_unwind(const Emission *emission, const McInst *inst) {
  static const CfiOperation operations[] = {[UNWIND_FRAME_AT] = CFI_DEF_CFA,
                                            [UNWIND_FRAME_MOVED] = CFI_DEF_CFA_OFFSET,
                                            [UNWIND_SAVED] = CFI_OFFSET,
                                            [UNWIND_RESTORED] = CFI_RESTORE,
                                            [UNWIND_SIGNATURE_FLIPPED] = CFI_NEGATE_RA_STATE};
  Emitter *emitter = emission->emitter;
  CfiRecord record = {operations[inst->immediate.id],
                      (uint32_t)emitter->backend->dwarf_register(inst->index),
                      inst->immediate.addend};
  output_unwind(&emitter->output, record, emission->function->source->loc);
}

static void emit_block(const Emission *emission, McBlockId id) {
  enum { LONGEST_LOOP_PADDING = 31 };
  Emitter *emitter = emission->emitter;
  Output *output = &emitter->output;
  McBlock *block = mc_block(emission->function, id);
  if (block->alignment_log2)
    output_align(output, block->alignment_log2,
                 MIN((1U << block->alignment_log2) - 1, LONGEST_LOOP_PADDING));
  if (block->is_target) output_label(output, block_symbol(emission, id));
  if (block->label) output_label(output, symbol_of(emitter, block->label));
  block->label = NULL;
  for (McInst *inst = block->first; inst; inst = inst->next) {
    if (UNLIKELY(emission->points) && inst->opcode != MC_MARK && inst->opcode != MC_UNWIND)
      note_point(emitter, emission->points, inst);
    if (LIKELY(inst->opcode < MC_FIRST_PSEUDO || inst->opcode >= MC_FIRST_TARGET_PSEUDO)) {
      resolve(emission, &inst->displacement);
      resolve(emission, &inst->immediate);
      emitter->backend->write_instruction(output, inst);
    } else if (inst->opcode == MC_UNWIND) {
      emit_unwind(emission, inst);
    } else if (inst->opcode == MC_ASM) {
      emit_asm(emission, block, inst);
    }
  }
}

// A label that nothing can reach still has an address.
static void emit_unreached_labels(const Emission *emission) {
  for (McBlockId id = 0; id < emission->function->blocks.count; id++) {
    const Global *label = mc_block(emission->function, id)->label;
    if (label) output_label(&emission->emitter->output, symbol_of(emission->emitter, label));
  }
}

static void emit_jump_tables(const Emission *emission) {
  Emitter *emitter = emission->emitter;
  Output *output = &emitter->output;
  const McFunction *function = emission->function;
  for (uint32_t i = 0; i < function->pool.count; i++) {
    const McPoolEntry *entry = &function->pool.items[i];
    if (!entry->table_symbol) continue;
    output_section(output, section_for(emitter, ".rodata", function->source->home.global,
                                       emitter->options->function_sections));
    output_align(output, lowest_bit(JUMP_TABLE_ENTRY_SIZE), 0);
    output_label(output, entry->table_symbol);
    const IndexVector *targets = &mc_block(function, entry->table_of)->targets;
    for (uint32_t j = 0; j < targets->count; j++) {
      ObjValue distance = {.symbol = block_symbol(emission, targets->items[j]),
                           .minus = entry->table_symbol};
      output_value(output, distance, JUMP_TABLE_ENTRY_SIZE, function->source->loc);
    }
  }
}

static ObjSection *choose_section(Emitter *emitter, const FunctionHome *home) {
  bool is_own = emitter->options->function_sections || home->is_retained;
  if (!home->section && !is_own) return emitter->text_section;
  ObjSection *section =
      section_for(emitter, home->section ? home->section : ".text", home->global, !home->section);
  section->flags |= SHF_ALLOC | SHF_EXECINSTR | (home->is_retained ? SHF_GNU_RETAIN : 0);
  return section;
}

// Data that was emitted first may have named a label, and assembly can define anything.
static bool defines_only_new_symbols(Emitter *emitter, const McFunction *function) {
  for (McBlockId id = 0; id < function->blocks.count; id++) {
    const Global *label = mc_block(function, id)->label;
    if (label && state_of(emitter, label)->symbol) return false;
  }
  return !function->asms.count;
}

void emit_function(Emitter *emitter, McFunction *function) {
  const IrFunction *source = function->source;
  Output *output = &emitter->output;
  Emission emission = {emitter, function,
                       ARENA_ARRAY(function->arena, ObjSymbolId, function->blocks.count),
                       ARENA_ARRAY(function->arena, ObjSymbolId, source->globals.count), NULL};
  bool is_tuned = emitter->options->level >= LEVEL_O2 &&
                  !(source->signature.attributes & (IR_COLD | IR_NEVER_RAN));
  output_section(output, choose_section(emitter, &source->home));
  output_align(output, MAX(source->home.alignment_log2, is_tuned ? FUNCTION_ALIGNMENT_LOG2 : 0), 0);
  ObjSymbolId symbol = declare_definition(emitter, source->home.global, STT_FUNC);
  if (!symbol) return;
  Activity outer = activity_begin("emitting", source->home.global->name);
  output_label(output, symbol);
  ObjMark start = obj_mark(output->object);
  bool can_settle = defines_only_new_symbols(emitter, function);
  PointWriter points;
  if (emitter->options->describes) {
    points = start_points(emitter, function);
    emission.points = &points;
  }
  if (notes_unwinding(emitter->options)) output_procedure_start(output, source->loc);
  ExceptionTable exceptions =
      function->landings.count ? announce_exception_table(emitter) : (ExceptionTable){0};
  MC_FOR_EACH_BLOCK (id, function) emit_block(&emission, id);
  emit_unreached_labels(&emission);
  if (notes_unwinding(emitter->options)) output_procedure_end(output, source->loc);
  if (emission.points) finish_points(emitter, &points, symbol, emission.global_symbols);
  output_size_to_here(output, symbol);
  if (can_settle) obj_settle_jumps(output->object, start);
  emit_jump_tables(&emission);
  if (function->landings.count)
    emit_exception_table(emitter, exceptions, function, emission.block_symbols);
  activity_end(outer);
}
