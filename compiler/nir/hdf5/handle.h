#pragma once

#include <hdf5.h>

#include "runtime/support/error.h"

namespace spk::nir {

/// Passes on the result of an HDF5 call, unless it is a failure.
template <typename Result>
Result checked(Result result) {
  if (result < 0) throw Error(Fault::Data, "the HDF5 file is damaged or cut short");
  return result;
}

/// Owns any kind of HDF5 identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

}  // namespace spk::nir
