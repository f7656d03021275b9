// Finding and reading files. Every path is tried once a unit, whatever the answer.
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pp/include.h"

// ---- The folders to search

typedef struct {
  const char *path;
  FileIdentity identity;
} KnownFolder;

typedef VECTOR(KnownFolder) KnownFolders;

static bool is_among(const KnownFolders *folders, FileIdentity identity) {
  for (uint32_t i = 0; i < folders->count; i++) {
    if (file_identity_equal(folders->items[i].identity, identity)) return true;
  }
  return false;
}

// Drops folders that do not exist, come twice, or are also system folders.
static KnownFolders sift_folders(Preprocessor *pp, const StringVector *paths,
                                 const KnownFolders *system) {
  KnownFolders kept = {0};
  for (uint32_t i = 0; i < paths->count; i++) {
    struct stat status;
    if (stat(paths->items[i], &status) != 0 || !S_ISDIR(status.st_mode)) {
      if (system)
        diag_warn(pp->diag, WARN_MISSING_INCLUDE_DIRS, 0, "%s: no such folder", paths->items[i]);
      continue;
    }
    FileIdentity identity = {status.st_dev, status.st_ino};
    if (is_among(&kept, identity) || (system && is_among(system, identity))) continue;
    VECTOR_PUSH_IN(&pp->arena, &kept, (KnownFolder){paths->items[i], identity});
  }
  return kept;
}

static Text with_slash(Preprocessor *pp, const char *path) {
  Text text = text_of(path);
  if (text_ends_with(text, "/")) return text;
  char *copy = arena_string(&pp->arena, path, text.length + 1);
  copy[text.length] = '/';
  return (Text){copy, text.length + 1};
}

static void add_folders(Preprocessor *pp, KnownFolders folders, bool is_system, const char *title) {
  if (pp->options->shows_search_path) fputs(title, stderr);
  for (uint32_t i = 0; i < folders.count; i++) {
    if (pp->options->shows_search_path) fprintf(stderr, " %s\n", folders.items[i].path);
    VECTOR_PUSH(&pp->folders, (Folder){with_slash(pp, folders.items[i].path), is_system});
  }
}

void search_set_up(Preprocessor *pp) {
  const PpOptions *options = pp->options;
  KnownFolders system = sift_folders(pp, &options->system_folders, NULL);
  add_folders(pp, sift_folders(pp, &options->quote_folders, &system), false,
              "#include \"...\" search starts here:\n");
  pp->first_angle_folder = pp->folders.count;
  add_folders(pp, sift_folders(pp, &options->user_folders, &system), false,
              "#include <...> search starts here:\n");
  add_folders(pp, system, true, "");
  if (options->shows_search_path) fputs("End of search list.\n", stderr);
}

// ---- Files

File *search_path(Preprocessor *pp, const char *path) {
  Text key = text_of(path);
  File *file = map_get(&pp->files_by_path, key);
  if (file) return file;
  file = ARENA_NEW(&pp->arena, File);
  file->path = key.bytes = arena_string(&pp->arena, path, key.length);
  map_put(&pp->files_by_path, key, file);
  if (file_read(path, &file->contents)) {
    VECTOR_PUSH(&pp->files, file);
  } else {
    file->error = errno;
  }
  return file;
}

// Most system headers are in bits/ or sys/, which few folders have. Knowing that saves an open for
// each of them.
static bool has_subfolder(Preprocessor *pp, Text path) {
  static const char yes = 0;
  static const char no = 1;
  const void *answer = map_get(&pp->subfolders, path);
  if (answer) return answer == &yes;
  const char *copy = arena_string(&pp->arena, path.bytes, path.length);
  answer = access(copy, F_OK) == 0 ? &yes : &no;
  map_put(&pp->subfolders, (Text){copy, path.length}, (void *)answer);
  return answer == &yes;
}

// Returns NULL if the search should go on. A file that is there but unreadable ends it.
static File *look_in(Preprocessor *pp, Text folder, Text name) {
  Buffer *path = &pp->text;
  path->length = 0;
  buffer_text(path, !folder.length && text_is(name, "-") ? TEXT("./") : folder);
  buffer_text(path, name);
  const char *slash = memchr(name.bytes, '/', name.length);
  if (slash && folder.length &&
      !has_subfolder(pp, (Text){path->bytes, folder.length + (size_t)(slash - name.bytes)}))
    return NULL;
  File *file = search_path(pp, buffer_terminated(path));
  return file->error == ENOENT || file->error == ENOTDIR || file->error == EISDIR ? NULL : file;
}

static Text folder_of(Text path) {
  while (path.length && path.bytes[path.length - 1] != '/') path.length--;
  return path;
}

// Where "name" is looked for first. For -include, that is the working folder.
static Text current_folder(const Preprocessor *pp) {
  const File *file = pp->frames.count ? pp_frame(pp)->file : NULL;
  return file ? folder_of(text_of(file->path)) : TEXT("./");
}

