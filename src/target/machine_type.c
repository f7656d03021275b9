#include "target/machine_type.h"

const MachineTypeShape machine_type_shapes[MT_COUNT] = {
#define X(name, spelling, size, lane) {size, MT_##lane},
    MACHINE_TYPES(X)
#undef X
};

MachineType mt_vector(MachineType lane, unsigned size) {
  for (int type = MT_I8X16; type < MT_COUNT; type++)
    if (mt_lane(type) == lane && mt_size(type) == size) return type;
  return MT_VOID;
}

const char *mt_name(MachineType type) {
  static const char *const names[] = {
#define X(name, spelling, size, lane) spelling,
      MACHINE_TYPES(X)
#undef X
  };
  return names[type];
}
