// The entry points of the legacy ops.

#include "legacy/legacy.h"

#include "abi/guard.h"
#include "abi/storage.h"

namespace nd4j::abi {
namespace {

// A buffer handle with its shapeInfo. An argument that the entry point lacks has `present` false.
struct Argument {
  Argument() = default;
  Argument(OpaqueDataBuffer* handle, const int64_t* info) : buffer(handle), shape_info(info), present(true) {}

  OpaqueDataBuffer* buffer = nullptr;
  const int64_t* shape_info = nullptr;
  bool present = false;
};

struct Arguments {
  Argument x;
  Argument y;
  Argument z;
  Argument dims;
  const void* params = nullptr;
  bool bias_corrected = false;
  void* state = nullptr;
};

void run(Nd4jFamily family, int op, const Arguments& given) noexcept {
  guarded([&] {
    const NDArray x = given.x.present ? bound_array(given.x.buffer, given.x.shape_info, "x") : NDArray();
    const NDArray y = given.y.present ? bound_array(given.y.buffer, given.y.shape_info, "y") : NDArray();
    const NDArray z = bound_array(given.z.buffer, given.z.shape_info, "z");
    const Dims axes = given.dims.present ? read_axes(given.dims.buffer, given.dims.shape_info) : Dims();
    legacy::execute({.family = family,
                     .op = op,
                     .x = given.x.present ? &x : nullptr,
                     .y = given.y.present ? &y : nullptr,
                     .z = &z,
                     .axes = axes,
                     .params = given.params,
                     .bias_corrected = given.bias_corrected,
                     .random = family == ND4J_RANDOM ? &handle<Random>(given.state, "state") : nullptr});
    mark_written(given.z.buffer);
  });
}

}  // namespace
}  // namespace nd4j::abi

using nd4j::abi::run;

void execIndexReduceScalar(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                           const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                           const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_INDEX_REDUCE, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execIndexReduce(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                     const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                     const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                     const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_INDEX_REDUCE, opNum, {.x = {x, xShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execBroadcast(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                   const int64_t* /*xShapeDev*/, OpaqueDataBuffer* y, const int64_t* yShape,
                   const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                   const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                   const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_BROADCAST, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .dims = {dims, dimsShape}});
}

void execBroadcastBool(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                       const int64_t* /*xShapeDev*/, OpaqueDataBuffer* y, const int64_t* yShape,
                       const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                       const int64_t* /*zShapeDev*/, void* params, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                       const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_BROADCAST_BOOL, opNum,
      {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execPairwiseTransform(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                           const int64_t* /*xShapeDev*/, OpaqueDataBuffer* y, const int64_t* yShape,
                           const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                           const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_PAIRWISE, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .params = params});
}

void execPairwiseTransformBool(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                               const int64_t* /*xShapeDev*/, OpaqueDataBuffer* y, const int64_t* yShape,
                               const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                               const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_PAIRWISE_BOOL, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .params = params});
}

