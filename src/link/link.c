// A link from start to end.
#include "link/link.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/activity.h"
#include "base/thread.h"
#include "link/relocation.h"
#include "link/script.h"

typedef void Pass(Link *link);

// ---- Steps too small for a file of their own

static void choose_machine(Link *link) {
  LinkOptions *options = &link->options;
  link->machine = machine_of_target(target_host());
  if (options->emulation && !propose_machine(link, machine_with_emulation(options->emulation))) {
    link_error(link,
               "unsupported emulation '%s'; this linker has elf_x86_64, elf_i386 and aarch64linux",
               options->emulation);
  }
  if (options->format && !propose_machine(link, machine_with_format(text_of(options->format))))
    link_error(link, "'--oformat %s' does not suit '-m %s'", options->format, options->emulation);
  if (link->request->program)
    propose_machine(link, machine_of_target(target_in_name(link->request->program)));
  link->is_shared = options->output_kind == OUTPUT_SHARED;
  link->is_relocatable = options->output_kind == OUTPUT_RELOCATABLE;
  link->is_position_independent = link->is_shared || options->output_kind == OUTPUT_PIE;
}

static void apply_machine(Link *link) {
  LinkOptions *options = &link->options;
  const Machine *machine = link->machine;
  if (!options->page_size) options->page_size = machine->page_size;
  // Where pages have one size, a larger one is asked for in order to map code in huge pages.
  bool has_one_size = machine->page_size == machine->common_page_size;
  options->file_page_size =
      has_one_size ? options->page_size : MIN(options->page_size, machine->common_page_size);
  bool is_aarch64 = !target_is_x86(machine->target);
  const char *unsuited = NULL;
  if (is_aarch64 && options->forced_x86_features) unsuited = "'-z ibt' and '-z shstk' are";
  if (!is_aarch64 && options->forced_aarch64_features) unsuited = "'-z force-bti' is";
  if (!is_aarch64 && options->avoids_erratum) unsuited = "'--fix-cortex-a53-843419' is";
  if (unsuited) link_error(link, "%s not for %s", unsuited, elf_machine_name(machine_number(link)));
}

static bool is_input(const Link *link, const char *path) {
  FileIdentity identity;
  if (!path || !file_identify(path, &identity)) return false;
  for (const Worker *worker = link->workers; worker < link->workers + link->worker_count;
       worker++) {
    for (uint32_t i = 0; i < worker->files.count; i++) {
      if (file_identity_equal(worker->files.items[i].contents.identity, identity)) return true;
    }
  }
  return false;
}

static void protect_inputs(Link *link) {
  const LinkOptions *options = &link->options;
  const char *paths[] = {options->output_path, options->map_path, options->dependency_path};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    if (is_input(link, paths[i])) link_error(link, "the output '%s' is also an input", paths[i]);
  }
}

static void settle_output_kind(Link *link) {
  LinkOptions *options = &link->options;
  if (!options->output_path) options->output_path = "a.out";
  link->is_dynamic = link->is_position_independent || link->libraries.count;
  link->has_loader = link->is_shared || link->libraries.count ||
                     (link->is_dynamic && !options->omits_interpreter &&
                      (options->interpreter || !options->mode.is_static));
  link->is_bare = link->script->has_sections || options->is_flat_binary;
  link->has_relro = !options->omits_relro && options->paging == PAGING_FULL &&
                    !options->is_flat_binary &&
                    (!link->script->has_sections || link->script->ends_relro);
  // Scripts know a static executable's only relocations by this name.
  if (!link->is_dynamic)
    link->own[OWN_RELA_PLT].name = arena_format(link->arena, "%s.iplt", relocation_prefix(link));
  if (link->is_dynamic && options->is_flat_binary) {
    link_error(link, "a memory image cannot use shared libraries");
  }
}

static void check_required(Link *link) {
  for (uint32_t i = 0; i < link->options.required.count; i++) {
    const Symbol *symbol = globals_find_name(&link->symbols, link->options.required.items[i]);
    if (symbol->kind != SYMBOL_UNDEFINED) continue;
    link_error(link, "the required symbol '%s' is not defined", symbol->name);
    explain_undefined(link, symbol);
  }
}

static void collect_garbage_if_asked(Link *link) {
  if (link->options.collects_garbage) collect_garbage(link);
}

static void remove_old_output(Link *link) { file_remove_output(link->options.output_path); }

static void place_or_remove(Worker *worker, void *context, size_t index) {
  (void)context;
  if (index) {
    remove_old_output(worker->link);
  } else {
    place_sections(worker->link);
  }
}

// The old output goes whether or not the link succeeds. Freeing a large one takes a while, so it
// is done beside a serial pass, and early enough for the new one to reuse its pages.
static void place_sections_and_remove_old_output(Link *link) {
  link_parallel(link, 2, link->loaded_bytes, place_or_remove, NULL);
}

static void order_outputs(Link *link) {
  for (uint32_t i = 0; i < link->outputs.count; i++) settle_output(link, link->outputs.items[i]);
  if (link->script->has_sections) {
    script_adopt_orphans(link);
  } else {
    sort_outputs(&link->outputs);
  }
  sort_ordered_members(&link->outputs);
}

// As in GNU ld, an entry that names no symbol may be a number, and else the code's start will do.
static void find_entry(Link *link) {
  const Symbol *entry = link->entry;
  if (!entry) return;
  char *end;
  link->entry_address = entry->address;
  if (entry->kind == SYMBOL_DEFINED) return;
  link->entry_address = strtoull(entry->name, &end, 0);
  if (!*end) return;
  const OutputSection *text = output_find(link, ".text");
  link->entry_address = text ? text->address : 0;
  if (link->is_bare && !link->options.entry && !link->script->entry) return;
  link_warning(link, "cannot find the entry symbol '%s'; starting at the start of .text",
               entry->name);
}

