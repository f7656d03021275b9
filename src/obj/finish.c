// Finishing an object: symbols get their last values, and each fixup is either filled or made a
// relocation.
#include <elf.h>

#include "obj/layout.h"

// Assembly may use a section's name for its start.
static void define_section_names(Object *object) {
  for (uint32_t i = 0; i < object->sections.count; i++) {
    const ObjSection *section = object->sections.items[i];
    if (section->key.subsection || !text_starts_with(section->key.name, ".")) continue;
    ObjSymbolId id = obj_find(object, section->key.name);
    ObjSymbol *symbol = obj_symbol(object, id);
    if (!id || symbol->kind != OBJ_UNDEFINED || symbol->binding != OBJ_UNBOUND) continue;
    symbol->kind = OBJ_LABEL;
    symbol->section = i;
    symbol->is_temporary = true;
  }
}

static void evaluate_sizes(Object *object) {
  for (uint32_t i = 0; i < object->sizes.count; i++) {
    ObjSize *size = &object->sizes.items[i];
    size->size = obj_evaluate(object, size->size);
    obj_symbol(object, size->symbol)->size = i + 1;
    if (!obj_is_number(size->size))
      diag_error(object->diag, size->loc, "the size of %s is not a number",
                 obj_describe(object, size->symbol));
  }
}

// An alias of a place becomes a label there, with the type and size of what it names.
static void settle_alias(Object *object, ObjSymbolId id) {
  ObjValue value = obj_evaluate(object, (ObjValue){.symbol = id});
  ObjSymbol *alias = obj_symbol(object, id);
  const ObjSymbol *target = obj_symbol(object, value.symbol);
  if (!alias->name || alias->is_weakref || obj_is_number(value)) return;
  if (target->kind != OBJ_LABEL || value.minus || value.modifier) {
    if (!obj_is_local(alias))
      diag_error(object->diag, obj_expression(object, alias)->loc,
                 "global symbol '%s' must stand for a number or a place in this file",
                 obj_name(object, id));
    return;
  }
  if (alias->type == STT_NOTYPE && target->type != STT_SECTION) alias->type = target->type;
  if (!value.addend && !alias->size) alias->size = target->size;
  uint64_t address = target->offset + (uint64_t)value.addend;
  if (address > UINT32_MAX) return;
  alias->kind = OBJ_LABEL;
  alias->section = target->section;
  alias->offset = (uint32_t)address;
}

static void settle_aliases(Object *object) {
  if (!object->expressions.count) return;
  for (ObjSymbolId id = 1; id < object->symbols.count; id++) {
    if (obj_symbol(object, id)->kind == OBJ_EQUATED) settle_alias(object, id);
  }
}

// "@@@" means "@@" for a definition and "@" for a reference.
static Text versioned_name(Object *object, ObjVersion *version, bool is_defined) {
  const char *name = version->name.bytes;
  const char *marks = strstr(name, "@@@");
  if (!marks) return version->name;
  version->plain_name = OBJ_REMOVE_NAME;
  return text_of(arena_format(&object->arena, "%.*s%s", (int)(marks - name), name,
                              marks + (is_defined ? 1 : 2)));
}

static void add_versioned_symbol(Object *object, ObjVersion *version) {
  ObjSymbolKind kind = obj_symbol(object, version->symbol)->kind;
  ObjSymbolId id = obj_named(object, versioned_name(object, version, kind != OBJ_UNDEFINED));
  ObjSymbol *plain = obj_symbol(object, version->symbol);
  ObjSymbol *versioned = obj_symbol(object, id);
  bool is_repeated = kind == OBJ_LABEL && versioned->kind == OBJ_LABEL &&
                     versioned->section == plain->section && versioned->offset == plain->offset;
  if (kind == OBJ_UNDEFINED && strstr(obj_name(object, id), "@@")) {
    diag_error(object->diag, version->loc, "'%s' has a default version, so it must be defined",
               obj_name(object, version->symbol));
  } else if (kind != OBJ_UNDEFINED || versioned->kind == OBJ_UNDEFINED) {
    if (!is_repeated && !obj_check_undefined(object, id, version->loc)) return;
    uint32_t name = versioned->name;
    *versioned = *plain;
    versioned->name = name;
    versioned->is_temporary = false;
  }
  version->versioned = id;
}

