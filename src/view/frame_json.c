// Frames as JSON. docs/views.md has the schema.
#include "view/frames.h"

static const char *const place_kinds[] = {
    [PLACE_REGISTER] = "register", [PLACE_MEMORY] = "memory",     [PLACE_INDIRECT] = "indirect",
    [PLACE_ADDRESS] = "address",   [PLACE_STATIC] = "static",     [PLACE_THREAD] = "thread",
    [PLACE_CONSTANT] = "constant", [PLACE_COMPUTED] = "computed",
};

static const char *const obstacle_kinds[] = {
    [OBSTACLE_RECURSION] = "recursion",
    [OBSTACLE_INDIRECT_CALL] = "indirect call",
    [OBSTACLE_RUN_TIME_SIZE] = "run-time size",
    [OBSTACLE_LIBRARY_CALL] = "library call",
};

static int64_t from_start(const Frame *frame, uint64_t address) {
  return (int64_t)(address - frame->function->range.start);
}

static void write_place(const FrameView *view, const FrameVariable *variable, const Place *place,
                        Json *json) {
  json_open_object(json, NULL);
  json_string(json, "kind", place_kinds[place->kind]);
  json_string(json, "text", place_text(view, variable, place));
  if (place->reg == CFA_REGISTER) json_signed(json, "cfa_offset", place->number);
  if (!place->is_lasting) {
    json_signed(json, "from", from_start(view->frame, place->range.start));
    json_signed(json, "to", from_start(view->frame, place->range.end));
  }
  if (place->piece_size) {
    json_unsigned(json, "piece_offset", place->piece_offset);
    json_unsigned(json, "piece_size", place->piece_size);
  }
  json_close_object(json);
}

static void write_variable(const FrameView *view, const FrameVariable *variable, Json *json) {
  const ProgramVariable *source = variable->source;
  json_open_object(json, NULL);
  json_string(json, "name", source->name);
  json_string(json, "type", data_type_spelling(view->frame->program, source->type));
  json_if_known(json, "size", source->type->has_size, (int64_t)source->type->size);
  json_string(json, "location", location_text(view, variable));
  json_position(json, source->declared);
  json_bool(json, "parameter", source->is_parameter);
  json_string(json, "arrives_in", arrival_text(view, variable));
  json_string(json, "inlined_from", source->owner);
  json_string(json, "why", variable->why ? variable->why->reason : NULL);
  json_open_array(json, "places");
  for (uint32_t i = 0; i < variable->places.count; i++) {
    write_place(view, variable, &variable->places.items[i], json);
  }
  json_close_array(json);
  json_close_object(json);
}

static void write_slots(const FrameView *view, Json *json) {
  json_open_array(json, "slots");
  for (uint32_t i = view->frame->slots.count; i-- > 0;) {
    const FrameSlot *slot = &view->frame->slots.items[i];
    json_open_object(json, NULL);
    json_string(json, "use", slot_use_name(slot->use));
    json_string(json, "label", slot_label(view, slot));
    json_string(json, "location", frame_offset_text(view, slot->offset));
    json_signed(json, "cfa_offset", slot->offset);
    json_unsigned(json, "size", slot->size);
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_remarks(const Frame *frame, Json *json) {
  json_open_array(json, "remarks");
  for (uint32_t i = 0; i < frame->remarks.count; i++) {
    json_open_object(json, NULL);
    json_position(json, frame->remarks.items[i].position);
    json_string(json, "text", frame->remarks.items[i].text);
    json_close_object(json);
  }
  json_close_array(json);
}

static void write_listing(const FrameView *view, Json *json) {
  Listing listing = listing_of(view);
  json_open_array(json, "instructions");
  for (uint32_t i = 0; i < listing.count; i++) {
    const ListedInstruction *listed = &listing.items[i];
    const Instruction *instruction = listed->instruction;
    json_open_object(json, NULL);
    json_signed(json, "offset", from_start(view->frame, instruction->address));
    json_string(json, "text", listed->text);
    json_string(json, "names", listed->names);
    json_string(json, "part", code_part_name(instruction->part));
    json_position(json, listed->position);
    json_if_known(json, "stack_depth", instruction->is_reached && !instruction->before.is_adrift,
                  instruction->before.stack_depth);
    json_close_object(json);
  }
  json_close_array(json);
}

void write_frame(const FrameView *view, bool has_listing, Json *json) {
  const Frame *frame = view->frame;
  const Item *function = frame->function;
  json_open_object(json, NULL);
  json_string(json, "name", function->symbol->name);
  json_position(json, function->declared);
  json_string(json, "target", frame->program->processor->name);
  json_string(json, "level", frame->level);
  json_if_known(json, "address", !frame->program->is_object, (int64_t)function->range.start);
  json_bool(json, "described", function->type);
  json_bool(json, "leaf", frame->is_leaf);
  json_unsigned(json, "stack", frame->size);
  json_bool(json, "run_time_size", frame->code.is_unbounded);
  json_unsigned(json, "red_zone", frame->red_zone_size);
  json_string(json, "result", result_text(view));
  json_open_array(json, "variables");
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    write_variable(view, &frame->variables.items[i], json);
  }
  json_close_array(json);
  write_slots(view, json);
  write_remarks(frame, json);
  if (has_listing) write_listing(view, json);
  json_close_object(json);
}

void write_depth(const StackDepth *depth, Json *json) {
  json_open_object(json, "depth");
  json_unsigned(json, "bytes", depth->size);
  json_bool(json, "proved", !depth->obstacles.count);
  json_open_array(json, "chain");
  for (uint32_t i = 0; i < depth->chain.count; i++) {
    const DepthStep *step = &depth->chain.items[i];
    json_open_object(json, NULL);
    json_string(json, "function", step->function->name);
    json_unsigned(json, "bytes", step->size);
    json_bool(json, "tail_call", step->is_tail_call);
    json_position(json, step->at);
    json_close_object(json);
  }
  json_close_array(json);
  json_open_array(json, "not_counted");
  for (uint32_t i = 0; i < depth->obstacles.count; i++) {
    const Obstacle *obstacle = &depth->obstacles.items[i];
    json_open_object(json, NULL);
    json_string(json, "kind", obstacle_kinds[obstacle->kind]);
    json_string(json, "function", obstacle->function->name);
    json_string(json, "callee", obstacle->callee);
    json_position(json, obstacle->at);
    json_close_object(json);
  }
  json_close_array(json);
  json_close_object(json);
}
