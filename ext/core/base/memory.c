/* The memory of a run: a list of blocks under one budget.
 *
 * It comes from malloc, because SQLite's allocator refuses 2 GiB or more and must not be called
 * from worker threads. */
#include "core/base/run.h"
#include "core/platform/machine.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, ZEROED_AT_ONCE = 1 << 20 };

/* Sits just before the memory that it describes. */
typedef struct Block {
  struct Block *newer, *older;
  char *allocation;
  size_t size;
  size_t serial;
} Block;

enum { BLOCK_OVERHEAD = sizeof(Block) + CACHE_LINE };

static Block *block_of(void *memory) {
  return (Block *)memory - 1;
}

static size_t aligned_offset(const char *allocation) {
  return BLOCK_OVERHEAD - ((uintptr_t)allocation + BLOCK_OVERHEAD) % CACHE_LINE;
}

static void link_block(Run *run, Block *block) {
  *(block->newer ? &block->newer->older : &run->blocks) = block;
  if (block->older) block->older->newer = block;
}

void *run_resize(Run *run, void *memory, size_t count, size_t size) {
  if (!run_poll(run, count)) return NULL;
  Block block = memory ? *block_of(memory) : (Block){.older = run->blocks};
  size_t others = run->memory_used - block.size;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2 ||
      bytes > run->resources.memory_limit - others) {
    run_stop(run, STATUS_OVER_BUDGET);
    return NULL;
  }
  size_t old_offset = memory ? aligned_offset(block.allocation) : 0;
  char *allocation = realloc(block.allocation, bytes + BLOCK_OVERHEAD);
  if (!allocation) {
    run_stop(run, STATUS_NO_MEMORY);
    return NULL;
  }
  machine_prefer_huge_pages(allocation, bytes + BLOCK_OVERHEAD);
  char *aligned = allocation + aligned_offset(allocation);
  if (!old_offset)
    block.serial = ++run->allocations;
  else if (aligned != allocation + old_offset)
    memmove(aligned, allocation + old_offset, smaller_size(bytes, block.size));
  block.allocation = allocation;
  block.size = bytes;
  *block_of(aligned) = block;
  link_block(run, block_of(aligned));
  run->memory_used = others + bytes;
  return aligned;
}

void *run_alloc(Run *run, size_t count, size_t size) {
  return run_resize(run, NULL, count, size);
}

void *run_alloc_zeroed(Run *run, size_t count, size_t size) {
  char *memory = run_alloc(run, count, size);
  for (size_t at = 0; memory && at < count * size; at += ZEROED_AT_ONCE) {
    if (at > 0 && !run_poll(run, ZEROED_AT_ONCE)) return NULL;
    memset(memory + at, 0, smaller_size(ZEROED_AT_ONCE, count * size - at));
  }
  return memory;
}

void *run_copy(Run *run, const void *memory, size_t count, size_t size) {
  void *copy = run_alloc(run, count, size);
  if (copy && count) memcpy(copy, memory, count * size);
  return copy;
}

char *run_copy_text(Run *run, const char *text, size_t length) {
  char *copy = run_alloc(run, length + 1, 1);
  if (!copy) return NULL;
  if (length) memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

size_t run_capacity(void *memory, size_t size) {
  return memory ? block_of(memory)->size / size : 0;
}

bool run_reserve(Run *run, void *address, size_t count, size_t size) {
  void *memory = NULL;
  memcpy(&memory, address, sizeof memory);
  size_t capacity = run_capacity(memory, size);
  if (memory && count <= capacity) return true;
  /* Near the budget the steps shrink, so that spare room alone never exceeds it. */
  size_t affordable = (run->resources.memory_limit - run->memory_used) / size / 4;
  memory = run_resize(run, memory,
                      larger_size(count, capacity + smaller_size(capacity, affordable)), size);
  if (memory) memcpy(address, &memory, sizeof memory);
  return memory != NULL;
}

void run_free(Run *run, void *memory) {
  if (!memory) return;
  Block *block = block_of(memory);
  *(block->newer ? &block->newer->older : &run->blocks) = block->older;
  if (block->older) block->older->newer = block->newer;
  run->memory_used -= block->size;
  free(block->allocation);
}

size_t run_mark(const Run *run) {
  return run->allocations;
}

void run_release_except(Run *run, size_t mark, void *const *kept, size_t count) {
  Block *block = run->blocks;
  while (block && block->serial > mark) {
    Block *older = block->older;
    size_t i = 0;
    while (i < count && kept[i] != block + 1) i++;
    if (i == count) run_free(run, block + 1);
    block = older;
  }
}

void run_release(Run *run, size_t mark) {
  run_release_except(run, mark, NULL, 0);
}
