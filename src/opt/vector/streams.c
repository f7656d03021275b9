#include "opt/vector/streams.h"

#include <limits.h>

static IrAccess access_of(const IrInst *inst, MachineType lane) {
  return (IrAccess){inst->c, MIN(inst->detail, (uint8_t)floor_log2(mt_size(lane))), 0};
}

static IrValue load_vector(Widener *widener, IrValue address, MachineType lane, IrAccess access) {
  uint32_t size = bytes_in(widener, lane);
  widener->cost++;
  if (size == widener->vector_size)
    return ir_load(&widener->body, vector_of(widener, lane), address, access);
  IrInst insert = {.op = IR_INSERT, .type = vector_of(widener, mt_integer(size))};
  insert.a = ir_undef(widener->function, insert.type);
  insert.b = ir_load(&widener->body, mt_integer(size), address, access);
  return emit_as(widener, lane, ir_append(&widener->body, insert));
}

static IrValue extract_lane(Widener *widener, IrValue vector, uint32_t index) {
  MachineType lane = mt_lane(ir_type(widener->function, vector));
  return ir_append(&widener->body,
                   (IrInst){.op = IR_EXTRACT, .type = lane, .detail = (uint8_t)index, .a = vector});
}

static void store_vector(Widener *widener, IrValue address, IrValue vector, IrAccess access) {
  uint32_t size = bytes_in(widener, mt_lane(ir_type(widener->function, vector)));
  widener->cost++;
  if (size < widener->vector_size)
    vector = extract_lane(widener, emit_as(widener, mt_integer(size), vector), 0);
  ir_store(&widener->body, address, vector, access);
}

// Turns vectors of records into one vector for each field, or back, by one step for each bit of the
// field's number: even lanes are parted from odd ones, or two vectors are merged lane by lane.
static void transpose(Widener *widener, IrValue *vectors, uint32_t count, bool is_to_records) {
  uint32_t lanes = mt_lanes(ir_type(widener->function, vectors[0]));
  uint32_t half = count / 2;
  for (uint32_t done = 1; done < count; done *= 2) {
    IrValue old[MOST_FIELDS];
    memcpy(old, vectors, count * sizeof *old);
    for (uint32_t i = 0; i < half; i++) {
      for (uint32_t side = 0; side < 2; side++) {
        if (is_to_records)
          vectors[2 * i + side] =
              emit_shuffle(widener, old[i], old[half + i], side * lanes / 2, 1, lanes);
        else
          vectors[side * half + i] = emit_shuffle(widener, old[2 * i], old[2 * i + 1], side, 4, 2);
      }
    }
  }
}

// Between the order of a stream's addresses and that of the rounds, either way.
static Lanes reordered(Widener *widener, const Stream *stream, Lanes lanes) {
  if (stream->is_backward == widener->is_reversed) return lanes;
  uint32_t last = bytes_in(widener, lanes.lane) / mt_size(lanes.lane) - 1;
  widener->has_failed |=
      mt_size(lanes.lane) < sizeof(int32_t) || bytes_in(widener, lanes.lane) < widener->vector_size;
  Lanes result = lanes;
  for (uint32_t i = 0; i < lanes.count && !widener->has_failed; i++)
    result.parts[lanes.count - 1 - i] =
        emit_shuffle(widener, lanes.parts[i], lanes.parts[i], last, (uint32_t)-2, (uint32_t)-1);
  return result;
}

static void load_fields(Widener *widener, const Stream *stream, IrValue address, IrAccess access,
                        Lanes *fields) {
  for (uint32_t field = 0; field < stream->fields; field++)
    fields[field] = new_lanes(widener, stream->type);
  for (uint32_t part = 0; part < fields[0].count; part++) {
    IrValue vectors[MOST_FIELDS] = {0};
    for (uint32_t i = 0; i < stream->fields; i++) {
      IrValue at =
          ir_offset(&widener->body, address, (part * stream->fields + i) * widener->vector_size);
      vectors[i] = load_vector(widener, at, stream->type, access);
    }
    transpose(widener, vectors, stream->fields, false);
    for (uint32_t i = 0; i < stream->fields; i++) fields[i].parts[part] = vectors[i];
  }
}

