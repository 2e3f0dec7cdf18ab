#pragma once

// Kernel text, and compiling it. Nothing here needs a device.

#include <span>
#include <string>

#include "nd4j/program.h"

namespace nd4j::cuda {

// As in kernels/access.cuh.
enum class Access : char { Packed = 'p', Uniform = 'u', Strided = 's', Position = 'i', Transposed = 't' };

// Everything that decides a kernel's code. Addresses, extents, strides and constants are its arguments.
struct KernelSpec {
  KernelSpec(const Program& code, const char* file, const char* name, bool is_wide)
      : program(code), header(file), kernel(name), wide_index(is_wide) {}

  const Program& program;
  const char* header;  // In kernels/.
  // The kernel's class. Its template arguments are P, the types and names here, and then the numbers.
  const char* kernel;
  SmallVector<std::string_view, 4> names;
  SmallVector<int, 8> numbers;
  SmallVector<DType, 8> output_types;
  SmallVector<Access, 8> accesses;  // Of the outputs, then the inputs.
  int pack = 1;
  bool wide_index;
};

// Of a kernel called `run`.
std::string source_of(const KernelSpec& spec);

// A cubin for an architecture such as 90, from the disk cache or else from NVRTC.
std::string compile(const std::string& source, int architecture);

}  // namespace nd4j::cuda
