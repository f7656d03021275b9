// The directives that choose the current section.
#include <elf.h>

#include "asm/directive.h"

enum { SHF_LARGE = 0x10000000 };

// What a .section directive says.
typedef struct {
  ObjSectionKey key;
  const char *flags_at; // NULL if it gives none
  uint64_t flags;
  uint32_t type; // zero if it gives none
  uint32_t entry_size;
  bool is_comdat;
  bool joins_current_group;
} Declaration;

static void enter(Assembler *as, ObjSection *section) {
  as->previous_section = as->object->current;
  obj_switch(as->object, section);
}

static int32_t subsection_number(Assembler *as) {
  return (int32_t)asm_number_between(as, 0, INT32_MAX, "a subsection's number");
}

void asm_do_usual_section(Assembler *as, int which) {
  static const char names[][6] = {[ASM_TEXT] = ".text", [ASM_DATA] = ".data", [ASM_BSS] = ".bss"};
  ObjSectionKey key = {.name = text_of(names[which])};
  if (!asm_at_end(as)) key.subsection = subsection_number(as);
  enter(as, obj_section_by_key(as->object, key));
}

void asm_do_subsection(Assembler *as, ASM_NO_ARGUMENT) {
  ObjSectionKey key = as->object->current->key;
  key.subsection = subsection_number(as);
  enter(as, obj_section_by_key(as->object, key));
}

void asm_do_previous(Assembler *as, ASM_NO_ARGUMENT) {
  if (!as->previous_section) asm_fail(as, as->statement, "there is no previous section");
  enter(as, as->previous_section);
}

void asm_do_pop_section(Assembler *as, ASM_NO_ARGUMENT) {
  if (!as->section_stack.count) asm_fail(as, as->statement, "this needs a .pushsection before it");
  SectionPair pair = VECTOR_POP(&as->section_stack);
  obj_switch(as->object, pair.current);
  as->previous_section = pair.previous;
}

// Without quotes, a section's name may still have such characters as "-".
static Text section_name(Assembler *as) {
  if (*as->at == '"') return asm_name(as);
  const char *end = as->at;
  while ((uint8_t)*end > ' ' && !strchr(",;#", *end)) end++;
  Text name = {as->at, (size_t)(end - as->at)};
  if (!name.length) asm_fail_expecting(as, "a section's name");
  asm_move_past(as, name);
  return name;
}

static void read_flags(Assembler *as, Declaration *declaration) {
  static const char letters[] = "awxMSGToRel";
  static const uint32_t flags[] = {SHF_ALLOC,      SHF_WRITE,   SHF_EXECINSTR, SHF_MERGE,
                                   SHF_STRINGS,    SHF_GROUP,   SHF_TLS,       SHF_LINK_ORDER,
                                   SHF_GNU_RETAIN, SHF_EXCLUDE, SHF_LARGE};
  declaration->flags_at = as->at;
  Text text = asm_string(as);
  for (size_t i = 0; i < text.length; i++) {
    const char *letter = memchr(letters, text.bytes[i], sizeof letters - 1);
    if (!letter && text.bytes[i] != '?')
      asm_fail(as, declaration->flags_at, "a section's flags are letters from \"%s?\"", letters);
    declaration->flags |= letter ? flags[letter - letters] : 0;
    declaration->joins_current_group |= !letter;
  }
}

static uint32_t read_type(Assembler *as) {
  static const struct {
    char name[16];
    uint32_t type;
  } types[] = {{"progbits", SHT_PROGBITS},
               {"nobits", SHT_NOBITS},
               {"note", SHT_NOTE},
               {"init_array", SHT_INIT_ARRAY},
               {"fini_array", SHT_FINI_ARRAY},
               {"preinit_array", SHT_PREINIT_ARRAY},
               {"unwind", SHT_X86_64_UNWIND}};
  const char *start = as->at;
  if (*start != '"') asm_move_to(as, start + 1);
  if (is_digit(*as->at)) return (uint32_t)asm_number_between(as, 1, UINT32_MAX, "a type");
  Text name = asm_name(as);
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (text_is(name, types[i].name)) return types[i].type;
  }
  asm_fail(as, start, "unknown type of section; the usual ones are @progbits and @nobits");
}