// ---- The passes, in order. The first that fails ends the link.

static Pass *const reading_passes[] = {
    choose_machine,           open_inputs,    apply_machine, create_own_sections,
    repeat_choice_of_objects, observe_inputs, load_inputs,   settle_output_kind,
};

static Pass *const relocatable_passes[] = {
    protect_inputs,      remove_old_output, merge_properties,   plan_build_id, lay_out_relocatable,
    assign_file_offsets, write_map,         write_dependencies, write_output,
};

static Pass *const final_passes[] = {
    // What each name stands for, and who else sees it.
    allocate_commons,
    script_define_symbols,
    define_landmarks,
    assign_versions,
    bind_to_libraries,
    check_required,
    decide_exports,
    protect_inputs,
    offer_recompilation,
    // Which sections stay, and where they go.
    script_claim_sections,
    collect_garbage_if_asked,
    script_place_sections,
    place_sections_and_remove_old_output,
    define_section_bounds,
    merge_sections,
    merge_properties,
    // What the linker must add.
    scan_relocations,
    allocate_slots,
    plan_dynamic_tables,
    plan_frame_tables,
    plan_build_id,
    plan_symbol_table,
    connect_own_sections,
    // Addresses.
    order_outputs,
    assign_addresses,
    name_own_code,
    number_sections,
    assign_symbol_addresses,
    find_entry,
    observe_sections,
    // Bytes.
    write_map,
    compress_debug_sections,
    assign_file_offsets,
    write_dependencies,
    write_output,
    unmap_inputs,
};

static void run_passes(Link *link, Pass *const *passes, size_t count) {
  for (size_t i = 0; i < count && !link->has_failed && !link->starts_again; i++) passes[i](link);
}

static void link_files(Link *link) {
  link->script = ARENA_NEW(link->arena, Script);
  link->versions = ARENA_NEW(link->arena, Versions);
  hash_slots_reserve(&link->symbols.names, 1);
  run_passes(link, reading_passes, COUNT_OF(reading_passes));
  if (link->is_relocatable) {
    run_passes(link, relocatable_passes, COUNT_OF(relocatable_passes));
  } else {
    run_passes(link, final_passes, COUNT_OF(final_passes));
  }
}

// An old output must not pass for the result of this link. One that is also named as an input may
// not have been read yet, and stays.
static void remove_stale_output(const Link *link) {
  const char *path = link->options.output_path;
  FileIdentity output;
  if (!path || !file_identify(path, &output) || is_input(link, path)) return;
  const StringVector *lists[] = {&link->options.version_scripts, &link->options.dynamic_lists,
                                 &link->options.exported_lists};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (uint32_t j = 0; j < lists[i]->count; j++) {
      FileIdentity list;
      if (file_identify(lists[i]->items[j], &list) && file_identity_equal(list, output)) return;
    }
  }
  if (link->inputs.count) file_remove_output(path);
}

static void release(Link *link) {
  Map *maps[] = {&link->inputs_by_name, &link->wrappers,        &link->warnings,
                 &link->kept_groups,    &link->outputs_by_name, &link->libraries_by_name};
  for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i]);
  if (link->script) {
    map_free(&link->script->region_aliases);
    map_free(&link->script->symbols);
  }
  if (link->dynamic) {
    buffer_free(&link->dynamic->strings);
    buffer_free(&link->dynamic->version_definitions);
    buffer_free(&link->dynamic->version_needs);
  }
  heap_free(link->symbols.names.slots);
  free_merge_groups(link);
  free_stubs(link);
  for (Worker *worker = link->workers; worker < link->workers + link->worker_count; worker++) {
    for (uint32_t i = 0; i < worker->files.count; i++)
      file_release(&worker->files.items[i].contents);
    buffer_free(&worker->scratch);
    arena_free(&worker->arena);
  }
  heap_free(link->workers);
}

// Returns whether there is a link to do as well.
static bool answer_questions(const LinkOptions *options) {
  if (options->prints_help) {
    link_print_help();
  } else if (options->prints_version || options->stops_after_version) {
    link_print_version();
  }
  if (options->prints_help || options->stops_after_version) return false;
  return !options->prints_version || options->inputs.count;
}

static bool run_link(const LinkRequest *request, const Link *first, Diagnostics *diag) {
  Link link = {.request = request,
               .diag = diag,
               .first = first,
               .repeats_warnings = first,
               .worker_count = thread_limit()};
  link.workers = heap_zeroed(link.worker_count, sizeof(Worker));
  for (uint32_t i = 0; i < link.worker_count; i++) link.workers[i].link = &link;
  link.arena = &link.workers[0].arena;
  if (!link_options_parse(&link.options, request, link.arena, diag)) {
    link.has_failed = true;
  } else if (answer_questions(&link.options)) {
    link_files(&link);
    if (link.has_failed) remove_stale_output(&link);
    if (link.starts_again) link.has_failed = !run_link(request, &link, diag);
  }
  if (!request->process_exits) release(&link);
  return !link.has_failed;
}

bool link_run(const LinkRequest *request, Diagnostics *diag) {
  Activity outer = activity_begin_file("linking", NULL);
  bool has_succeeded = run_link(request, NULL, diag);
  activity_end(outer);
  return has_succeeded;
}
