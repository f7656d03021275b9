#include "page/arrays.h"

struct KnownArray {
  Time called_at;
  RunTimeArray array;
};

static const StringVector *array_names(ArrayFinder *finder, Program *program,
                                       const Item *function) {
  Text key = KEY_OF(function->range);
  StringVector *names = map_get(&finder->names, key);
  if (names) return names;
  map_put(&finder->names, key, names = ARENA_NEW(&finder->arena, StringVector));
  FunctionScope scope = program_read_scope(program, function);
  for (uint32_t i = 0; i < scope.variables.count; i++) {
    const ProgramVariable *variable = &scope.variables.items[i];
    const DataType *type = data_type_plain(variable->type);
    if (type->kind == DATA_ARRAY && type->is_variable && variable->name)
      VECTOR_PUSH_IN(&finder->arena, names, variable->name);
  }
  return names;
}

static bool is_among(const StringVector *names, const char *name) {
  for (uint32_t i = 0; i < names->count; i++) {
    if (strcmp(names->items[i], name) == 0) return true;
  }
  return false;
}

static bool is_known(const ArrayFinder *finder, Time called_at, RunTimeArray array) {
  for (uint32_t i = finder->known.count; i-- && finder->known.items[i].called_at == called_at;) {
    RunTimeArray known = finder->known.items[i].array;
    if (known.name == array.name && memcmp(&known.range, &array.range, sizeof array.range) == 0)
      return true;
  }
  return false;
}

// Until its address and bounds are stored they are rubbish, which seldom leads into the frame.
RunTimeArrays arrays_follow(ArrayFinder *finder, Debuggee *debuggee, Cursor *cursor, Arena *arena) {
  RunTimeArrays found = {0};
  const Item *function = debuggee_function_at(debuggee, cursor_pc(cursor));
  if (!function || !function->type) return found;
  const StringVector *names = array_names(finder, debuggee->program, function);
  if (!names->count) return found;
  while (finder->known.count && VECTOR_LAST(&finder->known).array.range.start < cursor_sp(cursor))
    finder->known.count--;
  Inquiry inquiry = inquiry_at(debuggee, cursor, arena);
  NamedValues variables = frame_variables(&inquiry);
  for (const NamedValue *each = variables.items; each < variables.items + variables.count; each++) {
    const DataType *type = data_type_plain(each->value.type);
    uint64_t start = each->value.address;
    if (type->kind != DATA_ARRAY || each->value.home != HOME_MEMORY || !type->size ||
        !is_among(names, each->name) || start < cursor_sp(cursor) ||
        start > inquiry.frame.frame_address || type->size > inquiry.frame.frame_address - start) {
      continue;
    }
    RunTimeArray array = {each->name, {start, start + type->size}, type->target->size};
    if (is_known(finder, inquiry.frame.called_at, array)) continue;
    VECTOR_PUSH_IN(&finder->arena, &finder->known,
                   (struct KnownArray){inquiry.frame.called_at, array});
    VECTOR_PUSH_IN(arena, &found, array);
  }
  return found;
}

void arrays_free(ArrayFinder *finder) {
  map_free(&finder->names);
  arena_free(&finder->arena);
}
