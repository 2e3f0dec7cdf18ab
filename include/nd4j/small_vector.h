#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

namespace nd4j {

// A vector that holds its first N elements inline, so that shapes and small programs never touch the heap.
template <class T, size_t N>
class SmallVector {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default): `= default` would let `{}` zero the storage
  // These delegate, so that the destructor runs if an element throws.
  explicit SmallVector(size_t count, const T& value = T()) : SmallVector() { resize(count, value); }
  SmallVector(std::initializer_list<T> values) : SmallVector() { append(values.begin(), values.end()); }
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) : SmallVector() {
    append(first, last);
  }
  SmallVector(const SmallVector& other) : SmallVector() { copy_from(other); }
  SmallVector(SmallVector&& other) noexcept { take_from(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      copy_from(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      clear();
      take_from(other);
    }
    return *this;
  }
  ~SmallVector() {
    clear();
    release();
  }

  [[nodiscard]] size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] T* data() noexcept { return data_; }
  [[nodiscard]] const T* data() const noexcept { return data_; }
  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }
  [[nodiscard]] T& back() noexcept { return data_[size_ - 1]; }
  [[nodiscard]] const T& back() const noexcept { return data_[size_ - 1]; }
  T& operator[](size_t i) noexcept { return data_[i]; }
  const T& operator[](size_t i) const noexcept { return data_[i]; }

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (size_ == capacity_) [[unlikely]] {
      T value(std::forward<Arguments>(arguments)...);  // The arguments may live in the storage about to move.
      grow(size_ + 1);
      return construct_back(std::move(value));
    }
    return construct_back(std::forward<Arguments>(arguments)...);
  }
  // Appends what `make` returns, built in place. Moving an array or an expression costs as much as making it.
  template <class Make>
  T& build_back(const Make& make) {
    if (size_ == capacity_) [[unlikely]]
      return emplace_back(make());
    T* element = new (data_ + size_) T(make());
    ++size_;
    return *element;
  }
  void push_back(const T& value) { emplace_back(value); }
  void push_back(T&& value) { emplace_back(std::move(value)); }
  void pop_back() noexcept { std::destroy_at(data_ + --size_); }
  template <class Iterator>
  void append(Iterator first, Iterator last) {
    const auto count = static_cast<size_t>(std::distance(first, last));
    if (size_ + count > capacity_) [[unlikely]]
      grow(size_ + count);
    for (; first != last; ++first) construct_back(*first);
  }
  // For plain values. The fixed trip count unrolls, and one store sets the size.
  void assign(const T* values, size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count > N) [[unlikely]] {
      clear();
      return append(values, values + count);
    }
    for (size_t i = 0; i < N; ++i) {
      if (i == count) break;
      data_[i] = values[i];
    }
    size_ = static_cast<uint32_t>(count);
  }
  void insert(const T* position, T value) {
    const ptrdiff_t index = position - data_;
    push_back(std::move(value));
    std::rotate(data_ + index, end() - 1, end());
  }
  void erase(T* position) {
    std::move(position + 1, end(), position);
    pop_back();
  }
  void resize(size_t count, const T& value = T()) {
    while (size_ > count) pop_back();
    while (size_ < count) push_back(value);
  }
  void clear() noexcept {
    std::destroy_n(data_, size_);
    size_ = 0;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    // With a predicate this stays an inline loop; without, a few integers cost a call to memcmp.
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const T& x, const T& y) { return x == y; });
  }

 private:
  T* inline_data() noexcept { return reinterpret_cast<T*>(storage_); }

  template <class... Arguments>
  T& construct_back(Arguments&&... arguments) {
    T* element = std::construct_at(data_ + size_, std::forward<Arguments>(arguments)...);
    ++size_;
    return *element;
  }

  void release() noexcept {
    if (capacity_ > N) std::allocator<T>().deallocate(data_, capacity_);
  }

  [[gnu::noinline]] void grow(size_t least) {
    const size_t capacity = std::max<size_t>(least, size_t{2} * capacity_);
    T* moved = std::allocator<T>().allocate(capacity);
    std::uninitialized_move_n(data_, size_, moved);
    std::destroy_n(data_, size_);
    release();
    data_ = moved;
    capacity_ = static_cast<uint32_t>(capacity);
  }

  // A copy of fixed size is a few moves, where a loop costs more in branches than it copies.
  bool copied_as_bytes(const SmallVector& other) noexcept {
    if constexpr (std::is_trivially_copyable_v<T> && N * sizeof(T) <= 64) {
      if (other.size_ > N) return false;
      std::memcpy(static_cast<void*>(data_), other.data_, sizeof storage_);
      size_ = other.size_;
      return true;
    }
    return false;
  }

  void copy_from(const SmallVector& other) {
    if (copied_as_bytes(other)) return;
    if (other.size_ > capacity_) [[unlikely]]
      grow(other.size_);
    for (const T& value : other) construct_back(value);
  }

  void take_from(SmallVector& other) noexcept {
    if (other.capacity_ > N) {
      release();
      data_ = std::exchange(other.data_, other.inline_data());
      size_ = std::exchange(other.size_, 0);
      capacity_ = std::exchange(other.capacity_, N);
    } else {
      if (!copied_as_bytes(other)) {
        for (T& value : other) construct_back(std::move(value));
      }
      other.clear();
    }
  }

  T* data_ = inline_data();
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  alignas(T) std::byte storage_[N * sizeof(T)];
};

}  // namespace nd4j
