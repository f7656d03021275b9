// What Linux does in execve: maps the executable and its dynamic loader, and builds the first
// stack.
#include "record/loader.h"

#include <errno.h>
#include <gelf.h>
#include <unistd.h>

#include "base/file.h"
#include "base/search.h"
#include "record/kernel.h"

typedef struct {
  Text bytes;
  GElf_Ehdr header;
  VECTOR(GElf_Phdr) segments;
  AddressRange range; // linked addresses, in whole pages
  uint64_t alignment; // the most that a segment asks for
} Image;

static bool is_sound(const GElf_Phdr *segment, Text file) {
  uint64_t highest = (uint64_t)1 << 47;
  if (segment->p_type != PT_LOAD && segment->p_type != PT_INTERP) return true;
  if (segment->p_filesz &&
      (segment->p_offset > file.length || segment->p_filesz > file.length - segment->p_offset))
    return false;
  return segment->p_filesz <= segment->p_memsz && segment->p_memsz < highest &&
         segment->p_vaddr < highest && (segment->p_vaddr - segment->p_offset) % GUEST_PAGE == 0;
}

static bool read_image(Arena *arena, Text bytes, Image *image) {
  *image = (Image){.bytes = bytes, .range.start = UINT64_MAX, .alignment = GUEST_PAGE};
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)bytes.bytes, bytes.length);
  bool is_good = elf && gelf_getehdr(elf, &image->header);
  for (int i = 0; is_good && i < image->header.e_phnum; i++) {
    GElf_Phdr *segment = VECTOR_ADD_IN(arena, &image->segments);
    is_good = gelf_getphdr(elf, i, segment) && is_sound(segment, bytes);
    if (!is_good || segment->p_type != PT_LOAD) continue;
    if (is_power_of_two(segment->p_align))
      image->alignment = MAX(image->alignment, segment->p_align);
    image->range.start = MIN(image->range.start, page_start(segment->p_vaddr));
    image->range.end =
        MAX(image->range.end, align_up(segment->p_vaddr + segment->p_memsz, GUEST_PAGE));
  }
  elf_end(elf);
  return is_good && image->range.start < image->range.end;
}

static const GElf_Phdr *find_segment(const Image *image, uint32_t type) {
  for (uint32_t i = 0; i < image->segments.count; i++) {
    if (image->segments.items[i].p_type == type) return &image->segments.items[i];
  }
  return NULL;
}

static const Module *add_module(Recording *recording, const char *path, const Image *image,
                                uint64_t address) {
  Module *module = recording_add_module(recording, path, image->bytes);
  module->bias = address - image->range.start;
  module->range = (AddressRange){address, image->range.end + module->bias};
  return module;
}

bool add_library_module(Recording *recording, const char *path, Text bytes, uint64_t address) {
  Image image;
  if (!read_image(&recording->arena, bytes, &image)) return false;
  add_module(recording, path, &image, address);
  return true;
}

// ---- Mapping

static uint8_t permissions_of(const GElf_Phdr *segment) {
  return (segment->p_flags & PF_R ? MAY_READ : 0) | (segment->p_flags & PF_W ? MAY_WRITE : 0) |
         (segment->p_flags & PF_X ? MAY_EXECUTE : 0);
}

// Of the module that was added last.
static bool map_segment(Recorder *recorder, const GElf_Phdr *segment) {
  static const char zeros[GUEST_PAGE];
  Recording *recording = recorder->recording;
  uint32_t index = recording->modules.count - 1;
  uint64_t start = segment->p_vaddr + recording->modules.items[index]->bias;
  uint64_t file_end = start + segment->p_filesz;
  Mapping mapping = {page_start(start), align_up(start + segment->p_memsz, GUEST_PAGE),
                     permissions_of(segment), MAPPING_MODULE, index};
  if (mapping.end > recording->platform->stack_top || !recorder_map(recorder, mapping))
    return false;
  if (segment->p_filesz == 0) return true;
  AddressRange from_file = {mapping.start, align_up(file_end, GUEST_PAGE)};
  history_map_module(&recording->history, &recorder->machine->memory, from_file, index,
                     page_start(segment->p_offset));
  if (segment->p_memsz > segment->p_filesz)
    recorder_put(recorder, file_end, zeros, from_file.end - file_end);
  return true;
}

// Returns NULL if it is too large.
static const Module *map_image(Recorder *recorder, const char *path, const Image *image,
                               uint64_t address) {
  const Module *module = add_module(recorder->recording, path, image, address);
  for (uint32_t i = 0; i < image->segments.count; i++) {
    const GElf_Phdr *segment = &image->segments.items[i];
    if (segment->p_type == PT_LOAD && segment->p_memsz && !map_segment(recorder, segment))
      return NULL;
  }
  return module;
}

typedef struct {
  Recorder *recorder;
  const RecordOptions *options;
  Buffer *error;
  Image image;
  const Module *program;
  uint64_t interpreter_bias;
  uint64_t entry;
  uint64_t sp;
} Launch;

