#include "abi/guard.h"
#include "abi/storage.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

Storage& storage_of(OpaqueDataBuffer* buffer) { return *handle<OpaqueDataBuffer>(buffer, "buffer").storage; }

void* address(OpaqueDataBuffer* buffer, Side side) {
  char* start = storage_of(buffer).data(side);
  return start == nullptr ? nullptr : start + buffer->offset;
}

}  // namespace

OpaqueDataBuffer* allocateDataBuffer(int64_t elements, int dataType, bool allocateBoth) noexcept {
  return guarded([&] {
    auto storage = std::make_shared<Storage>(dtype_from_code(dataType), elements);
    if (!device::is_host()) storage->allocate(Side::Device);
    if (device::is_host() || allocateBoth) storage->allocate(Side::Host);
    return new OpaqueDataBuffer{std::move(storage)};
  });
}

OpaqueDataBuffer* dbAllocateDataBuffer(int64_t elements, int dataType, bool allocateBoth) noexcept {
  return allocateDataBuffer(elements, dataType, allocateBoth);
}

OpaqueDataBuffer* dbCreateExternalDataBuffer(int64_t elements, int dataType, void* primary, void* special) noexcept {
  return guarded([&] {
    auto storage = std::make_shared<Storage>(dtype_from_code(dataType), elements);
    if (special != nullptr) storage->borrow(Side::Device, special, elements);
    if (primary != nullptr) storage->borrow(Side::Host, primary, elements);
    return new OpaqueDataBuffer{std::move(storage)};
  });
}

OpaqueDataBuffer* dbCreateView(OpaqueDataBuffer* db, int64_t length, int64_t offset) noexcept {
  return guarded([&] {
    const int64_t bytes = storage_of(db).bytes();
    require(offset >= 0 && length >= 0 && offset <= bytes && length <= bytes - offset,
            "dbCreateView: {} bytes at offset {} reach past a buffer of {} bytes", length, offset, bytes);
    return new OpaqueDataBuffer{db->storage, offset};
  });
}

int dbUseCount(OpaqueDataBuffer* db) noexcept { return db == nullptr ? 0 : static_cast<int>(db->storage.use_count()); }

void* dbPrimaryBuffer(OpaqueDataBuffer* db) noexcept {
  return guarded([&] { return address(db, Side::Host); });
}

void dbAllocatePrimaryBuffer(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).allocate(Side::Host); });
}

void dbSetPrimaryBuffer(OpaqueDataBuffer* db, void* primaryBuffer, int64_t elements) noexcept {
  guarded([&] { storage_of(db).borrow(Side::Host, primaryBuffer, elements); });
}

void dbSyncToPrimary(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).bring_up_to_date(Side::Host); });
}

void dbTickHostRead(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).mark_read(Side::Host); });
}

void dbTickHostWrite(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).mark_written(Side::Host); });
}

void* dbSpecialBuffer(OpaqueDataBuffer* db) noexcept {
  return guarded([&] { return address(db, Side::Device); });
}

void dbAllocateSpecialBuffer(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).allocate(Side::Device); });
}

void dbSetSpecialBuffer(OpaqueDataBuffer* db, void* specialBuffer, int64_t elements) noexcept {
  guarded([&] { storage_of(db).borrow(Side::Device, specialBuffer, elements); });
}

void dbSyncToSpecial(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).bring_up_to_date(Side::Device); });
}

void dbTickDeviceRead(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).mark_read(Side::Device); });
}

void dbTickDeviceWrite(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).mark_written(Side::Device); });
}

void dbExpand(OpaqueDataBuffer* db, int64_t elements) noexcept {
  guarded([&] { storage_of(db).grow(storage_of(db).bytes_for(elements)); });
}

void dbExpandBuffer(OpaqueDataBuffer* db, int64_t elements) noexcept { dbExpand(db, elements); }

int dbLocality(OpaqueDataBuffer* db) noexcept {
  return guarded([&] {
    return static_cast<int>(storage_of(db).is_current(Side::Device)) -
           static_cast<int>(storage_of(db).is_current(Side::Host));
  });
}

int dbDeviceId(OpaqueDataBuffer* db) noexcept {
  return guarded([&] { return storage_of(db).device_id.load(); });
}

void dbSetDeviceId(OpaqueDataBuffer* db, int deviceId) noexcept {
  guarded([&] { storage_of(db).device_id = deviceId; });
}

void dbClose(OpaqueDataBuffer* db) noexcept {
  guarded([&] { storage_of(db).close(); });
}

void deleteDataBuffer(OpaqueDataBuffer* db) noexcept { delete db; }