static void apply_versions(Object *object) {
  for (uint32_t i = 0; i < object->versions.count; i++)
    add_versioned_symbol(object, &object->versions.items[i]);
  for (uint32_t i = 0; i < object->versions.count; i++) {
    const ObjVersion *version = &object->versions.items[i];
    ObjSymbol *plain = obj_symbol(object, version->symbol);
    if (!version->versioned || version->versioned == version->symbol) continue;
    if (plain->kind == OBJ_UNDEFINED || version->plain_name == OBJ_REMOVE_NAME) {
      plain->kind = OBJ_RETIRED;
      plain->offset = version->versioned;
    } else if (version->plain_name == OBJ_LOCALISE_NAME) {
      plain->binding = OBJ_LOCAL;
    } else if (version->plain_name == OBJ_HIDE_NAME) {
      plain->visibility = STV_HIDDEN;
    }
  }
}

static void fill(Object *object, ObjSection *section, const ObjFixup *fixup, int64_t value) {
  if (fixup->type) {
    object->machine->fill_instruction(object, section->bytes.bytes + fixup->offset, fixup, value);
    return;
  }
  bool fits = fixup->field == OBJ_FIELD_DATA ? obj_fits(value, fixup->size)
                                             : value == sign_extend(value, 8 * fixup->size);
  if (!fits) {
    diag_error(object->diag, fixup->loc, "%s %lld does not fit in %u bits",
               fixup->field >= OBJ_FIELD_RELATIVE ? "the distance" : "the value", (long long)value,
               8 * fixup->size);
  } else if (fixup->size == sizeof(uint32_t)) {
    store32(section->bytes.bytes + fixup->offset, (uint32_t)value);
  } else {
    memcpy(section->bytes.bytes + fixup->offset, &value, fixup->size);
  }
}

static void add_to_addend(ObjFixup *fixup, int64_t amount) {
  fixup->addend = (int64_t)((uint64_t)fixup->addend + (uint64_t)amount);
}

// Leaves the fixup with no equated symbol and no subtrahend. Returns false after an error.
static bool reduce(Object *object, const ObjSection *section, ObjFixup *fixup) {
  ObjValue value =
      obj_evaluate(object, (ObjValue){fixup->addend, fixup->symbol, fixup->minus, fixup->modifier});
  fixup->addend = value.addend;
  fixup->symbol = value.symbol;
  fixup->modifier = value.modifier;
  fixup->minus = 0;
  if (!value.minus) return true;

  // Subtracting a place in the fixup's own section is what a relative relocation does.
  const ObjSymbol *minus = obj_symbol(object, value.minus);
  if (minus->kind != OBJ_LABEL || minus->section != section->index ||
      fixup->field >= OBJ_FIELD_RELATIVE || obj_symbol(object, value.symbol)->kind == OBJ_EQUATED) {
    diag_error(object->diag, fixup->loc,
               "cannot subtract %s: it must be in this section, or in the same one as what it is "
               "subtracted from",
               obj_describe(object, value.minus));
    return false;
  }
  add_to_addend(fixup, (int64_t)fixup->offset - minus->offset);
  fixup->field = OBJ_FIELD_RELATIVE;
  return true;
}

// The linker moves the entries of a merged section apart, so it must know which one is meant.
static bool needs_own_symbol(const ObjSection *home, const ObjFixup *fixup) {
  if (home->flags & SHF_TLS) return true;
  bool is_from_end = fixup->field >= OBJ_FIELD_RELATIVE && !fixup->type;
  return home->flags & SHF_MERGE && (fixup->addend || is_from_end || fixup->modifier == OBJ_GOTOFF);
}

// Returns whether the fixup got filled. If not, it may now be relative to the label's section.
static bool bind_locally(Object *object, ObjSection *section, ObjFixup *fixup) {
  const ObjSymbol *label = obj_symbol(object, fixup->symbol);
  const ObjSection *home = object->sections.items[label->section];
  bool is_relative = fixup->field >= OBJ_FIELD_RELATIVE;
  bool is_from_got = fixup->modifier == OBJ_GOTOFF && fixup->size == sizeof(uint32_t) &&
                     section->flags & SHF_EXECINSTR;
  if ((fixup->modifier > OBJ_PLT && !is_from_got) || label->type == STT_GNU_IFUNC) return false;
  if (fixup->modifier == OBJ_PLT && !is_relative) return false;
  if (is_relative && home == section) {
    add_to_addend(fixup, (int64_t)label->offset - fixup->offset);
    fill(object, section, fixup, fixup->addend);
    return true;
  }
  if (needs_own_symbol(home, fixup)) return false;
  add_to_addend(fixup, label->offset);
  fixup->symbol = home->start;
  if (!is_from_got) fixup->modifier = OBJ_PLAIN;
  if (is_relative) fixup->field = OBJ_FIELD_RELATIVE;
  return false;
}

