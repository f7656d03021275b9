// -fprofile-use: counts become the weights of edges, and each function's heat.
#include "base/map.h"
#include "opt/profile/profile.h"

// Code is hot if it runs once for every so many counts of the whole program.
#define COUNTS_PER_HOT_RUN 20000.0F

// Keeps what never ran apart from what was not measured, whose weight is zero.
#define COUNT_OF_NEVER 0.001F

// A branch that goes one way this often is as good as one with __builtin_expect.
#define PREDICTABLE_SHARE 0.97F

typedef struct {
  ProfileEntry entry;
  const char *counters;
} Measured;

static ProfileHeader header_of(Text profile) {
  ProfileHeader header;
  memcpy(&header, profile.bytes, sizeof header);
  return header;
}

static ProfileEntry entry_at(Text profile, uint32_t index) {
  ProfileEntry entry;
  memcpy(&entry, profile.bytes + sizeof(ProfileHeader) + index * sizeof entry, sizeof entry);
  return entry;
}

static uint64_t counters_offset(ProfileHeader header) {
  return sizeof header + (uint64_t)header.function_count * sizeof(ProfileEntry);
}

const char *optimiser_profile_fault(Text profile) {
  if (profile.length < sizeof(ProfileHeader) || !text_starts_with(profile, PROFILE_MAGIC))
    return "it is not one of Vitro's profiles";
  ProfileHeader header = header_of(profile);
  if (header.version != PROFILE_VERSION) return "it has a format version that this Vitro lacks";
  uint64_t size = counters_offset(header);
  for (uint32_t i = 0; i < header.function_count && size <= profile.length; i++)
    size += entry_at(profile, i).counter_count * sizeof(uint64_t);
  return size == profile.length ? NULL : "it is damaged: its size does not match its contents";
}

static float next_count(const char **counter) {
  uint64_t count = load64(*counter);
  *counter += sizeof count;
  return (float)count + COUNT_OF_NEVER;
}

// The measure replaces any hint, unless the branch never ran.
static void mark_if_predictable(IrInst *branch, const IrEdge *edges) {
  float total = edges[0].weight + edges[1].weight;
  if (total < 1) return;
  branch->flags &= ~(IR_LIKELY | IR_UNLIKELY);
  if (edges[0].weight >= total * PREDICTABLE_SHARE) branch->flags |= IR_LIKELY;
  if (edges[1].weight >= total * PREDICTABLE_SHARE) branch->flags |= IR_UNLIKELY;
}

static void weigh_function(IrFunction *function, const char *counter, float hot_count) {
  float calls = next_count(&counter);
  if (calls < 1) {
    if (!function->options->has_partial_profile) function->signature.attributes |= IR_NEVER_RAN;
    return;
  }
  function->heat = calls / hot_count;
  for (IrBlockId id = IR_ENTRY_BLOCK; id < function->blocks.count; id++) {
    const IrBlock *block = ir_block(function, id);
    if (block->successors.count < 2) continue;
    for (uint32_t i = 0; i < block->successors.count; i++)
      block->successors.items[i].weight = next_count(&counter);
    IrInst *last = ir_inst(function, block->last);
    if (last->op == IR_BRANCH) mark_if_predictable(last, block->successors.items);
  }
}

void profile_apply(Unit *unit, Text profile, Diagnostics *diag) {
  ProfileHeader header = header_of(profile);
  Measured *all = heap_zeroed(header.function_count, sizeof *all);
  Map by_name = {0};
  const char *counters = profile.bytes + counters_offset(header);
  for (uint32_t i = 0; i < header.function_count; i++) {
    all[i] = (Measured){entry_at(profile, i), counters};
    counters += all[i].entry.counter_count * sizeof(uint64_t);
    map_put(&by_name, KEY_OF(all[i].entry.name_checksum), &all[i]);
  }
  float hot_count = MAX((float)header.program_total / COUNTS_PER_HOT_RUN, 1);
  for (uint32_t i = 0; i < unit->functions.count; i++) {
    IrFunction *body = unit->functions.items[i].body;
    if (!body) continue;
    ProfileEntry entry = profile_entry_of(body);
    const Measured *measured = map_get(&by_name, KEY_OF(entry.name_checksum));
    if (!measured) continue;
    if (memcmp(&measured->entry, &entry, sizeof entry) == 0) {
      weigh_function(body, measured->counters, hot_count);
    } else {
      diag_warn(diag, WARN_COVERAGE_MISMATCH, body->loc,
                "'%.*s' has changed since its profile was made, which is not used",
                TEXT_ARGS(body->home.global->name));
    }
  }
  map_free(&by_name);
  heap_free(all);
}
