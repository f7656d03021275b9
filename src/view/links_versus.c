// --vs: the holes of two builds, matched by what they lead to.
#include "base/map.h"
#include "view/links.h"
#include "view/table.h"

typedef struct {
  const char *kind; // the type and the route
  uint32_t counts[2];
} Tally;

typedef struct {
  const char *name;
  VECTOR(Tally) tallies;
} Comparison;

typedef VECTOR(Comparison *) Comparisons;

static void tally(Arena *arena, Comparison *comparison, const LinkHole *hole, size_t side) {
  const char *kind = joined(arena, hole->type, ", ", route_facts[hole->route].name);
  uint32_t i = 0;
  while (i < comparison->tallies.count && strcmp(comparison->tallies.items[i].kind, kind) != 0) i++;
  if (i == comparison->tallies.count)
    VECTOR_PUSH_IN(arena, &comparison->tallies, (Tally){.kind = kind});
  comparison->tallies.items[i].counts[side]++;
}

static Comparisons compare(Arena *arena, const HoleReport *const reports[2]) {
  Comparisons all = {0};
  Map by_name = {0};
  for (size_t side = 0; side < 2; side++) {
    for (uint32_t i = 0; i < reports[side]->holes.count; i++) {
      const LinkHole *hole = &reports[side]->holes.items[i];
      // Offsets into a function differ between builds.
      const char *name = hole->target;
      if (*name != '"') name = arena_string(arena, name, strcspn(name, "+"));
      Comparison **slot = (Comparison **)map_slot(&by_name, text_of(name));
      if (!*slot) {
        *slot = ARENA_NEW(arena, Comparison);
        (*slot)->name = name;
        VECTOR_PUSH_IN(arena, &all, *slot);
      }
      tally(arena, *slot, hole, side);
    }
  }
  map_free(&by_name);
  return all;
}

// Returns the side's next kind of hole from `*next` on, or NULL.
static const char *next_cell(Arena *arena, const Comparison *comparison, size_t side,
                             uint32_t *next) {
  while (*next < comparison->tallies.count) {
    const Tally *tally = &comparison->tallies.items[(*next)++];
    if (tally->counts[side]) return arena_format(arena, "%u %s", tally->counts[side], tally->kind);
  }
  return NULL;
}

void print_hole_comparison(ViewRequest *request, const HoleReport *first,
                           const HoleReport *second) {
  Arena *arena = request->arena;
  Comparisons all = compare(arena, (const HoleReport *[]){first, second});
  Table table = table_new(arena, "", "lll");
  TABLE_ROW(&table, "TO", "AS GIVEN", arena_format(arena, "WITH %s", request->versus));
  for (uint32_t i = 0; i < all.count; i++) {
    uint32_t next[2] = {0};
    for (const char *name = all.items[i]->name;; name = NULL) {
      const char *left = next_cell(arena, all.items[i], 0, &next[0]);
      const char *right = next_cell(arena, all.items[i], 1, &next[1]);
      if (!left && !right) break;
      TABLE_ROW(&table, name, left || !name ? left : "none", right || !name ? right : "none");
    }
  }
  TABLE_ROW(&table, "in all", counted(arena, first->holes.count, "hole"),
            counted(arena, second->holes.count, "hole"));
  table_print(&table, request->out);
}