static void note_relocation(Object *object, const ObjFixup *fixup, bool is_weak) {
  if (!fixup->symbol) return;
  ObjSymbol *symbol = obj_symbol(object, fixup->symbol);
  symbol->is_relocated = true;
  symbol->is_used_weakly |= is_weak;
  symbol->is_used_strongly |= !is_weak;
  if (symbol->kind != OBJ_UNDEFINED) return;
  if (fixup->modifier >= OBJ_TPOFF) symbol->type = STT_TLS;
  if (!symbol->name) diag_error(object->diag, fixup->loc, "this label is never defined");
}

static bool place_explicit_relocation(Object *object, const ObjSection *section, ObjFixup *fixup) {
  ObjValue place =
      obj_evaluate(object, (ObjValue){.symbol = fixup->minus, .minus = section->start});
  fixup->minus = 0;
  fixup->offset = (uint32_t)place.addend;
  if (obj_is_number(place) && fits_uint32(place.addend) &&
      (uint64_t)place.addend + fixup->size <= section->size)
    return true;
  diag_error(object->diag, fixup->loc, "a relocation's place must be in the current section");
  return false;
}

static void choose_relocation(Object *object, ObjFixup *fixup) {
  bool is_in_instruction = fixup->type;
  fixup->type = object->machine->relocation_type(object, fixup);
  if (fixup->type) return;
  const char *name = obj_describe(object, fixup->symbol);
  if (is_in_instruction) {
    diag_error(object->diag, fixup->loc, "this needs a number, and only the linker can know %s",
               name);
  } else {
    diag_error(object->diag, fixup->loc, "no relocation puts %s%s%s in %u bits here", name,
               fixup->modifier ? " with @" : "", obj_modifier_name(fixup->modifier),
               8 * fixup->size);
  }
}

// Returns whether the fixup is left as a relocation.
static bool resolve(Object *object, ObjSection *section, ObjFixup *fixup) {
  bool is_explicit = fixup->field == OBJ_FIELD_EXPLICIT;
  if (is_explicit && !place_explicit_relocation(object, section, fixup)) return false;
  const ObjSymbol *symbol = obj_symbol(object, fixup->symbol);
  bool is_weak = symbol->is_weakref;
  bool stands_for_value = obj_is_equated(symbol) && (is_weak || symbol->binding != OBJ_WEAK);
  if ((fixup->minus || stands_for_value) && !reduce(object, section, fixup)) return false;
  symbol = obj_symbol(object, fixup->symbol);
  if (symbol->kind == OBJ_RETIRED) {
    fixup->symbol = symbol->offset;
    symbol = obj_symbol(object, fixup->symbol);
  }
  if (!is_explicit) {
    if (!fixup->symbol && fixup->field < OBJ_FIELD_RELATIVE && !fixup->modifier) {
      fill(object, section, fixup, fixup->addend);
      return false;
    }
    if (symbol->kind == OBJ_LABEL && obj_is_local(symbol) && bind_locally(object, section, fixup))
      return false;
    choose_relocation(object, fixup);
  }
  note_relocation(object, fixup, is_weak);
  return true;
}

static void resolve_fixups(Object *object, ObjSection *section) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < section->fixups.count && !obj_is_hopeless(object); i++) {
    ObjFixup *fixup = &section->fixups.items[i];
    if (resolve(object, section, fixup)) section->fixups.items[kept++] = *fixup;
  }
  section->fixups.count = kept;
}

static void check_linked_section(Object *object, const ObjSection *section) {
  ObjSymbolId linked = section->key.linked;
  if (linked && obj_symbol(object, linked)->kind != OBJ_LABEL)
    diag_error(object->diag, 0, "section '%s' is linked to %s, which is not in any section",
               section->key.name.bytes, obj_describe(object, linked));
}

bool obj_finish(Object *object) {
  const Diagnostics *diag = object->diag;
  ObjSection **sections = object->sections.items;
  obj_join_subsections(object);
  define_section_names(object);
  for (uint32_t i = 0; i < object->sections.count; i++) {
    if (!sections[i]->is_relaxed) obj_relax(object, sections[i]);
  }
  if (diag->error_count) return false;

  object->epoch++;
  obj_place_labels(object, 0);
  object->has_addresses = true;
  for (uint32_t i = 0; i < object->sections.count; i++) obj_write_fragments(object, sections[i]);
  if (diag->error_count) return false;

  evaluate_sizes(object);
  settle_aliases(object);
  apply_versions(object);
  for (uint32_t i = 0; i < object->sections.count; i++) {
    resolve_fixups(object, sections[i]);
    check_linked_section(object, sections[i]);
  }
  return !diag->error_count;
}
