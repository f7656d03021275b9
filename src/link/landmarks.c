// The symbols that the linker defines for programs that use them: _end, __init_array_start,
// __start_SECTION and the like.
#include <ctype.h>

#include "link/context.h"

typedef enum {
  IMAGE_START,
  CODE_END,
  DATA_END,
  ZEROS_START,
  IMAGE_END,
  TLS_BASE,
  GOT_BASE,
  SECTION_START,
  SECTION_END,
  INDIRECT_START, // of the relocations that a static executable's own start-up code applies
  INDIRECT_END
} LandmarkKind;

static const struct {
  char name[24];
  char section[16];
  uint8_t kind;
  uint8_t visibility;
} known_landmarks[] = {
    {"__ehdr_start", "", IMAGE_START, STV_HIDDEN},
    {"__executable_start", "", IMAGE_START, STV_DEFAULT},
    {"etext", "", CODE_END, STV_DEFAULT},
    {"_etext", "", CODE_END, STV_DEFAULT},
    {"__etext", "", CODE_END, STV_DEFAULT},
    {"edata", "", DATA_END, STV_DEFAULT},
    {"_edata", "", DATA_END, STV_DEFAULT},
    {"__bss_start", "", ZEROS_START, STV_DEFAULT},
    {"end", "", IMAGE_END, STV_DEFAULT},
    {"_end", "", IMAGE_END, STV_DEFAULT},
    {"_TLS_MODULE_BASE_", "", TLS_BASE, STV_HIDDEN},
    {"_GLOBAL_OFFSET_TABLE_", "", GOT_BASE, STV_HIDDEN},
    {"_DYNAMIC", ".dynamic", SECTION_START, STV_HIDDEN},
    {"__GNU_EH_FRAME_HDR", ".eh_frame_hdr", SECTION_START, STV_HIDDEN},
    {"__preinit_array_start", ".preinit_array", SECTION_START, STV_HIDDEN},
    {"__preinit_array_end", ".preinit_array", SECTION_END, STV_HIDDEN},
    {"__init_array_start", ".init_array", SECTION_START, STV_HIDDEN},
    {"__init_array_end", ".init_array", SECTION_END, STV_HIDDEN},
    {"__fini_array_start", ".fini_array", SECTION_START, STV_HIDDEN},
    {"__fini_array_end", ".fini_array", SECTION_END, STV_HIDDEN},
    {"__rel_iplt_start", "", INDIRECT_START, STV_HIDDEN},
    {"__rel_iplt_end", "", INDIRECT_END, STV_HIDDEN},
    {"__rela_iplt_start", "", INDIRECT_START, STV_HIDDEN},
    {"__rela_iplt_end", "", INDIRECT_END, STV_HIDDEN},
};

// The symbol gets an empty section of its own, which is pinned to an output section later.
void define_in_image(Link *link, Symbol *symbol) {
  symbol->kind = SYMBOL_DEFINED;
  symbol->type = STT_NOTYPE;
  symbol->binding = STB_GLOBAL;
  symbol->object = &link->own_object;
  symbol->index = 0;
  symbol->value = 0;
  symbol->section = own_section_new(link, symbol->name, SHT_NOBITS, SHF_ALLOC);
}

// Returns NULL if nothing uses the name, or if an object defines it.
static Symbol *define_if_used(Link *link, const char *name, LandmarkKind kind, const char *section,
                              unsigned visibility) {
  Symbol *symbol = globals_find_name(&link->symbols, name);
  if (!symbol || symbol->kind >= SYMBOL_COMMON) return NULL;
  define_in_image(link, symbol);
  if (symbol->visibility == STV_DEFAULT) symbol->visibility = visibility;
  if (kind == TLS_BASE) {
    symbol->type = STT_TLS;
    symbol->section->flags |= SHF_TLS;
  }
  VECTOR_PUSH_IN(link->arena, &link->landmarks, (Landmark){symbol, (uint8_t)kind, section});
  return symbol;
}

