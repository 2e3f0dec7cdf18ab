// Start-up, settings, and small host objects.

#include <string>

#include "abi/guard.h"
#include "nd4j/settings.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

// ND4J's numbering.
int level_number(std::string_view level) { return level == "AVX-512" ? 3 : level == "AVX2" ? 2 : 1; }

}  // namespace

int ompGetMaxThreads() noexcept {
  return guarded([&] { return thread_count(); });
}

int ompGetNumThreads() noexcept { return ompGetMaxThreads(); }

// ND4J calls this at start-up with the cores of the machine, whatever the container allows.
void setOmpNumThreads(int threads) noexcept {
  guarded([&] {
    set_thread_count(0);
    if (threads > 0 && threads < thread_count()) set_thread_count(threads);
  });
}

int binaryLevel() noexcept {
  return guarded([&] { return level_number(simd_level()); });
}

int optimalLevel() noexcept {
  return guarded([&] { return level_number(available_simd_levels()[0]); });
}

bool isOptimalRequirementsMet() noexcept { return binaryLevel() == optimalLevel(); }

const char* buildInfo() noexcept {
  return guarded([&] {
    thread_local std::string text;
    text = build_info();
    return text.c_str();
  });
}

bool isMinimalRequirementsMet() noexcept { return true; }
bool isBlasVersionMatches(int /*major*/, int /*minor*/, int /*build*/) noexcept { return true; }
bool isExperimentalEnabled() noexcept { return false; }

// The engine sets itself up on first use, has its own BLAS, sizes its own threading, and never prints.
void initializeDevicesAndFunctions() noexcept {}
void initializeFunctions(void** /*functions*/) noexcept {}
void setElementThreshold(int /*num*/) noexcept {}
void setTADThreshold(int /*num*/) noexcept {}
void setOmpMinThreads(int /*threads*/) noexcept {}
void setGridLimit(int /*gridSize*/) noexcept {}
void enableDebugMode(bool /*on*/) noexcept {}
void enableVerboseMode(bool /*on*/) noexcept {}
void setVedaDeviceLibFolder(const char* /*path*/) noexcept {}
void tryPointer(void* /*extra*/, void* /*p*/, int /*len*/) noexcept {}

void* createUtf8String(void** /*extra*/, const char* string, int length) noexcept {
  return guarded([&] {
    const std::span<const char> bytes = list(string, length, "string");
    return new std::string(bytes.begin(), bytes.end());
  });
}

int64_t getUtf8StringLength(void** /*extra*/, void* h) noexcept {
  return guarded([&] { return static_cast<int64_t>(handle<std::string>(h, "string").size()); });
}

char* getUtf8StringBuffer(void** /*extra*/, void* h) noexcept {
  return guarded([&] { return handle<std::string>(h, "string").data(); });
}

void deleteUtf8String(void** /*extra*/, void* h) noexcept { delete static_cast<std::string*>(h); }

void* pointerForAddress(int64_t address) noexcept { return reinterpret_cast<void*>(address); }

void deleteCharArray(void* pointer) noexcept { delete[] static_cast<char*>(pointer); }
void deleteIntArray(void* pointer) noexcept { delete[] static_cast<int*>(pointer); }
void deleteLongArray(void* pointer) noexcept { delete[] static_cast<int64_t*>(pointer); }
void deletePointerArray(void* pointer) noexcept { delete[] static_cast<void**>(pointer); }
