// A built file for the page: its functions with their frames and code, its variables and its types.
#include "inspect/origins.h"
#include "inspect/values.h"
#include "page/page.h"
#include "view/frames.h"

typedef struct {
  Page *page;
  Json *json;
  Program *program;
  Arena arena;
  StringVector columns;
  bool has_columns;
  DataTypes types;
  Map type_numbers; // by the address of the type: where its index is kept
  uint64_t shift;   // of the function in hand: an object's addresses are shown as offsets
  bool is_abridged; // to the instructions that ran
} Lister;

// ---- Types

static void write_type_index(Lister *lister, const char *key, const DataType *type) {
  uint32_t *index =
      type ? map_get(&lister->type_numbers, (Text){(char *)&type, sizeof(void *)}) : NULL;
  if (type && !index) {
    index = arena_copy(&lister->arena, &lister->types.count, sizeof *index);
    Text name = {arena_copy(&lister->arena, &type, sizeof(void *)), sizeof(void *)};
    map_put(&lister->type_numbers, name, index);
    VECTOR_PUSH_IN(&lister->arena, &lister->types, type);
  }
  json_signed(lister->json, key, index ? (int64_t)*index : -1);
}

static const char *kind_name(DataKind kind) {
  switch (kind) {
  case DATA_SIGNED:
  case DATA_UNSIGNED:
    return "integer";
  case DATA_CHARACTER:
    return "character";
  case DATA_FLOATING:
    return "floating";
  case DATA_POINTER:
    return "pointer";
  case DATA_ARRAY:
    return "array";
  case DATA_STRUCT:
    return "struct";
  case DATA_UNION:
    return "union";
  case DATA_ENUM:
    return "enum";
  default:
    return "other";
  }
}

static void write_members(Lister *lister, const DataType *type) {
  Json *json = lister->json;
  const DataMembers *members = data_type_members(lister->program, type);
  json_open_array(json, "members");
  for (uint32_t i = 0; type->kind != DATA_FUNCTION && i < members->count; i++) {
    const DataMember *member = &members->items[i];
    json_open_object(json, NULL);
    json_string(json, "name", member->name);
    write_type_index(lister, "type", member->type);
    json_unsigned(json, "bitOffset", member->bit_offset);
    json_unsigned(json, "bitSize", member->bit_size);
    json_signed(json, "value", member->value);
    json_close_object(json);
  }
  json_close_array(json);
}

// Writing a type may add more to the list.
static void write_types(Lister *lister) {
  Json *json = lister->json;
  json_open_array(json, "types");
  for (uint32_t i = 0; i < lister->types.count; i++) {
    const DataType *plain = data_type_plain(lister->types.items[i]);
    json_open_object(json, NULL);
    json_string(json, "kind", kind_name(plain->kind));
    json_string(json, "name", data_type_spelling(lister->program, lister->types.items[i]));
    json_unsigned(json, "size", plain->size);
    json_bool(json, "isSigned", plain->is_negatable);
    write_type_index(lister, "target", plain->target);
    write_members(lister, plain);
    json_close_object(json);
  }
  json_close_array(json);
}

// ---- Instructions

// Instructions are most of a page, so each is an array, and the names of its items are given once.
// Returns the key to write an item under.
static const char *column(Lister *lister, const char *name) {
  if (!lister->has_columns) VECTOR_PUSH_IN(&lister->arena, &lister->columns, name);
  return NULL;
}

static void write_encoding(Lister *lister, const Instruction *instruction) {
  Text bytes = program_bytes_at(lister->program, instruction->address);
  bytes.length = MIN(bytes.length, instruction->effect.length);
  page_write_bytes(lister->json, column(lister, "bytes"), bytes);
  json_string(lister->json, column(lister, "roles"),
              byte_roles(lister->program, bytes, &lister->arena));
}

static const char *symbol_used_by(Lister *lister, const Instruction *instruction) {
  if (instruction->outside) return instruction->outside->name;
  if (!instruction->effect.has_address) return NULL;
  const Item *item = program_item_at(lister->program, instruction->effect.address);
  return item ? item->name
              : address_name(lister->program, instruction->effect.address, &lister->arena);
}

static void write_effect(Lister *lister, const Frame *frame, const Instruction *instruction) {
  static const char *const kinds[] = {
      [DECODED_OTHER] = "other",   [DECODED_CALL] = "call",     [DECODED_JUMP] = "jump",
      [DECODED_BRANCH] = "branch", [DECODED_RETURN] = "return", [DECODED_INVALID] = "other"};
  Json *json = lister->json;
  const Effect *effect = &instruction->effect;
  int64_t offset = 0;
  bool uses_frame = code_frame_offset(&frame->code, instruction, &offset);
  json_string(json, column(lister, "kind"), kinds[effect->kind]);
  json_string(json, column(lister, "part"), code_part_name(instruction->part));
  json_if_known(json, column(lister, "slot"), uses_frame, offset);
  page_write_text(lister->page, column(lister, "symbol"), symbol_used_by(lister, instruction));
  json_bool(json, column(lister, "isFiller"), effect->is_filler);
}

