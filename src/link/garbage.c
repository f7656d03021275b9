// --gc-sections: keep the sections that relocations lead to from the roots, and drop the rest.
//
// Threads mark together. Each follows its own part of the frontier, and after a share of work hands
// what is left back to be divided again. Two may follow the same section, which does no harm, and
// the set that gets marked is the same in any order.
//
// Nearly every step misses the cache, so a thread takes a batch of sections at a time, and asks for
// what it will read of each before it reads any.
#include <stdio.h>

#include "link/context.h"

enum {
  SECTIONS_PER_TASK = 64,
  SECTIONS_PER_BATCH = 16,
  BATCHES_PER_TASK = 256,
  BYTES_PER_FRONTIER_SECTION = 16 << 10
};

// ---- What an object tells by itself

static bool is_always_kept(const InputSection *section) {
  if (section->kind == SECTION_FRAMES) return true;
  if (section->type == SHT_NOTE) return !(section->flags & SHF_GROUP);
  if (section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY ||
      section->type == SHT_PREINIT_ARRAY) {
    return true;
  }
  return !(section->flags & SHF_LINK_ORDER) && is_run_at_start_or_exit(section->name);
}

static void tie(Worker *worker, InputSection *first, InputSection *member) {
  ObjectFile *object = first->object;
  if (!object->next_in_group)
    object->next_in_group = ARENA_ARRAY(&worker->arena, InputSection *, object->file.section_count);
  InputSection **next = object->next_in_group;
  next[member->index] = first->is_tied ? next[first->index] : first;
  next[first->index] = member;
  first->is_tied = member->is_tied = true;
  member->state = SECTION_UNREACHED;
}

// A group stays or goes as a whole. One that loads nothing, as those of .debug_macro, always stays.
static void tie_group(Worker *worker, ObjectFile *object, uint32_t group) {
  Text members = group_members(object, group);
  InputSection *first = NULL;
  for (size_t i = 0; !first && i < members.length; i += sizeof(uint32_t)) {
    InputSection *member = object->sections[load32(members.bytes + i)];
    if (member && section_is_loaded(member)) first = member;
  }
  for (size_t i = 0; first && i < members.length; i += sizeof(uint32_t)) {
    InputSection *member = object->sections[load32(members.bytes + i)];
    if (member && member != first && !member->is_tied) tie(worker, first, member);
  }
}

void prepare_collection(Worker *worker, ObjectFile *object) {
  for (uint32_t i = 0; i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (!section_is_loaded(section)) continue;
    section->state = SECTION_UNREACHED;
    section->is_kept |= is_always_kept(section);
    object->has_dependent_sections |= (section->flags & SHF_LINK_ORDER) != 0;
    section->may_have_bounds = section->name[0] != '.' && !(section->flags & SHF_LINK_ORDER);
  }
  for (uint32_t i = 0; i < object->groups.count; i++)
    tie_group(worker, object, object->groups.items[i]);
}

// ---- Following

static SectionState state_of(const InputSection *section) {
  return __atomic_load_n(&section->state, __ATOMIC_RELAXED);
}

static void reach(Worker *worker, InputSection *section) {
  if (section && state_of(section) == SECTION_UNREACHED)
    VECTOR_PUSH_IN(&worker->arena, &worker->reached, section);
}

// An object's symbol is followed only once. Whether it has been is as good as random, so the loop
// has no branch on it.
static void reach_targets(Worker *worker, const InputSection *section, uint32_t first,
                          uint32_t count) {
  InputSection **targets = section->object->targets;
  uint32_t symbol_count = section->object->table.count;
  SectionVector *reached = &worker->reached;
  VECTOR_RESERVE_IN(&worker->arena, reached, (size_t)reached->count + count);
  uint32_t end = reached->count;
  for (uint32_t i = first; i < first + count; i++) {
    uint32_t index = ELF64_R_SYM(section->relocations[i].r_info);
    if (index >= symbol_count) continue;
    InputSection *target = __atomic_load_n(&targets[index], __ATOMIC_RELAXED);
    __atomic_store_n(&targets[index], NULL, __ATOMIC_RELAXED);
    reached->items[end] = target;
    end += target != NULL;
  }
  while (reached->count < end) __builtin_prefetch(&reached->items[reached->count++]->state);
}

// A script may have discarded some of the members.
static InputSection *next_of_group(const InputSection *section) {
  InputSection **next = section->object->next_in_group;
  InputSection *member = next[section->index];
  while (state_of(member) == SECTION_DISCARDED) member = next[member->index];
  return member;
}

