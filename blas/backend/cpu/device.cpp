#include "nd4j/device.h"

#include "core/require.h"

namespace nd4j {

int device_count() { return 0; }
int current_device() { return 0; }
void set_device(int id) { require(id == 0, "there is no device {}: this is the CPU library", id); }

void* current_stream() { return nullptr; }
void set_stream(void* stream) { require(stream == nullptr, "the CPU library has no streams"); }

void set_allow_tf32(bool /*allowed*/) {}

}  // namespace nd4j
