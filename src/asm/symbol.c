// The directives that define and describe symbols.
#include <elf.h>

#include "asm/directive.h"

enum { LARGEST_COMMON_ALIGNMENT = 16, LARGEST_LOCAL_COMMON_ALIGNMENT = 8 };

// Making a symbol moves the others, so the address is taken after that.
static ObjSymbol *read_symbol(Assembler *as) {
  ObjSymbolId id = asm_symbol(as);
  return obj_symbol(as->object, id);
}

void asm_do_binding(Assembler *as, int binding) {
  do {
    ObjSymbol *symbol = read_symbol(as);
    if (binding != OBJ_GLOBAL || symbol->binding < OBJ_GLOBAL)
      symbol->binding = (ObjBinding)binding;
  } while (asm_accept(as, ',') && !asm_at_end(as));
}

void asm_do_visibility(Assembler *as, int visibility) {
  do {
    read_symbol(as)->visibility = visibility;
  } while (asm_accept(as, ','));
}

void asm_do_type(Assembler *as, ASM_NO_ARGUMENT) {
  static const struct {
    char name[22];
    char elf_name[14];
    uint8_t type;
  } types[] = {{"function", "STT_FUNC", STT_FUNC},
               {"object", "STT_OBJECT", STT_OBJECT},
               {"tls_object", "STT_TLS", STT_TLS},
               {"gnu_indirect_function", "STT_GNU_IFUNC", STT_GNU_IFUNC},
               {"notype", "STT_NOTYPE", STT_NOTYPE},
               {"common", "STT_COMMON", STT_OBJECT},
               {"gnu_unique_object", "STT_OBJECT", STT_OBJECT}};
  ObjSymbol *symbol = read_symbol(as);
  asm_accept(as, ',');
  const char *start = as->at;
  if (!asm_accept(as, '@') && !asm_accept(as, '%')) asm_accept(as, '#');
  Text name = asm_name(as);
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (!text_is(name, types[i].name) && !text_is(name, types[i].elf_name)) continue;
    bool says_less = symbol->type == STT_GNU_IFUNC && types[i].type == STT_FUNC;
    if (!says_less) symbol->type = types[i].type;
    if (text_is(name, "gnu_unique_object")) symbol->binding = OBJ_UNIQUE;
    return;
  }
  asm_fail(as, start, "unknown type of symbol; the usual ones are @function and @object");
}

void asm_do_size(Assembler *as, ASM_NO_ARGUMENT) {
  ObjSymbolId id = asm_symbol(as);
  asm_expect(as, ',');
  SourceLoc loc = asm_loc(as, as->at);
  obj_set_size(as->object, id, asm_expression(as), loc);
}

void asm_require_undefined(Assembler *as, ObjSymbolId id) {
  if (obj_symbol(as->object, id)->kind != OBJ_UNDEFINED)
    asm_fail(as, as->statement, "symbol '%s' is already defined", obj_name(as->object, id));
}

// .comm NAME, SIZE [, ALIGNMENT]
void asm_do_common(Assembler *as, int is_local) {
  ObjSymbolId id = asm_symbol(as);
  asm_expect(as, ',');
  uint64_t size = (uint64_t)asm_number_between(as, 0, INT64_MAX, "a size");
  uint64_t alignment = is_local ? LARGEST_LOCAL_COMMON_ALIGNMENT : LARGEST_COMMON_ALIGNMENT;
  while (alignment > 1 && (is_local ? alignment > size : alignment / 2 >= size)) alignment /= 2;
  if (asm_accept(as, ',')) {
    const char *start = as->at;
    alignment = (uint64_t)asm_number_between(as, 0, INT32_MAX, "an alignment");
    alignment += !alignment;
    if (!is_power_of_two(alignment)) asm_fail(as, start, "an alignment must be a power of two");
  }
  ObjSymbol *symbol = obj_symbol(as->object, id);
  if (symbol->kind == OBJ_COMMON && !is_local) return;
  asm_require_undefined(as, id);
  ObjBinding binding = symbol->binding;
  if (is_local) symbol->binding = OBJ_LOCAL;
  obj_common(as->object, id, size, (uint32_t)alignment);
  if (is_local) obj_symbol(as->object, id)->binding = binding;
}