void execReduceFloat(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                     const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                     const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE_FLOAT, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execReduceSame(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE_SAME, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execReduceBool(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE_BOOL, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execReduceLong(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE_LONG, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execReduceFloat2(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                      const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                      const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                      const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_REDUCE_FLOAT, opNum, {.x = {x, xShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execReduceSame2(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                     const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                     const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                     const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_REDUCE_SAME, opNum, {.x = {x, xShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execReduceBool2(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                     const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                     const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                     const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_REDUCE_BOOL, opNum, {.x = {x, xShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execReduceLong2(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                     const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                     const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                     const int64_t* /*dimsShapeDev*/) noexcept {
  run(ND4J_REDUCE_LONG, opNum, {.x = {x, xShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execReduce3(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* /*xShapeDev*/,
                 void* params, OpaqueDataBuffer* y, const int64_t* yShape, const int64_t* /*yShapeDev*/,
                 OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE3, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .params = params});
}

void execReduce3Scalar(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                       const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                       const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                       const int64_t* /*zShapeDev*/) noexcept {
  run(ND4J_REDUCE3, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .params = params});
}

void execReduce3Tad(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                    const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                    const int64_t* /*dimsShapeDev*/, const int64_t* /*tadShape*/, const int64_t* /*tadOffsets*/,
                    const int64_t* /*yTadShape*/, const int64_t* /*yTadOffsets*/) noexcept {
  run(ND4J_REDUCE3, opNum,
      {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execReduce3All(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* y, const int64_t* yShape,
                    const int64_t* /*yShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                    const int64_t* /*dimsShapeDev*/, const int64_t* /*xTadShape*/, const int64_t* /*xOffsets*/,
                    const int64_t* /*yTadShape*/, const int64_t* /*yOffsets*/) noexcept {
  run(ND4J_REDUCE3_ALL, opNum,
      {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execScalar(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape, const int64_t* /*xShapeDev*/,
                OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* /*zShapeDev*/, OpaqueDataBuffer* scalar,
                const int64_t* scalarShape, const int64_t* /*scalarShapeDev*/, void* params) noexcept {
  run(ND4J_SCALAR, opNum, {.x = {x, xShape}, .y = {scalar, scalarShape}, .z = {z, zShape}, .params = params});
}

void execScalarBool(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                    const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                    const int64_t* /*zShapeDev*/, OpaqueDataBuffer* scalar, const int64_t* scalarShape,
                    const int64_t* /*scalarShapeDev*/, void* params) noexcept {
  run(ND4J_SCALAR_BOOL, opNum, {.x = {x, xShape}, .y = {scalar, scalarShape}, .z = {z, zShape}, .params = params});
}

void execSummaryStatsScalar(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                            const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                            const int64_t* /*zShapeDev*/, bool biasCorrected) noexcept {
  run(ND4J_SUMMARY_STATS, opNum,
      {.x = {x, xShape}, .z = {z, zShape}, .params = params, .bias_corrected = biasCorrected});
}

void execSummaryStats(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                      const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                      const int64_t* /*zShapeDev*/, bool biasCorrected) noexcept {
  run(ND4J_SUMMARY_STATS, opNum,
      {.x = {x, xShape}, .z = {z, zShape}, .params = params, .bias_corrected = biasCorrected});
}

void execSummaryStatsTad(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                         const int64_t* /*xShapeDev*/, void* params, OpaqueDataBuffer* z, const int64_t* zShape,
                         const int64_t* /*zShapeDev*/, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                         const int64_t* /*dimsShapeDev*/, bool biasCorrected, const int64_t* /*tadShape*/,
                         const int64_t* /*tadOffsets*/) noexcept {
  run(ND4J_SUMMARY_STATS, opNum,
      {.x = {x, xShape},
       .z = {z, zShape},
       .dims = {dims, dimsShape},
       .params = params,
       .bias_corrected = biasCorrected});
}

void execTransformFloat(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                        const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                        const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_TRANSFORM_FLOAT, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execTransformSame(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                       const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                       const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_TRANSFORM_SAME, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execTransformBool(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                       const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                       const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_TRANSFORM_BOOL, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execTransformAny(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                      const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                      const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_TRANSFORM_ANY, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execTransformStrict(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                         const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                         const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_TRANSFORM_STRICT, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params});
}

void execScalarTad(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                   const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                   const int64_t* /*zShapeDev*/, OpaqueDataBuffer* scalars, const int64_t* scalarShape,
                   const int64_t* /*scalarShapeDev*/, void* params, OpaqueDataBuffer* dims, const int64_t* dimsShape,
                   const int64_t* /*dimsShapeDev*/, const int64_t* /*tadShape*/, const int64_t* /*tadOffsets*/,
                   const int64_t* /*tadShapeZ*/, const int64_t* /*tadOffsetsZ*/) noexcept {
  run(ND4J_SCALAR_TAD, opNum,
      {.x = {x, xShape}, .y = {scalars, scalarShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execScalarBoolTad(void** /*extra*/, int opNum, OpaqueDataBuffer* x, const int64_t* xShape,
                       const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape,
                       const int64_t* /*zShapeDev*/, OpaqueDataBuffer* scalars, const int64_t* scalarShape,
                       const int64_t* /*scalarShapeDev*/, void* params, OpaqueDataBuffer* dims,
                       const int64_t* dimsShape, const int64_t* /*dimsShapeDev*/, const int64_t* /*tadShape*/,
                       const int64_t* /*tadOffsets*/, const int64_t* /*tadShapeZ*/,
                       const int64_t* /*tadOffsetsZ*/) noexcept {
  run(ND4J_SCALAR_BOOL_TAD, opNum,
      {.x = {x, xShape}, .y = {scalars, scalarShape}, .z = {z, zShape}, .dims = {dims, dimsShape}, .params = params});
}

void execRandom(void** /*extra*/, int opNum, void* state, OpaqueDataBuffer* z, const int64_t* zShape,
                const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_RANDOM, opNum, {.z = {z, zShape}, .params = params, .state = state});
}

void execRandom3(void** /*extra*/, int opNum, void* state, OpaqueDataBuffer* x, const int64_t* xShape,
                 const int64_t* /*xShapeDev*/, OpaqueDataBuffer* y, const int64_t* yShape, const int64_t* /*yShapeDev*/,
                 OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* /*zShapeDev*/, void* params) noexcept {
  run(ND4J_RANDOM, opNum, {.x = {x, xShape}, .y = {y, yShape}, .z = {z, zShape}, .params = params, .state = state});
}

void execRandom2(void** /*extra*/, int opNum, void* state, OpaqueDataBuffer* x, const int64_t* xShape,
                 const int64_t* /*xShapeDev*/, OpaqueDataBuffer* z, const int64_t* zShape, const int64_t* /*zShapeDev*/,
                 void* params) noexcept {
  run(ND4J_RANDOM, opNum, {.x = {x, xShape}, .z = {z, zShape}, .params = params, .state = state});
}

void execAggregate(void** /*extra*/, int /*opNum*/, void** /*args*/, int /*numArguments*/, int64_t** /*shapeArguments*/,
                   int /*numShapeArguments*/, int* /*indexArguments*/, int /*numIndexArguments*/, int** /*intArrays*/,
                   int /*numIntArrays*/, void* /*realArguments*/, int /*numRealArguments*/, int /*dtype*/) noexcept {
  nd4j::abi::guarded([] { nd4j::fail("execAggregate: aggregates are not supported"); });
}

void batchExecutor(void** /*extra*/, int /*numAggregates*/, int /*opNum*/, int /*maxArgs*/, int /*maxShapes*/,
                   int /*maxIntArrays*/, int /*maxIntArraySize*/, int /*maxIdx*/, int /*maxReals*/,
                   void* /*ptrToArguments*/, int /*dtype*/) noexcept {
  nd4j::abi::guarded([] { nd4j::fail("batchExecutor: aggregates are not supported"); });
}

void execAggregateBatch(void** /*extra*/, int /*numAggregates*/, int /*opNum*/, int /*maxArgs*/, int /*maxShapes*/,
                        int /*maxIntArrays*/, int /*maxIntArraySize*/, int /*maxIdx*/, int /*maxReals*/,
                        void* /*ptrToArguments*/, int /*dtype*/) noexcept {
  nd4j::abi::guarded([] { nd4j::fail("execAggregateBatch: aggregates are not supported"); });
}
