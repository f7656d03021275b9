// The variables of a frame: their places, the registers that they arrive in, and the reasons.
#include "inspect/frame.h"

#include "base/search.h"

// ---- Places

static bool is_same_place(const Place *a, const Place *b) {
  return a->kind == b->kind && a->reg == b->reg && a->number == b->number &&
         a->piece_offset == b->piece_offset && a->piece_size == b->piece_size;
}

static bool is_relative(const Place *place) {
  return place->kind == PLACE_MEMORY || place->kind == PLACE_INDIRECT ||
         place->kind == PLACE_ADDRESS;
}

static Place rebased(const Code *code, Place place) {
  StackState state = {code->body_depth, code->frame_depth, code->is_unbounded};
  const Instruction *first = place.is_lasting ? NULL : code_around(code, place.range.start);
  if (first) state = first->is_reached ? first->before : (StackState){.is_adrift = true};
  if (is_relative(&place) && code_rebase(code, state, place.reg, &place.number)) {
    place.reg = CFA_REGISTER;
  }
  if (place.range.start <= code->function->range.start &&
      place.range.end >= code->function->range.end) {
    place.is_lasting = true;
  }
  return place;
}

// Ranges that touch are joined. Their pieces alternate, so the one before may be a few back.
static void add_place(const Code *code, Places *places, Place place, Arena *arena) {
  enum { MOST_PIECES = 8 };
  for (uint32_t back = 1; back <= MIN(places->count, MOST_PIECES); back++) {
    Place *earlier = &places->items[places->count - back];
    if (is_same_place(earlier, &place) && earlier->range.end == place.range.start) {
      earlier->range.end = place.range.end;
      *earlier = rebased(code, *earlier);
      return;
    }
  }
  VECTOR_PUSH_IN(arena, places, place);
}

static uint64_t piece_key(const void *place) { return ((const Place *)place)->piece_offset; }

// Whether it has one place, whose ranges leave out no more than prologues and epilogues.
static bool stays_put(const Code *code, const Places *places) {
  for (uint32_t i = 0; i < places->count; i++) {
    if (!is_same_place(&places->items[i], places->items)) return false;
  }
  uint32_t next = 0;
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    if (instruction->part != PART_BODY || !instruction->is_reached) continue;
    while (next < places->count && places->items[next].range.end <= instruction->address) next++;
    if (next == places->count || !range_holds(places->items[next].range, instruction->address))
      return false;
  }
  return true;
}

// ---- Arrivals

// Where a value was on entry: in a register, or with CFA_REGISTER in the caller's frame.
typedef struct {
  int reg;
  int64_t offset;
} Origin;

typedef struct {
  int64_t offset;
  Origin origin;
} Arrival;

typedef VECTOR(Arrival) Arrivals;

// Where a register's value was on entry.
static Origin origin_in(const Origin *origins, int reg) {
  return followed_bit(reg) ? origins[followed_index(reg)] : (Origin){NO_REGISTER, 0};
}

static void follow_move(const Code *code, const Instruction *instruction, Origin *origins,
                        Arrivals *arrivals, Arena *arena) {
  const Effect *effect = &instruction->effect;
  int64_t offset;
  bool is_in_frame = code_frame_offset(code, instruction, &offset) && !effect->access.is_indexed;
  bool is_argument = is_in_frame && offset >= 0 && effect->copies_from == MEMORY_OPERAND;
  Origin moved[] = {origin_in(origins, effect->copies_from), origin_in(origins, effect->paired)};
  const int8_t destinations[] = {effect->copies_to, effect->paired};
  for (uint64_t rest = effect->written; rest; rest &= rest - 1)
    origins[lowest_bit(rest)].reg = NO_REGISTER;
  for (int i = 0; i <= (effect->paired >= 0); i++, offset += effect->access.size / 2) {
    if (effect->copies_from == MEMORY_OPERAND)
      moved[i] = (Origin){is_argument ? CFA_REGISTER : NO_REGISTER, offset};
    if (effect->copies_to >= 0) {
      origins[followed_index(destinations[i])] = moved[i];
    } else if (is_in_frame && moved[i].reg != NO_REGISTER && effect->copies_to == MEMORY_OPERAND) {
      VECTOR_PUSH_IN(arena, arrivals, (Arrival){offset, moved[i]});
    }
  }
}

