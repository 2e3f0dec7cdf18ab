/* Loads SameDiff models and runs them by name. Compiles as C11. The rules of c_api.h apply. */
#ifndef ND4J_C_GRAPH_H
#define ND4J_C_GRAPH_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include "nd4j/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Nd4jGraph Nd4jGraph;
typedef struct Nd4jResults Nd4jResults;

typedef struct Nd4jNamedArray {
  const char* name;
  Nd4jArray array;
} Nd4jNamedArray;

/* These give null on failure. The bytes are verified, and are not needed afterwards. */
ND4J_EXPORT Nd4jGraph* nd4j_graph_load(const void* bytes, int64_t length, bool optimize) ND4J_NOEXCEPT;
/* The same model with other parameters. It borrows their memory, which must not change while it lives. */
ND4J_EXPORT Nd4jGraph* nd4j_graph_with_parameters(const Nd4jGraph* graph, const Nd4jNamedArray* parameters,
                                                  int64_t count) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_graph_free(Nd4jGraph* graph) ND4J_NOEXCEPT;

/* Gives the named outputs in their order; or with none, the results that no node reads, in the order of their names. */
ND4J_EXPORT Nd4jResults* nd4j_graph_run(const Nd4jGraph* graph, const Nd4jNamedArray* inputs, int64_t input_count,
                                        const char* const* outputs, int64_t output_count) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t nd4j_results_count(const Nd4jResults* results) ND4J_NOEXCEPT;
/* All of them, dense in row-major order. They live until nd4j_results_free. */
ND4J_EXPORT const Nd4jNamedArray* nd4j_results_arrays(const Nd4jResults* results) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_results_free(Nd4jResults* results) ND4J_NOEXCEPT;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
