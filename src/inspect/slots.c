// Gives every byte of a frame a use.
//
// Each source of facts makes claims, the surest first: the unwinding rules, the variables, the
// compiler's notes, and for want of notes the instructions. The frame is cut wherever a claim
// starts or ends, and a piece goes to the first claim on it. What nothing claims is padding.
#include "base/search.h"
#include "inspect/frame.h"

enum { MOST_NAMES = 16, FURTHEST_ARGUMENT = 1 << 20 };

typedef struct {
  int64_t offset;
  uint64_t size; // zero for an address that is taken: as far up as nothing else is
  SlotUse use;
  int reg;
  const char *name;
  bool is_second_best; // its name counts only where nothing has one
  const DataType *type;
} Claim;

typedef struct {
  Frame *frame;
  Arena *arena;
  VECTOR(Claim) claims;
  VECTOR(int64_t) cuts;
  FrameSlot *pieces; // from each cut to the next
} Surveyor;

static void claim(Surveyor *surveyor, Claim claim) {
  if (fits_int32(claim.offset) && claim.size <= INT32_MAX) {
    VECTOR_PUSH_IN(surveyor->arena, &surveyor->claims, claim);
  }
}

// ---- Claims

static void claim_saved(Surveyor *surveyor) {
  const Code *code = &surveyor->frame->code;
  uint8_t word = code->program->processor->word;
  if (code->program->processor->pushed_by_call)
    claim(surveyor, (Claim){-word, word, .use = USE_RETURN_ADDRESS});
  for (uint32_t i = 0; i < code->saved.count; i++) {
    claim(surveyor,
          (Claim){code->saved.items[i].offset, word, USE_SAVED, .reg = code->saved.items[i].reg});
  }
  if (code->gap_size) {
    claim(surveyor, (Claim){-code->gap_depth - code->gap_size, (uint64_t)code->gap_size,
                            .use = USE_ALIGNMENT});
  }
}

static void claim_variable(Surveyor *surveyor, const FrameVariable *variable) {
  const ProgramVariable *source = variable->source;
  for (uint32_t i = 0; i < variable->places.count; i++) {
    const Place *place = &variable->places.items[i];
    Claim wanted = {place->number, place->piece_size ? place->piece_size : source->type->size,
                    USE_VARIABLE, .name = source->name};
    if (place->kind == PLACE_INDIRECT) {
      wanted.size = surveyor->frame->program->processor->word;
      wanted.name = arena_format(surveyor->arena, "address of %s", source->name);
    } else if (place->kind != PLACE_MEMORY) {
      continue;
    } else if (!place->piece_size) {
      wanted.type = source->type;
    }
    if (place->reg == CFA_REGISTER && wanted.size && !place->rounding) claim(surveyor, wanted);
  }
  if (variable->arrives_on_stack && source->type->size) {
    claim(surveyor,
          (Claim){variable->arrives_at, source->type->size, USE_INCOMING, .name = source->name});
  }
}

static void claim_noted(Surveyor *surveyor, const NotedSlots *noted, bool wants_spills) {
  static const SlotUse uses[] = {[NOTED_VARIABLE] = USE_VARIABLE,
                                 [NOTED_TEMPORARY] = USE_TEMPORARY,
                                 [NOTED_SPILL] = USE_SPILL,
                                 [NOTED_CANARY] = USE_CANARY,
                                 [NOTED_ARGUMENTS] = USE_ARGUMENTS};
  for (const NotedSlot *slot = noted->items; slot < noted->items + noted->count; slot++) {
    if ((slot->kind == NOTED_SPILL) != wants_spills) continue;
    int64_t base = slot->kind == NOTED_ARGUMENTS ? -surveyor->frame->code.deepest : 0;
    claim(surveyor,
          (Claim){base + slot->offset, slot->size, uses[slot->kind], .name = slot->name, true});
  }
}

static void claim_canary(Surveyor *surveyor) {
  const Code *code = &surveyor->frame->code;
  int8_t holder = NO_REGISTER;
  for (uint32_t i = code->entry; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    const Effect *effect = &instruction->effect;
    int64_t offset;
    if (holder >= 0 && effect->copies_from == holder &&
        code_frame_offset(code, instruction, &offset)) {
      claim(surveyor, (Claim){offset, effect->access.size, .use = USE_CANARY});
      return;
    }
    if (holder >= 0 && effect->written >> holder & 1) return;
    if (effect->reads_canary) holder = effect->copies_to;
  }
}

// With notes, only the caller's side is left to find. An address that is only taken may be
// anywhere, as one for counting an array from 1 is, so it does not widen the frame.
static void claim_accesses(Surveyor *surveyor, bool has_notes) {
  const Code *code = &surveyor->frame->code;
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    Access access = instruction->effect.access;
    int64_t offset;
    if (!code_frame_offset(code, instruction, &offset) || instruction->effect.is_pop) continue;
    bool is_exact = access.size && !access.is_indexed;
    int64_t lowest =
        -code->deepest - (surveyor->frame->is_leaf ? code->program->processor->red_zone : 0);
    if (offset >= 0 && is_exact && offset < FURTHEST_ARGUMENT) {
      claim(surveyor, (Claim){offset, access.size, .use = USE_INCOMING});
    } else if (offset < 0 && !has_notes && (is_exact || offset >= lowest)) {
      claim(surveyor, (Claim){offset, is_exact ? access.size : 0, .use = USE_UNKNOWN});
    }
  }
}

