#include "compiler/readers/npy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "compiler/readers/cells.h"
#include "runtime/network/coding.h"
#include "runtime/support/limits.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

namespace endian = llvm::support::endian;

constexpr std::string_view kMagic = "\x93NUMPY";

struct Header {
  llvm::StringRef type;  ///< As in "f8".
  llvm::support::endianness order = llvm::support::little;
  bool columnMajor = false;
  Shape shape;
  std::string_view data;
};

Error damaged() { return {Fault::Data, "the .npy header is damaged"}; }

/// What follows a key in the header, which is a Python dictionary.
llvm::StringRef valueOf(llvm::StringRef dictionary, llvm::StringRef key) {
  llvm::StringRef value = dictionary.split(key).second.ltrim("'\" ");
  if (!value.consume_front(":")) throw damaged();
  return value.ltrim();
}

Shape parseShape(llvm::StringRef tuple) {
  if (!tuple.consume_front("(")) throw damaged();
  Shape shape;
  uint64_t size = 1;
  while (!(tuple = tuple.ltrim(", L")).startswith(")")) {
    uint64_t extent = 0;
    if (tuple.consumeInteger(10, extent)) throw damaged();
    size = llvm::SaturatingMultiply(size, std::max<uint64_t>(extent, 1));
    if (size > kMaxElements || shape.size() == kMaxAxes) {
      throw Error(Fault::Limit, "an array may have at most {} elements and {} axes", kMaxElements,
                  kMaxAxes);
    }
    shape.push_back(static_cast<int64_t>(extent));
  }
  return shape;
}

Header parseHeader(std::string_view bytes) {
  if (bytes.size() < 12) throw damaged();
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) throw Error(Fault::Data, ".npy version {} is unknown", version);
  const size_t start = version == 1 ? 10 : 12;
  const size_t length = version == 1 ? endian::read16le(&bytes[8]) : endian::read32le(&bytes[8]);
  if (bytes.size() < start + length) throw damaged();

  const llvm::StringRef dictionary = bytes.substr(start, length);
  const llvm::StringRef type = valueOf(dictionary, "descr").ltrim("'\"");
  return {type.ltrim("<>|=").take_until([](char c) { return c == '\'' || c == '"'; }),
          type.startswith(">") ? llvm::support::big : llvm::support::little,
          valueOf(dictionary, "fortran_order").startswith("True"),
          parseShape(valueOf(dictionary, "shape")), bytes.substr(start + length)};
}

/// Reads elements of type `Stored`, and gives them converted and in row-major order.
template <typename Stored, typename Convert>
auto decode(const Header& header, Convert convert) {
  const size_t count = sizeOf(header.shape);
  if (header.data.size() != count * sizeof(Stored)) {
    throw Error(Fault::Data, "an array of shape {} takes {} bytes, but the file has {}",
                formatShape(header.shape), count * sizeof(Stored), header.data.size());
  }
  const auto element = [convert, data = header.data.data(), order = header.order](size_t at) {
    return convert(endian::read<Stored>(data + at * sizeof(Stored), order));
  };
  const auto transposed = [&](size_t i) {
    size_t at = 0;
    for (const size_t extent : llvm::reverse(header.shape)) {
      at = at * extent + i % extent;
      i /= extent;
    }
    return element(at);
  };
  Buffer<decltype(element(0))> values(count);
  header.columnMajor ? setEach(values, transposed) : setEach(values, element);
  return values;
}

/// Refuses NaN and infinity, and gives integers if all values are whole.
NumberBuffer settle(Buffer<double> reals, const Shape& shape) {
  const auto bad = std::ranges::find_if(reals, [](double x) { return !std::isfinite(x); });
  if (bad != reals.end()) {
    throw Error(Fault::Data, "element {} is {}", formatIndex(shape, bad - reals.begin()), *bad)
        .help("give it a finite value");
  }
  return narrowed(std::move(reals));
}

template <typename Stored>
NumberBuffer decodeReals(const Header& header) {
  return settle(decode<Stored>(header, [](Stored x) { return static_cast<double>(x); }),
                header.shape);
}

template <typename Stored>
NumberBuffer decodeIntegers(const Header& header) {
  Buffer<int64_t> values = decode<Stored>(header, [](Stored x) {
    return std::in_range<int64_t>(x) ? static_cast<int64_t>(x) : kNullInteger;
  });
  if (sizeof(Stored) < sizeof(int64_t) || !llvm::is_contained(values, kNullInteger)) return values;
  return decodeReals<Stored>(header);
}

double halfToDouble(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  const double special = fraction == 0 ? INFINITY : NAN;
  const double magnitude = exponent == 31  ? special
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

NumberBuffer decodeValues(const Header& header) {
  const llvm::StringRef type = header.type;
  if (type == "b1" || type == "u1") return decodeIntegers<uint8_t>(header);
  if (type == "u2") return decodeIntegers<uint16_t>(header);
  if (type == "u4") return decodeIntegers<uint32_t>(header);
  if (type == "u8") return decodeIntegers<uint64_t>(header);
  if (type == "i1") return decodeIntegers<int8_t>(header);
  if (type == "i2") return decodeIntegers<int16_t>(header);
  if (type == "i4") return decodeIntegers<int32_t>(header);
  if (type == "i8") return decodeIntegers<int64_t>(header);
  if (type == "f2") return settle(decode<uint16_t>(header, halfToDouble), header.shape);
  if (type == "f4") return decodeReals<float>(header);
  if (type == "f8") return decodeReals<double>(header);
  throw Error(Fault::Data, "the array holds {}, and not plain real numbers",
              type.startswith("[") ? "records" : "elements of type " + quote(type))
      .help("convert it with astype(float) before saving it");
}

}  // namespace

bool isNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Numbers parseNpy(const std::string& fileName, std::string_view bytes) {
  try {
    const Header header = parseHeader(bytes);
    return {header.shape, decodeValues(header)};
  } catch (Error& error) {
    error.at({fileName});
    throw;
  }
}

}  // namespace spk
