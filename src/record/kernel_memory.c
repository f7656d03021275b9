// System calls on the address space. Like Linux, it hands out addresses from the top down.
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "record/kernel.h"
#include "record/loader.h"

enum { LOWEST_MAPPING = 0x10000, ALL_PERMISSIONS = MAY_READ | MAY_WRITE | MAY_EXECUTE };

uint64_t kernel_find_room(const Kernel *kernel, uint64_t size) {
  const MappingVector *mappings = &kernel_memory(kernel)->mappings;
  uint64_t top = kernel->mapping_top;
  for (uint32_t i = mappings->count; i-- > 0;) {
    if (mappings->items[i].end <= top && top - mappings->items[i].end >= size) break;
    top = MIN(top, mappings->items[i].start);
  }
  return top >= LOWEST_MAPPING + size ? top - size : 0;
}

static bool is_free(const Kernel *kernel, AddressRange range) {
  const MappingVector *mappings = &kernel_memory(kernel)->mappings;
  for (uint32_t i = 0; i < mappings->count; i++) {
    if (ranges_overlap((AddressRange){mappings->items[i].start, mappings->items[i].end}, range))
      return false;
  }
  return true;
}

// Rounds up to whole pages. False if the range is empty, or is not one that a program can have.
static bool make_range(const Kernel *kernel, uint64_t start, uint64_t size, AddressRange *range) {
  uint64_t top = kernel->recording->platform->stack_top;
  *range = (AddressRange){start, start + align_up(size, GUEST_PAGE)};
  return start % GUEST_PAGE == 0 && size && size <= top && start <= top - size;
}

static bool is_all_mapped(const Kernel *kernel, AddressRange range) {
  size_t size = range.end - range.start;
  return memory_extent(kernel_memory(kernel), range.start, size, 0) == size;
}

// As Linux does by default, refuses a block that the host could never back.
static bool is_beyond_the_host(uint64_t size) {
  return size / (uint64_t)sysconf(_SC_PAGESIZE) > (uint64_t)sysconf(_SC_PHYS_PAGES);
}

static int64_t refuse_more_memory(Kernel *kernel) {
  return kernel_refuse(kernel, "over 64 GB of address space, or over 700 mappings");
}

static int64_t move_heap_end(Kernel *kernel, const uint64_t *arguments) {
  uint64_t wanted = arguments[0];
  uint64_t old = kernel->state.heap_end;
  if (wanted < kernel->heap_start || wanted > kernel->mapping_top ||
      is_beyond_the_host(wanted - kernel->heap_start))
    return (int64_t)old;
  AddressRange added = {align_up(old, GUEST_PAGE), align_up(wanted, GUEST_PAGE)};
  if (added.start < added.end) {
    Mapping mapping = {added.start, added.end, MAY_READ | MAY_WRITE, MAPPING_HEAP, 0};
    if (!is_free(kernel, added) || !recorder_map(kernel->recorder, mapping)) return (int64_t)old;
  } else if (added.start > added.end) {
    recorder_unmap(kernel->recorder, (AddressRange){added.end, added.start});
  }
  kernel_set(kernel, &kernel->state.heap_end, wanted);
  return (int64_t)wanted;
}

// The first mapping of a library says where all of it goes.
static void adopt_as_module(Kernel *kernel, OpenFile *file, uint64_t address) {
  FileContents contents;
  if (!file_read(arena_format(&kernel->arena, "/proc/self/fd/%d", file->host), &contents)) return;
  if (add_library_module(kernel->recording, file->path, contents.text, address)) {
    file->module = kernel->recording->modules.count;
  }
  file_release(&contents);
}

static void copy_from_file(Kernel *kernel, const OpenFile *file, AddressRange range,
                           uint64_t offset) {
  char bytes[16 * GUEST_PAGE];
  for (uint64_t done = 0; done < range.end - range.start;) {
    size_t wanted = MIN(sizeof bytes, range.end - range.start - done);
    ssize_t size = pread(file->host, bytes, wanted, (off_t)(offset + done));
    if (size <= 0) return;
    recorder_put(kernel->recorder, range.start + done, bytes, (size_t)size);
    done += (uint64_t)size;
  }
}

static int64_t refuse_writing_through(Kernel *kernel) {
  return kernel_refuse(kernel, "writing to a file through memory");
}

