#ifndef ND4J_EXPORT_H
#define ND4J_EXPORT_H

#define ND4J_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
#define ND4J_NOEXCEPT noexcept
#else
#define ND4J_NOEXCEPT
#endif

#endif
