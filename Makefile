BUILD ?= build
CFLAGS ?= -O2 -g
PROJECT_FLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -Wall -Wextra -pthread

SOURCES := $(filter-out src/programs/%,$(wildcard src/*/*.c src/*/*/*.c))
OBJECTS := $(SOURCES:src/%.c=$(BUILD)/obj/%.o)
PROGRAMS := $(patsubst src/programs/%.c,$(BUILD)/bin/%,$(wildcard src/programs/*.c))

UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

all: $(PROGRAMS) $(BUILD)/libvitro.a

unit-programs: $(UNIT_PROGRAMS)

$(BUILD)/tests/%: tests/unit/%.c $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) $(LDFLAGS) -MMD -MP $< $(BUILD)/libvitro.a -lm -o $@

$(BUILD)/obj/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libvitro.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/programs/%.o $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ -o $@

.PHONY: all unit-programs
.SECONDARY:
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/tests/*.d)
