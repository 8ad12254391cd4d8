#include "compiler/values/indexing.h"

#include <algorithm>

#include "compiler/values/broadcast.h"

namespace spk {
namespace {

Error outOfRange(int64_t index, int64_t extent) {
  return {Fault::Value, "index {} is out of range for a length of {}", index, extent};
}

int64_t checkedIndex(int64_t index, int64_t extent) {
  if (index < -extent || index >= extent) throw outOfRange(index, extent);
  return index < 0 ? index + extent : index;
}

/// A negative number in a file is a mistake, not a wish to count from the end.
int64_t indexFromEnd(const Array& indices, int64_t i, int64_t extent) {
  const int64_t index = indices.words[i];
  if (index < 0 && index >= -extent && !indices.readFrom) return index + extent;
  throw indices.blame(index == kNullInteger ? typeError("an index", {}) : outOfRange(index, extent),
                      i);
}

Buffer<int64_t> offsetsOf(const Slice& slice, int64_t extent, int64_t stride) {
  if (slice.stride == 0) throw Error(Fault::Value, "a slice's stride cannot be 0");
  const int64_t step = std::clamp(slice.stride, -extent - 1, extent + 1);
  const int64_t lowest = step < 0 ? -1 : 0;
  const int64_t highest = lowest + extent;
  const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const int64_t start = bound(slice.start, step < 0 ? highest : lowest);
  const int64_t end = bound(slice.end, step < 0 ? lowest : highest);
  const int64_t count = std::max<int64_t>(0, (end - start + step + (step < 0 ? 1 : -1)) / step);
  Buffer<int64_t> offsets = strided(count, step * stride);
  for (int64_t& offset : offsets) offset += start * stride;
  return offsets;
}

/// Builds a selection axis by axis. Integers and arrays broadcast together into one group of axes,
/// which stands where they do if they are adjacent, and first if they are not.
class Selector {
 public:
  explicit Selector(const Shape& shape) : shape_(shape), strides_(stridesOf(shape)) {}

  /// The shape of what is picked, and where that lies.
  std::pair<Shape, Offsets> run(llvm::ArrayRef<Subscript> subscripts) {
    std::vector<Ref<Array>> arrays;
    int64_t unnamed = std::ssize(shape_);
    for (const Subscript& subscript : subscripts) {
      const auto* value = std::get_if<Value>(&subscript);
      arrays.push_back(value && !value->isNull() ? toNumbers(*value) : nullptr);
      if (std::holds_alternative<Slice>(subscript)) --unnamed;
      if (arrays.back()) unnamed -= arrays.back()->dtype == Dtype::Bool ? arrays.back()->axes() : 1;
    }
    if (unnamed < 0)
      throw Error(Fault::Shape, "too many indices for the shape {}", formatShape(shape_));

    for (size_t i = 0; i < subscripts.size(); ++i) {
      if (arrays[i]) {
        addToGroup(arrays[i]->dtype == Dtype::Bool ? maskOffsets(*arrays[i])
                                                   : indexOffsets(arrays[i]));
      } else if (const auto* slice = std::get_if<Slice>(&subscripts[i])) {
        addSlice(*slice);
      } else if (std::holds_alternative<Value>(subscripts[i])) {
        offsets_.push_back({0});
      } else {
        for (; unnamed > 0; --unnamed) addSlice({});
      }
    }
    for (; unnamed > 0; --unnamed) addSlice({});
    return finish();
  }

 private:
  void addSlice(const Slice& slice) {
    offsets_.push_back(offsetsOf(slice, shape_[axis_], strides_[axis_]));
    ++axis_;
  }

  Ref<Array> indexOffsets(const Ref<Array>& given) {
    const Ref<Array> indices = given->dtype == Dtype::Int ? given : toIntegers(given);
    Ref<Array> offsets = indices->like(indices->shape);
    setEach(offsets->words, [&, extent = shape_[axis_], stride = strides_[axis_]](int64_t i) {
      const int64_t index = indices->words[i];
      return (index >= 0 && index < extent ? index : indexFromEnd(*indices, i, extent)) * stride;
    });
    ++axis_;
    return offsets;
  }

