// A child process walks the file and sends each object, depth first. The parent builds the tree.
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "compiler/nir/hdf5/handle.h"
#include "compiler/nir/hdf5/isolation.h"
#include "compiler/nir/hdf5/tree.h"
#include "runtime/support/files.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace spk::nir {
namespace {

constexpr int64_t kMaxObjects = 200'000;
constexpr int kMaxDepth = 64;
// What a byte of a sound file can hold. The best that gzip does is 1,032 to 1.
constexpr int64_t kLeastBytesOfObject = 32;
constexpr int64_t kMostNumbersInByte = 2048;
constexpr double kSecondsForNumber = 2e-7;

Error damaged() { return {Fault::Data, "the HDF5 file is damaged"}; }

class Walker {
 public:
  explicit Walker(int64_t fileSize)
      : fileSize_(fileSize),
        objectsLeft_(std::min(kMaxObjects, fileSize / kLeastBytesOfObject)),
        numbersLeft_(std::min(kMaxNumbers, fileSize * kMostNumbersInByte)) {}

  std::string walk(const std::filesystem::path& path) {
    allowSeconds(1);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    if (H5Fis_hdf5(path.c_str()) <= 0) throw Error(Fault::Data, "this is not an HDF5 file");
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    sendGroup(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), "", 0);
    return std::move(bytes_);
  }

 private:
  struct Link {
    std::string name;
    bool isHard;
  };

  void send(int64_t number) { bytes_.append(reinterpret_cast<char*>(&number), sizeof(number)); }
  void send(Tree::Kind kind) { send(static_cast<int64_t>(kind)); }
  void sendText(std::string_view text) {
    send(std::ssize(text));
    bytes_ += text;
  }