// What follows the flags: [, @TYPE] [, ENTRY_SIZE] [, LINKED] [, GROUP [, comdat]] [, unique, ID]
static void read_details(Assembler *as, Declaration *declaration) {
  bool has_more = asm_accept(as, ',');
  if (has_more && (*as->at == '@' || *as->at == '%' || *as->at == '"')) {
    declaration->type = read_type(as);
    has_more = asm_accept(as, ',');
  }
  if (declaration->flags & SHF_MERGE) {
    if (!has_more) asm_fail_expecting(as, "the size of an entry for the flag M");
    declaration->entry_size = (uint32_t)asm_number_between(as, 1, UINT32_MAX, "an entry's size");
    has_more = asm_accept(as, ',');
  }
  if (declaration->flags & SHF_LINK_ORDER && has_more) {
    if (!asm_accept(as, '0')) declaration->key.linked = asm_symbol(as);
    has_more = asm_accept(as, ',');
  }
  if (declaration->flags & SHF_GROUP) {
    if (!has_more) asm_fail_expecting(as, "the group's name for the flag G");
    declaration->key.group = obj_named(as->object, section_name(as));
    has_more = asm_accept(as, ',');
    declaration->is_comdat = has_more && asm_accept_word(as, "comdat");
    if (declaration->is_comdat) has_more = asm_accept(as, ',');
  }
  if (!has_more) return;
  if (!asm_accept_word(as, "unique")) asm_fail_expecting(as, "'unique'");
  asm_expect(as, ',');
  declaration->key.unique = 1 + (uint32_t)asm_number_between(as, 0, UINT32_MAX - 1, "the number");
}

// Flags that add nothing unusual for the name add to the usual ones; others replace them.
static void apply_to_new(ObjSection *section, const Declaration *declaration) {
  const uint64_t basic = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;
  bool is_array = section->type >= SHT_INIT_ARRAY && section->type <= SHT_PREINIT_ARRAY;
  uint64_t usual = section->flags & basic;
  section->flags = declaration->flags | (declaration->flags & basic & ~usual ? 0 : usual);
  if (declaration->type && !is_array) section->type = declaration->type;
  if (!is_array) section->entry_size = declaration->entry_size;
}

static void apply_to_old(Assembler *as, ObjSection *section, const Declaration *declaration) {
  section->flags |= declaration->flags & SHF_GNU_RETAIN;
  bool is_stack_note = text_is(section->key.name, ".note.GNU-stack");
  if (is_stack_note) section->flags |= declaration->flags & SHF_EXECINSTR;
  bool differs =
      declaration->flags & ~(section->flags | SHF_GROUP) ||
      (declaration->entry_size && declaration->entry_size != section->entry_size) ||
      (declaration->type && (declaration->type == SHT_NOBITS) != (section->type == SHT_NOBITS));
  if (differs)
    asm_warn(as, declaration->flags_at, "section '%s' keeps the attributes that it has already",
             section->key.name.bytes);
}

// .section NAME [, "FLAGS" DETAILS], and .pushsection NAME [, SUBSECTION] [, "FLAGS" DETAILS]
void asm_do_section(Assembler *as, int pushes) {
  Object *object = as->object;
  Declaration declaration = {0};
  bool is_quoted = *as->at == '"';
  Text name = section_name(as);
  if (is_quoted) name.bytes = arena_copy(&as->arena, name.bytes, name.length);
  declaration.key.name = name;
  int32_t subsection = 0;
  bool has_more = asm_accept(as, ',');
  if (has_more && pushes && is_digit(*as->at)) {
    subsection = subsection_number(as);
    has_more = asm_accept(as, ',');
  }
  if (has_more) {
    read_flags(as, &declaration);
    read_details(as, &declaration);
  }
  if (declaration.joins_current_group && !declaration.key.group) {
    declaration.key.group = object->current->key.group;
    declaration.is_comdat = object->current->is_comdat;
  }

  uint32_t old_count = object->sections.count;
  ObjSection *section = obj_section_by_key(object, declaration.key);
  if (section->index >= old_count) {
    apply_to_new(section, &declaration);
  } else if (declaration.flags_at) {
    apply_to_old(as, section, &declaration);
  }
  section->is_comdat |= declaration.is_comdat;
  declaration.key.subsection = subsection;
  if (subsection) section = obj_section_by_key(object, declaration.key);
  if (pushes) VECTOR_PUSH(&as->section_stack, (SectionPair){object->current, as->previous_section});
  enter(as, section);
}

void asm_do_ident(Assembler *as, ASM_NO_ARGUMENT) {
  Text text = asm_string(as);
  ObjSection *comment = obj_section(as->object, TEXT(".comment"));
  comment->flags |= SHF_MERGE | SHF_STRINGS;
  comment->entry_size = 1;
  if (!comment->bytes.length) buffer_byte(&comment->bytes, '\0');
  buffer_append(&comment->bytes, text.bytes, text.length + 1);
}