static bool fail(Launch *launch, const char *reason) {
  buffer_string(launch->error, reason);
  return false;
}

// How far --aslr moves one of the parts of the address space.
static uint64_t displacement(const Launch *launch, uint64_t part) {
  bool is_narrow = launch->recorder->recording->platform->cpu.address_size < sizeof(uint64_t);
  uint64_t choices = is_narrow ? 1 << 14 : 1 << 20;
  uint64_t seed = launch->options->address_seed;
  return seed ? ((hash_mix(hash_mix(part, seed), part) >> 32) % choices + 1) * GUEST_PAGE : 0;
}

enum { PART_STACK = 1, PART_MAPPINGS, PART_PROGRAM, PART_HEAP };

static bool map_interpreter(Launch *launch, const GElf_Phdr *segment) {
  Recording *recording = launch->recorder->recording;
  const char *path = arena_string(&recording->arena, launch->image.bytes.bytes + segment->p_offset,
                                  segment->p_filesz);
  Kernel *kernel = launch->recorder->kernel;
  if (!kernel->sysroot && access(path, F_OK) < 0) kernel->sysroot = recording->platform->cross_root;
  FileContents contents;
  if (!file_read(kernel_path_in_sysroot(kernel, path), &contents)) {
    buffer_format(launch->error,
                  "cannot read its loader %s, here or under %s: %s; --sysroot names another place",
                  path, kernel->sysroot ? kernel->sysroot : "/", strerror(errno));
    return false;
  }
  Image image;
  const Module *module = NULL;
  if (read_image(&recording->arena, contents.text, &image) &&
      image.header.e_machine == launch->image.header.e_machine) {
    uint64_t address =
        kernel_find_room(launch->recorder->kernel, image.range.end - image.range.start);
    module = map_image(launch->recorder, path, &image, address);
  }
  file_release(&contents);
  if (!module) return fail(launch, "its loader is not a program for the same machine");
  kernel->loader = module->range;
  launch->interpreter_bias = module->bias;
  launch->entry = image.header.e_entry + module->bias;
  return true;
}

static bool map_program(Launch *launch) {
  Kernel *kernel = launch->recorder->kernel;
  const Platform *platform = kernel->recording->platform;
  const Image *image = &launch->image;
  uint64_t address = image->range.start;
  if (image->header.e_type == ET_DYN)
    address = (platform->movable_base + displacement(launch, PART_PROGRAM)) & -image->alignment;
  launch->program =
      map_image(launch->recorder, launch->options->arguments.items[0], image, address);
  if (!launch->program) return fail(launch, "it needs more memory than can be recorded");
  launch->entry = image->header.e_entry + launch->program->bias;
  kernel->heap_start = launch->program->range.end + displacement(launch, PART_HEAP);
  kernel->state.heap_end = kernel->heap_start;
  kernel->mapping_top = platform->mapping_top - displacement(launch, PART_STACK) -
                        displacement(launch, PART_MAPPINGS);
  const GElf_Phdr *interpreter = find_segment(image, PT_INTERP);
  return !interpreter || map_interpreter(launch, interpreter);
}

// ---- The first stack

static uint64_t push(Launch *launch, const void *bytes, size_t size) {
  launch->sp -= size;
  recorder_put(launch->recorder, launch->sp, bytes, size);
  return launch->sp;
}

static void push_words(Launch *launch, const uint64_t *words, size_t count) {
  while (count)
    push(launch, &words[--count], launch->recorder->recording->platform->cpu.address_size);
}

static uint64_t push_string(Launch *launch, const char *string) {
  return push(launch, string, strlen(string) + 1);
}

// Fills `addresses`, which has room for the null pointer at the end too.
static void push_strings(Launch *launch, StringVector strings, uint64_t *addresses) {
  for (uint32_t i = strings.count; i-- > 0;) addresses[i] = push_string(launch, strings.items[i]);
}

static size_t room_for(StringVector strings) {
  size_t size = 0;
  for (uint32_t i = 0; i < strings.count; i++)
    size += strlen(strings.items[i]) + 1 + sizeof(uint64_t);
  return size;
}

// Where the program's own headers are in memory.
static uint64_t headers_address(const Launch *launch) {
  const GElf_Phdr *first = find_segment(&launch->image, PT_LOAD);
  return launch->program->bias + first->p_vaddr - first->p_offset + launch->image.header.e_phoff;
}

