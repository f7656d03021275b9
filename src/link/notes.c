// The notes that the linker writes: the properties that hold for the whole program, and the build
// ID.
#include "link/context.h"

enum { NOTE_ALIGNMENT = 4 };

typedef struct {
  Elf64_Nhdr header;
  char name[sizeof ELF_NOTE_GNU];
} GnuNote;

// ---- Properties

// How the objects' bits combine. A property's number tells which way.
typedef enum { COMBINE_NOT, COMBINE_AND, COMBINE_OR, COMBINE_OR_IF_ALL_HAVE_IT } Combination;

static const struct {
  uint32_t first;
  uint32_t last;
  Combination combination;
} property_ranges[] = {{0xb0000000, 0xb0007fff, COMBINE_AND},
                       {0xb0008000, 0xb000ffff, COMBINE_OR},
                       {0xc0000002, 0xc0007fff, COMBINE_AND},
                       {0xc0008000, 0xc000ffff, COMBINE_OR},
                       {0xc0010000, 0xc0017fff, COMBINE_OR_IF_ALL_HAVE_IT}};

typedef struct {
  uint32_t type;
  uint32_t bits;
  uint32_t object_count;
  const ObjectFile *last_object;
} Property;

typedef VECTOR(Property *) Properties;

static Combination combination_of(const Link *link, uint32_t type) {
  if (type == link->machine->feature_property) return COMBINE_AND;
  for (size_t i = 0; i < COUNT_OF(property_ranges); i++) {
    if (type >= property_ranges[i].first && type <= property_ranges[i].last) {
      return property_ranges[i].combination;
    }
  }
  return COMBINE_NOT;
}

static Property *find_property(Link *link, Properties *properties, uint32_t type) {
  for (uint32_t i = 0; i < properties->count; i++) {
    if (properties->items[i]->type == type) return properties->items[i];
  }
  Property *property = ARENA_NEW(link->arena, Property);
  *property =
      (Property){.type = type, .bits = combination_of(link, type) == COMBINE_AND ? UINT32_MAX : 0};
  VECTOR_PUSH_IN(link->arena, properties, property);
  return property;
}

static Text skip(Text text, uint64_t count) { return text_after(text, MIN(count, text.length)); }

// Each entry is a type, a size and so many bytes.
static void read_entries(Link *link, Properties *properties, const ObjectFile *object,
                         Text entries) {
  const size_t word = sizeof(uint32_t);
  while (entries.length >= 3 * word) {
    uint32_t type = load32(entries.bytes);
    uint32_t size = load32(entries.bytes + word);
    if (size == word && combination_of(link, type) != COMBINE_NOT) {
      Property *property = find_property(link, properties, type);
      uint32_t bits = load32(entries.bytes + 2 * word);
      property->bits =
          combination_of(link, type) == COMBINE_AND ? property->bits & bits : property->bits | bits;
      property->object_count += property->last_object != object;
      property->last_object = object;
    }
    entries = skip(entries, align_up(2 * word + size, size_of(link, ELF_WORD)));
  }
}

static void read_notes(Link *link, Properties *properties, const ObjectFile *object) {
  for (Text notes = object->properties; notes.length >= sizeof(GnuNote);) {
    GnuNote note;
    memcpy(&note, notes.bytes, sizeof note);
    notes = skip(notes, sizeof note);
    if (note.header.n_type == NT_GNU_PROPERTY_TYPE_0) {
      read_entries(link, properties, object,
                   (Text){notes.bytes, MIN(note.header.n_descsz, notes.length)});
    }
    notes = skip(notes, align_up(note.header.n_descsz, size_of(link, ELF_WORD)));
  }
}

static uint32_t by_type(const void *property) { return ((const Property *)property)->type; }

// Returns where the note's contents go.
static uint8_t *make_note(Link *link, OwnSection which, uint32_t type, uint32_t size) {
  GnuNote note = {{sizeof note.name, size, type}, ELF_NOTE_GNU};
  size_t total = sizeof note + align_up(size, NOTE_ALIGNMENT);
  uint8_t *bytes = arena_zeroed(link->arena, total);
  set_contents(&link->own[which], bytes, total);
  return mempcpy(bytes, &note, sizeof note);
}

void merge_properties(Link *link) {
  Properties properties = {0};
  Property *features = find_property(link, &properties, link->machine->feature_property);
  uint32_t forced = link->options.forced_aarch64_features;
  for (uint32_t i = 0; i < link->objects.count; i++) {
    read_notes(link, &properties, link->objects.items[i]);
    if (forced && (features->object_count <= i || (forced & ~features->bits))) {
      link_warning(link,
                   "%s: -z force-bti claims a protection that it lacks, so the program may stop",
                   link->objects.items[i]->name);
      forced = 0;
    }
    link->has_executable_stack |= link->objects.items[i]->wants_executable_stack;
  }
  if (link->options.executable_stack != CHOICE_UNSET) {
    link->has_executable_stack = link->options.executable_stack == CHOICE_YES;
  }
  sort_pointers(properties.items, properties.count, by_type);
  IndexVector words = {0};
  for (uint32_t i = 0; i < properties.count; i++) {
    Property *property = properties.items[i];
    bool is_in_all = property->object_count && property->object_count == link->objects.count;
    if (!is_in_all && combination_of(link, property->type) != COMBINE_OR) property->bits = 0;
    if (property == features)
      property->bits |= link->options.forced_x86_features | link->options.forced_aarch64_features;
    uint32_t entry[] = {property->type, sizeof property->bits, property->bits, 0};
    // It is padded to the size of an address.
    size_t count = COUNT_OF(entry) - link->machine->is_narrow;
    for (size_t j = 0; property->bits && j < count; j++)
      VECTOR_PUSH_IN(link->arena, &words, entry[j]);
  }
  link->has_landing_pads = features->bits & link->machine->landing_pad_feature;
  if (!words.count || link->options.is_flat_binary) return;
  uint32_t size = words.count * sizeof(uint32_t);
  memcpy(make_note(link, OWN_PROPERTIES, NT_GNU_PROPERTY_TYPE_0, size), words.items, size);
}

// ---- The build ID

// One that is a hash of the output is zero until the rest has been written.
void plan_build_id(Link *link) {
  const LinkOptions *options = &link->options;
  if (!options->build_id_size || options->is_flat_binary) return;
  uint8_t *id = make_note(link, OWN_BUILD_ID, NT_GNU_BUILD_ID, options->build_id_size);
  if (options->build_id) memcpy(id, options->build_id, options->build_id_size);
}

uint64_t build_id_offset(const Link *link) {
  const InputSection *note = &link->own[OWN_BUILD_ID];
  if (!section_is_present(note) || !output_file_size(note->output) || link->options.build_id)
    return 0;
  return note->output->file_offset + note->offset + sizeof(GnuNote);
}
