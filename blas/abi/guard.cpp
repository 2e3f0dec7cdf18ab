#include "abi/guard.h"

#include <cstdio>
#include <new>
#include <utility>

#include "nd4j/c_api.h"

namespace {

thread_local int error_code = 0;
thread_local char error_message[1024] = "";

void set_message(const char* text) { std::snprintf(error_message, sizeof error_message, "%s", text); }

}  // namespace

void nd4j::abi::record_current_exception(bool sets_code) noexcept {
  if (sets_code) error_code = 1;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    set_message("out of memory");
  } catch (const std::exception& error) {
    set_message(error.what());
  } catch (...) {
    set_message("an op threw something other than a std::exception");
  }
}

int lastErrorCode() noexcept { return error_code; }

const char* lastErrorMessage() noexcept {
  error_code = 0;
  return error_message;
}

const char* nd4j_last_error() noexcept { return error_message; }