// Follows the arguments through the first moves, to where they are stored.
static Arrivals find_arrivals(const Code *code, Arena *arena) {
  Arrivals arrivals = {0};
  Origin origins[FOLLOWED_REGISTERS];
  for (int reg = 0; followed_bit(reg); reg++) {
    bool is_argument = code->program->processor->argument_registers & followed_bit(reg);
    origins[followed_index(reg)] = (Origin){is_argument ? reg : NO_REGISTER, 0};
  }
  for (uint32_t i = code->entry; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    DecodedKind kind = instruction->effect.kind;
    if (kind != DECODED_OTHER && kind != DECODED_BRANCH && !instruction->finds_itself) break;
    follow_move(code, instruction, origins, &arrivals, arena);
  }
  return arrivals;
}

static void add_arrival(FrameVariable *variable, int reg, uint64_t *taken) {
  if (*taken & followed_bit(reg) || variable->arrival_count == MOST_ARRIVALS) return;
  *taken |= followed_bit(reg);
  variable->arrives_in[variable->arrival_count++] = reg;
}

static void note_stores(FrameVariable *variable, int64_t start, const Arrivals *arrivals,
                        uint64_t *taken) {
  for (uint32_t i = 0; i < arrivals->count; i++) {
    const Arrival *arrival = &arrivals->items[i];
    if ((uint64_t)(arrival->offset - start) >= variable->source->type->size) continue;
    if (arrival->origin.reg != CFA_REGISTER) {
      add_arrival(variable, arrival->origin.reg, taken);
    } else if (arrival->offset == start && !variable->arrives_on_stack) {
      variable->arrives_on_stack = true;
      variable->arrives_at = arrival->origin.offset;
    }
  }
}

// The prologue moves no argument, so a range may as well start just after it.
static bool holds_on_entry(const Code *code, AddressRange range) {
  for (uint32_t i = code->entry; i < code->instructions.count; i++) {
    if (range_holds(range, code->instructions.items[i].address)) return true;
    if (code->instructions.items[i].part != PART_PROLOGUE) break;
  }
  return false;
}

// A register brings only one parameter, whatever else is copied from it later.
static void note_arrivals(const Frame *frame, FrameVariable *variable, const Arrivals *arrivals,
                          uint64_t *taken) {
  uint64_t argument_registers = frame->program->processor->argument_registers;
  for (uint32_t i = 0; i < variable->places.count; i++) {
    const Place *place = &variable->places.items[i];
    if (!place->is_lasting && !holds_on_entry(&frame->code, place->range)) continue;
    bool is_in_frame = place->kind == PLACE_MEMORY && place->reg == CFA_REGISTER;
    if (is_in_frame && place->number < 0) {
      note_stores(variable, place->number, arrivals, taken);
    } else if (is_in_frame && !place->piece_offset) {
      variable->arrives_on_stack = true;
      variable->arrives_at = place->number;
    } else if (place->kind == PLACE_REGISTER && argument_registers & followed_bit(place->reg)) {
      add_arrival(variable, place->reg, taken);
    }
  }
}

static int result_register(const Frame *frame) {
  const Processor *processor = frame->program->processor;
  if (!item_keeps_convention(frame->function)) return NO_REGISTER;
  const DataType *type = data_type_plain(frame->function->type);
  switch (type->kind) {
  case DATA_FLOATING:
    if (type->name && strcmp(type->name, "long double") == 0) return processor->long_double_result;
    return type->size <= sizeof(double) ? processor->floating_result : NO_REGISTER;
  case DATA_SIGNED:
  case DATA_UNSIGNED:
  case DATA_CHARACTER:
  case DATA_ENUM:
  case DATA_POINTER:
    return type->size <= processor->word ? processor->integer_result : NO_REGISTER;
  default:
    return NO_REGISTER;
  }
}