// A function needs what its unwinding rules name: its exception table and its personality routine.
static void visit(Worker *worker, const InputSection *section) {
  if (section->is_tied) reach(worker, next_of_group(section));
  if (section->kind != SECTION_PLAIN || !section_is_loaded(section)) return;
  reach_targets(worker, section, 0, section->relocation_count);
  for (uint32_t number = section->first_frame; number;) {
    const FrameRecord *frame = &section->object->frames.items[number - 1];
    const FrameRecord *cie = &section->object->frames.items[frame->cie];
    reach_targets(worker, frame->section, frame->first_relocation + 1, frame->relocation_count - 1);
    reach_targets(worker, cie->section, cie->first_relocation, cie->relocation_count);
    number = frame->next_frame;
  }
}

// Leaves the first `kept` of the worker's sections alone.
static void follow_batch(Worker *worker, uint32_t kept) {
  InputSection *batch[SECTIONS_PER_BATCH];
  size_t count = 0;
  while (count < SECTIONS_PER_BATCH && worker->reached.count > kept) {
    InputSection *section = VECTOR_POP(&worker->reached);
    if (state_of(section) != SECTION_UNREACHED) continue;
    __atomic_store_n(&section->state, SECTION_LIVE, __ATOMIC_RELAXED);
    __builtin_prefetch(&section->relocation_count);
    batch[count++] = section;
  }
  for (size_t i = 0; i < count; i++)
    prefetch_start(batch[i]->relocations, batch[i]->relocation_count * sizeof(ElfRelocation));
  for (size_t i = 0; i < count; i++) visit(worker, batch[i]);
}

static void follow(Worker *worker, void *context, size_t task) {
  const SectionVector *frontier = context;
  uint32_t earlier = worker->reached.count;
  size_t start = task * SECTIONS_PER_TASK;
  for (size_t i = start; i < MIN(start + SECTIONS_PER_TASK, frontier->count); i++)
    VECTOR_PUSH_IN(&worker->arena, &worker->reached, frontier->items[i]);
  for (uint32_t i = 0; i < BATCHES_PER_TASK && worker->reached.count > earlier; i++)
    follow_batch(worker, earlier);
}

// Returns whether there was anything to follow.
static bool follow_all(Link *link) {
  SectionVector frontier = {0};
  bool has_followed = false;
  for (;; has_followed = true) {
    frontier.count = 0;
    for (Worker *worker = link->workers; worker < link->workers + link->worker_count; worker++) {
      while (worker->reached.count) VECTOR_PUSH(&frontier, VECTOR_POP(&worker->reached));
    }
    if (!frontier.count) break;
    size_t bytes = MIN(link->loaded_bytes, (size_t)frontier.count * BYTES_PER_FRONTIER_SECTION);
    link_parallel(link, (frontier.count - 1) / SECTIONS_PER_TASK + 1, bytes, follow, &frontier);
  }
  VECTOR_FREE(&frontier);
  return has_followed;
}

// ---- Roots

static void list_targets(Worker *worker, ObjectFile *object) {
  const ElfSymbols *table = &object->table;
  // The array is wide enough to hold the addresses later.
  object->targets = arena_alloc(&worker->arena, table->count * sizeof(uint64_t));
  for (uint32_t i = 0; i < table->first_global; i++)
    object->targets[i] = object->sections[elf_symbol_section(table, i)];
  for (uint32_t i = table->first_global; i < table->count; i++)
    object->targets[i] = object->symbols[i]->section;
}

static void reach_kept_sections(Worker *worker, ObjectFile *object) {
  list_targets(worker, object);
  for (uint32_t i = 0; i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (section->is_kept ? section_is_loaded(section)
                         : section->may_have_bounds && has_used_bounds(worker, section->name))
      reach(worker, section);
  }
}

static void reach_exported(Worker *worker, Symbol *symbols, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    bool is_visible = worker->link->options.keeps_visible && !symbols[i].is_local;
    if (symbols[i].is_exported || is_visible) reach(worker, symbols[i].section);
  }
}

static void reach_dependent_sections(Worker *worker, ObjectFile *object) {
  for (uint32_t i = 0; object->has_dependent_sections && i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (!(section->flags & SHF_LINK_ORDER)) continue;
    const InputSection *described = described_section(section);
    if (!described || described->state == SECTION_LIVE) reach(worker, section);
  }
}

static void print_garbage(const Link *link) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    const ObjectFile *object = link->objects.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      const InputSection *section = &object->inputs[j];
      if (section->state != SECTION_UNREACHED || !section->size) continue;
      fprintf(stderr, "%s: removing unused section '%s' in file '%s'\n", program_name(),
              section->name, object->name);
    }
  }
}

void collect_garbage(Link *link) {
  for_each_object(link, reach_kept_sections);
  for_each_symbol_block(link, reach_exported);
  for (uint32_t i = 0; i < link->roots.count; i++)
    reach(link->workers, link->roots.items[i]->section);
  follow_all(link);
  do {
    for_each_object(link, reach_dependent_sections);
  } while (follow_all(link));
  if (link->options.prints_garbage) print_garbage(link);
}
