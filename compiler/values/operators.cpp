#include "compiler/values/operators.h"

#include <algorithm>

#include "compiler/values/broadcast.h"
#include "compiler/values/indexing.h"

namespace spk {
namespace {

using ast::Operator;

void checkDivisor(double divisor) {
  if (divisor == 0) throw Error(Fault::Value, "division by zero");
}

/// As in Python, the remainder has the divisor's sign.
template <typename T>
T modulo(T a, T b) {
  checkDivisor(static_cast<double>(b));
  T remainder = 0;
  if constexpr (std::integral<T>) {
    remainder = a % b;
  } else {
    remainder = std::fmod(a, b);
  }
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

int64_t floorDivide(int64_t a, int64_t b) {
  checkDivisor(static_cast<double>(b));
  return a / b - static_cast<int64_t>(a % b != 0 && (a < 0) != (b < 0));
}

int64_t integerPower(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent >>= 1) {
    if (exponent & 1) result = checkedMultiply(result, base);
    if (exponent > 1) base = checkedMultiply(base, base);
  }
  return result;
}

Value power(const Value& left, const Value& right) {
  const auto onReals = [](double base, double exponent) {
    if (exponent < 0) checkDivisor(base);
    return std::pow(base, exponent);
  };
  const auto isNegative = [](int64_t word) { return word < 0 && word != kNullInteger; };
  if (right.integer() ? *right.integer() < 0 : llvm::any_of(toNumbers(right)->words, isNegative)) {
    return combineElements(left, right, NoOperation(), onReals);
  }
  return combineElements(left, right, integerPower, onReals);
}

int64_t checkedShift(int64_t count) {
  if (count < 0) throw Error(Fault::Value, "cannot shift by {} places", count);
  return count;
}

bool holdsBooleans(const Value& value) {
  return !value.integer() && toNumbers(value)->dtype == Dtype::Bool;
}

template <typename Operation>
Value bitwise(const Value& left, const Value& right, Operation operation) {
  Value result = combineElements(left, right, operation, NoOperation());
  if (!holdsBooleans(left) || !holdsBooleans(right)) return result;
  return unwrap(toArray(result)->converted(Dtype::Bool));
}

Value matrixProduct(const Value& left, const Value& right) {
  const Ref<Array> a = toNumbers(left);
  const Ref<Array> b = toNumbers(right);
  if (a->axes() < 1 || b->axes() < 1 || b->axes() > 2 || a->shape.back() != b->shape.front()) {
    throw Error(Fault::Shape, "cannot multiply matrices of shapes {} and {}", formatShape(a->shape),
                formatShape(b->shape));
  }
  Shape shape(a->shape.begin(), a->shape.end() - 1);
  const int64_t rows = sizeOf(shape);
  const int64_t depth = b->shape.front();
  const int64_t columns = b->axes() == 2 ? shape.emplace_back(b->shape.back()) : 1;
  const bool real = a->dtype == Dtype::Float || b->dtype == Dtype::Float;
  const Ref<Array> x = real ? a->converted(Dtype::Float) : toIntegers(a);
  const Ref<Array> y = real ? b->converted(Dtype::Float) : toIntegers(b);

  auto product = make<Array>(x->dtype, shape);
  std::ranges::fill(product->words, 0);
  for (int64_t i = 0; i < rows * depth; ++i) {
    const int64_t from = i % depth * columns;
    const int64_t to = i / depth * columns;
    for (int64_t j = 0; j < columns; ++j) {
      if (real) {
        product->store(to + j, product->real(to + j) + x->real(i) * y->real(from + j));
      } else {
        product->store(to + j, checkedAdd(product->words[to + j],
                                          checkedMultiply(x->words[i], y->words[from + j])));
      }
    }
  }
  return refusingNan(unwrap(product), {x, y});
}

bool isNumberArray(const Value& value) {
  return value.as<Array>() && !value.as<Array>()->holdsNeurons();
}

Value compareEqual(const Value& left, const Value& right, bool wanted) {
  if (!isNumberArray(left) && !isNumberArray(right)) {
    for (const Value* side : {&left, &right}) {
      const bool unknownYet = side->object() && (side->object()->kind() == Object::Kind::Signal ||
                                                 side->object()->kind() == Object::Kind::Deferred);
      if (unknownYet && !left.isNull() && !right.isNull()) throw typeError("a value", *side);
    }
    return equal(left, right) == wanted;
  }
  if (left.isNull() || right.isNull()) return !wanted;
  const Ref<Array> leftArray = toNumbers(left);
  const Ref<Array> rightArray = toNumbers(right);
  const bool real = leftArray->dtype == Dtype::Float || rightArray->dtype == Dtype::Float;
  auto result = make<Array>(Dtype::Bool, broadcastShapes(leftArray->shape, rightArray->shape));
  const Broadcast a(leftArray, result->shape);
  const Broadcast b(rightArray, result->shape);
  setEach(result->words, [&](int64_t i) {
    const bool same =
        real ? a.real(i) == b.real(i) || (a.isNull(i) && b.isNull(i)) : a.word(i) == b.word(i);
    return same == wanted;
  });
  return unwrap(result);
}

Value compareLess(const Value& left, const Value& right, bool orEqual) {
  if ((left.as<String>() && right.as<String>()) || (left.as<List>() && right.as<List>())) {
    return orEqual ? !before(right, left) : before(left, right);
  }
  const auto less = [=](auto a, auto b) { return a < b || (orEqual && a == b); };
  return combineElements(left, right, less, less);
}

bool contains(const Value& container, const Value& item) {
  if (auto* record = container.as<Record>()) return record->find(toString(item)) != nullptr;
  if (const auto* string = container.as<String>()) {
    return string->text.find(toString(item)) != std::string::npos;
  }
  // As in NumPy, a number is looked for throughout an array.
  const auto* array = container.as<Array>();
  const bool flattens = array && array->axes() > 1 && !item.object();
  return indexOf(flattens ? array->reshaped({array->size()}) : container, item).has_value();
}

Value repeated(const Value& sequence, int64_t times) {
  times = std::max<int64_t>(times, 0);
  if (checkedSize({lengthOf(sequence), times}) == 0) times = 0;
  std::string text;
  std::vector<Value> items;
  for (int64_t i = 0; i < times; ++i) {
    if (const auto* list = sequence.as<List>()) {
      items.insert(items.end(), list->items.begin(), list->items.end());
    } else {
      text += toString(sequence);
    }
  }
  return sequence.as<List>() ? Value(std::move(items)) : Value(std::move(text));
}

Value add(const Value& left, const Value& right) {
  if (left.as<String>()) return toString(left) + toString(right);
  if (left.as<List>() && right.as<List>()) {
    std::vector<Value> items = left.as<List>()->items;
    items.insert(items.end(), right.as<List>()->items.begin(), right.as<List>()->items.end());
    return items;
  }
  return combineElements(
      left, right, [](int64_t a, int64_t b) { return checkedAdd(a, b); }, std::plus<double>());
}

Value multiply(const Value& left, const Value& right) {
  const auto isSequence = [](const Value& value) { return value.as<List>() || value.as<String>(); };
  const auto isCount = [](const Value& value) { return value.integer() || value.boolean(); };
  if (isSequence(left) && isCount(right)) return repeated(left, toInteger(right));
  if (isSequence(right) && isCount(left)) return repeated(right, toInteger(left));
  return combineElements(
      left, right, [](int64_t a, int64_t b) { return checkedMultiply(a, b); },
      std::multiplies<double>());
}

bool equalAt(const Value& a, const Value& b, int depth) {
  checkNesting(depth);
  if (a.integer() && b.integer()) return *a.integer() == *b.integer();
  if (a.isNumber() && b.isNumber()) return toReal(a) == toReal(b);
  if (!a.object() || !b.object()) return a.isNull() && b.isNull();
  if (a.object() == b.object()) return true;
  if (a.as<String>() && b.as<String>()) return toString(a) == toString(b);
  if (auto* x = a.as<Record>(), *y = b.as<Record>(); x && y) {
    return x->fields.size() == y->fields.size() && std::ranges::all_of(x->fields, [&](auto& field) {
             return y->find(field.first) && equalAt(field.second, *y->find(field.first), depth + 1);
           });
  }
  if (auto* x = a.as<Array>(), *y = b.as<Array>(); x && y && x->holdsNeurons()) {
    return x->owner == y->owner && x->shape == y->shape && x->words == y->words;
  }
  const auto isSequence = [](const Value& v) { return v.as<List>() || isNumberArray(v); };
  return isSequence(a) && isSequence(b) &&
         std::ranges::equal(itemsOf(a), itemsOf(b),
                            [&](auto& x, auto& y) { return equalAt(x, y, depth + 1); });
}

bool beforeAt(const Value& a, const Value& b, int depth) {
  checkNesting(depth);
  if (a.integer() && b.integer()) return *a.integer() < *b.integer();
  if (a.as<String>()) return toString(a) < toString(b);
  if (!a.object()) return toReal(a) < toReal(b);
  if (a.as<Record>() || b.as<Record>())
    throw Error(Fault::Type, "records have no order").help("sort by a field: key: fn(r) => r.x");
  return std::ranges::lexicographical_compare(
      itemsOf(a), itemsOf(b), [&](auto& x, auto& y) { return beforeAt(x, y, depth + 1); });
}

}  // namespace

bool equal(const Value& a, const Value& b) { return equalAt(a, b, 0); }
bool before(const Value& a, const Value& b) { return beforeAt(a, b, 0); }

std::optional<int64_t> indexOf(const Value& sequence, const Value& item) {
  const auto* array = sequence.as<Array>();
  const auto* list = sequence.as<List>();
  if (!array && !list) return indexOf(itemsOf(sequence), item);
  for (int64_t i = 0, length = lengthOf(sequence); i < length; ++i) {
    if (list ? equal(list->items[i], item) : equal(rowOf(*array, i), item)) return i;
  }
  return std::nullopt;
}

Value applyUnary(Operator op, const Value& operand) {
  switch (op) {
    case Operator::Not:
      if (!isNumberArray(operand)) return !toTruth(operand);
      return compareEqual(toArray(operand)->converted(Dtype::Bool), false, true);
    case Operator::Invert:
      if (holdsBooleans(operand)) return applyUnary(Operator::Not, unwrap(toArray(operand)));
      return applyBinary(Operator::BitXor, operand, -1);
    default: return applyBinary(op, 0, operand);
  }
}

Value applyBinary(Operator op, const Value& left, const Value& right) {
  const auto combine = [&](auto onIntegers, auto onReals) {
    return combineElements(left, right, onIntegers, onReals);
  };
  switch (op) {
    case Operator::Add: return add(left, right);
    case Operator::Subtract:
      return combine([](int64_t a, int64_t b) { return checkedAdd(a, -b); }, std::minus<double>());
    case Operator::Multiply: return multiply(left, right);
    case Operator::Divide:
      return combine(NoOperation(), [](double a, double b) { return checkDivisor(b), a / b; });
    case Operator::FloorDivide:
      return combine(floorDivide,
                     [](double a, double b) { return std::round((a - modulo(a, b)) / b); });
    case Operator::Modulo: return combine(modulo<int64_t>, modulo<double>);
    case Operator::Power: return power(left, right);
    case Operator::MatrixMultiply: return matrixProduct(left, right);
    case Operator::ShiftLeft:
      return combine(
          [](int64_t a, int64_t b) {
            return checkedShift(b) == 0 || a == 0 ? a : checkedMultiply(a, integerPower(2, b));
          },
          NoOperation());
    case Operator::ShiftRight:
      return combine(
          [](int64_t a, int64_t b) { return a >> std::min<int64_t>(checkedShift(b), 63); },
          NoOperation());
    case Operator::BitAnd: return bitwise(left, right, std::bit_and<int64_t>());
    case Operator::BitOr: return bitwise(left, right, std::bit_or<int64_t>());
    case Operator::BitXor: return bitwise(left, right, std::bit_xor<int64_t>());
    case Operator::Equal:
    case Operator::NotEqual: return compareEqual(left, right, op == Operator::Equal);
    case Operator::Less:
    case Operator::LessEqual: return compareLess(left, right, op == Operator::LessEqual);
    case Operator::Greater:
    case Operator::GreaterEqual: return compareLess(right, left, op == Operator::GreaterEqual);
    case Operator::In:
    case Operator::NotIn: return contains(right, left) == (op == Operator::In);
    default: throw std::logic_error("not a binary operator");
  }
}

}  // namespace spk
