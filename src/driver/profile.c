#include "driver/profile.h"

#include "driver/words.h"

#include <errno.h>

static const char *flattened(Arena *arena, const char *path) {
  char *copy = arena_format(arena, "%s", path);
  for (char *slash = copy; (slash = strchr(slash, '/'));) *slash = '#';
  return copy;
}

// As with gcc, a profile lies beside its object, or in the given folder under the object's whole
// path. A unit that is linked at once goes by its source, so the two programs' names may differ.
const char *profile_path(Options *options, const char *source, const char *object) {
  Arena *arena = &options->arena;
  const char *place = options->profile.place;
  FileIdentity identity;
  if (place && !options->profile.generates && file_identify(place, &identity)) return place;
  const char *here = working_directory(arena, &(StringVector){0});
  const char *name = object ? object : flattened(arena, source);
  name = path_from(arena, here, with_suffix(arena, name, ".vprof"));
  if (!place || !*place) return name;
  return path_from(arena, path_from(arena, here, place), flattened(arena, name));
}

bool profile_read(const char *path, FileContents *profile, Diagnostics *diag) {
  bool is_read = file_read(path, profile);
  if (!is_read && errno == ENOENT) return false;
  const char *fault = is_read ? optimiser_profile_fault(profile->text) : strerror(errno);
  if (fault) diag_error(diag, 0, "cannot use the profile '%s': %s", path, fault);
  return true;
}