// ---- Reasons

static bool is_same_file(const Frame *frame, const char *a, const char *b) {
  const char *directory = frame->function->directory;
  return a && b && strcmp(path_within(directory, a), path_within(directory, b)) == 0;
}

static bool lives_in_memory(const FrameVariable *variable) {
  const Place *first = variable->places.items;
  return variable->places.count && first->kind == PLACE_MEMORY && first->is_lasting;
}

// Each copy that inlining makes has remarks of its own, so the one that fits this copy is wanted.
static const Remark *find_reason(const Frame *frame, const FrameVariable *variable) {
  const CompilerNotes *notes = frame->function->notes;
  SourcePosition declared = variable->source->declared;
  for (uint32_t i = notes ? notes_first_remark(notes, declared.line) : 0;
       notes && i < notes->remarks.count; i++) {
    const Remark *remark = &notes->remarks.items[i];
    if (remark->position.line != declared.line) break;
    if (remark->subject && strcmp(remark->subject, variable->source->name) == 0 &&
        (!declared.column || remark->position.column == declared.column) &&
        remark->is_done != lives_in_memory(variable) &&
        (!remark->host || strcmp(remark->host, frame->function->symbol->name) == 0) &&
        is_same_file(frame, remark->position.path, declared.path)) {
      return remark;
    }
  }
  return NULL;
}

static bool is_about_variable(const Remark *remark) {
  return remark->subject && !strstr(remark->text, "inlined") && !strstr(remark->text, "folded");
}

static void add_remark(Frame *frame, FrameRemark remark, Arena *arena) {
  for (uint32_t i = frame->remarks.count; i-- > 0;) {
    const FrameRemark *earlier = &frame->remarks.items[i];
    if (earlier->position.line != remark.position.line) break;
    if (strcmp(earlier->text, remark.text) == 0) return;
  }
  VECTOR_PUSH_IN(arena, &frame->remarks, remark);
}

static void list_remarks(Frame *frame, const FunctionScope *scope, Arena *arena) {
  const CompilerNotes *notes = frame->function->notes;
  SourcePosition declared = frame->function->declared;
  for (uint32_t i = 0; !notes && i < scope->inlined_calls.count; i++) {
    const InlinedCall *call = &scope->inlined_calls.items[i];
    const char *text = arena_format(arena, "'%s' inlined", call->callee);
    add_remark(frame, (FrameRemark){call->position, text}, arena);
  }
  if (!notes || !notes->remarks.count || !declared.path) return;
  uint32_t last_line = program_last_line_of(frame->program, declared);
  for (uint32_t i = notes_first_remark(notes, declared.line); i < notes->remarks.count; i++) {
    const Remark *remark = &notes->remarks.items[i];
    if (remark->position.line > last_line) break;
    if (remark->host || is_about_variable(remark) ||
        !is_same_file(frame, remark->position.path, declared.path))
      continue;
    SourcePosition position = {declared.path, remark->position.line, remark->position.column};
    add_remark(frame, (FrameRemark){position, remark->text}, arena);
  }
  const Remarks *hosted = map_get(&notes->inlined_remarks, text_of(frame->function->symbol->name));
  for (uint32_t i = 0; hosted && i < hosted->count; i++) {
    SourcePosition position = hosted->items[i].position;
    position.path = path_within(frame->function->directory, position.path);
    const char *text = arena_format(arena, "once inlined: %s", hosted->items[i].text);
    if (!is_about_variable(&hosted->items[i]))
      add_remark(frame, (FrameRemark){position, text}, arena);
  }
}

// Compilers that record their options leave -O0 out.
static const char *level_of(const char *producer, Arena *arena) {
  if (!producer) return NULL;
  const char *level = strstr(producer, " -") ? "-O0" : NULL;
  for (const char *at = producer; (at = strstr(at, " -O")); at++) {
    level = arena_string(arena, at + 1, strcspn(at + 1, " "));
  }
  return level;
}

