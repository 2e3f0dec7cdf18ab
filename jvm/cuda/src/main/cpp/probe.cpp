// A library apart from the JNI one. The JVM cannot unload that, and would bind the CPU jar's native methods to it.

#include <jni.h>

#include "legacy/NativeOps.h"

extern "C" JNIEXPORT jstring Java_dev_nd4jx_cuda_Nd4jxCudaBackend_whyNoDevice(JNIEnv* env, jclass /*type*/) {
  // This opens the device, which checks the driver and the compute capability.
  streamSynchronize(nullptr);
  return lastErrorCode() == 0 ? nullptr : env->NewStringUTF(lastErrorMessage());
}