void define_landmarks(Link *link) {
  for (size_t i = 0; i < COUNT_OF(known_landmarks); i++) {
    const char *section = known_landmarks[i].section;
    if (!link->is_dynamic && strcmp(section, ".dynamic") == 0) continue;
    Symbol *symbol = define_if_used(link, known_landmarks[i].name, known_landmarks[i].kind, section,
                                    known_landmarks[i].visibility);
    if (symbol && known_landmarks[i].kind == GOT_BASE) link->needs_got_base = true;
  }
}

static bool is_identifier(const char *name) {
  if (isdigit((unsigned char)*name)) return false;
  while (isalnum((unsigned char)*name) || *name == '_') name++;
  return !*name;
}

static const char *bound_name(Worker *worker, const char *prefix, const char *section) {
  worker->scratch.length = 0;
  buffer_string(&worker->scratch, prefix);
  buffer_string(&worker->scratch, section);
  return buffer_terminated(&worker->scratch);
}

bool has_used_bounds(Worker *worker, const char *section) {
  const SymbolTable *symbols = &worker->link->symbols;
  return is_identifier(section) &&
         (globals_find_name(symbols, bound_name(worker, "__start_", section)) ||
          globals_find_name(symbols, bound_name(worker, "__stop_", section)));
}

static void define_bound(Link *link, const char *prefix, LandmarkKind kind, const char *section) {
  const char *name = bound_name(link->workers, prefix, section);
  Symbol *symbol = define_if_used(link, name, kind, section, STV_PROTECTED);
  if (symbol) decide_export(link->workers, symbol);
}

void define_section_bounds(Link *link) {
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (!output->members.count || !is_identifier(output->name)) continue;
    define_bound(link, "__start_", SECTION_START, output->name);
    define_bound(link, "__stop_", SECTION_END, output->name);
  }
}

// ---- Their addresses

typedef struct {
  OutputSection *output;
  uint64_t address;
} Position;

static Position start_of(OutputSection *output) { return (Position){output, output->address}; }

// The end of the last loaded section up to an area, or else the start of the image.
static Position end_of_area(const Link *link, Area last_area) {
  Position position = {link->outputs.items[0], link->header_address};
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    if (!output_is_loaded(output) || output->area > last_area) continue;
    uint64_t end = output->address + output_extent(output);
    if (end >= position.address) position = (Position){output, end};
  }
  return position;
}

static Position locate(const Link *link, const Landmark *landmark) {
  Position image_start = {link->outputs.items[0], link->header_address};
  const InputSection *indirect = &link->own[OWN_RELA_PLT];
  const InputSection *got = got_base_section(link);
  OutputSection *output;
  switch ((LandmarkKind)landmark->landmark) {
  case IMAGE_START:
    break;
  case CODE_END:
    return end_of_area(link, AREA_CODE);
  case ZEROS_START:
    output = output_find(link, ".bss");
    return output && output->size ? start_of(output) : end_of_area(link, AREA_DATA);
  case DATA_END:
    return end_of_area(link, AREA_DATA);
  case IMAGE_END:
    return end_of_area(link, AREA_LARGE_ZEROS);
  case TLS_BASE:
    // In an executable, offsets in the module have become offsets from the thread pointer.
    return (Position){image_start.output,
                      link->is_shared ? link->tls_address : link->thread_pointer};
  case GOT_BASE:
    if (!got->output) break;
    return (Position){got->output, section_address(got)};
  case SECTION_START:
  case SECTION_END:
    output = output_find(link, landmark->section_name);
    if (!output) break;
    return (Position){output,
                      output->address + (landmark->landmark == SECTION_END ? output->size : 0)};
  case INDIRECT_START:
  case INDIRECT_END:
    if (link->is_dynamic || !indirect->output) break;
    return (Position){indirect->output,
                      section_address(indirect) +
                          (landmark->landmark == INDIRECT_END ? indirect->size : 0)};
  }
  return image_start;
}

void locate_landmarks(Link *link) {
  for (uint32_t i = 0; i < link->landmarks.count; i++) {
    const Landmark *landmark = &link->landmarks.items[i];
    Position position = locate(link, landmark);
    landmark->symbol->section->output = position.output;
    landmark->symbol->section->offset = position.address - position.output->address;
  }
}
