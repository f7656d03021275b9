#include "global/global.h"

#include "base/search.h"

Global *global_new(Arena *arena, GlobalList *list, GlobalKind kind, Text name) {
  Global *global = ARENA_NEW(arena, Global);
  global->name = name;
  global->id = list->count;
  global->kind = kind;
  VECTOR_PUSH(list, global);
  return global;
}

const DataAddress *image_address_after(const DataImage *image, uint64_t offset) {
  uint32_t index;
  FIND_FIRST(index, image->address_count,
             image->addresses[index].offset + image->addresses[index].size > offset);
  return index < image->address_count ? &image->addresses[index] : NULL;
}

static bool is_defined_here(const Global *global) {
  return global->definition == DEFINITION_HERE || global->definition == DEFINITION_COMMON ||
         global->definition == DEFINITION_ALIAS;
}

static bool may_be_null(const Global *global) {
  return global->definition == DEFINITION_WEAKREF || (global->is_weak && !is_defined_here(global));
}

static bool binds_locally(const Global *global, PositionModel position) {
  if (may_be_null(global) || global->definition == DEFINITION_IFUNC) return false;
  if (global->linkage != LINKAGE_EXTERNAL || global->visibility != VISIBILITY_DEFAULT) return true;
  return position != POSITION_SHARED && is_defined_here(global);
}

GlobalRef global_ref(Global *global, const CodeOptions *options) {
  GlobalRef ref = {global, binds_locally(global, options->position), may_be_null(global),
                   global->tls_model, global->alignment_log2};
  if (options->position != POSITION_SHARED)
    ref.tls_model = MAX(ref.tls_model, ref.binds_locally ? TLS_LOCAL_EXEC : TLS_INITIAL_EXEC);
  return ref;
}

bool definition_is_final(Global *global, const CodeOptions *options) {
  return global->definition == DEFINITION_HERE && !global->is_weak &&
         binds_locally(global, options->position);
}