static bool is_device_of_zeros(const struct stat *status) {
  enum { MEMORY_DEVICES = 1, ZEROS = 5 };
  return S_ISCHR(status->st_mode) && status->st_rdev == makedev(MEMORY_DEVICES, ZEROS);
}

static int64_t map_zeros(Kernel *kernel, Mapping mapping) {
  const Mapping *old = memory_mapping_at(kernel_memory(kernel), mapping.start);
  if (old && old->kind == MAPPING_MODULE) { // a library's .bss
    mapping.kind = MAPPING_MODULE;
    mapping.module = old->module;
  }
  return recorder_map(kernel->recorder, mapping) ? (int64_t)mapping.start
                                                 : refuse_more_memory(kernel);
}

// Only the dynamic loader still passes MAP_DENYWRITE, which tells its mappings from the program's.
static int64_t map_file(Kernel *kernel, Mapping mapping, const uint64_t *arguments) {
  uint64_t flags = arguments[3];
  uint64_t offset = arguments[5];
  OpenFile *file;
  int64_t failure = kernel_find_file(kernel, arguments[4], &file);
  if (failure) return failure;
  struct stat status;
  if (offset % GUEST_PAGE) return -EINVAL;
  if (is_output_stream(file) || fstat(file->host, &status) < 0) return -ENODEV;
  if ((fcntl(file->host, F_GETFL) & O_ACCMODE) == O_WRONLY) return -EACCES;
  if (is_device_of_zeros(&status)) return map_zeros(kernel, mapping);
  if (!S_ISREG(status.st_mode)) return -ENODEV;
  if (flags & MAP_SHARED && mapping.permissions & MAY_WRITE) return refuse_writing_through(kernel);
  if (flags & MAP_SHARED) kernel_set(kernel, &kernel->state.has_shared_a_file, true);
  if (flags & MAP_DENYWRITE && !file->module && file->path)
    adopt_as_module(kernel, file, mapping.start);
  mapping.kind = file->module ? MAPPING_MODULE : MAPPING_FILE;
  mapping.module = file->module ? file->module - 1 : 0;
  if (!recorder_map(kernel->recorder, mapping)) return refuse_more_memory(kernel);
  AddressRange range = {mapping.start, mapping.end};
  if (file->module) {
    history_map_module(&kernel->recording->history, kernel_memory(kernel), range, mapping.module,
                       offset);
  } else {
    copy_from_file(kernel, file, range, offset);
  }
  return (int64_t)mapping.start;
}

static int64_t map(Kernel *kernel, const uint64_t *arguments) {
  uint64_t size = arguments[1];
  uint64_t flags = arguments[3];
  AddressRange range;
  bool is_possible =
      make_range(kernel, arguments[0], size, &range) && range.start >= LOWEST_MAPPING;
  if (size == 0 || !(flags & (MAP_SHARED | MAP_PRIVATE))) return -EINVAL;
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) && !is_possible) return -EINVAL;
  if (flags & MAP_FIXED_NOREPLACE && !is_free(kernel, range)) return -EEXIST;
  if (arguments[2] & PROT_WRITE && !(flags & MAP_NORESERVE) && is_beyond_the_host(size))
    return -ENOMEM;
  if (!(flags & MAP_FIXED) && !(is_possible && is_free(kernel, range))) {
    if (size > kernel->mapping_top) return -ENOMEM;
    uint64_t start = kernel_find_room(kernel, align_up(size, GUEST_PAGE));
    if (!start || !make_range(kernel, start, size, &range)) return -ENOMEM;
  }
  Mapping mapping = {range.start, range.end, arguments[2] & ALL_PERMISSIONS, MAPPING_ANONYMOUS, 0};
  return flags & MAP_ANONYMOUS ? map_zeros(kernel, mapping) : map_file(kernel, mapping, arguments);
}

static int64_t map_by_pages(Kernel *kernel, const uint64_t *arguments) {
  return map(kernel, (uint64_t[]){arguments[0], arguments[1], arguments[2], arguments[3],
                                  arguments[4], arguments[5] * GUEST_PAGE});
}

static int64_t unmap(Kernel *kernel, const uint64_t *arguments) {
  AddressRange range;
  if (!make_range(kernel, arguments[0], arguments[1], &range)) return -EINVAL;
  return recorder_unmap(kernel->recorder, range) ? 0 : refuse_more_memory(kernel);
}