static void store_fields(Widener *widener, const Stream *stream, IrValue address, IrAccess access,
                         const Lanes *fields) {
  for (uint32_t part = 0; part < fields[0].count && !widener->has_failed; part++) {
    IrValue vectors[MOST_FIELDS] = {0};
    for (uint32_t i = 0; i < stream->fields; i++) vectors[i] = fields[i].parts[part];
    transpose(widener, vectors, stream->fields, true);
    for (uint32_t i = 0; i < stream->fields; i++) {
      IrValue at =
          ir_offset(&widener->body, address, (part * stream->fields + i) * widener->vector_size);
      store_vector(widener, at, vectors[i], access);
    }
  }
}

static Lanes gather(Widener *widener, const Stream *stream, IrValue address, IrAccess access) {
  Lanes lanes = new_lanes(widener, stream->type);
  IrInst insert = {.op = IR_INSERT, .type = vector_of(widener, stream->type)};
  for (uint32_t round = 0; round < widener->width && !widener->has_failed; round++) {
    IrValue *part = &lanes.parts[round / mt_lanes(insert.type)];
    IrValue at = ir_offset(&widener->body, address, round * stream_stride(stream));
    insert.detail = (uint8_t)(round % mt_lanes(insert.type));
    insert.a = insert.detail ? *part : ir_undef(widener->function, insert.type);
    insert.b = ir_load(&widener->body, stream->type, at, access);
    *part = emit(widener, insert);
    widener->cost += insert.detail && mt_size(stream->type) < sizeof(int64_t);
  }
  return lanes;
}

static void access_record(Widener *widener, const Stream *stream, Cursor *cursor, IrValue access,
                          int64_t offset) {
  IrInst inst = *ir_inst(widener->function, access);
  int64_t field = (offset - stream->low) / mt_size(stream->type);
  IrValue address = ir_offset(&widener->body, cursor->address, stream->low);
  if (inst.op == IR_STORE) {
    cursor->stored[field] = lanes_of(widener, inst.b, stream->type);
    if (access == stream->last_store)
      store_fields(widener, stream, address, (IrAccess){0}, cursor->stored);
    return;
  }
  if (!cursor->is_loaded) load_fields(widener, stream, address, (IrAccess){0}, cursor->loaded);
  cursor->is_loaded = true;
  set_lanes(widener, access, cursor->loaded[field]);
}

// All the words of a mask, combined into one.
static IrValue fold_mask(Widener *widener, IrOp op, Lanes mask) {
  MachineType word = widener->function->options->target->pointer_type;
  IrValue vector = mask.parts[0];
  for (uint32_t i = 1; i < mask.count; i++)
    vector = ir_binary(&widener->body, op, vector, mask.parts[i]);
  vector = emit_as(widener, word, vector);
  IrValue folded = extract_lane(widener, vector, 0);
  for (uint32_t i = 1; i < widener->vector_size / mt_size(word); i++)
    folded = ir_binary(&widener->body, op, folded, extract_lane(widener, vector, i));
  return folded;
}

// Goes on in a new block unless the mask's lanes are all `bits`.
static void leave_if_all(Widener *widener, Lanes mask, int64_t bits, IrBlockId target) {
  IrFunction *function = widener->function;
  IrValue folded = fold_mask(widener, bits ? IR_AND : IR_OR, mask);
  IrValue is_uniform = ir_compare(&widener->body, IR_EQ, folded,
                                  ir_const(function, ir_type(function, folded), bits));
  IrBlockId next = ir_new_block(function);
  ir_branch(&widener->body, is_uniform, target, next, 0);
  widener->body.block = next;
}

// The lanes that must not be stored go to a spare slot, since a branch for each would be
// mispredicted.
static void store_each_lane(Widener *widener, IrValue address, Lanes mask, Lanes lanes) {
  IrFunction *function = widener->function;
  IrBuilder *builder = &widener->body;
  MachineType word = ir_type(function, address);
  uint32_t size = mt_size(lanes.lane);
  IrValue spare =
      ir_new_slot(function, (IrSlot){.size = size, .alignment_log2 = (uint8_t)floor_log2(size)});
  for (uint32_t offset = 0; offset < widener->width * size; offset += size) {
    uint32_t part = offset / widener->vector_size;
    uint32_t byte = offset % widener->vector_size;
    IrValue bits =
        extract_lane(widener, emit_as(widener, word, mask.parts[part]), byte / mt_size(word));
    IrValue is_set =
        ir_binary_const(builder, IR_AND, bits, (int64_t)1 << byte % mt_size(word) * CHAR_BIT);
    ir_store(builder, ir_select(builder, is_set, ir_offset(builder, address, offset), spare),
             extract_lane(widener, lanes.parts[part], byte / size), (IrAccess){0});
  }
}