// ---- The whole

static void list_variables(Frame *frame, const FunctionScope *scope, Arena *arena) {
  Arrivals arrivals = find_arrivals(&frame->code, arena);
  uint64_t taken = 0;
  for (uint32_t i = 0; i < scope->variables.count; i++) {
    const ProgramVariable *source = &scope->variables.items[i];
    FrameVariable variable = {.source = source};
    for (uint32_t j = 0; j < source->places.count; j++) {
      add_place(&frame->code, &variable.places, rebased(&frame->code, source->places.items[j]),
                arena);
    }
    SORT_BY(&variable.places, piece_key);
    variable.stays_put = variable.places.count && !variable.places.items->is_lasting &&
                         stays_put(&frame->code, &variable.places);
    if (source->is_parameter && !source->owner) note_arrivals(frame, &variable, &arrivals, &taken);
    variable.why = find_reason(frame, &variable);
    VECTOR_PUSH_IN(arena, &frame->variables, variable);
  }
}

static void survey_instructions(Frame *frame) {
  const Processor *processor = frame->program->processor;
  int64_t lead_of_frame_pointer = 0;
  frame->is_leaf = true;
  for (uint32_t i = 0; i < frame->code.instructions.count; i++) {
    const Effect *effect = &frame->code.instructions.items[i].effect;
    frame->is_leaf &= effect->kind != DECODED_CALL;
    if (effect->stack != STACK_SAME || frame->code.instructions.items[i].part != PART_BODY)
      continue;
    lead_of_frame_pointer += effect->access.base == processor->frame_pointer;
    lead_of_frame_pointer -= effect->access.base == processor->stack_pointer &&
                             (frame->code.gap_size || !processor->pushed_by_call);
  }
  bool prefers_frame_pointer = frame->code.frame_depth && lead_of_frame_pointer >= 0;
  frame->usual_base = prefers_frame_pointer ? processor->frame_pointer : processor->stack_pointer;
}

Frame frame_of(Program *program, const Item *function, Arena *arena) {
  Frame frame = {program, function, code_decode(program, function, arena),
                 .level = level_of(function->producer, arena)};
  code_follow(&frame.code, arena);
  survey_instructions(&frame);
  FunctionScope scope = program_read_scope(program, function);
  list_variables(&frame, &scope, arena);
  list_remarks(&frame, &scope, arena);
  frame.result = result_register(&frame);
  frame_lay_out_slots(&frame, arena);
  return frame;
}

static uint64_t slot_start(const void *slot) {
  return signed_key(((const FrameSlot *)slot)->offset);
}

const FrameSlot *frame_slot_at(const Frame *frame, int64_t offset) {
  uint32_t count = COUNT_BELOW(&frame->slots, slot_start, signed_key(offset) + 1);
  const FrameSlot *slot = count ? &frame->slots.items[count - 1] : NULL;
  return slot && (uint64_t)(offset - slot->offset) < slot->size ? slot : NULL;
}

int frame_rebase(const Frame *frame, int base, int64_t *offset) {
  const Code *code = &frame->code;
  const Processor *processor = frame->program->processor;
  const int choices[] = {base, processor->frame_pointer, processor->stack_pointer};
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    int64_t depth = choices[i] == processor->frame_pointer   ? code->frame_depth
                    : choices[i] == processor->stack_pointer ? code->body_depth
                                                             : 0;
    bool is_missing = choices[i] == processor->frame_pointer && !depth;
    bool is_across_gap =
        code->gap_size && (depth > code->gap_depth) != (-*offset > code->gap_depth);
    bool is_adrift = choices[i] == processor->stack_pointer && code->is_unbounded;
    if (is_across_gap || is_adrift || is_missing) continue;
    *offset += depth;
    return choices[i];
  }
  return CFA_REGISTER;
}
