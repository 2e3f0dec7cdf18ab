/* The C ABI of ND4J 1.0.0-M2.1. Compiles as C11. docs/c-abi.md has the layouts and rules.
 *
 * Arguments that end in Dev are for the CUDA library. Any thread may call any function, and none throws. */
#ifndef ND4J_LEGACY_NATIVE_OPS_H
#define ND4J_LEGACY_NATIVE_OPS_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdbool.h>
#include <stdint.h>

#include "nd4j/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpaqueConstantDataBuffer OpaqueConstantDataBuffer;
typedef struct OpaqueConstantShapeBuffer OpaqueConstantShapeBuffer;
typedef struct OpaqueContext OpaqueContext;
typedef struct OpaqueDataBuffer OpaqueDataBuffer;
typedef struct OpaqueLaunchContext OpaqueLaunchContext;
typedef struct OpaqueRandomGenerator OpaqueRandomGenerator;
typedef struct OpaqueResultWrapper OpaqueResultWrapper;
typedef struct OpaqueShapeList OpaqueShapeList;
typedef struct OpaqueTadPack OpaqueTadPack;
typedef struct OpaqueVariable OpaqueVariable;
typedef struct OpaqueVariablesSet OpaqueVariablesSet;

/* Errors are per thread. A failure sets the code, and only lastErrorMessage clears it. */
ND4J_EXPORT int lastErrorCode(void) ND4J_NOEXCEPT;
ND4J_EXPORT const char* lastErrorMessage(void) ND4J_NOEXCEPT;

/* Buffer handles. Counts are in elements, except in dbCreateView, which takes bytes from the start of the storage. */
ND4J_EXPORT OpaqueDataBuffer* allocateDataBuffer(int64_t elements, int dataType, bool allocateBoth) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueDataBuffer* dbAllocateDataBuffer(int64_t elements, int dataType, bool allocateBoth) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueDataBuffer* dbCreateExternalDataBuffer(int64_t elements, int dataType, void* primary,
                                                         void* special) ND4J_NOEXCEPT;
