#include "core/platform/machine.h"

#ifdef _WIN32
#include <pthread.h>
#include <stdint.h>

/* Declared here, because windows.h defines names that the amalgamation uses for other things. */
__declspec(dllimport) int __stdcall GlobalMemoryStatusEx(void *status);
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long flags, const char *address,
                                                       void **module);

size_t machine_cores(void) {
  return (size_t)pthread_num_processors_np();
}

size_t machine_memory(void) {
  struct {
    uint32_t length, load;
    uint64_t physical, others[6];
  } status = {.length = sizeof status};
  return GlobalMemoryStatusEx(&status) && status.physical < SIZE_MAX ? (size_t)status.physical
                                                                     : SIZE_MAX;
}

void machine_prefer_huge_pages(void *allocation, size_t size) {
  (void)allocation;
  (void)size;
}

void machine_keep_library_loaded(void) {
  enum { PIN = 1, FROM_ADDRESS = 4 };
  static const char inside_library = 0;
  void *library = NULL;
  GetModuleHandleExA(PIN | FROM_ADDRESS, &inside_library, &library);
}

#endif