// What web/origins.js needs to follow an address. A base that only moves on is not counted as
// written.
static void write_flow(Lister *lister, const Frame *frame, const ListedInstruction *listed) {
  Json *json = lister->json;
  const Effect *effect = &listed->instruction->effect;
  const Access *access = &effect->access;
  int8_t base = listed->instruction->own_base;
  AddressOrigin origin = address_origin(frame, listed->instruction, listed->position);
  uint64_t moved = access->size && effect->sum.to == base ? followed_bit(base) : 0;
  json_unsigned(json, column(lister, "count"),
                page_run_count(lister->page, listed->instruction->address));
  json_signed(json, column(lister, "origin"), origin.size ? origin.start : 0);
  json_unsigned(json, column(lister, "originSize"), origin.size);
  json_signed(json, column(lister, "base"), base);
  json_signed(json, column(lister, "index"), effect->index);
  json_unsigned(json, column(lister, "size"), access->size);
  json_unsigned(json, column(lister, "read"), (uint32_t)effect->read);
  json_unsigned(json, column(lister, "written"), (uint32_t)(effect->written & ~moved));
}

static bool was_reached(const Page *page, uint64_t address) {
  return page_run_count(page, address) || address == page->next_address;
}

static void write_instructions(Lister *lister, const Frame *frame) {
  Json *json = lister->json;
  Listing att = listing_of(&(FrameView){frame, &lister->arena, SYNTAX_ATT, BASE_USUAL});
  Listing intel = listing_of(&(FrameView){frame, &lister->arena, SYNTAX_INTEL, BASE_USUAL});
  json_open_array(json, "instructions");
  for (uint32_t i = 0; i < att.count; i++) {
    const ListedInstruction *listed = &att.items[i];
    uint64_t address = listed->instruction->address;
    if (lister->is_abridged && !was_reached(lister->page, address)) continue;
    json_open_array(json, NULL);
    json_unsigned(json, column(lister, "address"), address - lister->shift);
    json_signed(json, column(lister, "file"),
                page_add_source(lister->page, lister->program, frame->function, listed->position));
    json_unsigned(json, column(lister, "line"), listed->position.line);
    page_write_text(lister->page, column(lister, "att"), listed->text);
    page_write_text(lister->page, column(lister, "intel"), intel.items[i].text);
    page_write_text(lister->page, column(lister, "names"), listed->names);
    write_encoding(lister, listed->instruction);
    write_effect(lister, frame, listed->instruction);
    if (!lister->program->is_object) write_flow(lister, frame, listed);
    json_close_array(json);
    lister->has_columns = true;
  }
  json_close_array(json);
}

// ---- Frames

static void write_place(Json *json, const Place *place, const char *text) {
  static const char *const kinds[PLACE_COMPUTED + 1] = {[PLACE_REGISTER] = "register",
                                                        [PLACE_MEMORY] = "memory",
                                                        [PLACE_STATIC] = "static",
                                                        [PLACE_THREAD] = "static",
                                                        [PLACE_CONSTANT] = "constant"};
  json_open_object(json, NULL);
  json_string(json, "kind", kinds[place->kind] && !place->rounding ? kinds[place->kind] : "other");
  json_signed(json, "register", place->reg);
  json_signed(json, "number", place->number);
  json_unsigned(json, "start", place->is_lasting ? 0 : place->range.start);
  json_unsigned(json, "end", place->is_lasting ? 0 : place->range.end);
  json_bool(json, "isPiece", place->piece_size);
  json_string(json, "text", text);
  json_close_object(json);
}

