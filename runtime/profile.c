// Writes out the counters of -fprofile-generate when the program ends, added to earlier runs'.
//
// The runtime is built for targets whose C library may not be installed, so this file declares what
// it uses of that. The constants are the same on every target.
#include "opt/profile/format.h"
#include "runtime.h"

enum { O_RDWR = 2, O_CREAT = 0100, O_CLOEXEC = 02000000, LOCK_EX = 2, SEEK_END = 2 };
enum { FILE_MODE = 0666, FOLDER_MODE = 0777, WORDS_AT_ONCE = 512, STANDARD_ERROR = 2 };

int open(const char *path, int flags, ...);
int close(int descriptor);
int flock(int descriptor, int operation);
int ftruncate(int descriptor, long size);
int unlink(const char *path);
int mkdir(const char *path, unsigned mode);
long lseek(int descriptor, long offset, int whence);
long pread(int descriptor, void *bytes, size_t size, long offset);
long pwrite(int descriptor, const void *bytes, size_t size, long offset);
int dprintf(int descriptor, const char *format, ...);

extern char __start_vitro_profiles[] __attribute__((weak, visibility("hidden")));
extern char __stop_vitro_profiles[] __attribute__((weak, visibility("hidden")));

// One unit's file, as words.
typedef struct {
  uint64_t *words;
  size_t count;
  size_t first_counter;
  char *path;
} Profile;

enum { TOTAL_WORD = offsetof(ProfileHeader, program_total) / sizeof(uint64_t) };

static Profile profile_in(char *bytes) {
  const ProfileImage *image = (const ProfileImage *)bytes;
  ProfileHeader *header = (ProfileHeader *)(image + 1);
  size_t counters = sizeof *header + header->function_count * sizeof(ProfileEntry);
  return (Profile){(uint64_t *)header, (size_t)image->file_size / sizeof(uint64_t),
                   counters / sizeof(uint64_t), (char *)header + image->file_size};
}

#define FOR_EACH_IMAGE(bytes)                                                                      \
  for (char *bytes = __start_vitro_profiles; (bytes) < __stop_vitro_profiles;                      \
       (bytes) += ((const ProfileImage *)(bytes))->image_size)

static void make_folders(char *path) {
  for (char *slash = path + 1; *slash; slash++) {
    if (*slash != '/') continue;
    *slash = '\0';
    mkdir(path, FOLDER_MODE);
    *slash = '/';
  }
}

// The counters come last, so a file for other code is found out before any of them is added.
static void add_earlier_runs(const Profile *profile, int descriptor) {
  if (lseek(descriptor, 0, SEEK_END) != (long)(profile->count * sizeof(uint64_t))) return;
  uint64_t words[WORDS_AT_ONCE];
  uint64_t earlier_total = 0;
  for (size_t i = 0; i < profile->count; i++) {
    if (i % WORDS_AT_ONCE == 0 &&
        pread(descriptor, words, sizeof words, (long)(i * sizeof *words)) <= 0)
      return;
    uint64_t word = words[i % WORDS_AT_ONCE];
    if (i == TOTAL_WORD)
      earlier_total = word;
    else if (i >= profile->first_counter)
      profile->words[i] += word;
    else if (word != profile->words[i])
      return;
  }
  profile->words[TOTAL_WORD] += earlier_total;
}

static bool write_profile(const Profile *profile) {
  make_folders(profile->path);
  int descriptor = open(profile->path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_MODE);
  if (descriptor < 0) return false;
  flock(descriptor, LOCK_EX);
  add_earlier_runs(profile, descriptor);
  long size = (long)(profile->count * sizeof(uint64_t));
  bool is_written = pwrite(descriptor, profile->words, (size_t)size, 0) == size &&
                    ftruncate(descriptor, size) == 0;
  if (!is_written) unlink(profile->path);
  return close(descriptor) == 0 && is_written;
}

// The priority puts it after the program's own destructors.
HELPER __attribute__((destructor(101))) void __vitro_write_profiles(void) {
  uint64_t total = 0;
  FOR_EACH_IMAGE(bytes) {
    Profile profile = profile_in(bytes);
    for (size_t i = profile.first_counter; i < profile.count; i++) total += profile.words[i];
  }
  FOR_EACH_IMAGE(bytes) {
    Profile profile = profile_in(bytes);
    profile.words[TOTAL_WORD] = total;
    if (!write_profile(&profile))
      dprintf(STANDARD_ERROR, "cannot write the profile %s: %m\n", profile.path);
  }
}
