// --gc-sections: keep the sections that relocations lead to from the roots, and drop the rest.
//
// Threads mark together. Each follows its own part of the frontier depth first, and after a share
// of work hands what is left back to be divided again. The set that gets marked is the same in any
// order.
#include <stdio.h>

#include "link/context.h"

enum { SECTIONS_PER_TASK = 32, VISITS_PER_TASK = 4096, BYTES_PER_FRONTIER_SECTION = 16 << 10 };

// Whether this thread is the first to reach the section.
static bool claim(InputSection *section) {
  return __atomic_load_n(&section->state, __ATOMIC_RELAXED) == SECTION_UNREACHED &&
         __atomic_exchange_n(&section->state, SECTION_LIVE, __ATOMIC_RELAXED) != SECTION_LIVE;
}

static void mark(Worker *worker, InputSection *section) {
  while (section && claim(section)) {
    if (section->kind == SECTION_PLAIN && section_is_loaded(section))
      VECTOR_PUSH_IN(&worker->arena, &worker->reached, section);
    if (!(section->flags & SHF_GROUP) || !section->object->next_in_group) return;
    section = section->object->next_in_group[section->index];
  }
}

static void mark_targets(Worker *worker, const InputSection *section, uint32_t first,
                         uint32_t count) {
  const ObjectFile *object = section->object;
  for (uint32_t i = first; i < first + count; i++) {
    uint32_t index = ELF64_R_SYM(section->relocations[i].r_info);
    if (index >= object->table.count) continue;
    const Symbol *global = object->symbols[index];
    mark(worker,
         global ? global->section : object->sections[elf_symbol_section(&object->table, index)]);
  }
}

// A function needs what its unwinding rules name: its exception table and its personality routine.
static void visit(Worker *worker, const InputSection *section) {
  mark_targets(worker, section, 0, section->relocation_count);
  const FrameRecord *frames = section->object->frames.items;
  for (uint32_t number = section->first_frame; number; number = frames[number - 1].next_frame) {
    const FrameRecord *frame = &frames[number - 1];
    const FrameRecord *cie = &frames[frame->cie];
    mark_targets(worker, frame->section, frame->first_relocation + 1, frame->relocation_count - 1);
    mark_targets(worker, cie->section, cie->first_relocation, cie->relocation_count);
  }
}

static void follow(Worker *worker, void *context, size_t task) {
  const SectionVector *frontier = context;
  uint32_t earlier = worker->reached.count;
  size_t start = task * SECTIONS_PER_TASK;
  for (size_t i = start; i < MIN(start + SECTIONS_PER_TASK, frontier->count); i++) {
    visit(worker, frontier->items[i]);
  }
  for (uint32_t i = 0; i < VISITS_PER_TASK && worker->reached.count > earlier; i++) {
    visit(worker, VECTOR_POP(&worker->reached));
  }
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

static bool is_root(Worker *worker, const InputSection *section) {
  if (section->is_kept || section->kind == SECTION_FRAMES) return true;
  if (section->type == SHT_NOTE) return !(section->flags & SHF_GROUP);
  if (section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY ||
      section->type == SHT_PREINIT_ARRAY) {
    return true;
  }
  if (section->flags & SHF_LINK_ORDER) return false;
  return section->name[0] == '.' ? is_run_at_start_or_exit(section->name)
                                 : has_used_bounds(worker, section->name);
}

// A group stays or goes as a whole. One that loads nothing, as those of .debug_macro, always stays.
static void tie_group(Worker *worker, ObjectFile *object, uint32_t group) {
  Text members = group_members(object, group);
  bool may_go = false;
  for (size_t i = 0; i < members.length; i += sizeof(uint32_t)) {
    const InputSection *member = object->sections[load32(members.bytes + i)];
    may_go |= member && member->state == SECTION_UNREACHED;
  }
  InputSection *first = NULL, *last = NULL;
  for (size_t i = 0; may_go && i < members.length; i += sizeof(uint32_t)) {
    InputSection *member = object->sections[load32(members.bytes + i)];
    if (!member) continue;
    if (member->state == SECTION_LIVE) member->state = SECTION_UNREACHED;
    if (member->state != SECTION_UNREACHED) continue;
    if (last) {
      if (!object->next_in_group)
        object->next_in_group =
            ARENA_ARRAY(&worker->arena, InputSection *, object->file.section_count);
      object->next_in_group[last->index] = member;
      object->next_in_group[member->index] = first;
    } else {
      first = member;
    }
    last = member;
  }
}

static void mark_root_sections(Worker *worker, ObjectFile *object) {
  for (uint32_t i = 0; i < object->groups.count; i++)
    tie_group(worker, object, object->groups.items[i]);
  for (uint32_t i = 0; i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (!section_is_loaded(section)) continue;
    if (is_root(worker, section)) mark(worker, section);
    object->has_dependent_sections |= (section->flags & SHF_LINK_ORDER) != 0;
  }
}

static void mark_exported(Worker *worker, Symbol *symbols, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    bool is_visible = worker->link->options.keeps_visible && !symbols[i].is_local;
    if (symbols[i].is_exported || is_visible) mark(worker, symbols[i].section);
  }
}

static void mark_dependent_sections(Worker *worker, ObjectFile *object) {
  for (uint32_t i = 0; object->has_dependent_sections && i < object->input_count; i++) {
    InputSection *section = &object->inputs[i];
    if (!(section->flags & SHF_LINK_ORDER)) continue;
    const InputSection *described = described_section(section);
    if (!described || described->state == SECTION_LIVE) mark(worker, section);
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
  for_each_object(link, mark_root_sections);
  for_each_symbol_block(link, mark_exported);
  for (uint32_t i = 0; i < link->roots.count; i++)
    mark(link->workers, link->roots.items[i]->section);
  follow_all(link);
  do {
    for_each_object(link, mark_dependent_sections);
  } while (follow_all(link));
  if (link->options.prints_garbage) print_garbage(link);
}