  void sendGroup(hid_t group, const std::string& path, int depth) {
    std::vector<Link> links;
    const auto collect = [](hid_t, const char* name, const H5L_info_t* info, void* into) {
      static_cast<std::vector<Link>*>(into)->push_back({name, info->type == H5L_TYPE_HARD});
      return 0;
    };
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &links));
    objectsLeft_ -= std::ssize(links);
    if (depth > kMaxDepth || objectsLeft_ < 0) {
      throw Error(Fault::Limit,
                  "the file's groups contain one another, or pass the limits of {} objects and {} "
                  "levels",
                  kMaxObjects, kMaxDepth);
    }
    send(Tree::Kind::Group);
    send(std::ssize(links));
    for (const auto& [name, isHard] : links) {
      const std::string inner = fmt::format("{}/{}", path, name);
      if (!isHard) throw Error(Fault::Data, "'{}' is a link, and links are not followed", inner);
      if (name == "." || name.find('/') != std::string::npos) throw damaged();
      allowSeconds(1);
      sendText(name);
      const Handle object(H5Oopen(group, name.c_str(), H5P_DEFAULT));
      switch (H5Iget_type(object)) {
        case H5I_GROUP: sendGroup(object, inner, depth + 1); break;
        case H5I_DATASET: sendDataset(object, inner); break;
        default: send(Tree::Kind::Other);
      }
    }
  }

  static void checkStorage(hid_t dataset, const std::string& path) {
    const Handle creation(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0)
      throw Error(Fault::Data, "'{}' keeps its data in another file, which is not read", path);
    if (H5Pall_filters_avail(creation) <= 0)
      throw Error(Fault::Data, "'{}' is compressed by a filter other than gzip or szip", path);
  }

  void sendDataset(hid_t dataset, const std::string& path) {
    checkStorage(dataset, path);
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const H5T_class_t kind = H5Tget_class(type);
    const bool isText = kind == H5T_STRING;
    if (H5Sget_simple_extent_type(space) == H5S_NULL ||
        (!isText && kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM))
      return send(Tree::Kind::Other);

    std::array<hsize_t, H5S_MAX_RANK> extents{};
    const int rank = checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    const Shape shape(extents.begin(), extents.begin() + rank);
    double room = 1;
    for (const hsize_t extent : extents) room *= static_cast<double>(std::max<hsize_t>(extent, 1));
    if (room > static_cast<double>(isText ? std::min(numbersLeft_, kMaxObjects) : numbersLeft_)) {
      throw Error(
          Fault::Limit,
          "'{}' has the shape {}, which is more than the file holds, or passes the limit of "
          "{} numbers",
          path, formatShape(shape), kMaxNumbers);
    }
    const int64_t count = sizeOf(shape);
    numbersLeft_ -= count;
    allowSeconds(1 + std::floor(room * kSecondsForNumber));

    send(isText ? Tree::Kind::Text : kind == H5T_FLOAT ? Tree::Kind::Reals : Tree::Kind::Integers);
    send(rank);
    for (const int64_t extent : shape) send(extent);
    if (count == 0) return;
    if (isText) return sendStrings(dataset, type, count);
    std::vector<double> numbers(count);
    checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
    bytes_.append(reinterpret_cast<const char*>(numbers.data()), count * sizeof(double));
  }

  void sendStrings(hid_t dataset, hid_t type, int64_t count) {
    const Handle inMemory(H5Tcopy(type));
    if (checked(H5Tis_variable_str(type)) > 0) {
      // The child soon ends, so the strings need not be freed.
      std::vector<const char*> strings(count);
      checked(H5Dread(dataset, inMemory, H5S_ALL, H5S_ALL, H5P_DEFAULT, strings.data()));
      for (const char* string : strings) sendText(string ? string : "");
      return;
    }
    const size_t width = H5Tget_size(type);
    if (width > static_cast<size_t>(fileSize_ * kMostNumbersInByte / count)) throw damaged();
    std::string padded(count * width, '\0');
    checked(H5Dread(dataset, inMemory, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
    for (int64_t i = 0; i < count; ++i)
      sendText(llvm::StringRef(padded).substr(i * width, width).split('\0').first);
  }

  int64_t fileSize_;
  int64_t objectsLeft_;
  int64_t numbersLeft_;
  std::string bytes_;
};

class Receiver {
 public:
  explicit Receiver(std::string_view bytes) : rest_(bytes) {}

  Tree tree(std::string name) {
    Tree result{std::move(name), static_cast<Tree::Kind>(number())};
    if (result.kind == Tree::Kind::Other) return result;
    for (int64_t left = number(); left > 0; --left) {
      result.kind == Tree::Kind::Group ? result.children.push_back(tree(text()))
                                       : result.shape.push_back(number());
    }
    const int64_t count = sizeOf(result.shape);
    if (result.kind == Tree::Kind::Text) {
      while (std::ssize(result.strings) < count) result.strings.push_back(text());
    } else if (result.holdsNumbers() && count > 0) {
      const std::string_view bytes = take(count * sizeof(double));
      result.numbers.resize(count);
      std::memcpy(result.numbers.data(), bytes.data(), bytes.size());
    }
    return result;
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) throw damaged();
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  int64_t number() {
    int64_t value = 0;
    std::memcpy(&value, take(sizeof(value)).data(), sizeof(value));
    return value;
  }
  std::string text() { return validUtf8(take(number())); }

  std::string_view rest_;
};

}  // namespace

const Tree* Tree::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Tree::name);
  return found == children.end() ? nullptr : &*found;
}

Tree readHdf5(const std::filesystem::path& path) {
  const auto size = static_cast<int64_t>(readFile(path)->getBufferSize());
  try {
    if (!std::filesystem::is_regular_file(path))
      throw Error(Fault::File, "HDF5 cannot be read from a pipe or a device");
    const std::optional<std::string> bytes = runIsolated([&] { return Walker(size).walk(path); });
    if (!bytes) throw damaged();
    return Receiver(*bytes).tree("");
  } catch (Error& error) {
    error.at({path});
    throw;
  }
}

}  // namespace spk::nir