// ---- Cutting

static uint64_t cut_key(const void *cut) { return signed_key(*(const int64_t *)cut); }

static void make_pieces(Surveyor *surveyor) {
  Arena *arena = surveyor->arena;
  VECTOR_PUSH_IN(arena, &surveyor->cuts, 0);
  VECTOR_PUSH_IN(arena, &surveyor->cuts, -surveyor->frame->code.deepest);
  VECTOR_PUSH_IN(arena, &surveyor->cuts, -surveyor->frame->code.body_depth);
  for (uint32_t i = 0; i < surveyor->claims.count; i++) {
    const Claim *each = &surveyor->claims.items[i];
    VECTOR_PUSH_IN(arena, &surveyor->cuts, each->offset);
    VECTOR_PUSH_IN(arena, &surveyor->cuts, each->offset + (int64_t)each->size);
  }
  SORT_BY(&surveyor->cuts, cut_key);
  int64_t *cuts = surveyor->cuts.items;
  uint32_t count = 1;
  for (uint32_t i = 1; i < surveyor->cuts.count; i++) {
    if (cuts[i] != cuts[count - 1]) cuts[count++] = cuts[i];
  }
  surveyor->cuts.count = count;
  surveyor->pieces = ARENA_ARRAY(arena, FrameSlot, count);
  for (uint32_t i = 0; i + 1 < count; i++) {
    surveyor->pieces[i] =
        (FrameSlot){cuts[i], (uint64_t)(cuts[i + 1] - cuts[i]), .use = USE_PADDING};
  }
}

static void add_name(FrameSlot *piece, const char *name, Arena *arena) {
  for (uint32_t i = 0; i < piece->names.count; i++) {
    if (strcmp(piece->names.items[i], name) == 0) return;
  }
  if (piece->names.count > MOST_NAMES) return;
  VECTOR_PUSH_IN(arena, &piece->names, piece->names.count < MOST_NAMES ? name : "...");
}

static void grant(Surveyor *surveyor, const Claim *claim) {
  FrameSlot *first =
      surveyor->pieces + COUNT_BELOW(&surveyor->cuts, cut_key, signed_key(claim->offset));
  for (FrameSlot *piece = first; piece->size; piece++) {
    bool is_free = piece->use == USE_PADDING || (!claim->size && piece->use == USE_UNKNOWN);
    if (claim->size ? piece->offset >= claim->offset + (int64_t)claim->size : !is_free) return;
    if (piece->use == USE_PADDING) {
      piece->use = claim->use;
      piece->reg = claim->reg;
      piece->start = claim->offset;
      piece->type = claim->type;
    }
    bool takes_names =
        piece->use == USE_VARIABLE || piece->use == USE_SPILL || piece->use == USE_INCOMING;
    if (claim->name && takes_names && !(claim->is_second_best && piece->names.count)) {
      add_name(piece, claim->name, surveyor->arena);
    }
  }
}

// The stack pointer should point at the start of a slot.
static bool continues(const Code *code, const FrameSlot *slot, const FrameSlot *piece) {
  if (piece->offset == -code->deepest || piece->offset == -code->body_depth) return false;
  if (slot->use != piece->use || slot->names.count != piece->names.count) return false;
  return slot->start == piece->start || slot->use == USE_UNKNOWN;
}

static void join_pieces(Surveyor *surveyor) {
  Frame *frame = surveyor->frame;
  for (const FrameSlot *piece = surveyor->pieces; piece->size; piece++) {
    if (piece->offset < 0) frame->totals[piece->use] += piece->size;
    if (frame->slots.count && continues(&frame->code, &VECTOR_LAST(&frame->slots), piece)) {
      VECTOR_LAST(&frame->slots).size += piece->size;
    } else {
      VECTOR_PUSH_IN(surveyor->arena, &frame->slots, *piece);
    }
  }
  int64_t lowest = surveyor->cuts.items[0];
  frame->size = (uint64_t)(-lowest - frame->program->processor->pushed_by_call);
  frame->red_zone_size = (uint64_t)(-lowest - frame->code.deepest);
}

void frame_lay_out_slots(Frame *frame, Arena *arena) {
  Surveyor surveyor = {.frame = frame, .arena = arena};
  const CompilerNotes *notes = frame->function->notes;
  const NotedSlots *noted =
      notes ? map_get(&notes->frames, text_of(frame->function->symbol->name)) : NULL;
  claim_saved(&surveyor);
  if (noted) claim_noted(&surveyor, noted, true);
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    claim_variable(&surveyor, &frame->variables.items[i]);
  }
  if (noted) {
    claim_noted(&surveyor, noted, false);
  } else {
    claim_canary(&surveyor);
  }
  claim_accesses(&surveyor, noted);
  make_pieces(&surveyor);
  for (uint32_t i = 0; i < surveyor.claims.count; i++) grant(&surveyor, &surveyor.claims.items[i]);
  join_pieces(&surveyor);
}
