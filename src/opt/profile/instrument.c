// -fprofile-generate: a counter on each way out of a branch.
#include "opt/profile/profile.h"

// No C type has this kind, so counting stands in the way of no other load or store.
enum { COUNTER_ALIAS_KIND = (1 << IR_ALIAS_KIND_BITS) - 1, COUNTER_ALIGNMENT_LOG2 = 3 };

ProfileEntry profile_entry_of(const IrFunction *function) {
  ProfileEntry entry = {text_checksum(0, function->home.global->name), .counter_count = 1};
  uint64_t shape = 0;
  for (IrBlockId block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
    uint32_t ways = ir_block(function, block)->successors.count;
    if (ways < 2) continue;
    entry.counter_count += ways;
    shape = hash_mix(shape, ways);
    for (uint32_t i = 0; i < ways; i++) shape = hash_mix(shape, ir_successor(function, block, i));
  }
  entry.shape_checksum = (uint32_t)(shape >> 32);
  return entry;
}

static void count_in(IrFunction *function, IrBlockId block, Global *image, uint64_t offset) {
  IrBuilder builder = ir_builder_before(function, ir_first_movable(function, block));
  IrValue counter = ir_global(function, global_ref(image, function->options), (int64_t)offset);
  IrAccess access = {ir_alias_class(COUNTER_ALIAS_KIND, 0), COUNTER_ALIGNMENT_LOG2, 0};
  IrValue count = ir_load(&builder, MT_I64, counter, access);
  ir_store(&builder, counter, ir_binary_const(&builder, IR_ADD, count, 1), access);
}

// An edge that cannot be split is counted where it leads, with any other ways there.
static IrBlockId counting_block(IrFunction *function, IrBlockId from, uint32_t successor) {
  IrBlockId target = ir_successor(function, from, successor);
  if (ir_has_fixed_edges(function, from) || ir_block(function, target)->predecessors.count == 1)
    return target;
  return ir_split_edge(function, from, successor);
}

static void instrument(IrFunction *function, Global *image, uint64_t offset) {
  if (function->signature.attributes & IR_NAKED) return;
  uint32_t block_count = function->blocks.count;
  count_in(function, IR_ENTRY_BLOCK, image, offset);
  for (IrBlockId block = IR_ENTRY_BLOCK; block < block_count; block++) {
    uint32_t ways = ir_block(function, block)->successors.count;
    for (uint32_t i = 0; ways > 1 && i < ways; i++)
      count_in(function, counting_block(function, block, i), image, offset += sizeof(uint64_t));
  }
  ir_settle_order(function);
}

static Global *new_image(Unit *unit, GlobalList *globals, const Target *target, Arena *arena) {
  Global *anchor = global_new(arena, globals, GLOBAL_FUNCTION, TEXT("__vitro_write_profiles"));
  anchor->linkage = LINKAGE_EXTERNAL;
  anchor->visibility = VISIBILITY_HIDDEN;
  Global *image = global_new(arena, globals, GLOBAL_VARIABLE, TEXT("profile.counters"));
  image->linkage = LINKAGE_INTERNAL;
  image->definition = DEFINITION_HERE;
  image->alignment_log2 = COUNTER_ALIGNMENT_LOG2;
  image->extras = ARENA_NEW(arena, GlobalExtras);
  image->extras->section = PROFILE_SECTION;
  DataAddress address = {.target = anchor, .size = target->pointer_size};
  image->image.addresses = arena_copy(arena, &address, sizeof address);
  image->image.address_count = 1;
  while (unit->facts.count < globals->count) VECTOR_PUSH(&unit->facts, (GlobalFacts){0});
  return image;
}

void profile_instrument(Unit *unit, GlobalList *globals, const char *path, Arena *arena) {
  ProfileHeader header = {PROFILE_MAGIC, PROFILE_VERSION, 0, 0};
  const Target *target = NULL;
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    const IrFunction *body = unit->functions.items[i].body;
    header.function_count += body != NULL;
    if (body) target = body->options->target;
  }
  if (!target) return;
  Global *image = new_image(unit, globals, target, arena);
  Buffer bytes = {0};
  buffer_fill(&bytes, 0, sizeof(ProfileImage));
  buffer_append(&bytes, &header, sizeof header);
  uint64_t end = bytes.length + header.function_count * sizeof(ProfileEntry);
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    IrFunction *body = unit->functions.items[i].body;
    if (!body) continue;
    ProfileEntry entry = profile_entry_of(body);
    buffer_append(&bytes, &entry, sizeof entry);
    instrument(body, image, end);
    end += entry.counter_count * sizeof(uint64_t);
  }
  buffer_fill(&bytes, 0, end - bytes.length);
  buffer_string(&bytes, path);
  image->size = align_up(bytes.length + 1, sizeof(uint64_t));
  ProfileImage sizes = {0, end - sizeof sizes, image->size};
  memcpy(bytes.bytes, &sizes, sizeof sizes);
  image->image.bytes = arena_copy(arena, bytes.bytes, bytes.length);
  image->image.length = bytes.length;
  buffer_free(&bytes);
}
