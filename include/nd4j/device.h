#pragma once

// GPUs. The CPU library has none: there device_count() is 0, and only the default values can be set.

#include "nd4j/export.h"

namespace nd4j {

// The CUDA library throws if there is no driver or no device.
ND4J_EXPORT int device_count();
// The calling thread's. An op runs there, and all its arrays must have been made there.
ND4J_EXPORT int current_device();
ND4J_EXPORT void set_device(int id);

// The cudaStream_t on which the calling thread's work runs. Each thread has its own until one asks for it here: the
// library cannot see what you queue on it, so from then on all threads share it.
ND4J_EXPORT void* current_stream();
// Uses the caller's stream, after the work queued so far; null restores the default. Call synchronize() before another
// thread uses or frees an array that this stream has touched.
ND4J_EXPORT void set_stream(void* stream);

// Lets float32 matrix products round their inputs to TF32's 10 bits. Off by default.
ND4J_EXPORT void set_allow_tf32(bool allowed);

}  // namespace nd4j