static File *find_resource(Preprocessor *pp, Text name) {
  const StringVector *folders = &pp->options->embed_folders;
  File *file = NULL;
  for (uint32_t i = 0; !file && i < folders->count; i++)
    file = look_in(pp, with_slash(pp, folders->items[i]), name);
  return file;
}

FoundFile search_header(Preprocessor *pp, const HeaderName *header) {
  const Frame *frame = pp->frames.count ? pp_frame(pp) : &(Frame){.next_folder = NO_FOLDER};
  FoundFile found = {.next_folder = NO_FOLDER, .is_system = frame->is_system};
  if (text_starts_with(header->name, "/")) {
    found.file = look_in(pp, TEXT(""), header->name);
    return found;
  }
  found.next_folder = header->is_angled ? pp->first_angle_folder : 0;
  if (header->is_next && frame->next_folder != NO_FOLDER) {
    found.next_folder = frame->next_folder;
  } else if (!header->is_angled) {
    found.file = look_in(pp, current_folder(pp), header->name);
  }
  if (!found.file && header->is_resource) found.file = find_resource(pp, header->name);
  while (!found.file && found.next_folder < pp->folders.count) {
    const Folder *folder = &pp->folders.items[found.next_folder++];
    found.file = look_in(pp, folder->path, header->name);
    if (found.file) found.is_system |= folder->is_system;
  }
  return found;
}

void search_add_dependency(Preprocessor *pp, File *file, bool is_system) {
  if (file->is_listed) return;
  file->is_listed = true;
  VECTOR_PUSH(&pp->dependencies, (Dependency){file->path, file->contents.identity, is_system});
}

// ---- Headers that are missing

// Offers the files beside where the header would be. Of equally near names the first in
// alphabetical order wins, so the answer does not depend on the file system.
static void offer_neighbours(Preprocessor *pp, Text folder, Text name, Suggestion *suggestion) {
  Text subfolder = folder_of(name);
  const char *path = arena_format(&pp->arena, "%.*s%.*s.", TEXT_ARGS(folder), TEXT_ARGS(subfolder));
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    Text candidate = text_of(arena_format(&pp->arena, "%s", entries[i]->d_name));
    if (candidate.length == suggestion->wanted.length &&
        strncasecmp(candidate.bytes, suggestion->wanted.bytes, candidate.length) == 0) {
      suggestion->best = candidate;
      suggestion->best_distance = 1;
    }
    if (entries[i]->d_type != DT_DIR) suggestion_offer(suggestion, candidate);
    heap_free(entries[i]);
  }
  if (count >= 0) heap_free(entries);
}

static _Noreturn void report_missing(Preprocessor *pp, const HeaderName *header) {
  enum { FURTHEST_SUGGESTION = 2 };
  Text name = header->name;
  const char *problem = arena_format(&pp->arena, "%.*s: %s", TEXT_ARGS(name), strerror(ENOENT));
  if (header->is_angled && !header->is_next && look_in(pp, current_folder(pp), name))
    pp_give_up(pp, header->loc, "%s; did you mean \"%.*s\", with quotes?", problem,
               TEXT_ARGS(name));
  if (header->is_angled && pp->options->missing_header_advice)
    pp_give_up(pp, header->loc, "%s; %s", problem, pp->options->missing_header_advice);
  Text subfolder = folder_of(name);
  Suggestion suggestion = {
      .wanted = {name.bytes + subfolder.length, name.length - subfolder.length}};
  if (!header->is_angled) offer_neighbours(pp, current_folder(pp), name, &suggestion);
  for (uint32_t i = 0; i < pp->folders.count; i++)
    offer_neighbours(pp, pp->folders.items[i].path, name, &suggestion);
  if (!suggestion.best.length || suggestion.best_distance > FURTHEST_SUGGESTION || header->is_next)
    pp_give_up(pp, header->loc, "%s", problem);
  pp_give_up(pp, header->loc, "%s; did you mean '%.*s%.*s'?", problem, TEXT_ARGS(subfolder),
             TEXT_ARGS(suggestion.best));
}

static void list_missing(Preprocessor *pp, const HeaderName *header, bool is_system) {
  const char *path = arena_string(&pp->arena, header->name.bytes, header->name.length);
  search_add_dependency(pp, search_path(pp, path), is_system || header->is_angled);
}

FoundFile search_required(Preprocessor *pp, const HeaderName *header) {
  FoundFile found = search_header(pp, header);
  if (!found.file) {
    if (!pp->options->allows_missing_headers) report_missing(pp, header);
    list_missing(pp, header, found.is_system);
    return found;
  }
  if (found.file->error)
    pp_give_up(pp, header->loc, "%s: %s", found.file->path, strerror(found.file->error));
  search_add_dependency(pp, found.file, found.is_system);
  return found;
}