ND4J_EXPORT int dbUseCount(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueDataBuffer* dbCreateView(OpaqueDataBuffer* db, int64_t length, int64_t offset) ND4J_NOEXCEPT;
ND4J_EXPORT void* dbPrimaryBuffer(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void* dbSpecialBuffer(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbExpandBuffer(OpaqueDataBuffer* db, int64_t elements) ND4J_NOEXCEPT;
ND4J_EXPORT void dbAllocatePrimaryBuffer(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbAllocateSpecialBuffer(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbSetPrimaryBuffer(OpaqueDataBuffer* db, void* primaryBuffer, int64_t elements) ND4J_NOEXCEPT;
ND4J_EXPORT void dbSetSpecialBuffer(OpaqueDataBuffer* db, void* specialBuffer, int64_t elements) ND4J_NOEXCEPT;
ND4J_EXPORT void dbSyncToSpecial(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbSyncToPrimary(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT int dbLocality(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT int dbDeviceId(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbSetDeviceId(OpaqueDataBuffer* db, int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT void dbTickHostRead(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbTickHostWrite(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbTickDeviceRead(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbTickDeviceWrite(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbClose(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteDataBuffer(OpaqueDataBuffer* db) ND4J_NOEXCEPT;
ND4J_EXPORT void dbExpand(OpaqueDataBuffer* db, int64_t elements) ND4J_NOEXCEPT;

/* Interned shapeInfos and constants. Their memory lives as long as the process, also after the handle is deleted. */
ND4J_EXPORT int64_t getCachedMemory(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueConstantShapeBuffer* shapeBuffer(int rank, int64_t* shape, int64_t* strides, int dtype, char order,
                                                   int64_t ews, bool empty) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueConstantShapeBuffer* shapeBufferEx(int rank, int64_t* shape, int64_t* strides, int dtype, char order,
                                                     int64_t ews, int64_t extra) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueConstantDataBuffer* constantBufferLong(int dtype, const int64_t* data, int length) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueConstantDataBuffer* constantBufferDouble(int dtype, double* data, int length) ND4J_NOEXCEPT;
ND4J_EXPORT void* getConstantDataBufferPrimary(OpaqueConstantDataBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT void* getConstantDataBufferSpecial(OpaqueConstantDataBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getConstantDataBufferLength(OpaqueConstantDataBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT void* getConstantShapeBufferPrimary(OpaqueConstantShapeBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT void* getConstantShapeBufferSpecial(OpaqueConstantShapeBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteConstantShapeBuffer(OpaqueConstantShapeBuffer* h) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteConstantDataBuffer(OpaqueConstantDataBuffer* h) ND4J_NOEXCEPT;

/* Interned TAD packs: the shapeInfo and offsets of the sub-arrays that span `dims`. */
ND4J_EXPORT OpaqueTadPack* tadOnlyShapeInfo(const int64_t* xShape, int* dims, int nDims) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getPrimaryShapeInfo(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getPrimaryOffsets(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getSpecialShapeInfo(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getSpecialOffsets(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getNumberOfTads(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT int getShapeInfoLength(OpaqueTadPack* pack) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteTadPack(OpaqueTadPack* h) ND4J_NOEXCEPT;

/* Legacy ops. `dims` is an int32 array, and `params` is read-only host memory. TAD arguments are not read. */
ND4J_EXPORT void execIndexReduceScalar(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                       const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z,
                                       const int64_t* zShape, const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execIndexReduce(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                 const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                 const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                 const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execBroadcast(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                               const int64_t* xShapeDev, OpaqueDataBuffer* y, const int64_t* yShape,
                               const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                               const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                               const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execBroadcastBool(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                   const int64_t* xShapeDev, OpaqueDataBuffer* y, const int64_t* yShape,
                                   const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                   const int64_t* zShapeDev, void* params, OpaqueDataBuffer* dims,
                                   const int64_t* dimsShape, const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execPairwiseTransform(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                       const int64_t* xShapeDev, OpaqueDataBuffer* y, const int64_t* yShape,
                                       const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                       const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execPairwiseTransformBool(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                           const int64_t* xShapeDev, OpaqueDataBuffer* y, const int64_t* yShape,
                                           const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                           const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceFloat(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                 const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                 const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceSame(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceBool(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceLong(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceFloat2(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                  const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                  const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                  const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceSame2(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                 const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                 const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                 const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceBool2(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                 const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                 const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                 const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduceLong2(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                 const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                 const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                 const int64_t* dimsShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduce3(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                             const int64_t* xShapeDev, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                             const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                             const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduce3Scalar(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                   const int64_t* xShapeDev, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                                   const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                   const int64_t* zShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduce3Tad(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                                const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                const int64_t* dimsShapeDev, const int64_t* tadShape, const int64_t* tadOffsets,
                                const int64_t* yTadShape, const int64_t* yTadOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void execReduce3All(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                                const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                const int64_t* dimsShapeDev, const int64_t* xTadShape, const int64_t* xOffsets,
                                const int64_t* yTadShape, const int64_t* yOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void execScalar(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                            const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                            const int64_t* zShapeDev, OpaqueDataBuffer* scalar, const int64_t* scalarShape,
                            const int64_t* scalarShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execScalarBool(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                const int64_t* zShapeDev, OpaqueDataBuffer* scalar, const int64_t* scalarShape,
                                const int64_t* scalarShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execSummaryStatsScalar(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                        const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z,
                                        const int64_t* zShape, const int64_t* zShapeDev,
                                        bool biasCorrected) ND4J_NOEXCEPT;
ND4J_EXPORT void execSummaryStats(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                  const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                  const int64_t* zShapeDev, bool biasCorrected) ND4J_NOEXCEPT;
ND4J_EXPORT void execSummaryStatsTad(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                     const int64_t* xShapeDev, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                                     const int64_t* zShapeDev, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                                     const int64_t* dimsShapeDev, bool biasCorrected, const int64_t* tadShape,
                                     const int64_t* tadOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void execTransformFloat(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                    const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                    const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execTransformSame(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                   const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                   const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execTransformBool(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                   const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                   const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execTransformAny(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                  const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                  const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execTransformStrict(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                     const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                     const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execScalarTad(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                               const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                               const int64_t* zShapeDev, OpaqueDataBuffer* scalars, const int64_t* scalarShape,
                               const int64_t* scalarShapeDev, void* params, OpaqueDataBuffer* dims,
                               const int64_t* dimsShape, const int64_t* dimsShapeDev, const int64_t* tadShape,
                               const int64_t* tadOffsets, const int64_t* tadShapeZ,
                               const int64_t* tadOffsetsZ) ND4J_NOEXCEPT;
ND4J_EXPORT void execScalarBoolTad(void** extra, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                                   const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                                   const int64_t* zShapeDev, OpaqueDataBuffer* scalars, const int64_t* scalarShape,
                                   const int64_t* scalarShapeDev, void* params, OpaqueDataBuffer* dims,
                                   const int64_t* dimsShape, const int64_t* dimsShapeDev, const int64_t* tadShape,
                                   const int64_t* tadOffsets, const int64_t* tadShapeZ,
                                   const int64_t* tadOffsetsZ) ND4J_NOEXCEPT;

/* Random ops and generators. */
ND4J_EXPORT void execRandom(void** extra, int opNum, void* state, OpaqueDataBuffer* z, const int64_t* zShape,
                            const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execRandom3(void** extra, int opNum, void* state, OpaqueDataBuffer* x, const int64_t* xShape,
                             const int64_t* xShapeDev, OpaqueDataBuffer* y, const int64_t* yShape,
                             const int64_t* yShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                             const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void execRandom2(void** extra, int opNum, void* state, OpaqueDataBuffer* x, const int64_t* xShape,
                             const int64_t* xShapeDev, OpaqueDataBuffer* z, const int64_t* zShape,
                             const int64_t* zShapeDev, void* params) ND4J_NOEXCEPT;
ND4J_EXPORT void* initRandom(void** extra, long seed, long bufferSize, void* ptrToBuffer) ND4J_NOEXCEPT;
ND4J_EXPORT void refreshBuffer(void** extra, long seed, void* ptrRandom) ND4J_NOEXCEPT;
ND4J_EXPORT void reSeedBuffer(void** extra, long seed, void* ptrRandom) ND4J_NOEXCEPT;
ND4J_EXPORT void destroyRandom(void* ptrRandom) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueRandomGenerator* createRandomGenerator(int64_t rootSeed, int64_t nodeSeed) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getRandomGeneratorRootState(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getRandomGeneratorNodeState(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT void setRandomGeneratorStates(OpaqueRandomGenerator* h, int64_t rootSeed, int64_t nodeSeed) ND4J_NOEXCEPT;
ND4J_EXPORT float getRandomGeneratorRelativeFloat(OpaqueRandomGenerator* h, int64_t index) ND4J_NOEXCEPT;
ND4J_EXPORT double getRandomGeneratorRelativeDouble(OpaqueRandomGenerator* h, int64_t index) ND4J_NOEXCEPT;
ND4J_EXPORT int getRandomGeneratorRelativeInt(OpaqueRandomGenerator* h, int64_t index) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getRandomGeneratorRelativeLong(OpaqueRandomGenerator* h, int64_t index) ND4J_NOEXCEPT;
ND4J_EXPORT float getRandomGeneratorNextFloat(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT double getRandomGeneratorNextDouble(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT int getRandomGeneratorNextInt(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getRandomGeneratorNextLong(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteRandomGenerator(OpaqueRandomGenerator* h) ND4J_NOEXCEPT;

/* Contexts for named ops. They copy arguments and borrow arrays. */
ND4J_EXPORT OpaqueContext* createGraphContext(int nodeId) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueRandomGenerator* getGraphContextRandomGenerator(OpaqueContext* h) ND4J_NOEXCEPT;
ND4J_EXPORT void ctxAllowHelpers(OpaqueContext* h, bool on) ND4J_NOEXCEPT;
ND4J_EXPORT void ctxShapeFunctionOverride(OpaqueContext* h, bool on) ND4J_NOEXCEPT;
ND4J_EXPORT void ctxSetExecutionMode(OpaqueContext* h, int execMode) ND4J_NOEXCEPT;
ND4J_EXPORT void ctxPurge(OpaqueContext* h) ND4J_NOEXCEPT;
ND4J_EXPORT void markGraphContextInplace(OpaqueContext* h, bool on) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextCudaContext(OpaqueContext* h, void* stream, void* reductionPointer,
                                            void* allocationPointer) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextInputArray(OpaqueContext* h, int index, void* buffer, void* shapeInfo,
                                           void* specialBuffer, void* specialShape) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextOutputArray(OpaqueContext* h, int index, void* buffer, void* shapeInfo,
                                            void* specialBuffer, void* specialShape) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextInputBuffer(OpaqueContext* h, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                            void* specialShape) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextOutputBuffer(OpaqueContext* h, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                             void* specialShape) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextDArguments(OpaqueContext* h, int* args, int n) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextTArguments(OpaqueContext* h, double* args, int n) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextIArguments(OpaqueContext* h, int64_t* args, int n) ND4J_NOEXCEPT;
ND4J_EXPORT void setGraphContextBArguments(OpaqueContext* h, bool* args, int n) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteGraphContext(OpaqueContext* h) ND4J_NOEXCEPT;

/* Named ops. A status of 0 is success. */
ND4J_EXPORT const char* getAllCustomOps(void) ND4J_NOEXCEPT;
ND4J_EXPORT const char* getAllOperations(void) ND4J_NOEXCEPT;
ND4J_EXPORT int execCustomOp(void** extra, int64_t hash, void** inputBuffers, void** inputShapes, int numInputs,
                             void** outputBuffers, void** outputShapes, int numOutputs, double* tArgs, int numTArgs,
                             int64_t* iArgs, int numIArgs, bool* bArgs, int numBArgs, bool isInplace) ND4J_NOEXCEPT;
ND4J_EXPORT int execCustomOp2(void** extra, int64_t hash, void* opContext) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueShapeList* calculateOutputShapes(void** extra, int64_t hash, void** inputShapes, int numInputShapes,
                                                   double* tArgs, int numTArgs, int64_t* iArgs,
                                                   int numIArgs) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueShapeList* calculateOutputShapes2(void** extra, int64_t hash, void** inputBuffers, void** inputShapes,
                                                    int numInputShapes, double* tArgs, int numTArgs, int64_t* iArgs,
                                                    int numIArgs, bool* bArgs, int numBArgs, int* dArgs,
                                                    int numDArgs) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getShapeListSize(OpaqueShapeList* list) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getShape(OpaqueShapeList* list, int64_t i) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteShapeList(void* shapeList) ND4J_NOEXCEPT;

/* Array functions outside the op tables. */
ND4J_EXPORT void specialConcat(void** extra, int axis, int numArrays, void** data, void** inputShape, void* result,
                               const int64_t* resultShape, void** tadPointers, void** offsetPointers) ND4J_NOEXCEPT;
ND4J_EXPORT void pullRows(void** extra, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* xShapeDev,
                          OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* zShapeDev, int64_t n,
                          int64_t* indexes, const int64_t* tadShape, const int64_t* tadOffsets,
                          const int64_t* zTadShape, const int64_t* zTadOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void average(void** extra, void** x, const int64_t* xShape, void** xDev, const int64_t* xShapeDev, void* z,
                         const int64_t* zShape, void* zDev, const int64_t* zShapeDev, int n, int64_t length,
                         bool propagate) ND4J_NOEXCEPT;
ND4J_EXPORT void accumulate(void** extra, void** x, const int64_t* xShape, void** xDev, const int64_t* xShapeDev,
                            void* z, const int64_t* zShape, void* zDev, const int64_t* zShapeDev, int n,
                            int64_t length) ND4J_NOEXCEPT;
ND4J_EXPORT void shuffle(void** extra, void** x, void** xShape, void** xDev, void** xShapeDev, void** z, void** zShape,
                         void** zDev, void** zShapeDev, int N, int* shuffleMap, void** tadShape,
                         void** tadOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void convertTypes(void** extra, int srcType, void* x, int64_t N, int dstType, void* z) ND4J_NOEXCEPT;
ND4J_EXPORT void tear(void** extra, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* xShapeDev,
                      void** targets, const int64_t* zShape, const int64_t* tadShape,
                      const int64_t* tadOffsets) ND4J_NOEXCEPT;
ND4J_EXPORT void sort(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev,
                      bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortByKey(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev, void* y,
                           const int64_t* yShape, void* yDev, const int64_t* yShapeDev, bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortByValue(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev,
                             void* y, const int64_t* yShape, void* yDev, const int64_t* yShapeDev,
                             bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortTad(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev, int* dims,
                         int nDims, const int64_t* tadShape, const int64_t* tadOffsets, bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortTadByKey(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev,
                              void* y, const int64_t* yShape, void* yDev, const int64_t* yShapeDev, int* dims,
                              int nDims, bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortTadByValue(void** extra, void* x, const int64_t* xShape, void* xDev, const int64_t* xShapeDev,
                                void* y, const int64_t* yShape, void* yDev, const int64_t* yShapeDev, int* dims,
                                int nDims, bool descending) ND4J_NOEXCEPT;
ND4J_EXPORT void sortCooIndices(void** extra, int64_t* indices, void* x, int64_t length,
                                const int64_t* xShape) ND4J_NOEXCEPT;
ND4J_EXPORT void ravelMultiIndex(void** extra, int64_t* indices, int64_t* flatIndices, int64_t length,
                                 int64_t* shapeInfo, int mode) ND4J_NOEXCEPT;
ND4J_EXPORT void unravelIndex(void** extra, int64_t* indices, int64_t* flatIndices, int64_t length,
                              int64_t* shapeInfo) ND4J_NOEXCEPT;
ND4J_EXPORT int estimateThreshold(void** extra, void* x, const int64_t* xShape, int N, float threshold) ND4J_NOEXCEPT;
ND4J_EXPORT void scatterUpdate(void** extra, int opCode, int numOfSubArrs, void* x, const int64_t* xShape,
                               const int64_t* xOffsets, void* xDev, const int64_t* xShapeDev,
                               const int64_t* xOffsetsDev, void* y, const int64_t* yShape, const int64_t* yOffsets,
                               void* yDev, const int64_t* yShapeDev, const int64_t* yOffsetsDev, void* idx,
                               const int64_t* idxShape, void* idxDev, const int64_t* idxShapeDev) ND4J_NOEXCEPT;
ND4J_EXPORT void inspectArray(void** extra, void* buffer, int64_t* shapeInfo, void* specialBuffer,
                              int64_t* specialShape, void* debugInfo) ND4J_NOEXCEPT;

/* NumPy files. Parsers that take no length trust the file's own header, and need the host's byte order, which
 * numpyFromFile gives. Free its result and numpyFromNd4j's with releaseNumpy, and those of loadNpyFromHeader and
 * getNpyArrayFromMap with deleteNPArrayStruct. A name lives as long as its map, and the result of numpyHeaderForNd4j
 * until the thread calls it again. */
ND4J_EXPORT void* numpyHeaderForNd4j(void* data, void* shapeBuffer, int64_t wordSize,
                                     int64_t* headerSize) ND4J_NOEXCEPT;
ND4J_EXPORT void* loadNpyFromHeader(void* data) ND4J_NOEXCEPT;
ND4J_EXPORT void* numpyFromNd4j(void* data, void* shapeBuffer, int64_t wordSize) ND4J_NOEXCEPT;
ND4J_EXPORT void* shapeBufferForNumpy(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT void* shapeBufferForNumpyHeader(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT void* dataPointForNumpyHeader(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT void* dataPointForNumpyStruct(void* npyArrayStruct) ND4J_NOEXCEPT;
ND4J_EXPORT void* dataPointForNumpy(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT void* numpyFromFile(const char* path) ND4J_NOEXCEPT;
ND4J_EXPORT void* mapFromNpzFile(const char* path) ND4J_NOEXCEPT;
ND4J_EXPORT int getNumNpyArraysInMap(void* map) ND4J_NOEXCEPT;
ND4J_EXPORT const char* getNpyArrayNameFromMap(void* map, int index, char* nameBuffer) ND4J_NOEXCEPT;
ND4J_EXPORT void* getNpyArrayFromMap(void* map, int index) ND4J_NOEXCEPT;
ND4J_EXPORT int dataTypeFromNpyHeader(void* header) ND4J_NOEXCEPT;
ND4J_EXPORT void* getNpyArrayData(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT int getNpyArrayRank(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t* getNpyArrayShape(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT char getNpyArrayOrder(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT int getNpyArrayElemSize(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteNPArrayStruct(void* npArray) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteNPArrayMap(void* map) ND4J_NOEXCEPT;
ND4J_EXPORT int elementSizeForNpyArray(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT int elementSizeForNpyArrayHeader(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT void releaseNumpy(void* npyArray) ND4J_NOEXCEPT;
ND4J_EXPORT int lengthForShapeBufferPointer(void* buffer) ND4J_NOEXCEPT;

/* Single strings. */
ND4J_EXPORT void* createUtf8String(void** extra, const char* string, int length) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getUtf8StringLength(void** extra, void* h) ND4J_NOEXCEPT;
ND4J_EXPORT char* getUtf8StringBuffer(void** extra, void* h) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteUtf8String(void** extra, void* h) ND4J_NOEXCEPT;

/* Memory-mapped files. */
ND4J_EXPORT int64_t* mmapFile(void** extra, const char* fileName, int64_t length) ND4J_NOEXCEPT;
ND4J_EXPORT void munmapFile(void** extra, int64_t* ptrMap, int64_t length) ND4J_NOEXCEPT;

/* Raw memory. */
ND4J_EXPORT void tryPointer(void* extra, void* p, int len) ND4J_NOEXCEPT;
ND4J_EXPORT void* mallocHost(int64_t memorySize, int flags) ND4J_NOEXCEPT;
ND4J_EXPORT void* mallocDevice(int64_t memorySize, int deviceId, int flags) ND4J_NOEXCEPT;
ND4J_EXPORT int freeHost(void* pointer) ND4J_NOEXCEPT;
ND4J_EXPORT int freeDevice(void* pointer, int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int memcpySync(void* dst, void* src, int64_t size, int flags, void* streamPtr) ND4J_NOEXCEPT;
ND4J_EXPORT int memcpyAsync(void* dst, void* src, int64_t size, int flags, void* streamPtr) ND4J_NOEXCEPT;
ND4J_EXPORT int memsetSync(void* dst, int value, int64_t size, int flags, void* streamPtr) ND4J_NOEXCEPT;
ND4J_EXPORT int memsetAsync(void* dst, int value, int64_t size, int flags, void* streamPtr) ND4J_NOEXCEPT;
ND4J_EXPORT int memcpyConstantAsync(int64_t dst, void* src, int64_t size, int flags, void* streamPtr) ND4J_NOEXCEPT;
ND4J_EXPORT void* getConstantSpace(void) ND4J_NOEXCEPT;
ND4J_EXPORT void* pointerForAddress(int64_t address) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteCharArray(void* pointer) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteIntArray(void* pointer) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteLongArray(void* pointer) ND4J_NOEXCEPT;
ND4J_EXPORT void deletePointerArray(void* pointer) ND4J_NOEXCEPT;

/* Devices, streams and events. The CPU library has none, and returns 0 or null. */
ND4J_EXPORT void* createContext(void) ND4J_NOEXCEPT;
ND4J_EXPORT void* createStream(void) ND4J_NOEXCEPT;
ND4J_EXPORT void* createEvent(void) ND4J_NOEXCEPT;
ND4J_EXPORT int registerEvent(void* event, void* stream) ND4J_NOEXCEPT;
ND4J_EXPORT int destroyEvent(void* event) ND4J_NOEXCEPT;
ND4J_EXPORT int setDevice(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int getDevice(void) ND4J_NOEXCEPT;
ND4J_EXPORT int streamSynchronize(void* stream) ND4J_NOEXCEPT;
ND4J_EXPORT int eventSynchronize(void* event) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getDeviceFreeMemory(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getDeviceFreeMemoryDefault(void) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getDeviceTotalMemory(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int getDeviceMajor(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int getDeviceMinor(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT const char* getDeviceName(int deviceId) ND4J_NOEXCEPT;
ND4J_EXPORT int getAvailableDevices(void) ND4J_NOEXCEPT;
ND4J_EXPORT void setGridLimit(int gridSize) ND4J_NOEXCEPT;
ND4J_EXPORT void enableP2P(bool enable) ND4J_NOEXCEPT;
ND4J_EXPORT void checkP2P(void) ND4J_NOEXCEPT;
ND4J_EXPORT bool isP2PAvailable(void) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueLaunchContext* defaultLaunchContext(void) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcScalarPointer(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcReductionPointer(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcAllocationPointer(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcExecutionStream(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcCopyStream(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcBlasHandle(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;
ND4J_EXPORT void* lcSolverHandle(OpaqueLaunchContext* lc) ND4J_NOEXCEPT;

/* Start-up and settings. */
ND4J_EXPORT void setElementThreshold(int num) ND4J_NOEXCEPT;
ND4J_EXPORT void setTADThreshold(int num) ND4J_NOEXCEPT;
ND4J_EXPORT void initializeDevicesAndFunctions(void) ND4J_NOEXCEPT;
ND4J_EXPORT void initializeFunctions(void** functions) ND4J_NOEXCEPT;
ND4J_EXPORT int ompGetMaxThreads(void) ND4J_NOEXCEPT;
ND4J_EXPORT int ompGetNumThreads(void) ND4J_NOEXCEPT;
ND4J_EXPORT void setOmpNumThreads(int threads) ND4J_NOEXCEPT;
ND4J_EXPORT void setOmpMinThreads(int threads) ND4J_NOEXCEPT;
ND4J_EXPORT bool isBlasVersionMatches(int major, int minor, int build) ND4J_NOEXCEPT;
ND4J_EXPORT void enableDebugMode(bool on) ND4J_NOEXCEPT;
ND4J_EXPORT void enableVerboseMode(bool on) ND4J_NOEXCEPT;
ND4J_EXPORT bool isExperimentalEnabled(void) ND4J_NOEXCEPT;
ND4J_EXPORT int binaryLevel(void) ND4J_NOEXCEPT;
ND4J_EXPORT int optimalLevel(void) ND4J_NOEXCEPT;
ND4J_EXPORT bool isMinimalRequirementsMet(void) ND4J_NOEXCEPT;
ND4J_EXPORT bool isOptimalRequirementsMet(void) ND4J_NOEXCEPT;
ND4J_EXPORT void setVedaDeviceLibFolder(const char* path) ND4J_NOEXCEPT;
ND4J_EXPORT const char* buildInfo(void) ND4J_NOEXCEPT;

/* Graphs, with arrays in host memory. These are given no length, so they cannot verify a buffer: pass only trusted
 * ones, and use nd4j/c_graph.h for others. */
ND4J_EXPORT OpaqueResultWrapper* executeFlatGraph(void** extra, void* flatBufferPointer) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getResultWrapperSize(OpaqueResultWrapper* result) ND4J_NOEXCEPT;
ND4J_EXPORT void* getResultWrapperPointer(OpaqueResultWrapper* result) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteResultWrapper(void* result) ND4J_NOEXCEPT;
ND4J_EXPORT int registerGraph(void** extra, int64_t graphId, void* flatBufferPointer) ND4J_NOEXCEPT;
ND4J_EXPORT int unregisterGraph(void** extra, int64_t graphId) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueVariablesSet* executeStoredGraph(void** extra, int64_t graphId, void** inputBuffers,
                                                   void** inputShapes, int* inputIndices, int numInputs) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t getVariablesSetSize(OpaqueVariablesSet* set) ND4J_NOEXCEPT;
ND4J_EXPORT int getVariablesSetStatus(OpaqueVariablesSet* set) ND4J_NOEXCEPT;
ND4J_EXPORT OpaqueVariable* getVariable(OpaqueVariablesSet* set, int64_t i) ND4J_NOEXCEPT;
ND4J_EXPORT int getVariableId(OpaqueVariable* variable) ND4J_NOEXCEPT;
ND4J_EXPORT int getVariableIndex(OpaqueVariable* variable) ND4J_NOEXCEPT;
ND4J_EXPORT const char* getVariableName(OpaqueVariable* variable) ND4J_NOEXCEPT;
ND4J_EXPORT const int64_t* getVariableShape(OpaqueVariable* variable) ND4J_NOEXCEPT;
ND4J_EXPORT void* getVariableBuffer(OpaqueVariable* variable) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteVariablesSet(OpaqueVariablesSet* set) ND4J_NOEXCEPT;

/* Scopes are not supported, and report an error. */
ND4J_EXPORT void* getGraphState(int64_t id) ND4J_NOEXCEPT;
ND4J_EXPORT void deleteGraphState(void* state) ND4J_NOEXCEPT;
ND4J_EXPORT int execCustomOpWithScope(void** extra, void* state, int64_t opHash, int64_t* scopes, int numScopes,
                                      void** inputBuffers, void** inputShapes, int numInputs, void** outputBuffers,
                                      void** outputShapes, int numOutputs) ND4J_NOEXCEPT;

/* Aggregates are not supported, and report an error. */
ND4J_EXPORT void execAggregate(void** extra, int opNum, void** args, int numArguments, int64_t** shapeArguments,
                               int numShapeArguments, int* indexArguments, int numIndexArguments, int** intArrays,
                               int numIntArrays, void* realArguments, int numRealArguments, int dtype) ND4J_NOEXCEPT;
ND4J_EXPORT void batchExecutor(void** extra, int numAggregates, int opNum, int maxArgs, int maxShapes, int maxIntArrays,
                               int maxIntArraySize, int maxIdx, int maxReals, void* ptrToArguments,
                               int dtype) ND4J_NOEXCEPT;
ND4J_EXPORT void execAggregateBatch(void** extra, int numAggregates, int opNum, int maxArgs, int maxShapes,
                                    int maxIntArrays, int maxIntArraySize, int maxIdx, int maxReals,
                                    void* ptrToArguments, int dtype) ND4J_NOEXCEPT;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
