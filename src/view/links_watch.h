// Building a program while keeping all that the linker's observer is told.
#ifndef VITRO_VIEW_LINKS_WATCH_H
#define VITRO_VIEW_LINKS_WATCH_H

#include "link/observer.h"
#include "view/view.h"

typedef struct {
  bool is_placed;
  uint64_t address;
  VECTOR(const LinkRelocation *) relocations; // by index; NULL for those that were not reported
} WatchedSection;

typedef struct {
  const char *name;
  Text bytes;
  bool is_own;                     // the command line names it
  VECTOR(WatchedSection) sections; // by index, as far as any was reported
} WatchedObject;

typedef struct {
  Arena *arena;
  Build build;
  bool keeps_all; // and not only own objects and those with an open hole
  LinkObserver observer;
  VECTOR(WatchedObject *) objects; // the own ones first
  Map objects_by_name;
  Map objects_by_bytes;
  StringVector files;
  uint64_t ignored_count; // of relocations in objects that are not kept
} WatchedLink;

// It is to be freed whatever the status. All but the build lives in the request's arena.
ViewStatus watch_link(WatchedLink *watched, ViewRequest *request, bool is_versus);
void watched_link_free(WatchedLink *watched);

#endif