static int64_t protect(Kernel *kernel, const uint64_t *arguments) {
  AddressRange range;
  if (arguments[1] == 0) return 0;
  if (!make_range(kernel, arguments[0], arguments[1], &range)) return -EINVAL;
  if (!is_all_mapped(kernel, range)) return -ENOMEM;
  kernel->recorder->needs_checkpoint = true;
  while (range.start < range.end) {
    Mapping part = *memory_mapping_at(kernel_memory(kernel), range.start);
    if (!(arguments[2] & PROT_GROWSDOWN)) part.start = range.start;
    part.end = range.start = MIN(part.end, range.end);
    part.permissions = arguments[2] & ALL_PERMISSIONS;
    if (part.kind == MAPPING_FILE && part.permissions & MAY_WRITE &&
        kernel->state.has_shared_a_file)
      return refuse_writing_through(kernel);
    if (!memory_replace(kernel_memory(kernel), part, false)) return refuse_more_memory(kernel);
  }
  return 0;
}

static int64_t move_mapping(Kernel *kernel, Mapping mapping, AddressRange old, uint64_t size) {
  mapping.start = kernel_find_room(kernel, size);
  mapping.end = mapping.start + size;
  if (!mapping.start) return -ENOMEM;
  if (!recorder_map(kernel->recorder, mapping)) return refuse_more_memory(kernel);
  for (uint64_t page = old.start; page < old.end; page += GUEST_PAGE) {
    if (!history_has_page(&kernel->recording->history, page)) continue;
    recorder_put(kernel->recorder, mapping.start + (page - old.start),
                 memory_bytes(kernel_memory(kernel), page), GUEST_PAGE);
  }
  recorder_unmap(kernel->recorder, old);
  return (int64_t)mapping.start;
}

static int64_t resize_mapping(Kernel *kernel, const uint64_t *arguments) {
  AddressRange old;
  AddressRange wanted;
  if (!make_range(kernel, arguments[0], arguments[1], &old) || !arguments[2]) return -EINVAL;
  if (!is_all_mapped(kernel, old)) return -EFAULT;
  if (is_beyond_the_host(arguments[2])) return -ENOMEM;
  Mapping mapping = *memory_mapping_at(kernel_memory(kernel), old.start);
  if (mapping.kind != MAPPING_ANONYMOUS || arguments[3] & ~(uint64_t)MREMAP_MAYMOVE) {
    return kernel_refuse(kernel, "this way of moving memory");
  }
  bool is_possible = make_range(kernel, old.start, arguments[2], &wanted);
  if (wanted.end < old.end) recorder_unmap(kernel->recorder, (AddressRange){wanted.end, old.end});
  if (wanted.end <= old.end) return (int64_t)old.start;
  if (is_possible && is_free(kernel, (AddressRange){old.end, wanted.end})) {
    mapping.start = old.end;
    mapping.end = wanted.end;
    return recorder_map(kernel->recorder, mapping) ? (int64_t)old.start
                                                   : refuse_more_memory(kernel);
  }
  return arguments[3] ? move_mapping(kernel, mapping, old, wanted.end - wanted.start) : -ENOMEM;
}

static int64_t advise(Kernel *kernel, const uint64_t *arguments) {
  AddressRange range;
  if (arguments[2] != MADV_DONTNEED || arguments[1] == 0) return 0;
  if (!make_range(kernel, arguments[0], arguments[1], &range)) return -EINVAL;
  if (!is_all_mapped(kernel, range)) return -ENOMEM;
  MappingKind kind = memory_mapping_at(kernel_memory(kernel), range.start)->kind;
  if (kind == MAPPING_MODULE || kind == MAPPING_FILE)
    return kernel_refuse(kernel, "dropping a file's pages");
  history_clear(&kernel->recording->history, kernel_memory(kernel), range);
  kernel->recorder->needs_checkpoint = true;
  return 0;
}

const CallRule memory_calls[] = {SERVED(brk, move_heap_end),  WIDE_ONLY(mmap, map, NULL),
                                 SERVED(mmap2, map_by_pages), SERVED(munmap, unmap),
                                 SERVED(mprotect, protect),   SERVED(mremap, resize_mapping),
                                 SERVED(madvise, advise),     {0}};