  Ref<Array> maskOffsets(const Array& mask) {
    const Shape covered(shape_.begin() + axis_, shape_.begin() + axis_ + mask.axes());
    if (mask.shape.empty()) throw typeError("an index", true);
    if (mask.shape != covered) {
      throw Error(Fault::Shape, "a mask of shape {} does not fit the shape {}",
                  formatShape(mask.shape), formatShape(covered));
    }
    axis_ += mask.axes();
    Buffer<int64_t> offsets;
    appendEach(
        offsets, mask.size(), [&](size_t i) { return mask.words[i] != 0; },
        [stride = strides_[axis_ - 1]](int64_t i) { return i * stride; });
    return make<Array>(Dtype::Int, Shape{std::ssize(offsets)}, std::move(offsets));
  }

  void addToGroup(const Ref<Array>& offsets) {
    if (!group_) {
      group_ = offsets;
      groupAt_ = offsets_.size();
      return;
    }
    if (groupAt_ != offsets_.size()) groupAt_ = 0;
    group_ = toArray(combineElements(group_, offsets, std::plus<int64_t>(), NoOperation()));
  }

  std::pair<Shape, Offsets> finish() {
    Shape shape;
    for (const Buffer<int64_t>& axis : offsets_) shape.push_back(std::ssize(axis));
    if (group_) {
      shape.insert(shape.begin() + groupAt_, group_->shape.begin(), group_->shape.end());
      offsets_.insert(offsets_.begin() + groupAt_, std::move(group_->words));
    }
    checkedSize(shape);
    return {shape, std::move(offsets_)};
  }

  const Shape& shape_;
  Shape strides_;
  size_t axis_ = 0;
  Offsets offsets_;
  Ref<Array> group_;
  size_t groupAt_ = 0;
};

/// The position, if the subscripts are one integer for each axis: the case that loops repeat.
std::optional<int64_t> singlePosition(const Shape& shape, llvm::ArrayRef<Subscript> subscripts) {
  if (subscripts.size() != shape.size()) return std::nullopt;
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto* value = std::get_if<Value>(&subscripts[axis]);
    if (!value || !value->integer()) return std::nullopt;
    position = position * shape[axis] + checkedIndex(*value->integer(), shape[axis]);
  }
  return position;
}

const std::string& keyOf(llvm::ArrayRef<Subscript> subscripts) {
  const auto* key = std::get_if<Value>(&subscripts.front());
  if (!key || subscripts.size() > 1) throw Error(Fault::Type, "a record is indexed by one string");
  return toString(*key);
}

Value indexedItems(const std::vector<Value>& items, const Subscript& subscript) {
  const Selection selection = select({std::ssize(items)}, subscript);
  if (selection.shape.empty()) return items[selection.positions.front()];
  std::vector<Value> picked;
  for (const int64_t position : selection.positions) picked.push_back(items[position]);
  return picked;
}

std::string indexedCharacters(const String& string, const Subscript& subscript) {
  std::string text;
  if (string.isAscii) {
    for (const int64_t at : select({std::ssize(string.text)}, subscript).positions)
      text += string.text[at];
    return text;
  }
  const auto characters = charactersOf(string.text);
  for (const int64_t at : select({std::ssize(characters)}, subscript).positions)
    text += characters[at];
  return text;
}

bool isInteger(const Subscript& subscript) {
  const auto* value = std::get_if<Value>(&subscript);
  return value && value->integer();
}

/// Whether a list can take these subscripts without becoming an array.
bool picksItems(llvm::ArrayRef<Subscript> subscripts) {
  const auto* value = std::get_if<Value>(&subscripts.front());
  return subscripts.size() == 1 && !(value && (value->isNull() || toArray(*value)->axes() > 1));
}

}  // namespace

Selection select(const Shape& shape, llvm::ArrayRef<Subscript> subscripts) {
  auto [picked, offsets] = Selector(shape).run(subscripts);
  return {std::move(picked), outerSums(std::move(offsets))};
}