static void push_vectors(Launch *launch) {
  enum { STACK_ALIGNMENT = 16, CLOCK_TICKS = 100 };
  static const char seeds[16] =
      "\x00\x5a\xc3\x17\x9e\x42\x6b\xd8\x31\x7c\xe5\x08\xaf\x64\x1d\xb2"; // for the canary
  Recording *recording = launch->recorder->recording;
  const Platform *platform = recording->platform;
  const GElf_Ehdr *header = &launch->image.header;
  StringVector arguments = launch->options->arguments;
  StringVector environment = launch->options->environment;
  size_t count = 1 + arguments.count + 1 + environment.count + 1;
  uint64_t *pointers = ARENA_ARRAY(&recording->arena, uint64_t, count);
  pointers[0] = arguments.count;
  push_strings(launch, environment, pointers + 1 + arguments.count + 1);
  push_strings(launch, arguments, pointers + 1);
  uint64_t platform_name = push_string(launch, platform->name);
  uint64_t random = push(launch, seeds, sizeof seeds);
  const uint64_t auxiliary[][2] = {{AT_HWCAP, platform->hardware_capabilities},
                                   {AT_PAGESZ, GUEST_PAGE},
                                   {AT_CLKTCK, CLOCK_TICKS},
                                   {AT_PHDR, headers_address(launch)},
                                   {AT_PHENT, header->e_phentsize},
                                   {AT_PHNUM, header->e_phnum},
                                   {AT_BASE, launch->interpreter_bias},
                                   {AT_ENTRY, header->e_entry + launch->program->bias},
                                   {AT_SECURE, false},
                                   {AT_RANDOM, random},
                                   {AT_EXECFN, pointers[1]},
                                   {AT_PLATFORM, platform_name},
                                   {AT_NULL, 0}};
  size_t word_count = count + 2 * COUNT_OF(auxiliary);
  launch->sp -= (launch->sp - word_count * platform->cpu.address_size) % STACK_ALIGNMENT;
  for (size_t i = COUNT_OF(auxiliary); i-- > 0;) push_words(launch, auxiliary[i], 2);
  push_words(launch, pointers, count);
}

static bool build_stack(Launch *launch) {
  const RecordOptions *options = launch->options;
  if (room_for(options->arguments) + room_for(options->environment) > STACK_SIZE / 4) {
    return fail(launch, "its arguments are too long");
  }
  uint64_t top =
      launch->recorder->recording->platform->stack_top - displacement(launch, PART_STACK);
  const GElf_Phdr *wish = find_segment(&launch->image, PT_GNU_STACK);
  uint8_t permissions = MAY_READ | MAY_WRITE | (wish ? permissions_of(wish) : 0);
  if (!recorder_map(launch->recorder,
                    (Mapping){top - STACK_SIZE, top, permissions, MAPPING_STACK, 0})) {
    return fail(launch, "it needs more memory than can be recorded");
  }
  launch->sp = top - sizeof(uint64_t);
  push_vectors(launch);
  return true;
}

// ---- Starting

static uint64_t range_start(const void *range) { return ((const AddressRange *)range)->start; }

static void place_own_code(Recording *recording, const RecordOptions *options, uint64_t bias) {
  RangeVector *ranges = &recording->own_code;
  for (size_t i = 0; i < options->own_code_count; i++) {
    AddressRange range = options->own_code[i];
    if (range.start < range.end)
      VECTOR_PUSH(ranges, (AddressRange){range.start + bias, range.end + bias});
  }
  SORT_BY(ranges, range_start);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < ranges->count; i++) {
    if (kept && ranges->items[i].start <= ranges->items[kept - 1].end) {
      ranges->items[kept - 1].end = MAX(ranges->items[kept - 1].end, ranges->items[i].end);
    } else {
      ranges->items[kept++] = ranges->items[i];
    }
  }
  ranges->count = kept;
}

static bool launch_program(Launch *launch, Recording *recording) {
  const RecordOptions *options = launch->options;
  const GElf_Ehdr *header = &launch->image.header;
  if (!read_image(&recording->arena, options->executable, &launch->image) || !header->e_entry ||
      (header->e_type != ET_EXEC && header->e_type != ET_DYN)) {
    return fail(launch, "it is not an executable, or it is damaged");
  }
  const Cpu *cpu = cpu_for(header->e_machine);
  if (!cpu || header->e_ident[EI_CLASS] != (cpu->address_size == 8 ? ELFCLASS64 : ELFCLASS32)) {
    return fail(launch, "programs for its machine cannot be recorded");
  }
  recording->platform = platform_of(cpu);
  launch->recorder = recorder_new(recording, options->step_limit, options->time_limit);
  launch->recorder->kernel = kernel_new(launch->recorder, options);
  if (!map_program(launch) || !build_stack(launch)) return false;
  place_own_code(recording, options, launch->program->bias);
  machine_aim(launch->recorder->machine, launch->entry, launch->sp);
  recorder_checkpoint(launch->recorder);
  return true;
}

Recording *recording_start(const RecordOptions *options, Buffer *error) {
  Recording *recording = recording_new(NULL);
  for (uint32_t i = 0; i < options->arguments.count; i++) {
    VECTOR_PUSH(&recording->arguments,
                arena_format(&recording->arena, "%s", options->arguments.items[i]));
  }
  if (launch_program(&(Launch){.options = options, .error = error}, recording)) return recording;
  recording_free(recording);
  return NULL;
}