static void write_variables(Lister *lister, const FrameView *view) {
  Json *json = lister->json;
  const Frame *frame = view->frame;
  json_open_array(json, "variables");
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    const FrameVariable *variable = &frame->variables.items[i];
    json_open_object(json, NULL);
    json_string(json, "name", variable->source->name ? variable->source->name : "(unnamed)");
    page_write_position(lister->page, lister->program, frame->function, variable->source->declared);
    write_type_index(lister, "type", variable->source->type);
    page_write_text(lister->page, "location", location_text(view, variable));
    json_string(json, "why", variable->why ? variable->why->reason : NULL);
    json_open_array(json, "places");
    for (uint32_t j = 0; j < variable->places.count; j++) {
      const Place *place = &variable->places.items[j];
      write_place(
          json, place,
          privacy_text(&lister->page->privacy, &lister->arena, place_text(view, variable, place)));
    }
    json_close_array(json);
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_slots(Json *json, const FrameView *view) {
  json_open_array(json, "slots");
  for (uint32_t i = 0; i < view->frame->slots.count; i++) {
    const FrameSlot *slot = &view->frame->slots.items[i];
    json_open_object(json, NULL);
    json_signed(json, "offset", slot->offset);
    json_unsigned(json, "size", slot->size);
    SlotUse use = slot_has_return_address(view->frame, slot) ? USE_RETURN_ADDRESS : slot->use;
    json_string(json, "use", use == USE_VARIABLE ? "part" : slot_use_name(use));
    json_string(json, "label", slot_label(view, slot));
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_remarks(Lister *lister, const Frame *frame) {
  Json *json = lister->json;
  json_open_array(json, "remarks");
  for (uint32_t i = 0; i < frame->remarks.count; i++) {
    json_open_object(json, NULL);
    page_write_position(lister->page, lister->program, frame->function,
                        frame->remarks.items[i].position);
    json_string(json, "text", frame->remarks.items[i].text);
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_function(Lister *lister, const Item *function) {
  Json *json = lister->json;
  Frame frame = frame_of(lister->program, function, &lister->arena);
  FrameView view = {&frame, &lister->arena, lister->page->request->syntax, BASE_USUAL};
  json_string(json, "level", frame.level);
  json_unsigned(json, "frameSize", frame.size);
  bool uses_pointer = frame.usual_base == lister->program->processor->frame_pointer;
  json_if_known(json, "baseDepth", uses_pointer || !frame.code.is_unbounded,
                uses_pointer ? frame.code.frame_depth : frame.code.body_depth);
  write_variables(lister, &view);
  write_slots(json, &view);
  write_remarks(lister, &frame);
  write_instructions(lister, &frame);
}

// ---- Items

uint64_t own_instruction_count(Program *program) {
  Arena arena = {0};
  uint64_t count = 0;
  for (uint32_t i = 0; i < program->items.count && count <= LARGEST_WHOLE_PROGRAM; i++) {
    const Item *item = &program->items.items[i];
    if (item->is_own && item->is_function)
      count += code_decode(program, item, &arena).instructions.count;
  }
  arena_free(&arena);
  return count;
}

static bool has_run(const Lister *lister, const Item *function) {
  for (uint64_t at = function->range.start; at < function->range.end; at++) {
    if (was_reached(lister->page, at)) return true;
  }
  return false;
}

static void write_items(Lister *lister, const char *key, bool are_functions) {
  Json *json = lister->json;
  Program *program = lister->program;
  json_open_array(json, key);
  for (uint32_t i = 0; i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    const BinarySection *section = item->symbol->section;
    if (!item->is_own || item->is_function != are_functions || !section) continue;
    if (are_functions && lister->is_abridged && !has_run(lister, item)) continue;
    lister->shift = program->is_object ? program->section_addresses[section->index] : 0;
    json_open_object(json, NULL);
    json_string(json, "name", item->name);
    page_write_position(lister->page, program, item, item->declared);
    json_string(json, "section", section->name);
    json_unsigned(json, "address", item->range.start - lister->shift);
    json_unsigned(json, "size", item->range.end - item->range.start);
    write_type_index(lister, "type", item->type);
    if (!are_functions) json_bool(json, "isPerThread", item->symbol->type == STT_TLS);
    if (are_functions) write_function(lister, item);
    json_close_object(json);
  }
  json_close_array(json);
}

void page_write_bytes(Json *json, const char *key, Text bytes) {
  Buffer digits = {0};
  for (size_t i = 0; i < bytes.length; i++) buffer_hexadecimal(&digits, (uint8_t)bytes.bytes[i], 2);
  json_string(json, key, buffer_terminated(&digits));
  buffer_free(&digits);
}

void page_write_listing(Page *page, const char *key, Program *program) {
  Lister lister = {.page = page, .json = &page->json, .program = program};
  lister.is_abridged = own_instruction_count(program) > LARGEST_WHOLE_PROGRAM;
  json_open_object(lister.json, key);
  json_bool(lister.json, "isAbridged", lister.is_abridged);
  write_items(&lister, "functions", true);
  write_items(&lister, "globals", false);
  write_types(&lister);
  json_open_array(lister.json, "columns");
  for (uint32_t i = 0; i < lister.columns.count; i++)
    json_string(lister.json, NULL, lister.columns.items[i]);
  json_close_array(lister.json);
  json_close_object(lister.json);
  map_free(&lister.type_numbers);
  arena_free(&lister.arena);
}