Value indexed(const Value& container, llvm::ArrayRef<Subscript> subscripts) {
  if (const auto* list = container.as<List>()) {
    if (llvm::all_of(subscripts, isInteger)) {
      const int64_t index = toInteger(std::get<Value>(subscripts.front()));
      const Value& item = list->items[checkedIndex(index, std::ssize(list->items))];
      if (subscripts.size() == 1) return item;
      if (item.as<List>() || item.as<Array>()) return indexed(item, subscripts.drop_front());
    }
    if (picksItems(subscripts)) return indexedItems(list->items, subscripts.front());
  } else if (auto* record = container.as<Record>()) {
    return record->at(keyOf(subscripts));
  } else if (container.as<String>() && picksItems(subscripts)) {
    return indexedCharacters(*container.as<String>(), subscripts.front());
  } else if (!container.as<Array>()) {
    throw typeError("something to index", container);
  }
  const Ref<Array> array = toArray(container);
  if (const auto position = singlePosition(array->shape, subscripts)) return array->at(*position);
  auto [shape, offsets] = Selector(array->shape).run(subscripts);
  return unwrap(gather(*array, std::move(offsets), std::move(shape)));
}

Value* placeIn(Value& container, llvm::ArrayRef<Subscript> subscripts) {
  if (container.as<Record>()) return container.own<Record>().find(keyOf(subscripts));
  const auto* list = container.as<List>();
  const auto at = list ? singlePosition({std::ssize(list->items)}, subscripts) : std::nullopt;
  return at ? &container.own<List>().items[*at] : nullptr;
}

void assignIndexed(Value& container, llvm::ArrayRef<Subscript> subscripts, const Value& item) {
  if (container.as<Record>()) return container.own<Record>().set(keyOf(subscripts), item);
  if (Value* place = placeIn(container, subscripts)) {
    *place = item;
    return;
  }
  if (!container.as<Array>()) throw typeError("an array, or a list with one index", container);
  const Ref<Array> given = toArray(item);
  container =
      container.as<Array>()->converted(std::max(container.as<Array>()->dtype, given->dtype));
  Array& array = container.own<Array>();
  if (array.owner != given->owner) throw Error(Fault::Type, "cannot mix these neurons and values");
  array.readFrom = nullptr;

  if (const auto position = singlePosition(array.shape, subscripts)) {
    array.words[*position] = Broadcast(given->converted(array.dtype), {}).word(0);
    return;
  }
  const Selection selection = select(array.shape, subscripts);
  const Broadcast source(given->converted(array.dtype), selection.shape);
  for (int64_t i = 0; i < std::ssize(selection.positions); ++i) {
    array.words[selection.positions[i]] = source.word(i);
  }
}

int64_t lengthOf(const Value& sequence) {
  if (const auto* list = sequence.as<List>()) return std::ssize(list->items);
  if (const auto* record = sequence.as<Record>()) return std::ssize(record->fields);
  if (const auto* string = sequence.as<String>())
    return string->isAscii ? std::ssize(string->text) : std::ssize(charactersOf(string->text));
  const auto* array = sequence.as<Array>();
  if (!array) throw typeError("a list, an array, a string or a record", sequence);
  if (array->shape.empty()) throw Error(Fault::Shape, "a single neuron has no length");
  return array->shape.front();
}

std::vector<Value> itemsOf(const Value& sequence) {
  if (const auto* list = sequence.as<List>()) return list->items;
  std::vector<Value> items;
  items.reserve(lengthOf(sequence));
  if (const auto* record = sequence.as<Record>()) {
    for (const auto& field : record->fields) items.emplace_back(field.first);
  } else if (const auto* array = sequence.as<Array>()) {
    for (int64_t i = 0; i < array->shape.front(); ++i) items.push_back(rowOf(*array, i));
  } else {
    for (auto character : charactersOf(toString(sequence)))
      items.emplace_back(std::string(character));
  }
  return items;
}

Value rowOf(const Array& array, int64_t i) {
  if (array.axes() == 1) return array.at(i);
  Ref<Array> row = array.like({array.shape.begin() + 1, array.shape.end()});
  std::copy_n(array.words.begin() + i * row->size(), row->size(), row->words.begin());
  return row;
}

}  // namespace spk
