#pragma once

// The selection of an ordinary build. `minifier` writes others.

inline constexpr char kSelectedOps[] = "*";
inline constexpr char kSelectedFamilies[] = "*";
