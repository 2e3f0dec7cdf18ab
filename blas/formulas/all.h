// Every formula. Its position in the list is its number in a Program.

#include "formulas/traits.h"

#include "formulas/activations.h"
#include "formulas/arithmetic.h"
#include "formulas/real.h"
#include "formulas/special.h"

using AllFormulas = decltype(ArithmeticFormulas() + RealFormulas() + ActivationFormulas() + SpecialFormulas());
