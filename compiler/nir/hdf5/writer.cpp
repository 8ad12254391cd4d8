#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/nir/hdf5/handle.h"
#include "compiler/nir/hdf5/isolation.h"
#include "compiler/nir/hdf5/tree.h"

namespace spk::nir {
namespace {

// A compressed array has an index of some kilobytes, so a small one is better left plain.
constexpr size_t kFewestCompressed = 512;
constexpr hsize_t kNumbersInChunk = 1 << 16;
constexpr int kGzipLevel = 4;
constexpr size_t kBytesToGrowBy = 1 << 20;

void compress(hid_t creation, std::vector<hsize_t> chunk) {
  hsize_t room = kNumbersInChunk;
  for (hsize_t& extent : llvm::reverse(chunk)) {
    extent = std::min(extent, room);
    room /= extent;
  }
  checked(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  checked(H5Pset_deflate(creation, kGzipLevel));
}

void addDataset(hid_t group, const Tree& array) {
  const std::vector<hsize_t> extents(array.shape.begin(), array.shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  const auto write = [&](hid_t stored, hid_t inMemory, const void* data) {
    const Handle dataset(
        H5Dcreate2(group, array.name.c_str(), stored, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    checked(H5Dwrite(dataset, inMemory, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  };
  if (array.holdsNumbers()) {
    if (array.numbers.size() >= kFewestCompressed) compress(creation, extents);
    return write(array.kind == Tree::Kind::Reals ? H5T_IEEE_F64LE : H5T_STD_I64LE,
                 H5T_NATIVE_DOUBLE, array.numbers.data());
  }
  const Handle text(H5Tcopy(H5T_C_S1));
  H5Tset_size(text, H5T_VARIABLE);
  H5Tset_cset(text, H5T_CSET_UTF8);
  std::vector<const char*> strings(array.strings.size());
  std::ranges::transform(array.strings, strings.begin(), &std::string::c_str);
  write(text, text, strings.data());
}

void addChildren(hid_t group, const Tree& tree) {
  for (const Tree& child : tree.children) {
    if (child.kind == Tree::Kind::Group) {
      addChildren(
          Handle(H5Gcreate2(group, child.name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)),
          child);
    } else {
      addDataset(group, child);
    }
  }
}

std::string imageOf(const Tree& root) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, kBytesToGrowBy, false));
  // The file stays in memory, but HDF5 tries to open its name first. No file can have this one.
  const Handle file(H5Fcreate("/dev/null/image", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  addChildren(file, root);
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  std::string bytes(checked(H5Fget_file_image(file, nullptr, 0)), '\0');
  checked(H5Fget_file_image(file, bytes.data(), bytes.size()));
  return bytes;
}

}  // namespace

std::string encodeHdf5(const Tree& root) {
  std::optional<std::string> bytes = runIsolated([&] { return imageOf(root); });
  if (!bytes) throw Error(Fault::Run, "HDF5 could not lay out the file");
  return std::move(*bytes);
}

}  // namespace spk::nir