// Returns false, having read nothing, unless the rest of the statement is a register.
static bool assign_register(Assembler *as, Text name, bool may_be_bare) {
  const char *start = as->at;
  uintptr_t reg = as->machine->accept_register(as, may_be_bare);
  if (reg && asm_at_end(as)) {
    if (!map_get(&as->register_aliases, name))
      name.bytes = arena_copy(&as->arena, name.bytes, name.length);
    map_put(&as->register_aliases, name, (void *)reg);
    return true;
  }
  as->at = start;
  if (map_get(&as->register_aliases, name)) map_put(&as->register_aliases, name, NULL);
  return false;
}

bool asm_accept_req(Assembler *as, Text name) {
  if (!as->is_aarch64 || !asm_accept_word(as, ".req")) return false;
  if (!assign_register(as, name, true)) asm_fail_expecting(as, "a register");
  return true;
}

void asm_do_unreq(Assembler *as, ASM_NO_ARGUMENT) {
  Text name = asm_word(as, "a name that .req gave");
  if (!map_get(&as->register_aliases, name))
    asm_fail(as, name.bytes, "no .req gave the name '%.*s'", TEXT_ARGS(name));
  map_put(&as->register_aliases, name, NULL);
}

void asm_do_variant_calls(Assembler *as, ASM_NO_ARGUMENT) {
  read_symbol(as)->has_variant_calls = true;
}

// Values that refer to a symbol keep the meaning that it had, so setting it again makes a new one.
void asm_assign(Assembler *as, Text name, bool may_redefine) {
  Object *object = as->object;
  if (text_is(name, ".")) {
    asm_do_origin(as, 0);
    return;
  }
  if (assign_register(as, name, false)) return;
  ObjSymbolId id = obj_named(object, name);
  SourceLoc loc = asm_loc(as, as->at);
  ObjValue value = asm_expression(as);
  const ObjSymbol *symbol = obj_symbol(object, id);
  if (symbol->kind != OBJ_EQUATED || !may_redefine) {
    asm_require_undefined(as, id);
  } else if (symbol->is_mentioned) {
    id = obj_renew(object, id);
  } else {
    *obj_expression(object, symbol) = (ObjExpression){.left = value, .loc = loc};
    return;
  }
  obj_equate(object, id, value, loc);
}

void asm_do_set(Assembler *as, int may_redefine) {
  Text name = asm_name(as);
  asm_expect(as, ',');
  asm_assign(as, name, may_redefine);
}

void asm_do_weakref(Assembler *as, ASM_NO_ARGUMENT) {
  ObjSymbolId alias = asm_symbol(as);
  asm_expect(as, ',');
  ObjSymbolId target = asm_symbol(as);
  asm_require_undefined(as, alias);
  obj_weakref(as->object, alias, target, asm_loc(as, as->statement));
}

// .symver NAME, NAME@VERSION [, local | hidden | remove]
void asm_do_version(Assembler *as, ASM_NO_ARGUMENT) {
  ObjVersion version = {.symbol = asm_symbol(as)};
  asm_expect(as, ',');
  const char *start = as->at;
  version.loc = asm_loc(as, start);
  if (*start == '"') {
    version.name = asm_name(as);
  } else {
    const char *end = start;
    while (obj_continues_name(*end) || *end == '@') end++;
    version.name = (Text){start, (size_t)(end - start)};
    asm_move_to(as, end);
  }
  if (!memchr(version.name.bytes, '@', version.name.length))
    asm_fail(as, start, "expected a name with a version, such as f@V1");
  if (asm_accept(as, ',')) {
    version.plain_name = asm_accept_word(as, "local")    ? OBJ_LOCALISE_NAME
                         : asm_accept_word(as, "hidden") ? OBJ_HIDE_NAME
                         : asm_accept_word(as, "remove") ? OBJ_REMOVE_NAME
                                                         : OBJ_KEEP_NAME;
    if (!version.plain_name) asm_fail_expecting(as, "'local', 'hidden' or 'remove'");
  }
  obj_add_version(as->object, version);
}
