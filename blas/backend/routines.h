#pragma once

// Arguments as LAPACK and cuSOLVER take them.

#include "nd4j/view.h"

namespace nd4j::backend {

// Converts to the element pointer of whichever precision a routine has.
struct Elements {
  void* data;
  template <class T>
  operator T*() const {
    return static_cast<T*>(data);
  }
};

inline Elements elements(const View* view) { return {view != nullptr ? view->data() : nullptr}; }
inline int rows(const View& a) { return static_cast<int>(a.shape(0)); }
inline int columns(const View& a) { return static_cast<int>(a.shape(1)); }

// gesvd's letter for a factor: none, all of it, or the thin part.
inline char svd_job(const View* factor) {
  return factor == nullptr ? 'N' : rows(*factor) == columns(*factor) ? 'A' : 'S';
}

}  // namespace nd4j::backend