// A store that only some rounds make. Writing back what the others hold would lose another thread's
// store, so only if all of them make it is it one of vectors.
static void store_under_guard(Widener *widener, const Stream *stream, IrValue address,
                              IrAccess access, Lanes lanes) {
  enum { TEST_COST = 5 };
  IrFunction *function = widener->function;
  const Loop *loop = widener->loop;
  Lanes mask =
      mask_of(widener, ir_terminator(function, loop->header)->a, mt_integer(mt_size(lanes.lane)));
  mask = reordered(widener, stream, mask);
  widener->has_failed |= bytes_in(widener, lanes.lane) < widener->vector_size;
  if (widener->has_failed) return;
  for (uint32_t i = 0; i < mask.count && ir_successor(function, loop->header, 0) == loop->latch;
       i++)
    mask.parts[i] = ir_unary(&widener->body, IR_NOT, mask.parts[i]);
  widener->cost += TEST_COST;
  IrBlockId whole = ir_new_block(function);
  IrBlockId after = ir_new_block(function);
  leave_if_all(widener, mask, 0, after);
  leave_if_all(widener, mask, -1, whole);
  store_each_lane(widener, address, mask, lanes);
  ir_jump(&widener->body, after);
  widener->body.block = whole;
  store_fields(widener, stream, address, access, &lanes);
  ir_jump(&widener->body, after);
  widener->body.block = after;
}

void widen_access(Widener *widener, const VectorPlan *plan, Cursor *cursors, IrValue access) {
  IrInst inst = *ir_inst(widener->function, access);
  MachineType type = ir_accessed_type(widener->function, &inst);
  int64_t offset = offset_of(widener->function, access);
  const Stream *stream = stream_of(plan, access);
  Cursor *cursor = &cursors[stream - plan->streams];
  Stream flattened = *stream;
  if (plan->flat_fields > 1 && stream->fields) {
    if (offset != stream->low) return;
    flattened.fields = 1;
    stream = &flattened;
  }
  IrAccess how = access_of(&inst, type);
  Lanes lanes;
  if (is_gathered(stream)) {
    set_lanes(widener, access,
              gather(widener, stream, ir_offset(&widener->body, cursor->address, offset), how));
  } else if (stream->fields > 1) {
    access_record(widener, stream, cursor, access, offset);
  } else if (inst.op == IR_STORE) {
    lanes = reordered(widener, stream, lanes_of(widener, inst.b, type));
    IrValue address = ir_offset(&widener->body, cursor->address, offset);
    if (access == plan->guarded_store)
      store_under_guard(widener, stream, address, how, lanes);
    else
      store_fields(widener, stream, address, how, &lanes);
  } else if (stream->fields) {
    load_fields(widener, stream, ir_offset(&widener->body, cursor->address, offset), how, &lanes);
    set_lanes(widener, access, reordered(widener, stream, lanes));
  } else {
    IrValue address = ir_offset(&widener->setup, cursor->address, offset);
    set_lanes(widener, access, splat_lanes(widener, ir_load(&widener->setup, type, address, how)));
  }
}

void start_streams(Widener *widener, const VectorPlan *plan, Cursor *cursors) {
  for (uint32_t i = 0; i < plan->stream_count; i++) {
    const Stream *stream = &plan->streams[i];
    IrValue start = first_value(widener->loop, &widener->setup, stream->base,
                                ir_type(widener->function, stream->base));
    int64_t step = stream->is_backward ? -stream_stride(stream) : stream_stride(stream);
    if (stream->is_backward) start = ir_offset(&widener->setup, start, (widener->width - 1) * step);
    IrValue distance = ir_binary_const(&widener->body, IR_MUL, widener->round, step);
    cursors[i].address =
        stream->fields ? ir_binary(&widener->body, IR_OFFSET, start, distance) : start;
  }
}
