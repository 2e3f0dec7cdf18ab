#pragma once

// Recurrent layers and attention.

#include "ops/families.h"

namespace nd4j::ops {

void add_attention_ops(OpList& ops);
void add_grus(OpList& ops);
void add_lstm_layers(OpList& ops);
void add_lstm_variants(OpList& ops);
void add_simple_rnns(OpList& ops);
void add_srus(OpList& ops);

}  // namespace nd4j::ops
