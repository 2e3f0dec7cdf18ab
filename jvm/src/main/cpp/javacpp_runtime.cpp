// Our library also holds JavaCPP's own native methods, as version 1.5.7 generates them.

#include <malloc.h>

#include "binding.h"

// From 1.5.11 on, Loader keeps its native methods in a nested class.
#define FORWARD_TO_LOADER(name)                                                                             \
  extern "C" jint Java_org_bytedeco_javacpp_Loader_##name(JNIEnv*, jclass);                                 \
  extern "C" JNIEXPORT jint Java_org_bytedeco_javacpp_Loader_00024Helper_##name(JNIEnv* env, jclass type) { \
    return Java_org_bytedeco_javacpp_Loader_##name(env, type);                                              \
  }

FORWARD_TO_LOADER(totalChips)
FORWARD_TO_LOADER(totalCores)
FORWARD_TO_LOADER(totalProcessors)

extern "C" JNIEXPORT jlong Java_org_bytedeco_javacpp_Pointer_getDirectBufferAddress(JNIEnv* env, jclass /*type*/,
                                                                                    jobject buffer) {
  return reinterpret_cast<jlong>(env->GetDirectBufferAddress(buffer));
}

namespace {

jboolean trim_memory(JNIEnv* /*env*/, jclass /*type*/) {
  nd4jx::trim_caches();
  return static_cast<jboolean>(malloc_trim(0));
}

}  // namespace

// Registered, not exported, since JavaCPP's own library may have been loaded first.
void nd4jx::join_memory_trimming(JNIEnv* env, jclass /*caller*/) {
  char name[] = "trimMemory";
  char signature[] = "()Z";
  const JNINativeMethod method{name, signature, reinterpret_cast<void*>(trim_memory)};
  if (jclass pointer = env->FindClass("org/bytedeco/javacpp/Pointer")) env->RegisterNatives(pointer, &method, 1);
  // A JavaCPP without that method still works, since the caches stay well inside its limit.
  env->ExceptionClear();
}
