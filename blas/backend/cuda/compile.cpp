#include <fmt/format.h>
#include <nvrtc.h>

#include <memory>

#include "backend/cuda/disk_cache.h"
#include "backend/cuda/source.h"
#include "core/require.h"
#include "kernel_headers.h"

namespace nd4j::cuda {
namespace {

void check(nvrtcResult status) { require(status == NVRTC_SUCCESS, "NVRTC failed: {}", nvrtcGetErrorString(status)); }

std::string run_nvrtc(const std::string& source, int architecture) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", std::size(kHeaderNames), kHeaderTexts, kHeaderNames));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  // As on the CPU, only an explicit fma fuses.
  const char* const options[] = {target.c_str(), "--std=c++20", "--device-as-default-execution-space",
                                 "--fmad=false", "--minimal",   "--disable-warnings"};
  size_t bytes = 0;
  if (nvrtcCompileProgram(program, std::size(options), options) != NVRTC_SUCCESS) {
    check(nvrtcGetProgramLogSize(program, &bytes));
    std::string log(bytes, '\0');
    check(nvrtcGetProgramLog(program, log.data()));
    fail("NVRTC cannot compile a kernel for sm_{}: {}", architecture, log.c_str());
  }
  check(nvrtcGetCUBINSize(program, &bytes));
  std::string cubin(bytes, '\0');
  check(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

}  // namespace

std::string compile(const std::string& source, int architecture) {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  const std::string key = fmt::format("{} {}.{} sm_{}\n{}", kHeadersDigest, major, minor, architecture, source);
  if (std::optional<std::string> cached = disk_cache::find(key)) return std::move(*cached);
  std::string cubin = run_nvrtc(source, architecture);
  disk_cache::store(key, cubin);
  return cubin;
}

}  // namespace nd4j::cuda
